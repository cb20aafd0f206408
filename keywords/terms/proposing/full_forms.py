"""Finds what a document's surnames and acronyms stand for, so that each counts as its full form."""

from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step
from swkeys.keywords.text.analysis.phrases import IN_RUN, splits_name
from swkeys.keywords.text.analysis.records import GIVEN_NAME, LETTERS, LOWER, MIXED, NAME_LIKE, STOP, UPPER

FULL_FORM = np.dtype([("start", "i4"), ("end", "i4"), ("is_acronym", "i4")])
_LONGEST_ACRONYM = 8
_LONGEST_NAME = 3
_RARE_ZIPF = 32


@inner_step
def is_acronym(token: Any) -> bool:
    return bool(token.shape == UPPER or token.shape == MIXED)


@inner_step
def _initials_left(word: Any, letters: Array, acronym: Any, left: int) -> int:
    """Returns how many of the acronym's first `left` letters remain once this word has given its initials, or
    -1.
    """
    start, remaining = np.int64(word.start), left
    for at in range(start + word.length - 1, start - 1, -1):
        is_initial = at == start or letters[at - 1] == ord("-")
        if is_initial and remaining and letters[at] | 32 == letters[acronym.start + remaining - 1] | 32:
            remaining -= 1
        elif at == start:
            return -1
    return remaining


@inner_step
def _long_form_start(tokens: Array, words: Array, letters: Array, bracket: int, longest: int) -> int:
    """Returns where the words start whose initials are the acronym after the bracket, or -1."""
    acronym = words[tokens[bracket + 1].word]
    left: Any = np.int64(acronym.length)
    for at in range(bracket - 1, bracket - 1 - longest, -1):
        word = words[tokens[at].word]
        if word.makeup != LETTERS or tokens[at + 1].opens or word.concept == acronym.concept:
            break
        remaining = _initials_left(word, letters, acronym, left)
        if remaining < 0 and (not word.traits & STOP or at == bracket - 1):
            break
        left = left if remaining < 0 else remaining
        if not left:
            return at if at < bracket - 1 and not word.traits & STOP else -1
    return -1


@inner_step
def _person_start(tokens: Array, words: Array, surname: int, longest: int) -> int:
    """Returns where the name starts that ends here, if it is a person's; else -1."""
    first = surname - 1
    while splits_name(tokens, first):
        first -= 1
    given, last = words[tokens[first].word], words[tokens[surname].word]
    if surname - first >= min(longest, _LONGEST_NAME):
        return -1
    is_rare_name = last.traits & NAME_LIKE or not last.zipf
    if given.traits & GIVEN_NAME:
        return first if surname - first == 1 or is_rare_name else -1
    is_unknown = (
        given.makeup == LETTERS
        and given.zipf < _RARE_ZIPF
        and not given.senses
        and tokens[first].shape != MIXED
    )
    return first if is_unknown and is_rare_name and last.zipf < _RARE_ZIPF and surname - first == 1 else -1


@inner_step
def note_full_forms(
    tokens: Array, words: Array, letters: Array, start: int, stop: int, longest: int, forms: Array
) -> None:
    """Fills `forms` by concept. The first in the document wins."""
    for at in range(stop - 2, start - 1, -1):
        if tokens[at + 1].shape == LOWER and not tokens[at + 1].bound:
            continue
        word, after = words[tokens[at].word], words[tokens[at + 1].word]
        form = forms[after.concept]
        if splits_name(tokens, at + 1):
            if not splits_name(tokens, at + 2):
                first = _person_start(tokens, words, at + 1, longest)
                if first >= 0:
                    form.start, form.end, form.is_acronym = first, at + 2, False
        elif word.hash == ord("(") and at > start and at + 2 < stop and is_acronym(tokens[at + 1]):
            is_closed = words[tokens[at + 2].word].hash == ord(")")
            if is_closed and after.length <= _LONGEST_ACRONYM and IN_RUN >> tokens[at + 1].role & 1:
                first = _long_form_start(tokens, words, letters, at, longest)
                if first >= 0:
                    form.start, form.end, form.is_acronym = first, at, True
