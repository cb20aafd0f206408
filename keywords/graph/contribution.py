"""How much each node adds to a graph's being a small world (Matsuo, Ohsawa and Ishizuka, 2002)."""

from typing import Any

import numpy as np

from swkeys.keywords.compiled import ZERO, Array, bit, inner_step, kernel, lowest_bit, step
from swkeys.keywords.graph.adjacency import adjacency

# One search follows 64 graphs at once, a bit for each: the whole graph, and 63 that each lack one node.
_WHOLE = 63


@kernel
def contributions(nodes: int, links: Array) -> Array:
    """`CB_v = L'_Gv - L'_v` of every node, exactly.

    Both are means of `d'` over the pairs that leave out `v`: with `v` removed, and with it in the graph.
    `d'` is the length of the shortest path or, where there is none, `w_sum`: the sum of the diameters of
    the whole graph's components. With fewer than three nodes there is no such pair, and the result is 0.
    """
    offsets, neighbours = adjacency(nodes, links)
    order, component_bounds = _components(nodes, offsets, neighbours)
    lengthened, severed = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    removed, own_bit = np.empty(nodes, np.int64), np.zeros(nodes, np.uint64)
    bits, lists = np.zeros((3, nodes), np.uint64), np.zeros((3, nodes + 1), np.uint32)
    marks = np.full(nodes, -1)
    w_sum = 0
    for component in range(len(component_bounds) - 1):
        members = order[component_bounds[component] : component_bounds[component + 1]]
        count = 0
        for node in members:
            removed[count] = node
            count += _has_unlinked_neighbours(node, offsets, neighbours, marks)
        diameter = min(len(members) - 1, 1)  # with no such node, the component is complete
        for first in range(0, count, _WHOLE):
            group = removed[first : min(first + _WHOLE, count)]
            for index, node in enumerate(group):
                own_bit[node] = bit(index)
            for source in members:
                reach = _search(
                    source, members, group, own_bit, offsets, neighbours, bits, lists, lengthened, severed
                )
                diameter = max(diameter, reach)
            for node in group:
                own_bit[node] = ZERO
        w_sum += diameter
    result = np.zeros(nodes)
    for node in range(nodes if nodes > 2 else 0):
        result[node] = (lengthened[node] + severed[node] * w_sum) / ((nodes - 1) * (nodes - 2) / 2)
    return result


@step
def _components(nodes: int, offsets: Array, neighbours: Array) -> tuple[Array, Array]:
    order, bounds, placed = (
        np.empty(nodes, np.uint32),
        np.zeros(nodes + 1, np.int64),
        np.zeros(nodes, np.bool_),
    )
    count = components = 0
    for root in range(nodes):
        if placed[root]:
            continue
        order[count], placed[root] = root, True
        at, count = count, count + 1
        while at < count:
            for edge in range(offsets[order[at]], offsets[order[at] + 1]):
                if not placed[neighbours[edge]]:
                    order[count], placed[neighbours[edge]] = neighbours[edge], True
                    count += 1
            at += 1
        components += 1
        bounds[components] = count
    return order, bounds[: components + 1]


@inner_step
def _has_unlinked_neighbours(node: Any, offsets: Array, neighbours: Array, marks: Array) -> bool:
    """If not, no shortest path runs through the node, and it contributes nothing."""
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
    source: Any,
    members: Array,
    group: Array,
    own_bit: Array,
    offsets: Array,
    neighbours: Array,
    bits: Array,
    lists: Array,
    lengthened: Array,
    severed: Array,
) -> int:
    """Breadth first from `source` in all of the graphs. Returns its greatest distance in the whole one.

    A node is visited again only when some graph reaches it late, so the work is for the paths that a
    removal changes. Each delay goes to the removed node's account; a pair is counted from its lower end.
    """
    seen, arriving, leaving = bits[0], bits[1], bits[2]
    frontier, upcoming, distance = lists[0], lists[1], lists[2]
    for node in members:
        seen[node] = own_bit[node]
    graphs = ((bit(len(group)) - bit(0)) | bit(_WHOLE)) & ~own_bit[source]
    arriving[source], seen[source], upcoming[0] = graphs, ~ZERO, source
    count, level, reach = 1, 0, 0
    while count:
        for index in range(count):
            node = upcoming[index]
            reached = arriving[node]
            frontier[index], leaving[index], arriving[node] = node, reached, ZERO
            if reached & bit(_WHOLE):
                distance[node], reach = level, level
            elif node > source:
                while reached:
                    lengthened[group[lowest_bit(reached)]] += level - distance[node]
                    reached &= reached - bit(0)
        size, count, level = count, 0, level + 1
        for index in range(size):
            node, reached = frontier[index], leaving[index]
            for edge in range(offsets[node], offsets[node + np.uint32(1)]):
                neighbour = neighbours[edge]
                fresh, waiting = reached & ~seen[neighbour], arriving[neighbour]
                seen[neighbour] |= fresh
                arriving[neighbour], upcoming[np.uint64(count)] = waiting | fresh, neighbour
                count += (waiting == ZERO) & (fresh != ZERO)
    for node in members:
        unreached = graphs & ~seen[node] if node > source else ZERO
        while unreached:
            cut = group[lowest_bit(unreached)]
            severed[cut] += 1
            lengthened[cut] -= distance[node]
            unreached &= unreached - bit(0)
    return reach
