"""This is what the scorers of a vocabulary and of a model share."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from swkeys.errors import SwkeysError
from swkeys.keywords.core.options import Options
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.registry import scorer_for
from swkeys.keywords.taggers.scorer import Scored, ScoreDetails, Scorer
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.mentions import Candidates, MentionFinder
from swkeys.keywords.taggers.vocabulary.reasons import reasons_for
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.text.analysis.language import TermWords


class ConceptScorer(Scorer):
    """Weighs concepts. The default method's keywords stand beside them if `free_keywords` is set."""

    term_words = TermWords.NOUN_PHRASES
    needs_phrase_df = False
    learns_phrases = False
    """Whether the weights of free phrases are on the scale of the concepts'."""
    has_categories = False
    """Whether it sorts documents into a few described concepts."""
    shares_places = False
    """Whether strong keywords get some places even where concepts could fill them all."""

    def __init__(self, options: Options, vocabulary: Vocabulary) -> None:
        if options.method != Options.method:
            raise SwkeysError(
                f"The method {options.method} can't use a vocabulary or a model. Choose {Options.method}."
            )
        super().__init__(options)
        self.has_keywords = options.free_keywords
        self.vocabulary, self.finder, self.default = (
            vocabulary,
            MentionFinder(vocabulary),
            scorer_for(replace(options, subjects=False)),
        )

    @abstractmethod
    def weigh(self, found: Terms, counts: Counts, profile: Profile) -> tuple[Scored, Candidates]:
        """Returns the concepts' weights, and the signals behind them."""

    def score(self, found: Terms, counts: Counts, profile: Profile) -> Scored:
        return self.weigh(found, counts, profile)[0]

    def explain(self, found: Terms, counts: Counts, profile: Profile) -> ScoreDetails:
        """Returns the details of the scores, with the default method's graph."""
        scored, (concepts, signals) = self.weigh(found, counts, profile)
        labels = {}
        for place, concept in enumerate(concepts.columns.tolist()):
            own = {name: float(values[place]) for name, values in signals.items()}
            own |= {"frequency": round(np.expm1(own["mentions"])), "contribution": 0, "idf": 0}
            labels[self.vocabulary.labels[concept]] = own, reasons_for(own)
        return self.default.explain(found, counts, profile)._replace(scored=scored, labels=labels)

    def beside_keywords(
        self, candidates: Candidates, weights: Array, found: Terms, counts: Counts, profile: Profile
    ) -> Scored:
        """Returns the concepts beside the free keywords.

        A keyword that is a concept's label becomes that concept, so the facet has one value.
        """
        concepts = candidates.concepts.with_values(weights)
        if not self.has_keywords:
            return Scored(found.batch, found.terms[:0], np.zeros(0), np.zeros_like(found.bounds), concepts)
        scored = self.default.score(found, counts, profile)
        named = self.finder.matcher(found.batch.language).concepts_of(scored.terms)
        as_keywords = weights_as_keywords(scored, named, candidates)
        concepts = concepts.with_values(np.maximum(weights, as_keywords))
        return only_terms(scored, named < 0)._replace(concepts=concepts)


def weights_as_keywords(scored: Scored, named: Array, candidates: Candidates) -> Array:
    """Returns, for each candidate, the weight of the best term that names it.

    `named` has terms' concepts, or -1.
    """
    cells, terms = candidates.concepts.cells(), np.flatnonzero(named >= 0)
    own = (np.searchsorted(scored.bounds, terms, "right") - 1) * candidates.concepts.width + named[terms]
    places, weights = np.searchsorted(cells, own), np.zeros(len(cells))
    is_candidate = np.append(cells, -1)[places] == own
    np.maximum.at(weights, places[is_candidate], scored.weights[terms[is_candidate]].astype(float))
    return weights


def only_terms(scored: Scored, is_kept: Array) -> Scored:
    kept = np.flatnonzero(is_kept)
    bounds = np.searchsorted(kept, scored.bounds)
    return scored._replace(terms=scored.terms.take(kept), weights=scored.weights[kept], bounds=bounds)
