"""Scores concepts, and free phrases if the owner uses those, by a trained model."""

import functools
import logging
from dataclasses import replace

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.learned import own_phrases
from swkeys.keywords.taggers.learned.evidence import TAGGED, Knowledge, Proposer, companions_of
from swkeys.keywords.taggers.learned.familiarity import discounts
from swkeys.keywords.taggers.learned.meaning import Prototypes
from swkeys.keywords.taggers.learned.model import Model, marked
from swkeys.keywords.taggers.learned.phrases import propose_with_phrases
from swkeys.keywords.taggers.scorer import Scored
from swkeys.keywords.taggers.vocabulary.meanings import MOST_COMPARED, concept_vectors
from swkeys.keywords.taggers.vocabulary.mentions import Candidates
from swkeys.keywords.taggers.vocabulary.ranker import log_odds_by_either, logistic
from swkeys.keywords.taggers.vocabulary.scorer import ConceptScorer
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import english_vectors, vectors_for

log = logging.getLogger(__name__)


class ModelScorer(ConceptScorer):
    """It uses the vectors that the model was fitted with, whatever encoder the options name."""

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model.vocabulary)
        self._model, self._proposer = model, Proposer(self.finder, model.features, model.own_phrases)
        self._meaning = model.meaning if len(model.vocabulary.labels) <= MOST_COMPARED else None
        if (
            self._meaning
            and not self._meaning.encoder
            and self._meaning.vectors != english_vectors().identity
        ):
            log.warning(
                "The model was trained with other word vectors, so it tags by words alone. Train it again."
            )
            self._meaning = None
        self._own_options = replace(options, encoder=self._meaning and self._meaning.encoder)
        self.learns_phrases, self.shares_places = model.phrase_ranker is not None, model.own_phrases
        self.uses_profile = self.learns_phrases or self.has_keywords
        self.default_min_weight = (self._meaning or model).min_weight
        if model.own_phrases:
            self.default_min_weight = max(self.default_min_weight, own_phrases.LEAST_CUT)

    def weigh(self, found: Terms, counts: Counts, profile: Profile) -> tuple[Scored, Candidates]:
        vectors = vectors_for(self._own_options, found.batch.language.code) if self._meaning else None
        model, observed = self._model, self._proposer.observe(found.batch, vectors)
        if model.phrase_ranker is None:
            candidates = self._proposer.propose(observed, self._knowledge)
            return self.beside_keywords(
                candidates, self._chances(candidates)[0], found, counts, profile
            ), candidates
        default = self.default.score(found, counts, profile)
        candidates, phrases, signals = propose_with_phrases(
            self._proposer, observed, self._knowledge, default
        )
        chances, factors = self._chances(candidates)
        concepts, weights = candidates.concepts.with_values(chances), model.phrase_ranker.chances(signals)
        if model.own_phrases:
            concepts = own_phrases.beyond_base_rates(concepts, model.evidence)
            label_words = self._proposer.wording(found.batch.language)[0]
            is_repeat = own_phrases.is_word_of_a_tag(phrases, concepts, label_words, observed.numbers)
            weights = own_phrases.phrase_weights(phrases, weights, model.evidence) * ~is_repeat
        elif not self.has_keywords:
            weights = weights * np.where(concepts.sizes, factors, 1).repeat(np.diff(phrases.bounds))
        return phrases._replace(weights=weights, concepts=concepts), candidates

    def _chances(self, candidates: Candidates) -> tuple[Array, Array]:
        """Returns the candidates' chances, and the factor by which each document's were lowered."""
        meaning = self._meaning
        chances = logistic(
            log_odds_by_either(meaning and meaning.ranker, self._model.concept_ranker, candidates.signals)
        )
        factors = discounts(chances, *candidates, meaning.least_familiarity if meaning else 0)
        return chances * factors.repeat(candidates.concepts.sizes), factors

    @functools.cached_property
    def _knowledge(self) -> Knowledge:
        model, is_known, prototypes = self._model, np.ones(len(self.vocabulary.labels), bool), None
        if self._meaning and (vectors := vectors_for(self._own_options, "en")):
            labels = concept_vectors(self.vocabulary, vectors)
            prototypes = Prototypes(self._meaning.evidence, labels, model.evidence.uses[:, TAGGED], is_known)
        return Knowledge(
            model.evidence,
            companions_of(model.evidence.tags),
            prototypes,
            is_known,
            marked(self.vocabulary, model.named_only),
        )
