"""Which English tokens can be in a noun phrase: a greedy linear tagger over hashed features."""

import functools
from typing import Any

import numpy as np

from swkeys.keywords.compiled import Array, inner_step, kernel, spread, step
from swkeys.keywords.text.characters import hash_of
from swkeys.keywords.text.lexicon import DATA, HYPHENATED
from swkeys.keywords.text.records import (
    CAPITAL,
    LETTERS,
    LINK,
    LINKING,
    LOWER,
    MODIFIER,
    NAME,
    NOUN,
    OTHER,
    STOP,
    STOP_UNLESS_CAPITAL,
    UNCASED,
    VERB,
)

ROLES = 5  # OTHER to VERB
LANES = 8  # a row of weights is padded to one machine vector
FEATURES = 13
TABLE_BITS = 15
WEIGHT_SCALE = 24  # a weight of 1 in log odds, as stored

# Missing a noun loses a tag, while a false one is still ranked down.
_NOUN_BIAS = WEIGHT_SCALE // 2
_COMMON_ZIPF = 52
_POSSESSIVE = 2  # the length of "'s", the only punctuation of more than one character


@functools.cache
def tagger_weights() -> Array:
    with np.load(DATA / "tagger.npz") as stored:
        return np.pad(stored["weights"].T, ((0, 0), (0, LANES - ROLES))).copy(order="C")


@step
def word_clues(words: Array, letters: Array) -> Array:
    """Three views of each word, from fine to coarse. One more row stands for "outside the sentence"."""
    clues = np.zeros((len(words) + 1, 3), np.uint64)
    for index, word in enumerate(words):
        end = np.int64(word.start) + word.length
        if word.makeup != LETTERS or word.traits & STOP:
            clues[index, 0] = clues[index, 1] = clues[index, 2] = word.hash
            continue
        last, two = letters[end - 1], hash_of(letters, max(end - 2, word.start), end, 0)
        ending = 1 if last == ord("s") else 2 if last == ord("d") else 3 if last == ord("g") else 0
        usage = np.int64(word.usage) << 2 | ending
        clues[index, 0] = word.hash if word.zipf >= _COMMON_ZIPF else np.uint64(usage + 0x10000)
        is_known = word.usage & (HYPHENATED - 1)
        clues[index, 1] = np.uint64(usage & 0x1AAB | 0x20000) if is_known else two + np.uint64(word.usage)
        clues[index, 2] = hash_of(letters, max(end - 3, word.start), end, 1 if is_known else 2)
    return clues


@inner_step
def _row(kind: int, first: Any, second: Any, third: Any) -> Any:
    mixed = np.uint64(first) * np.uint64(0x2545F491) + np.uint64(second)
    mixed = (mixed * np.uint64(0x4F6CDD1D) + np.uint64(third)) * np.uint64(31) + np.uint64(kind)
    return spread(mixed) >> np.uint64(32 - TABLE_BITS)


@inner_step
def context_rows(tokens: Array, clues: Array, at: int, rows: Array) -> None:
    """The rows of weights that speak for token `at`, given the roles of those before it."""
    outside = np.uint32(len(clues) - 1)
    token = tokens[at]
    has_before = not token.opens
    has_two_before = has_before and not tokens[at - 1].opens
    has_after = at + 1 < len(tokens) and not tokens[at + 1].opens
    has_two_after = has_after and at + 2 < len(tokens) and not tokens[at + 2].opens
    before = tokens[at - 1].word if has_before else outside
    two_before = tokens[at - 2].word if has_two_before else outside
    after = tokens[at + 1].word if has_after else outside
    two_after = tokens[at + 2].word if has_two_after else outside
    role = tokens[at - 1].role if has_before else 7
    roles = role + 8 * (tokens[at - 2].role if has_two_before else 7)
    shapes = (tokens[at - 1].shape if has_before else 7) + 8 * (tokens[at + 1].shape if has_after else 7)
    fine, coarse = clues[token.word, 0], clues[token.word, 1]
    rows[0] = _row(0, fine, token.shape, 0)
    rows[1] = _row(1, clues[token.word, 2], 0, 0)
    rows[2] = _row(2, clues[before, 0], role, 0)
    rows[3] = _row(3, clues[after, 0], 0, 0)
    rows[4] = _row(4, clues[two_before, 1], role, 0)
    rows[5] = _row(5, clues[after, 1], clues[two_after, 1], 0)
    rows[6] = _row(6, coarse, roles, 0)
    rows[7] = _row(7, coarse, clues[before, 1], 0)
    rows[8] = _row(8, coarse, clues[after, 1], 0)
    rows[9] = _row(9, clues[after, 1], role, 0)
    rows[10] = _row(10, shapes, token.shape, 0)
    rows[11] = _row(11, fine, role, 0)
    rows[12] = _row(12, clues[before, 1], clues[two_before, 1], 0)


@inner_step
def is_content(tokens: Array, words: Array, at: int) -> bool:
    word, shape = words[tokens[at].word], tokens[at].shape
    if word.traits & STOP_UNLESS_CAPITAL:
        return bool(
            shape == CAPITAL
            or (
                shape == UNCASED
                and at + 1 < len(tokens)
                and tokens[at + 1].shape != LOWER
                and not tokens[at + 1].opens
            )
        )
    return bool(word.makeup == LETTERS and not word.traits & STOP)


@kernel
def assign_roles(tokens: Array, words: Array, letters: Array, weights: Array) -> None:
    clues = word_clues(words, letters)
    rows, scores = np.empty(FEATURES, np.uint64), np.empty(LANES, np.int16)
    for at in range(len(tokens)):
        token = tokens[at]
        if not is_content(tokens, words, at):
            continue
        context_rows(tokens, clues, at, rows)
        for lane in range(LANES):
            scores[lane] = 0
        for feature in range(FEATURES):
            row = rows[feature]
            for lane in range(LANES):
                scores[lane] += weights[row, lane]
        noun = NOUN if scores[NOUN] >= scores[NAME] else NAME
        rival = VERB if scores[VERB] >= scores[OTHER] else OTHER
        rival = MODIFIER if scores[MODIFIER] + _NOUN_BIAS >= scores[rival] else rival
        margin = scores[noun] - scores[rival] + _NOUN_BIAS
        token.role, token.nouniness = noun if margin >= 0 else rival, max(min(margin, 100), 0)
    for at in range(1, len(tokens)):
        word = words[tokens[at].word]
        is_possessive = word.makeup != LETTERS and word.length == _POSSESSIVE and tokens[at - 1].role == NAME
        if word.traits & LINKING or is_possessive:
            tokens[at].role = LINK
        elif word.length <= 3 and tokens[at].shape == UNCASED and letters[word.start] < ord("a"):
            tokens[at].role = OTHER  # "IT" in a line that is all capitals
