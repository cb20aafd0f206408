"""The default method weighs noun phrases and subjects by their use in the document and the collection."""

import functools

import numpy as np

from swkeys.keywords.core.types import Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.blend.collection import add_collection_signals
from swkeys.keywords.taggers.blend.cues import cue_odds
from swkeys.keywords.taggers.blend.meaning import with_meaning_signals
from swkeys.keywords.taggers.blend.nesting import discount_nested
from swkeys.keywords.taggers.blend.priors import add_priors
from swkeys.keywords.taggers.blend.ranker import BlendRanker, shipped_ranker
from swkeys.keywords.taggers.blend.reasons import reasons_for
from swkeys.keywords.taggers.blend.shortlist import SIZE, shortlist
from swkeys.keywords.taggers.blend.signals import SIGNAL_NAMES, SignalTable, text_signals
from swkeys.keywords.taggers.blend.small_world import add_graph_signals, links_of
from swkeys.keywords.taggers.scorer import GOOD_WEIGHT, Scored, ScoreDetails, Scorer
from swkeys.keywords.taggers.subjects.candidates import SubjectCandidates, propose_subjects
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.taggers.subjects.reasons import subject_reasons
from swkeys.keywords.taggers.subjects.signals import SUBJECT_SIGNAL_NAMES
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import vectors_for
from swkeys.keywords.text.analysis.language import TermWords
from swkeys.keywords.text.analysis.records import PROTECTED

_PROTECTED_LOG_ODDS = 3
_MOST_SUBJECTS = 3
_LEAST_SUBJECT_WEIGHT = 0.2  # whatever the least weight is, since a wrong subject is worse than a dull phrase
_TOKENS_FOR_A_TAG = 25
_FEWEST_CANDIDATES = 20  # in English, where the rough score is good enough for so few


class Blend(Scorer):
    term_words = TermWords.NOUN_PHRASES
    needs_phrase_df = False
    uses_profile = True
    default_min_weight = GOOD_WEIGHT

    def score(self, found: Terms, counts: Counts, profile: Profile) -> Scored:
        table = signal_table(found, counts, profile, self.options.top)
        ranker = shipped_ranker(found.batch.language.ranker)
        return self.weigh(table, self.subject_candidates(table, profile), ranker, profile.documents)

    def explain(self, found: Terms, counts: Counts, profile: Profile) -> ScoreDetails:
        table, ranker = (
            signal_table(found, counts, profile, self.options.top),
            shipped_ranker(found.batch.language.ranker),
        )
        candidates = self.subject_candidates(table, profile)
        scored = self.weigh(table, candidates, ranker, profile.documents)
        signals = {name: table.signals[name] for name in SIGNAL_NAMES} | {"score": scored.weights}
        is_protected, labels = _is_protected(table), {}

        def reasons(place: int) -> list[str]:
            own = ["It is one of the owner's protected terms."] if is_protected[place] else []
            return own + reasons_for(ranker, table.signals, place)

        if candidates and table.evidence:
            for subject, row in zip(
                candidates.subjects[0].tolist(), candidates.signals.tolist(), strict=True
            ):
                own = dict(zip(SUBJECT_SIGNAL_NAMES, row, strict=True)) | {"contribution": 0, "idf": 0}
                because = subject_reasons(found, table.shortlist.places, table.evidence, subject)
                labels[self._subject_labels[subject]] = own, because
        nodes = np.arange(len(scored.terms))
        return ScoreDetails(scored, scored.terms, signals, nodes, links_of(table), reasons, labels)

    def subject_candidates(self, table: SignalTable, profile: Profile) -> SubjectCandidates | None:
        if not (self.options.subjects and table.evidence and (vectors := vectors_for(self.options, "en"))):
            return None
        return propose_subjects(table.shortlist.found.batch, table.evidence, profile, vectors)

    def weigh(
        self, table: SignalTable, candidates: SubjectCandidates | None, ranker: BlendRanker, documents: int
    ) -> Scored:
        """Weighs a tag by its chance of being good, and less where a phrase only repeats a better one."""
        listed, batch = table.shortlist, table.shortlist.found.batch
        chances = 1 / (1 + np.exp(-phrase_odds(table, ranker, documents)))
        weights = discount_nested(chances, table.signals, table.relations, listed.bounds)
        if batch.language.kept_by_repeats:
            weights = np.maximum(weights, batch.language.kept_by_repeats * chances)
        _raise_lone_tags(weights, listed.bounds, np.diff(batch.bounds))
        scored = Scored(batch, listed.candidates, weights, listed.bounds)
        if candidates and ranker.subjects:
            return scored._replace(subjects=self._best(candidates, ranker.subjects.chances(candidates)))
        return scored

    def _best(self, candidates: SubjectCandidates, chances: Array) -> list[list[Keyword]]:
        least = self.default_min_weight if self.options.min_weight is None else self.options.min_weight
        has_meaning = candidates.signals["cosine"].reshape(chances.shape) > 0
        documents, places = np.nonzero((chances >= max(least, _LEAST_SUBJECT_WEIGHT)) & has_meaning)
        order = np.argsort(-chances[documents, places], kind="stable")
        cells, labels = (documents[order], places[order]), self._subject_labels
        found: list[list[Keyword]] = [[] for _ in chances]
        for document, subject, chance in zip(
            cells[0].tolist(),
            candidates.subjects[cells].tolist(),
            chances[cells].round(6).tolist(),
            strict=True,
        ):
            if labels[subject] and len(found[document]) < _MOST_SUBJECTS:
                found[document].append(Keyword(labels[subject], chance))
        return found

    @functools.cached_property
    def _subject_labels(self) -> list[str]:
        return shipped_subjects().broad_labels(self.options)


def signal_table(found: Terms, counts: Counts, profile: Profile, top: int) -> SignalTable:
    is_english = found.batch.language.code == "en"
    fewest = max(2 * top, _FEWEST_CANDIDATES) if is_english else SIZE
    table = text_signals(shortlist(found, profile, fewest), counts)
    add_graph_signals(table)
    if is_english:
        table = with_meaning_signals(table, profile)
    add_collection_signals(table, profile)
    return table


def phrase_odds(table: SignalTable, ranker: BlendRanker, documents: int) -> Array:
    if ranker.priors:
        add_priors(table, ranker.priors)
    odds: Array = ranker.log_odds(table.signals, documents) + _PROTECTED_LOG_ODDS * _is_protected(table)
    if (code := table.shortlist.found.batch.language.code) in ranker.cues:
        odds += cue_odds(table.shortlist, ranker.cues[code])
    return odds


def _raise_lone_tags(weights: Array, bounds: Array, lengths: Array) -> None:
    """Raises a text's best phrase to the default cut, unless the phrase is poor and the text very short."""
    filled = np.flatnonzero(np.diff(bounds))
    best = np.maximum.reduceat(weights, bounds[filled])
    is_raised = (best < GOOD_WEIGHT) & ((lengths[filled] >= _TOKENS_FOR_A_TAG) | (best >= GOOD_WEIGHT / 2))
    for document in filled[is_raised].tolist():
        own = weights[bounds[document] : bounds[document + 1]]
        own[own.argmax()] = GOOD_WEIGHT


def _is_protected(table: SignalTable) -> Array:
    batch = table.shortlist.found.batch
    found: Array = (
        batch.words["traits"][batch.tokens["word"][table.shortlist.candidates["example"]]] & PROTECTED > 0
    )
    return found
