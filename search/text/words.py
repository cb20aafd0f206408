"""The words of a query, as far as matching and highlighting need to know them."""

import re
from unicodedata import normalize

_KANJI, _KATAKANA, _HIRAGANA = "々〆\u3400-\u9fff\uf900-\ufaff", "ァ-ヺー\uff66-\uff9f", "ぁ-ゟ"
UNSPACED = re.compile(f"[{_KANJI}{_KATAKANA}{_HIRAGANA}]+")
SPACED_WORD = re.compile(f"[^\\W{_KANJI}{_KATAKANA}{_HIRAGANA}]+")
_WORD_OR_NAME = re.compile(f"{SPACED_WORD.pattern}(?:[.']{SPACED_WORD.pattern})*")
_COMPOUND = re.compile(f"[{_KANJI}]{{2,}}|[{_KATAKANA}]{{2,}}")
_PARTICLE = re.compile(f"(?<=[{_KANJI}{_KATAKANA}])[のとやをがはにでへも](?=[{_KANJI}{_KATAKANA}])")

_FUNCTION_WORDS = frozenset(
    """a an and any are as at be been but by can do does for from has have how if in into is it its not
    of on or such that the their then there these they this to was were what when where which who why
    will with""".split()  # noqa: SIM905
)


def spaced_part(query: str) -> str:
    """The query without its Japanese."""
    return " ".join(UNSPACED.sub(" ", query).split())


def telling_part(query: str) -> str:
    """The spaced part without English function words, unless the query has nothing else."""
    chunks = spaced_part(query).split()
    kept = [chunk for chunk in chunks if not _FUNCTION_WORDS.issuperset(SPACED_WORD.findall(chunk.lower()))]
    return " ".join(kept if kept or UNSPACED.search(query) else chunks)


def japanese_phrases(query: str) -> list[str]:
    """Each run of Japanese, and the nouns in it, to be matched whole.

    The standard analyser makes a word of every kanji, so an ordinary match would find 車 for 電気自動車.
    """
    phrases = []
    for run in UNSPACED.findall(query):
        for form in (run, normalize("NFKC", run)):
            phrases += [form, *_PARTICLE.split(form), *_COMPOUND.findall(form)]
    return list(dict.fromkeys(phrases))


def telling_words(text: str) -> list[str]:
    """The words that carry the meaning, in lower case. A Japanese compound is one word."""
    words = [word for word in _WORD_OR_NAME.findall(text.lower()) if word not in _FUNCTION_WORDS]
    return words + [noun for run in UNSPACED.findall(text) for noun in _PARTICLE.split(run)]
