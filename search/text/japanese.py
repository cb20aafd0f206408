"""Where the words of Japanese text are. The standard analyser makes a token of every kanji and hiragana."""

import functools
import importlib.util
import re
import threading
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice
from typing import Any, Literal, NamedTuple

from swkeys.search.text.words import KANA, PARTICLE

_CONTEXT, _USES_PER_TEXT = 8, 5
_parsing = threading.Lock()


class _Morpheme(NamedTuple):
    start: int
    end: int
    kind: Literal["noun", "predicate", "grammar"]


def words_of(text: str) -> list[str]:
    """The compound nouns, verbs and adjectives of a run of text without spaces."""
    if not _tagger():
        return PARTICLE.split(text)
    words = []
    for kind, run in groupby(_morphemes(text), key=lambda morpheme: morpheme.kind):
        if kind != "grammar":
            morphemes = list(run)
            words.append(text[morphemes[0].start : morphemes[-1].end])
    return words or [text]


def parts_of(compound: str) -> list[str]:
    """The words that a compound is made of. A single character says too little, and is left out."""
    morphemes = _morphemes(compound) if _tagger() else []
    parts = [compound[start:end] for start, end, _ in morphemes if end - start > 1]
    return [part for part in parts if not part.isdigit()] or [compound]


def lookalikes(word: str, texts: Iterable[str]) -> list[str]:
    """Stretches that have the word's characters only by chance, as 東京都 has 京都. Commonest first."""
    found: Counter[str] = Counter()
    genuine = []
    for text in filter(KANA.search, texts) if _tagger() else ():
        for use in islice(re.finditer(re.escape(word), text), _USES_PER_TEXT):
            start = min(use.start(), _CONTEXT)
            end = start + len(word)
            around = text[use.start() - start : use.end() + _CONTEXT]
            # It is none if its first character ends the word before, which has one character more.
            if any(m.start == start - 1 and start < m.end < end for m in _morphemes(around)):
                found[around[start - 1 : end]] += 1
            else:
                genuine.append(around)
    return [text for text, uses in found.most_common() if uses > sum(text in around for around in genuine)]


@functools.cache
def _tagger() -> Any:
    """None without the `ja` extra."""
    if not all(map(importlib.util.find_spec, ("fugashi", "ipadic"))):
        return None
    import fugashi
    import ipadic

    return fugashi.GenericTagger(ipadic.MECAB_ARGS)


def _morphemes(text: str) -> list[_Morpheme]:
    morphemes, end = [], 0
    with _parsing:
        for node in _tagger()(text.replace("\0", " ")):
            start = end + len(node.white_space)
            end = start + len(node.surface)
            morphemes.append(_Morpheme(start, end, _kind(node.surface, *node.feature[:2])))
    return morphemes


def _kind(surface: str, part_of_speech: str, detail: str) -> Literal["noun", "predicate", "grammar"]:
    if detail in ("代名詞", "非自立") or not any(map(str.isalnum, surface)):
        return "noun" if surface in ("-", ".") else "grammar"  # These two are inside names such as COVID-19.
    if part_of_speech in ("名詞", "接頭詞"):
        return "noun"
    # A verb that starts in kana is seldom more than "do" or "be".
    return "predicate" if part_of_speech in ("動詞", "形容詞") and not KANA.match(surface) else "grammar"
