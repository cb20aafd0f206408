"""Prose in each language, with parts of speech model-labelled by spaCy.

No text comes from a set that the language is scored on.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from unicodedata import normalize

LANGUAGES = {
    "fr": "french",
    "de": "german",
    "es": "spanish",
    "pt": "portuguese",
    "it": "italian",
    "nl": "dutch",
}
OF_SPACY = tuple(code for code in LANGUAGES if code != "it")
_WORDS = 480_000
UNKNOWN = "UNKNOWN"
"""The label of a word that its teacher can't place, and that is not learned from."""


def parliament(corpora: Path, code: str) -> Iterator[str]:
    for path in sorted(corpora.glob(f"europarl_raw/{LANGUAGES[code]}/ep-*")):
        yield from path.read_text("utf-8").splitlines()


def _news_and_web(corpora: Path, code: str) -> Iterator[str]:
    """Only the words of these corpora are used, and not their own labels."""
    if code == "nl":
        pattern, encoding, column = "conll2002/ned.*", "latin-1", 0
    else:
        pattern, encoding, column = f"universal_treebanks_v20/std/{code}*/*.conll", "utf-8", 1
    for path in sorted(corpora.glob(pattern)):
        for sentence in path.read_text(encoding).split("\n\n"):
            yield " ".join(line.split()[column] for line in sentence.splitlines() if line.strip())


def tidied(text: str) -> str:
    return re.sub(r" ([,.;:?!)'])|(?<=[(']) ", r"\1", " ".join(normalize("NFKC", text).split()))


def _prose(corpora: Path, code: str) -> Iterator[str]:
    left = _WORDS
    for text in chain(_news_and_web(corpora, code), parliament(corpora, code)):
        if (words := len(text.split())) > 3:
            yield tidied(text)
            if (left := left - words) < 0:
                break


def label_prose(code: str, model: Path, corpora: Path, labelled: Path) -> None:
    """Writes a line for each paragraph: its text, and each token's end, part of speech and gender."""
    import spacy

    teacher = spacy.load(model, enable=["tok2vec", "morphologizer"])
    with labelled.open("w") as lines:
        for parsed in teacher.pipe(_prose(corpora, code), batch_size=64):
            tokens = [
                (
                    token.idx + len(token),
                    "PARTICIPLE" if "VerbForm=Part" in token.morph else token.pos_,
                    "".join(token.morph.get("Gender")),
                )
                for token in parsed
            ]
            print(json.dumps({"text": parsed.text, "tokens": tokens}), file=lines)
