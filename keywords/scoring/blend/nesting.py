"""Lowers the weight of a phrase that only repeats a better one of its document."""

from typing import Any

import numpy as np

from swkeys.keywords.compiled import ONE, ZERO, Array, bit, inner_step, kernel, lowest_bit

_OFTEN_WHOLE = 0.3
_DISCOUNT = 0.35  # for a phrase that other documents have; one that none has is passed over


@inner_step
def _is_known(candidate: Any) -> bool:
    """Whether the dictionary or the collection has it as a term."""
    return bool(
        candidate.known_compound
        or (candidate.other_documents > 1 and candidate.whole_elsewhere >= _OFTEN_WHOLE)
    )


@inner_step
def _both_tell(shorter: Any, longer: Any) -> bool:
    """Whether a phrase says something that a longer one, which holds its words, does not."""
    if shorter.words >= longer.words:
        return False
    if shorter.in_title and shorter.frequency == longer.frequency == 1:
        # A title's topic deserves a general tag beside the exact one.
        return bool(_is_known(shorter) or (shorter.words > 1 and shorter.ends_share > 0))
    return bool(shorter.whole_frequency > 0 and shorter.frequency > longer.frequency)


@inner_step
def _can_stand(candidate: Any) -> bool:
    return bool(not candidate.passing_variant and (not candidate.compound_part or _is_known(candidate)))


@inner_step
def _adds_to(candidate: Any, chosen: Any, is_inside: bool, holds: bool) -> bool:
    """Of two phrases that share a word."""
    if is_inside:
        return _both_tell(candidate, chosen)
    if holds:
        if chosen.ends_share == 0 or (
            chosen.words == 1 and (chosen.other_documents or candidate.known_compound)
        ):
            return True
        return _both_tell(chosen, candidate) and (chosen.words == 1 or candidate.frequency > 1)
    # No "rising sea" beside "sea level".
    return bool(candidate.ends_share > 0 or _is_known(candidate))


@kernel
def discount_nested(chances: Array, signals: Array, relations: Array, bounds: Array) -> Array:
    """Goes through each document's candidates best first, and lowers those that only repeat a better one."""
    weights, order = np.empty(len(chances)), np.empty(64, np.int64)
    for document in range(len(bounds) - 1):
        first, size = bounds[document], bounds[document + 1] - bounds[document]
        for unsorted in range(size):
            place = unsorted
            while place > 0 and chances[first + order[place - 1]] < chances[first + unsorted]:
                order[place], place = order[place - 1], place - 1
            order[place] = unsorted
        better = ZERO
        for place in order[:size]:
            row, relation = signals[first + place], relations[first + place]
            tells, rivals = _can_stand(row), relation.overlaps & better
            while rivals and tells:
                other = lowest_bit(rivals)
                is_inside, holds = (
                    relation.inside & bit(other) > 0,
                    relations[first + other].inside & bit(place) > 0,
                )
                tells = _adds_to(row, signals[first + other], is_inside, holds)
                rivals &= rivals - ONE
            weights[first + place] = chances[first + place] * (
                1 if tells else _DISCOUNT * (row.other_documents > 0)
            )
            better |= bit(place) if tells else ZERO
    return weights
