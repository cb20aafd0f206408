"""The graph of the papers' methods, for one document."""

from functools import cached_property

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.papers.keygraph import keygraph_scores
from swkeys.keywords.taggers.papers.ranking import idf_of
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.graph.centrality import pagerank
from swkeys.keywords.terms.graph.contribution import contributions
from swkeys.keywords.terms.graph.cooccurrence import shared_sentences, strongest_links
from swkeys.keywords.terms.proposing.terms import Terms

MOST_NODES = 2000  # a paper has 200 to 700; a book keeps its most frequent terms


class PaperGraph:
    """One document's terms and graph. Each stage is worked out when a method first needs it."""

    def __init__(
        self, found: Terms, document: int, counts: Counts, options: Options, least_frequency: int
    ) -> None:
        self._found, self._counts, self.options = found, counts, options
        self._least_frequency = least_frequency
        self._first = int(found.bounds[document])
        self.terms = found.terms[self._first : found.bounds[document + 1]]
        self.frequencies = self.terms["count"].astype(float)
        self._own = slice(found.occurrence_bounds[document], found.occurrence_bounds[document + 1])

    @cached_property
    def _occurrences(self) -> Array:
        own = self._found.occurrences[self._own]
        own = own.view(np.uint8).copy().view(own.dtype)  # numpy copies records field by field
        own["term"] -= self._first
        return own

    @cached_property
    def nodes(self) -> Array:
        """Positions in `terms`."""
        nodes = np.flatnonzero(self.frequencies >= self._least_frequency)
        if len(nodes) <= MOST_NODES:
            return nodes
        return np.sort(np.argsort(-self.frequencies, kind="stable")[:MOST_NODES])

    @cached_property
    def shared(self) -> Array:
        node_of_term = np.full(len(self.terms), -1, np.int32)
        node_of_term[self.nodes] = np.arange(len(self.nodes))
        return shared_sentences(self._occurrences, node_of_term, len(self.nodes))

    @cached_property
    def links(self) -> Array:
        return strongest_links(self.shared, self.options.links, self.options.k0)

    def on_nodes(self, scores: Array | float) -> Array:
        spread_out = np.zeros(len(self.terms))
        spread_out[self.nodes] = scores
        return spread_out

    def idf(self, terms: Array) -> Array:
        return idf_of(self.terms.take(terms), self._counts)

    def contribution(self) -> Array:
        has_paths = len(self.nodes) > 2  # many a short text has no more
        return self.on_nodes(contributions(len(self.nodes), self.links) if has_paths else 0)

    def pagerank(self) -> Array:
        """Returns PageRank on the graph that links every two nouns of a sentence."""
        linked = (self.shared > 0).astype(np.float32)
        np.fill_diagonal(linked, 0)
        return self.on_nodes(pagerank(linked, 1e-9))

    def pagerank_idf(self) -> Array:
        """Returns PageRank times `log(D / DF)`, summing to 1. Where that is 0 for all, as with one document,
        by PageRank.
        """
        ranks = self.pagerank()
        weighted = ranks * self.on_nodes(self.idf(self.nodes) - 1)
        return weighted / weighted.sum() if weighted.any() else ranks

    def keygraph(self) -> Array:
        return keygraph_scores(self._occurrences, self.frequencies)
