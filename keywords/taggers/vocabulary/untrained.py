"""Weighs a vocabulary's concepts with no training, by rankers that were fitted to many tagged collections."""

import functools

import msgspec
import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.scorer import Scored
from swkeys.keywords.taggers.vocabulary.comparing import Comparer
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.doubts import JUST_UNDER, are_doubtful, under_cut
from swkeys.keywords.taggers.vocabulary.mentions import Candidates, Signals, text_lengths
from swkeys.keywords.taggers.vocabulary.neighbours import neighbours_votes
from swkeys.keywords.taggers.vocabulary.ranker import Ranker, log_odds_by_either, logistic, table_of
from swkeys.keywords.taggers.vocabulary.scorer import ConceptScorer
from swkeys.keywords.taggers.vocabulary.senses import are_out_of_context
from swkeys.keywords.taggers.vocabulary.stems import stemmed_words
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import english_vectors, vectors_for
from swkeys.keywords.text.analysis.language import Batch

RANKER_FILE = "ranker-vocabulary.json"
MOST_CATEGORIES = 200
_RELATED, _CLOSE, _VERY_CLOSE = 0.15, 0.25, 0.45  # as cosines; unrelated texts have 0, give or take 0.08
_WEIGHT_OF_LINKS = 1.0  # set by hand, since no openly licensed set has a thesaurus to fit it to


class Rankers(msgspec.Struct):
    """These are the shipped rankers. The log odds of categories are compared within a document."""

    tags: Ranker
    tags_by_words: Ranker
    categories: Ranker
    categories_by_words: Ranker


class VocabularyScorer(ConceptScorer):
    uses_profile = True  # a footer's words are no mentions
    default_min_weight = 0.15

    def __init__(self, options: Options, vocabulary: Vocabulary) -> None:
        super().__init__(options, vocabulary)
        self._comparer, size = Comparer(vocabulary), len(vocabulary.labels)
        self.has_categories = 1 < size <= min(MOST_CATEGORIES, 2 * sum(map(bool, vocabulary.descriptions)))

    def weigh(self, found: Terms, counts: Counts, profile: Profile) -> tuple[Scored, Candidates]:
        concepts, signals = candidates = self.propose(found.batch, profile)
        weights, cut = _chances_as_tags(signals), self.default_min_weight
        if "cosine" in signals:
            # Taggers often leave out a broad tag that a reader would accept, so its chance is too low.
            stands_out = (signals["cosine"] >= _CLOSE) & (signals["cosine_gap"] >= _RELATED)
            stands_out |= (signals["cosine"] >= _VERY_CLOSE) & (signals["cosine_gap"] >= 0)
            weights = np.maximum(weights, (cut + weights / 100) * stands_out)
        is_doubtful = are_doubtful(concepts, signals)
        if "cosine" in signals and found.batch.language.code == "en":
            meanings = self._comparer.concept_vectors(english_vectors())
            is_doubtful |= are_out_of_context(
                found.batch, candidates, ~is_doubtful & (weights >= cut), meanings
            )
        weights = np.where(is_doubtful, under_cut(weights, cut), weights)
        if self.has_categories:
            shares = _shares_of_categories(concepts, signals, cut)
            # A text may dwell on several, but the likeliest category stays first.
            weights = np.maximum(shares, np.minimum(weights, JUST_UNDER * concepts.row_maxima(shares)))
        return self.beside_keywords(candidates, weights, found, counts, profile), candidates

    def propose(self, batch: Batch, profile: Profile) -> Candidates:
        stems, size = stemmed_words(batch), len(self.vocabulary.labels)
        mentioned = self.finder.find(batch, stems)
        named = mentioned.concepts.where(mentioned.concepts.values > 0)
        vectors = vectors_for(self.options, batch.language.code)
        comparison = self._comparer.compare(batch, stems, vectors)
        if self.has_categories:
            cells = np.arange(named.height * size)
        else:
            cells = np.union1d(
                (mentioned.concepts if comparison.meanings else named).cells(), comparison.proposed()
            )
        concepts, signals = mentioned.at(cells)
        signals |= self.finder.link_signals(named, concepts) | text_lengths(batch, concepts.rows())
        signals |= comparison.signals(concepts) | {"vocabulary_size": np.full(len(cells), np.log(size))}
        signals["description_share"] = signals["description_words"] * np.exp(-signals["text_length"] / 3)
        if self.has_categories and vectors and (meanings := comparison.meanings):
            # The best cosine is the same for all of a document's categories, so it only weighs against none.
            signals["best_cosine"] = concepts.row_maxima(signals["cosine"])
            # Its slope was fitted to the word vectors, and overcorrects an encoder's cosines.
            crowding = _crowding_of(meanings.concepts) * (not self.options.encoder)
            signals["crowding"] = crowding[concepts.columns] * signals["best_cosine"]
            signals["neighbours_vote"] = np.zeros(len(cells))
            if profile.vectors and profile.vectors.identity == vectors.identity:
                signals["neighbours_vote"] += neighbours_votes(
                    meanings.documents, meanings.concepts, profile.vectors
                ).ravel()
        return Candidates(concepts, signals)


def _crowding_of(categories: Array) -> Array:
    """Returns how much nearer each is to all the categories than they are on average.

    One in their middle is near to any text on their common subject, so its cosines are too high.
    """
    centre = categories.mean(0)
    crowding: Array = (categories - centre) @ centre
    return crowding


def _chances_as_tags(signals: Signals) -> Array:
    rankers, linked = _shipped_rankers(), signals["linked_mentions"] * signals["is_mentioned"]
    return logistic(
        log_odds_by_either(rankers.tags, rankers.tags_by_words, signals) + _WEIGHT_OF_LINKS * linked
    )


def _shares_of_categories(categories: Sparse, signals: Signals, cut: float) -> Array:
    """Returns the chance that each is its document's category. The likeliest makes the cut if it fits."""
    ranker = _shipped_rankers().categories if "cosine" in signals else _shipped_rankers().categories_by_words
    odds = np.exp(np.clip(ranker.log_odds(table_of(signals, ranker.signals)), -30, 30))
    shares = odds / (categories.row_sums(odds) + 1)  # the 1 stands for none of them
    fits = signals["cosine"] >= _RELATED if "cosine" in signals else signals["description_words"] > 0
    raised: Array = np.maximum(shares, (cut + shares / 100) * (fits & (odds == categories.row_maxima(odds))))
    return raised


@functools.cache
def _shipped_rankers() -> Rankers:
    return msgspec.json.decode((DATA / RANKER_FILE).read_bytes(), type=Rankers)
