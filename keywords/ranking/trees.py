"""Boosted trees with one question for each level, so a vector instruction serves many candidates."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.compiled import Array, kernel

_BLOCK = 256


class Trees(NamedTuple):
    signals: Array
    """For each tree and level, the signal that it asks about."""
    thresholds: Array
    leaves: Array
    """Log odds. Bit `k` of a leaf's number is the answer at level `k`."""


def log_odds(trees: Trees, signals: Array) -> Array:
    return _sum_leaves(signals.view(np.float32).reshape(len(signals), len(signals.dtype.names or ())), *trees)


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
            for row in range(size):
                numbers[row] = 0
            for level in range(signals.shape[1]):
                signal, threshold = signals[tree, level], thresholds[tree, level]
                answer = np.uint32(1 << level)
                for row in range(size):
                    numbers[row] |= answer if columns[signal, row] > threshold else np.uint32(0)
            for row in range(size):
                block[row] += leaves[tree, numbers[row]]
    return totals[: len(table)]
