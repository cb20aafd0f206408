"""Lays open the graph and the signals behind one document's keywords."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.corpus import Counts
from swkeys.keywords.graph.statistics import clusters, small_world_statistics
from swkeys.keywords.options import Options
from swkeys.keywords.ranking import blend
from swkeys.keywords.ranking.bridges import links_of
from swkeys.keywords.ranking.papers import TIMES_IDF, PaperGraph, rank_by_paper
from swkeys.keywords.ranking.ranked import Ranked, keywords_of
from swkeys.keywords.text.spelling import tags
from swkeys.keywords.text.terms import Terms
from swkeys.keywords.types import ExplainedKeyword, Explanation, Node


class _Workings(NamedTuple):
    terms: Array
    signals: dict[str, Array]
    """A value for each of `terms`."""
    nodes: Array
    links: Array
    ranked: Ranked


def explain(found: Terms, counts: Counts, options: Options) -> Explanation:
    terms, signals, nodes, links, ranked = (_blend if options.method == "blend" else _paper)(
        found, counts, options
    )
    place_of = dict(
        zip(reversed(tags(found.batch, ranked.terms)), reversed(ranked.places.tolist()), strict=True)
    )
    keywords = [
        ExplainedKeyword(
            text, weight, {name: float(values[place_of[text]]) for name, values in signals.items()}
        )
        for text, weight in keywords_of(found.batch, ranked)[0]
    ]
    columns = [signals[name][nodes].tolist() for name in ("contribution", "idf", "score")]
    rows = zip(
        tags(found.batch, terms[nodes]),
        terms["count"][nodes].tolist(),
        *columns,
        clusters(len(nodes), links),
        strict=True,
    )
    return Explanation(
        method=options.method,
        language=found.batch.language,
        keywords=keywords,
        nodes=[Node(*row) for row in rows],
        links=[(first, second) for first, second in links.tolist()],
        statistics=small_world_statistics(len(nodes), links),
    )


def _blend(found: Terms, counts: Counts, options: Options) -> _Workings:
    described = blend.describe_candidates(found, counts)
    scores = blend.probabilities(described)
    signals = {name: described.signals[name] for name in described.signals.dtype.names or ()} | {
        "score": scores
    }
    return _Workings(
        described.shortlist.candidates,
        signals,
        np.arange(len(scores)),
        links_of(described),
        blend.select(described, scores, options.top),
    )


def _paper(found: Terms, counts: Counts, options: Options) -> _Workings:
    graph, ranked = PaperGraph(found, 0, counts, options), rank_by_paper(found, counts, options)
    shown, idf = np.union1d(graph.nodes, ranked.places), np.ones(len(graph.terms))
    idf[shown] = graph.idf(shown)
    signals = {
        "frequency": graph.frequencies,
        "contribution": graph.contribution(),
        "idf": idf,
        "score": graph.scores() * (idf if options.method in TIMES_IDF else 1),
    }
    return _Workings(graph.terms, signals, graph.nodes, graph.links, ranked)
