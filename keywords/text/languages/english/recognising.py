"""Most text is plainly English, which its commonest words show in a fraction of the time of a survey."""

from itertools import count

import numpy as np

from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import ZERO

# No other language has these as common words, as Dutch has "of" and Danish "have".
_OWN_WORDS = (
    "the and that with this these it you your which from what would should when how they their there been "
    "were about does"
)
_PACKED = np.array([int.from_bytes(word.encode()) for word in _OWN_WORDS.split()], np.uint64)
# Each has a slot to itself at its remainder, so that a word is looked up with no branch.
_SLOTS = next(size for size in count(len(_PACKED)) if len({*(_PACKED % size)}) == len(_PACKED))
_OWN_WORD_AT = np.ones(_SLOTS, np.uint64)
_OWN_WORD_AT[_PACKED % _SLOTS] = _PACKED
_KEEPS = np.where(np.arange(256) > ord(" "), ~ZERO, ZERO)
_BYTES_FOR_A_WORD = 100
_SHORT_PARAGRAPH = 100
_NEWLINE, _SPACE = map(ord, "\n ")
_FIRST_LEAD, _PUNCTUATION_LEAD = 0xC2, 0xE2  # how characters beyond ASCII start in UTF-8


@inner_step
def _has_own_words(text: bytes, start: int, end: int, enough: int) -> bool:
    word = ZERO
    for at in range(start, end):
        byte = text[np.uint64(at)]
        enough -= (byte <= _SPACE) & (_OWN_WORD_AT[word % np.uint64(_SLOTS)] == word)
        if not enough:
            return True
        word = (word << np.uint64(8) | np.uint64(byte)) & _KEEPS[byte]
    return False


@inner_step
def _is_short_and_latin(text: bytes, start: int, end: int) -> bool:
    if end - start >= _SHORT_PARAGRAPH:
        return False
    others = 0
    for at in range(start, end):
        others += text[at] >= _FIRST_LEAD and text[at] != _PUNCTUATION_LEAD
    return not others


@kernel
def is_plainly_english(text: bytes) -> bool:
    """Returns whether the middle of this UTF-8 has many English words, and each paragraph that is not short
    has one.
    """
    centre, reach = len(text) // 2, 400 if len(text) < 3000 else 1000
    start, end = max(centre - reach, 0), min(centre + reach, len(text))
    if not _has_own_words(text, start, end, 1 + max(2, (end - start) // _BYTES_FOR_A_WORD)):
        return False
    start = 0
    while start < len(text):
        # One of two line feeds in a row is at every second place.
        end = start + 1
        while end + 1 < len(text) and not (
            text[end] == _NEWLINE and _NEWLINE in (text[end - 1], text[end + 1])
        ):
            end += 2
        end = end if end + 1 < len(text) else len(text)
        if not (_is_short_and_latin(text, start, end) or _has_own_words(text, start, end, 1)):
            return False
        start = end + 1
    return True
