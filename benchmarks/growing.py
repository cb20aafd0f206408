"""Gives made-up texts a vocabulary that keeps growing, as that of real text does."""

import random
from collections.abc import Iterable, Iterator

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS_REPLACED, _LEAST_LENGTH = 4, 6
# Of Zipf's law, less one. A million texts then have about half a million new words.
_TAIL = 0.2


def _word(rank: int) -> str:
    word = "ton"
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        word = _SYLLABLES[syllable] + word
    return word


def with_new_words(texts: Iterable[str], seed: int = 0) -> Iterator[str]:
    """In each, a few of the longer words give way to words from a list that has no end."""
    chance = random.Random(seed)
    for text in texts:
        longer = [word for word in text.split() if len(word) >= _LEAST_LENGTH and word.isalpha()]
        for word in chance.sample(longer, min(len(longer), _WORDS_REPLACED)):
            text = text.replace(word, _word(len(_SYLLABLES) + int(chance.paretovariate(_TAIL)) % 10**9))
        yield text
