"""Priors say how much more often people choose a word or phrase than its place in the text suggests."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.integers import find_slot, spread
from swkeys.keywords.kernels.tables import hash_slots
from swkeys.keywords.taggers.blend.signals import SignalTable
from swkeys.keywords.text.analysis.phrases import head_of
from swkeys.keywords.text.analysis.records import LINK

ALONE, AS_HEAD, AS_MODIFIER = range(3)


class Priors(NamedTuple):
    """Values are in tenths, and those of words and phrases are log odds."""

    ratings: Array
    """For each `WORD.entry`, how good a tag it is by itself, from 0 to 3."""
    of_words: Array
    """For each of a word's three places in a phrase, a value for each `WORD.entry`."""
    phrases: Array
    """Spread keys."""
    of_phrases: Array
    slots: Array


def priors_from(ratings: Array, of_words: Array, phrases: Array, of_phrases: Array) -> Priors:
    return Priors(ratings, of_words, phrases, of_phrases, hash_slots(phrases))


def add_priors(table: SignalTable, priors: Priors) -> None:
    batch = table.shortlist.found.batch
    _add(table.signals, table.shortlist.candidates, batch.tokens, batch.words, *priors)


@kernel
def _add(
    signals: Array,
    candidates: Array,
    tokens: Array,
    words: Array,
    ratings: Array,
    of_words: Array,
    phrases: Array,
    of_phrases: Array,
    slots: Array,
) -> None:
    tokens, words = borrowed(tokens), borrowed(words)
    for index, candidate in enumerate(candidates):
        row, start = signals[index], np.int64(candidate.example)
        head = head_of(tokens, words, start, start + candidate.length)
        row.word_prior = of_words[ALONE if row.words == 1 else AS_HEAD, words[tokens[head].word].entry]
        row.head_rating = row.best_rating = ratings[words[tokens[head].word].entry]
        for at in range(start, start + candidate.length):
            if at != head and tokens[at].role != LINK:
                row.best_rating = max(row.best_rating, ratings[words[tokens[at].word].entry])
                row.word_prior += of_words[AS_MODIFIER, words[tokens[at].word].entry] / (row.words - 1)
        known = slots[find_slot(slots, len(slots), phrases, np.uint32(spread(candidate.key)))]
        row.phrase_prior = of_phrases[known] if known >= 0 else 0
