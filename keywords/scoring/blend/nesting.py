"""Takes a document's best candidates, passing over a phrase that only repeats a better one."""

from typing import Any

import numpy as np

from swkeys.keywords.compiled import Array, bit, inner_step, kernel
from swkeys.keywords.scoring.blend.signals import Described
from swkeys.keywords.scoring.scorer import Ranked

_KNOWN_PRIOR = 5
_BARE_PHRASE = 6  # tokens; so short a text is its own keyword
_NESTED_SHARE = 0.3  # of a list, at most, may hold or be held by a better keyword


def select(described: Described, scores: Array, top: int) -> Ranked:
    chosen, bounds = _select(scores, described.signals, described.relations, described.shortlist.bounds, top)
    return Ranked(described.shortlist.candidates.take(chosen), scores[chosen], bounds, chosen)


@inner_step
def _is_known(candidate: Any) -> bool:
    """Whether people are known to use it as a keyword."""
    return bool(candidate.phrase_prior >= _KNOWN_PRIOR and candidate.text_length > _BARE_PHRASE)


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
        is_variant = chosen.words > 1 and chosen.frequency > candidate.frequency == 1
        return _both_tell(chosen, candidate) and not is_variant
    return bool(candidate.whole_frequency > 0 or _is_known(candidate))  # no "rising sea" beside "sea level"


@kernel
def _select(scores: Array, signals: Array, relations: Array, bounds: Array, top: int) -> tuple[Array, Array]:
    """Best first, passing over a phrase that only repeats one already chosen."""
    chosen, chosen_bounds, count = np.empty(len(scores), np.int64), np.zeros(len(bounds), np.int64), 0
    left = scores.copy()
    for document in range(len(bounds) - 1):
        first, size = bounds[document], bounds[document + 1] - bounds[document]
        nested = 0
        for _ in range(size):
            best, best_score = np.int64(first), -1.0
            for place in range(np.uint64(first), np.uint64(first + size)):
                if left[place] > best_score:
                    best, best_score = np.int64(place), left[place]
            left[best] = -1
            is_nested, tells = False, _can_stand(signals[best])
            for other in chosen[chosen_bounds[document] : count]:
                if relations[best].overlaps & bit(other - first):
                    is_inside = relations[best].inside & bit(other - first) > 0
                    holds = relations[other].inside & bit(best - first) > 0
                    is_nested |= is_inside or holds
                    tells = tells and _adds_to(signals[best], signals[other], is_inside, holds)
            if tells and nested + is_nested <= _NESTED_SHARE * top + 1e-9:
                chosen[count], count, nested = best, count + 1, nested + is_nested
                if count - chosen_bounds[document] == top:
                    break
        chosen_bounds[document + 1] = count
    return chosen[:count], chosen_bounds
