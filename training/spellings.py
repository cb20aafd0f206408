"""Lists British spellings with their American ones: WordNet's synonyms that differ in a usual way."""

import re
from collections.abc import Iterator
from pathlib import Path

_DIFFERENCES = (
    ("(?<=..)our", "or"), ("is(?=e|ation|ing)", "iz"), ("ys(?=e|ing)", "yz"), ("re$", "er"), ("ence", "ense"),
    ("ogue$", "og"), ("ll(?=ed|ing|er|or)", "l"), ("ae(?=.)", "e"), ("oe(?=..)", "e"), ("mme$", "m"),
    ("grey", "gray"), ("^tyre", "tire"), ("inium", "inum"), ("llery", "lry"), ("mould", "mold"),
    ("sulph", "sulf"), ("scep", "skep"), ("^pyj", "paj"), ("plough", "plow"), ("ageing", "aging"),
    ("dgement", "dgment"), ("yoghurt", "yogurt"), ("aeroplane", "airplane"), ("l(?=ment$)", "ll"),
    ("artefact", "artifact"), ("doughnut", "donut"), ("chilli", "chili"),
)  # fmt: skip
_WORDS_OF_THEIR_OWN = ("daemon", "dialogue", "programming", "timbre", "metre", "spectre", "mitre")
_LEAST_ZIPF = 2.3


def _pairs(wordnet: Path) -> Iterator[tuple[str, str]]:
    for name in ("noun", "adj", "verb"):
        for line in (wordnet / f"data.{name}").read_text("ascii").splitlines():
            if line[0] != " ":
                fields = line.split()
                lemmas = {lemma.partition("(")[0] for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]}
                for word in filter(str.isalpha, lemmas) if len(lemmas) > 1 else ():
                    for pattern, replacement in _DIFFERENCES:
                        if (american := re.sub(pattern, replacement, word)) != word and american in lemmas:
                            yield word.lower(), american.lower()
                            if name == "verb":
                                yield from _verb_forms(word.lower(), american.lower())


def _verb_forms(british: str, american: str) -> Iterator[tuple[str, str]]:
    for ending in ("ed", "ing", "er"):
        yield british.removesuffix("e") + ending, american.removesuffix("e") + ending


def write_spellings(corpora: Path, path: Path) -> None:
    from wordfreq import zipf_frequency

    pairs = {
        british: american
        for british, american in sorted(_pairs(corpora / "wordnet"))
        if british not in _WORDS_OF_THEIR_OWN
        and min(zipf_frequency(british, "en") + 0.5, zipf_frequency(american, "en")) >= _LEAST_ZIPF
    }
    path.write_text(
        "".join(f"{british} {pairs.get(american, american)}\n" for british, american in pairs.items())
    )
