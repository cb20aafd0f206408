"""The default ranking's co-occurrence graph, and each candidate's PageRank and contribution in it."""

from typing import Any

import numpy as np

from swkeys.keywords.compiled import Array, bit, inner_step, kernel, lowest_bit
from swkeys.keywords.graph.centrality import pagerank
from swkeys.keywords.graph.contribution import contributions
from swkeys.keywords.graph.cooccurrence import shared_sentences
from swkeys.keywords.ranking.signals import Described

NEIGHBOURS = 2


def add_graph_signals(described: Described, neighbours: int = NEIGHBOURS) -> None:
    listed, found = described.shortlist, described.shortlist.found
    _add(
        described.signals,
        described.relations,
        listed.bounds,
        listed.place_of_term,
        found.occurrences,
        found.occurrence_bounds,
        neighbours,
    )


def graph_of(described: Described) -> tuple[Array, Array]:
    """For a single document: the candidates that are nodes, and links between positions in that list."""
    places = np.arange(len(described.relations), dtype=np.uint64)
    return np.arange(len(places)), np.argwhere(described.relations["linked"][:, None] >> places & 1)


@inner_step
def _is_node(row: Any) -> bool:
    """A term that never leaves a longer one would only double that one's links."""
    return bool(row.inside_share < 1)


@inner_step
def _link_strongest(strengths: Array, relations: Array, neighbours: int) -> None:
    for node in range(len(relations)):
        taken = np.uint64(0)
        for _ in range(neighbours):
            best, best_strength = -1, np.float32(0)
            for other in range(len(relations)):
                if strengths[node, other] > best_strength and not taken & bit(other):
                    best, best_strength = other, strengths[node, other]
            if best >= 0:
                taken |= bit(best)
                relations[min(node, best)].linked |= bit(max(node, best))


@kernel
def _add(
    signals: Array,
    relations: Array,
    bounds: Array,
    place_of_term: Array,
    occurrences: Array,
    occurrence_bounds: Array,
    neighbours: int,
) -> None:
    links, alone = np.empty((64 * neighbours, 2), np.int64), np.empty(64, np.float32)
    for document in range(len(bounds) - 1):
        rows, related = (
            signals[bounds[document] : bounds[document + 1]],
            relations[bounds[document] : bounds[document + 1]],
        )
        nodes = len(rows)
        if not nodes:
            continue
        strengths = shared_sentences(
            occurrences[occurrence_bounds[document] : occurrence_bounds[document + 1]], place_of_term, nodes
        )
        left_out = np.uint64(0)
        for node in range(nodes):
            alone[node] = strengths[node, node]
            if not _is_node(rows[node]):
                left_out |= bit(node)
        for node in range(nodes):
            # Terms that share a word co-occur by construction, which says nothing.
            barred = ~np.uint64(0) if left_out & bit(node) else related[node].overlaps | left_out
            for other in range(nodes):
                both = strengths[node, other]
                strengths[node, other] = (
                    np.float32(0)
                    if barred & bit(other)
                    else both * both / (alone[node] + alone[other] - both)
                )
        _link_strongest(strengths, related, neighbours)
        count = 0
        for node in range(nodes):
            linked = related[node].linked
            while linked:
                links[count, 0], links[count, 1] = node, lowest_bit(linked)
                count, linked = count + 1, linked & (linked - bit(0))
        ranks, bridging = pagerank(strengths, 0.02), contributions(nodes, links[:count])
        for node in range(nodes):
            rows[node].pagerank, rows[node].contribution = ranks[node] * nodes, bridging[node]
