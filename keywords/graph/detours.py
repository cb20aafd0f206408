"""How much longer the paths of a block get without each of its nodes."""

from typing import Any

import numpy as np

from swkeys.keywords.compiled import ONE, ZERO, Array, bit, inner_step, lowest_bit, step
from swkeys.keywords.graph.adjacency import adjacency

# One search follows 64 graphs at once, a bit for each: the whole block, and 63 that each lack one node.
_WHOLE = 63


@step
def detours(weights: Array, links: Array) -> Array:
    """For each node, the steps that its removal adds to the paths of other pairs, times their two weights."""
    nodes = len(weights)
    offsets, neighbours = adjacency(nodes, links)
    bits, lists = np.zeros((4, nodes), np.uint64), np.zeros((4, nodes + 1), np.uint32)
    own_bit, marks, removed, count = bits[3], np.full(nodes, -1), np.empty(nodes, np.int64), 0
    is_on_paths = lists[3]
    for node in range(nodes):
        removed[count], is_on_paths[node] = node, _has_unlinked_neighbours(node, offsets, neighbours, marks)
        count += is_on_paths[node]
    result, added = np.zeros(nodes, np.int64), np.empty(_WHOLE, np.int64)
    for first in range(0, count, _WHOLE):
        size = min(_WHOLE, count - first)
        for index in range(size):
            own_bit[removed[first + index]], added[index] = bit(index), 0
        for source in range(nodes - 1):
            _search(source, (bit(size) - ONE) | bit(_WHOLE), weights, offsets, neighbours, bits, lists, added)
        for index in range(size):
            own_bit[removed[first + index]], result[removed[first + index]] = ZERO, added[index]
    return result


@inner_step
def _has_unlinked_neighbours(node: Any, offsets: Array, neighbours: Array, marks: Array) -> bool:
    """If not, no shortest path runs through the node, whichever other is removed."""
    for edge in range(offsets[node], offsets[node + 1]):
        marks[neighbours[edge]] = node
    for edge in range(offsets[node], offsets[node + 1]):
        linked = 1
        for onward in range(offsets[neighbours[edge]], offsets[neighbours[edge] + 1]):
            linked += marks[neighbours[onward]] == node
        if linked < offsets[node + 1] - offsets[node]:
            return True
    return False


@inner_step
def _search(
    source: int,
    graphs: Any,
    weights: Array,
    offsets: Array,
    neighbours: Array,
    bits: Array,
    lists: Array,
    added: Array,
) -> None:
    """Breadth first from `source` in all of the graphs. A pair is counted from its lower end.

    A node is visited again only when some graph reaches it late, so the work is for the paths that a removal
    changes.
    """
    seen, arriving, leaving, own_bit = bits[0], bits[1], bits[2], bits[3]
    frontier, upcoming, distance, is_on_paths = lists[0], lists[1], lists[2], lists[3]
    for node in range(len(seen)):
        seen[node] = own_bit[node]
    arriving[source], seen[source], upcoming[0] = graphs & ~own_bit[source], ~ZERO, source
    count, level = 1, 0
    while count:
        size = np.uint64(0)
        for index in range(count):
            target = upcoming[index]
            reached = arriving[target]
            frontier[size], leaving[size], arriving[target] = target, reached, ZERO
            size += np.uint64(is_on_paths[target] | (level == 0))
            if reached & bit(_WHOLE):
                distance[target] = level
            elif target > source:
                delay = weights[source] * weights[target] * (level - distance[target])
                while reached:
                    added[lowest_bit(reached)] += delay
                    reached &= reached - ONE
        count, level = 0, level + 1
        for index in range(size):
            target, reached = frontier[index], leaving[index]
            for edge in range(offsets[target], offsets[np.uint64(target + 1)]):
                neighbour = neighbours[edge]
                fresh, waiting = reached & ~seen[neighbour], arriving[neighbour]
                seen[neighbour] |= fresh
                arriving[neighbour], upcoming[np.uint64(count)] = waiting | fresh, neighbour
                count += (waiting == ZERO) & (fresh != ZERO)
