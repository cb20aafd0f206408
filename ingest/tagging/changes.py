"""Whether new settings, a new profile or a new model change a document's tags enough to rewrite it.

Weights drift as the index's word counts do, and the last places are close. Neither is worth a write.
"""

from collections.abc import Sequence

from swkeys.keywords.types import Keyword

_SAME_WEIGHT = 0.02
_WEIGHT_DRIFT = 0.15
_NARROW_MISS = 0.1


def are_alike(one: Sequence[Keyword], other: Sequence[Keyword], within: float = _SAME_WEIGHT) -> bool:
    """Whether they have the same tags, with much the same weights."""
    weights = dict(other)
    return len(one) == len(other) and all(
        text in weights and abs(weights[text] - weight) <= within for text, weight in one
    )


def only_drifted(stored: Sequence[Keyword], new: Sequence[Keyword]) -> bool:
    return are_alike(stored, new, _WEIGHT_DRIFT)


def still_stand(stored: Sequence[Keyword], new: Sequence[Keyword], longer: Sequence[Keyword]) -> bool:
    """Whether the stored tags differ from the new ones only in close calls.

    `longer` is the new list with its runners-up. A stored tag that is not even among those is wrong now.
    """
    now, held = dict(longer), dict(stored)
    if any(text not in now or abs(now[text] - weight) > _WEIGHT_DRIFT for text, weight in stored):
        return False
    if not stored or not new:
        return False
    weakest = new[-1].weight
    left_out = [weight for text, weight in new if text not in held]
    kept_in = [now[text] for text in held]
    return max(left_out, default=0) <= weakest + _NARROW_MISS and min(kept_in) >= weakest - _NARROW_MISS
