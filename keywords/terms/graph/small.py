"""The contribution in a graph whose nodes fit the bits of one word, as the default ranking's do.

Searches from all nodes advance together, as sets of bits, with a lane for each removal. That is
quicker here, and far quicker to compile, than the blocks and tables of `contribution`, which are made for
hundreds of nodes.
"""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, step
from swkeys.keywords.kernels.integers import bit, count_bits, lowest_bit

MOST_NODES = 24
_WHOLE = MOST_NODES  # the lane in which no node is removed
_LANES = MOST_NODES + 8  # whole vectors


@step
def small_contributions(nodes: int, links: Array) -> Array:
    """Returns the same as `contribution.contributions`."""
    # For each node and lane: the nodes in reach so far, and those that it passes on to its neighbours.
    reached, passed = np.empty((nodes, _LANES), np.uint32), np.empty((nodes, _LANES), np.uint32)
    pairs, lengths = np.empty(_LANES, np.int32), np.zeros(_LANES, np.int32)
    farthest, result = np.zeros(nodes, np.int32), np.zeros(nodes)
    for node in range(nodes):
        for lane in range(_LANES):
            reached[node, lane] = bit(node)
    steps = before = 0
    while True:
        total = _count_pairs(reached, passed, pairs)
        if total == before:
            break
        for lane in range(_LANES):
            lengths[lane] -= pairs[lane]
        for link in range(len(links)):
            _pass_on(passed[links[link, 0]], reached[links[link, 1]])
            _pass_on(passed[links[link, 1]], reached[links[link, 0]])
        steps, before = steps + 1, total
        for node in range(nodes):
            farthest[node] += reached[node, _WHOLE] != passed[node, _WHOLE]
    w_sum = _sum_of_diameters(reached, farthest)
    for lane in range(_LANES):
        # A pair is as many steps apart as it was not in reach for.
        lengths[lane] += steps * pairs[lane] + w_sum * (nodes * nodes - pairs[lane])
    for node in range(nodes if nodes > 2 else 0):
        result[node] = (lengths[node] - lengths[_WHOLE]) / ((nodes - 1) * (nodes - 2))
    return result


@inner_step
def _count_pairs(reached: Array, passed: Array, pairs: Array) -> int:
    """Counts the ordered pairs in reach in each lane and in all, and sets what each node passes on."""
    for lane in range(_LANES):
        pairs[lane] = 0
    for node in range(len(reached)):
        for lane in range(_LANES):
            passed[node, lane] = reached[node, lane]
            pairs[lane] += count_bits(reached[node, lane])
        passed[node, node] = bit(node)  # a removed node may still end a path, so its own pairs cancel out
    total = 0
    for lane in range(_LANES):
        total += pairs[lane]
    return total


@inner_step
def _pass_on(passed: Array, reached: Array) -> None:
    for lane in range(len(passed)):
        reached[lane] |= passed[lane]


@inner_step
def _sum_of_diameters(reached: Array, farthest: Array) -> int:
    """Gathers each component's in its first node."""
    total = 0
    for node in range(len(reached) - 1, -1, -1):
        first = lowest_bit(reached[node, _WHOLE])
        farthest[first] = max(farthest[first], farthest[node])
        total += farthest[node] * (first == node)
    return total
