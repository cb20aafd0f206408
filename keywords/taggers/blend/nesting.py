"""This lowers the weight of a phrase that only repeats another of its document."""

from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import ONE, ZERO, bit, lowest_bit
from swkeys.keywords.taggers.blend.shortlist import SIZE

# A repeat weighs less than the default cut. One that no other document has is passed over altogether.
_MOST_OF_A_REPEAT = 0.39
_OFTEN_WHOLE = 0.3
_LEAST_CHANCE_RATIO = 0.6


@inner_step
def _is_known(candidate: Any) -> bool:
    """Returns whether the dictionary, the list of subjects or the collection has it as a term."""
    is_attested = candidate.other_documents > 1 and candidate.whole_elsewhere >= _OFTEN_WHOLE
    return bool(candidate.known_compound or (candidate.listed and candidate.words > 1) or is_attested)


@inner_step
def _both_tell(shorter: Any, longer: Any) -> bool:
    """Returns whether a phrase says something that a longer one, which holds its words, does not."""
    if shorter.words >= longer.words:
        return False
    if shorter.in_title and shorter.frequency == longer.frequency == 1:
        # A title's topic deserves a general tag beside the exact one.
        return bool(_is_known(shorter) or (shorter.words > 1 and shorter.ends_share > 0))
    return bool(shorter.whole_share >= _OFTEN_WHOLE and shorter.frequency > longer.frequency)


@inner_step
def _is_short_for_another(place: int, chances: Array, signals: Array, relations: Array) -> bool:
    """Returns whether a word stands for a phrase, as "coverage" may for "code coverage"."""
    word = signals[place]
    if word.words > 1 or word.whole_share >= 0.5:
        return False
    longer = relations[place].inside
    while longer:
        other = lowest_bit(longer)
        phrase = signals[other]
        is_usual = phrase.frequency > 1 and phrase.frequency >= _OFTEN_WHOLE * word.frequency
        # "Jam" in a "paper jam" is hardly a term, though "coffee" after an adjective is.
        is_only_use = (
            word.frequency == 1 and not word.other_documents and phrase.ends_share and not phrase.modifiers
        )
        if (is_usual or is_only_use) and chances[other] >= _LEAST_CHANCE_RATIO * chances[place]:
            return True
        longer &= longer - ONE
    return False


@inner_step
def _adds_to(candidate: Any, better: Any, is_inside: bool, holds: bool) -> bool:
    """Returns whether a candidate says more than a better one with which it shares a word."""
    if is_inside:
        return _both_tell(candidate, better)
    if holds:
        is_general = better.words == 1 and (
            better.other_documents or candidate.known_compound or candidate.listed
        )
        if better.ends_share == 0 or is_general or (better.listed and not better.whole_frequency):
            return True
        return _both_tell(better, candidate) and (better.words == 1 or candidate.frequency > 1)
    # Two cuts of one stretch of text, as "snap ring" and "ring assortment", can't both be right.
    start, better_start = candidate.first_position, better.first_position
    if (
        candidate.frequency == 1
        and start < better_start + better.words
        and better_start < start + candidate.words
    ):
        return _is_known(candidate)
    return bool(candidate.ends_share > 0 or _is_known(candidate))


@kernel
def discount_nested(chances: Array, signals: Array, relations: Array, bounds: Array) -> Array:
    """Returns the weights, going through each document's candidates best first."""
    chances, signals, relations = borrowed(chances), borrowed(signals), borrowed(relations)
    weights, order = np.empty(len(chances)), np.empty(SIZE, np.int64)
    for document in range(len(bounds) - 1):
        first, last = bounds[document], bounds[document + 1]
        _discount(chances[first:last], signals[first:last], relations[first:last], order, weights[first:last])
    return weights


@inner_step
def _discount(chances: Array, signals: Array, relations: Array, order: Array, weights: Array) -> None:
    for unsorted in range(len(chances)):
        place = unsorted
        while place > 0 and chances[order[place - 1]] < chances[unsorted]:
            order[place], place = order[place - 1], place - 1
        order[place] = unsorted
    kept = ZERO
    for place in order[: len(chances)]:
        row, rivals = signals[place], relations[place].overlaps & kept
        tells = not row.passing_variant and (not row.compound_part or _is_known(row))
        tells = tells and not _is_short_for_another(place, chances, signals, relations)
        while rivals and tells:
            other = lowest_bit(rivals)
            is_inside, holds = (
                relations[place].inside & bit(other) > 0,
                relations[other].inside & bit(place) > 0,
            )
            tells = _adds_to(row, signals[other], is_inside, holds)
            rivals &= rivals - ONE
        lowered = _MOST_OF_A_REPEAT * 2 * chances[place] / (1 + chances[place])
        weights[place] = chances[place] if tells else lowered * (row.other_documents > 0)
        kept |= bit(place) if tells else ZERO
