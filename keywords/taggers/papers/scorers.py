"""The methods of Matsuo, Ohsawa and Ishizuka (2002), and of Imai and Mochizuki, one document at a time."""

from abc import abstractmethod

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.papers.graph import MOST_NODES, PaperGraph
from swkeys.keywords.taggers.papers.ranking import Ranked, best_terms, filled
from swkeys.keywords.taggers.scorer import Scored, ScoreDetails, Scorer
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.graph.centrality import betweenness_and_closeness, degrees
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.text.analysis.language import TermWords

_RARE_IDF = 3.3  # in a tenth of the documents


class _PaperMethod(Scorer):
    term_words = TermWords.CONTENT_WORDS
    needs_phrase_df = True
    times_idf = False
    uses_profile = False
    default_min_weight = 0.0
    reason: str

    @abstractmethod
    def measure(self, graph: PaperGraph) -> Array:
        """Each term's score, before any multiplying by idf."""

    def score(self, found: Terms, counts: Counts, profile: Profile) -> Scored:
        documents = len(found.bounds) - 1
        scores = np.concatenate([self._scores(self._graph(found, at, counts)) for at in range(documents)])
        best = best_terms(
            found, scores, np.full(documents, self.options.top), counts if self.times_idf else None
        )
        best = self._weigh(best, found, counts)
        bounds = np.searchsorted(best.documents, np.arange(documents + 1))
        return Scored(found.batch, found.terms.take(best.places), best.weights, bounds)

    def explain(self, found: Terms, counts: Counts, profile: Profile) -> ScoreDetails:
        graph = self._graph(found, 0, counts)
        idf, scores = graph.idf(np.arange(len(graph.terms))), self._scores(graph)
        signals = {
            "frequency": graph.frequencies,
            "contribution": graph.contribution(),
            "idf": idf,
            "score": scores * (idf if self.times_idf else 1),
        }

        def reasons(place: int) -> list[str]:
            if scores[place] <= 0:
                return ["The text is too short for this method, so phrases fill the list by tf-idf."]
            return [
                self.reason,
                *(["Few other documents have it."] if self.times_idf and idf[place] > _RARE_IDF else []),
            ]

        return ScoreDetails(
            self.score(found, counts, profile), graph.terms, signals, graph.nodes, graph.links, reasons
        )

    def _graph(self, found: Terms, document: int, counts: Counts) -> PaperGraph:
        least_frequency = 1 if self.term_words is TermWords.NOUNS else self.options.f0
        return PaperGraph(found, document, counts, self.options, least_frequency)

    def _scores(self, graph: PaperGraph) -> Array:
        return self.measure(graph) if len(graph.terms) else np.zeros(0)

    def _weigh(self, best: Ranked, found: Terms, counts: Counts) -> Ranked:
        return filled(best.scaled(), found, self.options.top, counts)


class Contribution(_PaperMethod):
    reason = "It bridges clusters of the document's terms."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.contribution()


class SmallWorld(Contribution):
    times_idf = True


class Tf(_PaperMethod):
    reason = "The document uses it often."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.frequencies


class TfIdf(Tf):
    times_idf = True


class Idf(_PaperMethod):
    reason = "The document repeats it."
    times_idf = True

    def measure(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(1)


class KeyGraph(_PaperMethod):
    reason = "It shares sentences with the clusters of the document's frequent terms."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.keygraph()


class Degree(_PaperMethod):
    reason = "It is linked to many of the document's other terms."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(degrees(len(graph.nodes), graph.links))


class Betweenness(_PaperMethod):
    reason = "It lies on many shortest paths between the document's terms."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(betweenness_and_closeness(len(graph.nodes), graph.links)[0])


class Closeness(_PaperMethod):
    reason = "It is near the centre of the document's graph of terms."

    def measure(self, graph: PaperGraph) -> Array:
        return graph.on_nodes(betweenness_and_closeness(len(graph.nodes), graph.links)[1])


class PageRank(_PaperMethod):
    reason = "It shares sentences with the document's other main nouns."
    term_words = TermWords.NOUNS

    def measure(self, graph: PaperGraph) -> Array:
        return graph.pagerank()


class PageRankIdf(PageRank):
    def measure(self, graph: PaperGraph) -> Array:
        return graph.pagerank_idf()

    def _weigh(self, best: Ranked, found: Terms, counts: Counts) -> Ranked:
        """Keeps the terms that score above their document's mean, or all of them where none does."""
        nodes = np.clip(np.diff(found.bounds), 1, MOST_NODES)
        is_above_mean = best.weights > (1 + 1e-9) / nodes[best.documents]
        is_kept = is_above_mean | ~np.isin(best.documents, best.documents[is_above_mean])
        return Ranked(*(column[is_kept] for column in best))
