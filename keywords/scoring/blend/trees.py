"""Boosted trees with one question for each level, so a vector instruction serves many candidates."""

from typing import Any, NamedTuple

import numpy as np

from swkeys.keywords.compiled import Array, inner_step, kernel

DEPTH = 5
_BLOCK = 64


class Trees(NamedTuple):
    signals: Array
    """For each tree and level, the signal that it asks about."""
    thresholds: Array
    leaves: Array
    """Log odds. Bit `k` of a leaf's number is the answer at level `k`."""


def log_odds(trees: Trees, signals: Array) -> Array:
    return _sum_leaves(signals.view(np.float32).reshape(len(signals), len(signals.dtype.names or ())), *trees)


@inner_step
def _held(levels: Array) -> tuple[Any, ...]:
    """`DEPTH` values as a tuple. A loop that reads them from an array is not vectorised."""
    return levels[0], levels[1], levels[2], levels[3], levels[4]


@kernel
def _sum_leaves(table: Array, signals: Array, thresholds: Array, leaves: Array) -> Array:
    totals = np.zeros(len(table) + _BLOCK, np.float32)
    columns, numbers = np.zeros((table.shape[1], _BLOCK), np.float32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(table), _BLOCK):
        size, block = min(_BLOCK, len(table) - first), totals[first : first + _BLOCK]
        for row in range(size):
            for column in range(table.shape[1]):
                columns[column, row] = table[first + row, column]
        for tree in range(len(leaves)):
            asked, limits = _held(signals[tree]), _held(thresholds[tree])
            for row in range(_BLOCK):
                number = np.uint32(0)
                for level in range(DEPTH):
                    number |= np.uint32(columns[asked[level], row] > limits[level]) << np.uint32(level)
                numbers[row] = number
            for row in range(size):
                block[row] += leaves[tree, numbers[row]]
    return totals[: len(table)]
