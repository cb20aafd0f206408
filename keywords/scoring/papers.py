"""The methods of Matsuo, Ohsawa and Ishizuka (2002), and of Imai and Mochizuki, one document at a time."""

from abc import abstractmethod

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.corpus import Counts
from swkeys.keywords.graph.centrality import betweenness_and_closeness, degrees
from swkeys.keywords.languages.language import TermWords
from swkeys.keywords.proposing.terms import Terms
from swkeys.keywords.scoring.paper_graph import PaperGraph, best_first
from swkeys.keywords.scoring.scorer import Ranked, Scorer, Workings


class _PaperMethod(Scorer):
    term_words = TermWords.CONTENT_WORDS
    needs_phrase_df = True
    times_idf = False

    @abstractmethod
    def score(self, graph: PaperGraph) -> Array:
        """Each term's score, before any multiplying by idf."""

    def rank(self, found: Terms, counts: Counts) -> Ranked:
        ranked = [self._best(self._graph(found, at, counts)) for at in range(len(found.bounds) - 1)]
        places = np.concatenate(
            [best + first for (best, _), first in zip(ranked, found.bounds, strict=False)]
        )
        bounds = np.cumsum([0, *(len(best) for best, _ in ranked)])
        weights = np.concatenate([weights for _, weights in ranked])
        return Ranked(found.terms.take(places), weights, bounds, places)

    def explain(self, found: Terms, counts: Counts) -> Workings:
        graph, ranked = self._graph(found, 0, counts), self.rank(found, counts)
        shown, idf = np.union1d(graph.nodes, ranked.places), np.ones(len(graph.terms))
        idf[shown] = graph.idf(shown)
        signals = {
            "frequency": graph.frequencies,
            "contribution": graph.contribution(),
            "idf": idf,
            "score": self._scores(graph) * (idf if self.times_idf else 1),
        }
        return Workings(graph.terms, signals, graph.nodes, graph.links, ranked)

    def _graph(self, found: Terms, document: int, counts: Counts) -> PaperGraph:
        least_frequency = 1 if self.term_words is TermWords.NOUNS else self.options.f0
        return PaperGraph(found, document, counts, self.options, least_frequency)

    def _scores(self, graph: PaperGraph) -> Array:
        return self.score(graph) if len(graph.terms) else np.zeros(0)

    def _best(self, graph: PaperGraph) -> tuple[Array, Array]:
        top, scores = self.options.top, self._scores(graph)
        if self.times_idf:
            return self._weigh(graph, *graph.best_by_idf(scores, top))
        best = best_first(scores)[:top]
        return self._weigh(graph, best, scores[best])

    def _weigh(self, graph: PaperGraph, best: Array, scores: Array) -> tuple[Array, Array]:
        weights = scores / scores[0] if len(best) else scores
        is_short = len(best) < min(self.options.top, len(graph.terms))
        return graph.fill(best, weights) if is_short else (best, weights)


class Contribution(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.contribution()


class SmallWorld(Contribution):
    times_idf = True


class Tf(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.frequencies


class TfIdf(Tf):
    times_idf = True


class Idf(_PaperMethod):
    times_idf = True

    def score(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(1)


class KeyGraph(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.keygraph()


class Degree(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(degrees(len(graph.nodes), graph.links))


class Betweenness(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(betweenness_and_closeness(len(graph.nodes), graph.links)[0])


class Closeness(_PaperMethod):
    def score(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(betweenness_and_closeness(len(graph.nodes), graph.links)[1])


class PageRank(_PaperMethod):
    term_words = TermWords.NOUNS

    def score(self, graph: PaperGraph) -> Array:
        return graph.pagerank()


class PageRankIdf(PageRank):
    def score(self, graph: PaperGraph) -> Array:
        return graph.pagerank_idf()

    def _weigh(self, graph: PaperGraph, best: Array, scores: Array) -> tuple[Array, Array]:
        is_above_mean = scores > (1 + 1e-9) / max(len(graph.nodes), 1)
        return (best[is_above_mean], scores[is_above_mean]) if is_above_mean.any() else (best, scores)
