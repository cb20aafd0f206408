"""How much more often people choose a word or phrase than its place in the text would suggest."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.analysis.phrases import head_of
from swkeys.keywords.analysis.records import LINK, TermArray, TokenArray, WordArray
from swkeys.keywords.arrays import Int8Array, Int8Table, Int32Array, UInt32Array
from swkeys.keywords.compiled import Array, find_slot, kernel, spread
from swkeys.keywords.scoring.blend.signals import Described, SignalArray
from swkeys.keywords.tables import hash_slots

ALONE, AS_HEAD, AS_MODIFIER = range(3)


class Priors(NamedTuple):
    """Values are tenths of log odds."""

    of_words: Array
    """For each of a word's three places in a phrase, a value for each `WORD.entry`."""
    phrases: Array
    """Spread keys."""
    of_phrases: Array
    slots: Array


def priors_from(of_words: Array, phrases: Array, of_phrases: Array) -> Priors:
    return Priors(of_words, phrases, of_phrases, hash_slots(phrases))


def add_priors(described: Described, priors: Priors) -> None:
    batch = described.shortlist.found.batch
    _add(described.signals, described.shortlist.candidates, batch.tokens, batch.words, *priors)


@kernel
def _add(
    signals: SignalArray,
    candidates: TermArray,
    tokens: TokenArray,
    words: WordArray,
    of_words: Int8Table,
    phrases: UInt32Array,
    of_phrases: Int8Array,
    slots: Int32Array,
) -> None:
    for index, candidate in enumerate(candidates):
        row, start = signals[index], np.int64(candidate.example)
        head = head_of(tokens, words, start, start + candidate.length)
        row.word_prior = of_words[ALONE if row.words == 1 else AS_HEAD, words[tokens[head].word].entry]
        for at in range(start, start + candidate.length):
            if at != head and tokens[at].role != LINK:
                row.word_prior += of_words[AS_MODIFIER, words[tokens[at].word].entry] / (row.words - 1)
        known = slots[find_slot(slots, len(slots), phrases, np.uint32(spread(candidate.key)))]
        row.phrase_prior = of_phrases[known] if known >= 0 else 0
