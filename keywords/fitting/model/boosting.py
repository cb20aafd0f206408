"""Fits a `Ranker`. Both of its parts minimise the log loss, so its weights are calibrated chances."""

from collections.abc import Sequence

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.taggers.vocabulary.ranker import Ranker, Tree, logistic

_SLOPE_PENALTY = 30.0
_NEWTON_STEPS = 7
_ROWS_FOR_SLOPES = 60_000

_DEPTH, _BINS = 5, 32
_MOST_TREES, _HITS_FOR_A_TREE = 200, 20
_LEARNING_RATE, _LEAF_PENALTY, _SHARE_OF_SIGNALS = 0.1, 20.0, 0.35


def fit_ranker(names: Sequence[str], table: Array, is_hit: Array, most_trees: int = _MOST_TREES) -> Ranker:
    """Returns a fitted ranker.

    `table` has a row for each candidate and a column for each name. Few hits get few trees.
    """
    random = np.random.default_rng(0)
    rows, weights = _sampled(np.where(is_hit, 1, _ROWS_FOR_SLOPES / max(len(table), 1)), random)
    linear = fit_slopes(names, table[rows], is_hit[rows], weights)
    odds = linear.log_odds(table)
    # Plain misses are most of the rows and teach little, so a few stand for the rest.
    rows, weights = _sampled(np.where(is_hit, 1, np.maximum(10 * logistic(odds), 0.03)), random)
    count = min(int(is_hit.sum()) // _HITS_FOR_A_TREE, most_trees)
    trees = fit_trees(table[rows], is_hit[rows], weights, odds[rows], count) if count else []
    return Ranker(linear.signals, linear.slopes, linear.intercept, trees)


def _sampled(chances: Array, random: np.random.Generator) -> tuple[Array, Array]:
    rows = np.flatnonzero(random.random(len(chances)) < chances)
    return rows, 1 / np.minimum(chances[rows], 1)


def fit_slopes(names: Sequence[str], table: Array, is_hit: Array, weights: Array) -> Ranker:
    """Returns a ridge logistic regression, by Newton's method."""
    if not len(table):
        return Ranker(list(names), [0.0] * len(names), -10.0)
    centres, scales = table.mean(0, dtype=float), table.std(0, dtype=float) + 0.01
    columns = np.column_stack([(table - centres) / scales, np.ones(len(table))])
    penalties = np.append(np.full(len(names), _SLOPE_PENALTY), 0.01)
    slopes = np.append(np.zeros(len(names)), np.log((weights @ is_hit + 0.5) / (weights @ ~is_hit + 0.5)))

    def loss(tried: Array) -> float:
        odds = columns @ tried
        return float(weights @ (np.logaddexp(0, odds) - odds * is_hit) + penalties @ tried**2 / 2)

    for _ in range(_NEWTON_STEPS):
        chances = logistic(columns @ slopes)
        gradient = (weights * (chances - is_hit)) @ columns + penalties * slopes
        curvature = (columns.T * (weights * chances * (1 - chances))) @ columns + np.diag(penalties)
        step = np.linalg.solve(curvature, gradient)
        slopes = min((slopes - step / 2**halvings for halvings in range(5)), key=loss)
    plain = slopes[:-1] / scales
    return Ranker(list(names), plain.tolist(), float(slopes[-1] - plain @ centres))


def fit_trees(table: Array, is_hit: Array, weights: Array, odds: Array, count: int) -> list[Tree]:
    """Returns trees that are boosted from `odds`, and that ask one question at each level."""
    random, signals = np.random.default_rng(0), table.shape[1]
    borders = np.quantile(table, np.arange(1, _BINS) / _BINS, axis=0, method="lower").T
    bins = np.array([np.searchsorted(*pair) for pair in zip(borders, table.T, strict=True)], np.uint8)
    trees, odds = [], odds.copy()
    for _ in range(count):
        chances = logistic(odds)
        gradients, hessians = weights * (chances - is_hit), weights * chances * (1 - chances)
        leaves, tree = np.zeros(len(table), np.uint8), Tree([], [], [])
        for level in range(_DEPTH):
            offered = random.permutation(signals)[: max(1, round(_SHARE_OF_SIGNALS * signals))]
            below = _histograms(bins, offered, leaves, 2**level, gradients, hessians).cumsum(2)
            gains = (_gain(below) + _gain(below[:, :, -1:] - below)).sum(1)[:, :-1]
            place, border = np.unravel_index(gains.argmax(), gains.shape)
            tree.signals.append(int(offered[place]))
            tree.thresholds.append(float(borders[offered[place], border]))
            leaves |= (bins[offered[place]] > int(border)).view(np.uint8) << level
        sums = (np.bincount(leaves, values, 2**_DEPTH) for values in (gradients, hessians))
        steps = -_LEARNING_RATE * next(sums) / (next(sums) + _LEAF_PENALTY)
        odds += steps[leaves]
        tree.leaves = steps.round(5).tolist()
        trees.append(tree)
    return trees


def _gain(sums: Array) -> Array:
    gain: Array = sums[..., 0] ** 2 / (sums[..., 1] + _LEAF_PENALTY)
    return gain


@kernel
def _histograms(
    bins: Array, offered: Array, leaves: Array, size: int, gradients: Array, hessians: Array
) -> Array:
    sums = np.zeros((len(offered), size, _BINS, 2))
    for place, signal in enumerate(offered):
        own, of_rows = sums[place], bins[signal]
        for row in range(len(leaves)):
            own[leaves[row], of_rows[row], 0] += gradients[row]
            own[leaves[row], of_rows[row], 1] += hessians[row]
    return sums
