"""Fits a model: the evidence first, and then the rankers that weigh it.

The rankers must see evidence as it will be for new documents. So each fold of the examples is described by
evidence from the others. The first fold is held back from the trial model's rankers too.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from swkeys.keywords.fitting.model.boosting import fit_ranker
from swkeys.keywords.fitting.model.example_table import ExampleTable
from swkeys.keywords.fitting.model.examples import Example, tag_matrix, vocabulary_from
from swkeys.keywords.fitting.model.selection import FeatureCounter
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.stages import Prose, Stages
from swkeys.keywords.taggers.learned.evidence import TAGGED, Knowledge, Proposer, companions_of
from swkeys.keywords.taggers.learned.familiarity import FAMILIARITY_SIGNALS
from swkeys.keywords.taggers.learned.features import Features
from swkeys.keywords.taggers.learned.meaning import MEANING_SIGNALS, Prototypes, VectorEvidence
from swkeys.keywords.taggers.learned.model import LearnedMeaning, Model, marked
from swkeys.keywords.taggers.learned.phrases import propose_with_phrases
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.meanings import MOST_COMPARED, concept_vectors
from swkeys.keywords.taggers.vocabulary.mentions import MentionFinder, Signals
from swkeys.keywords.taggers.vocabulary.ranker import Ranker, logistic, table_of
from swkeys.keywords.terms.corpus import Corpus
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import vectors_for

Progress = Callable[[str, float], None]
"""Told the step at hand, and what share of all the work is done."""

_FOLDS, _MOST_HELD_BACK, _MOST_FOR_RANKERS = 5, 2000, 8000
_LEAST_WITH_VECTORS, _UNFAMILIAR_SHARE = 15, 0.04
_FAMILIAR = 0.15  # so that examples that are much alike don't shut out the rest of their subject


class Rows(NamedTuple):
    """These are candidates, with the signals that evidence from other documents gave them."""

    names: list[str]
    table: Array
    is_hit: Array
    examples: Array

    @classmethod
    def of(cls, signals: Signals, candidates: Sparse, tags: Sparse, examples: Array) -> "Rows":
        is_hit = np.isin(candidates.cells(), tags.cells(), kind="sort") & (candidates.values >= 0)
        return cls([*signals], table_of(signals, [*signals]), is_hit, examples[candidates.rows()])

    @classmethod
    def stacked(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(parts[0].names, *map(np.concatenate, [*zip(*parts, strict=True)][1:]))

    def columns(self, names: Sequence[str]) -> Array:
        return np.ascontiguousarray(self.table[:, [*map(self.names.index, names)]])

    def fit(self, names: Sequence[str], is_used: Array) -> Ranker:
        return fit_ranker(names, self.columns(names)[is_used], self.is_hit[is_used])

    def chances(self, ranker: Ranker) -> Array:
        return logistic(ranker.log_odds(self.columns(ranker.signals)))


class _Learned(NamedTuple):
    knowledge: Knowledge
    of_vectors: VectorEvidence | None


class Fitter:
    """This fits a model. `texts` are the examples as read, and each one's `place` is its position."""

    def __init__(
        self,
        stages: Stages,
        examples: Sequence[Example],
        texts: Sequence[Prose],
        vocabulary: Vocabulary | None,
        corpus: Corpus | None,
        named_only: Collection[str],
        progress: Progress,
        own_phrases: bool,
    ) -> None:
        """Prepares the fitting.

        With a `corpus`, which the default method needs, free phrases are learned too.
        """
        self._stages, self._texts, self._corpus, self._progress = stages, texts, corpus, progress
        self._own_phrases = own_phrases
        self._profile = (corpus and corpus.profile) or Profile()
        named = vocabulary_from(examples, corpus is not None)
        self._vocabulary = vocabulary.extended(named.labels) if vocabulary and corpus else vocabulary or named
        self._given = len(vocabulary.labels) if vocabulary else 0
        self._tags = tag_matrix(examples, self._vocabulary)
        self._needs_mention = marked(self._vocabulary, named_only)
        self._vectors = {
            language: vectors
            for language in {prose.language for prose in texts}
            if len(self._vocabulary.labels) <= MOST_COMPARED
            and (vectors := vectors_for(stages.options, language.code))
        }
        self._any_vectors = next(iter(self._vectors.values()), None)
        self._labels = concept_vectors(self._vocabulary, self._any_vectors) if self._any_vectors else None
        self.held_back = min(len(texts) // _FOLDS, _MOST_HELD_BACK)

    def fit(self) -> tuple[Model, Model]:
        """Returns a trial model that has not seen the first `held_back` examples, and that of them all."""
        finder, counter, languages = MentionFinder(self._vocabulary), FeatureCounter(), {}
        for _, found in self._proposed(self._texts, "Counting words", 0.05, 0.15):
            counter.add(found.batch)
            languages[found.batch.language] = True
        features = counter.features(finder.matcher(language).batch for language in languages)
        proposer = Proposer(finder, features, self._own_phrases)
        table, examples = self._collect(proposer)
        meanings = table.meanings[np.argsort(examples)]

        size = len(self._texts)
        described = min(size, _MOST_FOR_RANKERS)
        bounds = np.linspace(0, described, -(-described * _FOLDS // size) + 1).astype(int).tolist()
        rows, shares = list[list[Rows]](), np.linspace(0.3, 0.85, len(bounds) + 1).tolist()
        for fold, (start, end) in enumerate(pairwise(bounds)):
            advance = self._step("Learning the tags", shares[fold], shares[fold + 1])
            learned = self._learn(table, (examples < start) | (examples >= end), advance)
            rows += self._describe(proposer, learned.knowledge, meanings, self._texts[start:end])
            if fold == 0:
                trial_learned = learned
        whole = self._learn(table, examples >= 0, self._step("Learning the tags", *shares[-2:]))
        kinds = [Rows.stacked(parts) for parts in zip(*rows, strict=True)]

        self._progress("Weighing the evidence", 0.85)
        trial = self._model(features, trial_learned, kinds, self.held_back, described)
        known = np.flatnonzero(trial_learned.knowledge.is_known).tolist()
        if len(known) < len(self._vocabulary.labels):
            trial = trial.renumbered(_only(self._vocabulary, known))
        self._progress("Weighing the evidence", 0.9)
        return trial, self._model(features, whole, kinds, 0, described)

    def _learn(self, table: ExampleTable, is_used: Array, advance: Callable[[float], None]) -> _Learned:
        evidence, of_vectors, prototypes = table.evidence(is_used, advance), None, None
        # A tag that is not in the owner's vocabulary is unknown until a document has it.
        is_known = (evidence.uses[:, TAGGED] > 0) | (np.arange(len(evidence.uses)) < self._given)
        if self._labels is not None:
            of_vectors = table.vector_evidence(is_used)
            prototypes = Prototypes(of_vectors, self._labels, evidence.uses[:, TAGGED], is_known)
        return _Learned(
            Knowledge(evidence, companions_of(evidence.tags), prototypes, is_known, self._needs_mention),
            of_vectors,
        )

    def _model(self, features: Features, learned: _Learned, kinds: list[Rows], first: int, end: int) -> Model:
        """Returns the model whose rankers are fitted to the rows of the examples from `first` to `end`."""
        (concepts, *phrases), sizes = kinds, self._tags.sizes[:end]
        is_used = concepts.examples >= first
        names = [name for name in concepts.names if name not in FAMILIARITY_SIGNALS]
        by_words = concepts.fit([name for name in names if name not in MEANING_SIGNALS], is_used)
        of_phrases = [rows.fit(rows.names, rows.examples >= first) for rows in phrases]
        chances = [concepts.chances(by_words), *map(Rows.chances, phrases, of_phrases)]
        model = Model(
            self._vocabulary,
            features,
            learned.knowledge.evidence,
            by_words,
            next(iter(of_phrases), None),
            _best_cut(kinds, chances, first, sizes),
            own_phrases=self._own_phrases,
            named_only=tuple(compress(self._vocabulary.labels, self._needs_mention)),
        )
        if not self._any_vectors or not learned.of_vectors:
            return model
        has_meaning, familiarity = concepts.columns(["has_meaning", "familiarity"]).T
        is_used &= has_meaning > 0
        if (
            len(documents := np.unique(concepts.examples[is_used], return_index=True)[1])
            < _LEAST_WITH_VECTORS
        ):
            return model
        ranker = concepts.fit(names, is_used)
        chances[0] = np.where(has_meaning, concepts.chances(ranker), chances[0])
        meaning = LearnedMeaning(
            self._any_vectors.identity,
            self._stages.options.encoder,
            learned.of_vectors,
            ranker,
            _best_cut(kinds, chances, first, sizes),
            min(float(np.quantile(familiarity[is_used][documents], _UNFAMILIAR_SHARE)), _FAMILIAR),
        )
        return replace(model, meaning=meaning)

    def _collect(self, proposer: Proposer) -> tuple[ExampleTable, Array]:
        """Returns the table, and the example in each row."""
        parts, order, dimensions = [], [], self._any_vectors.dimensions if self._any_vectors else 0
        for examples, found in self._proposed(self._texts, "Finding tags in the text", 0.15, 0.3):
            observed = proposer.observe(found.batch, self._vectors.get(found.batch.language))
            label_words = proposer.wording(found.batch.language)[0]
            parts.append(ExampleTable.of(observed, self._tags.take(examples), label_words, dimensions))
            order.append(examples)
        return ExampleTable.stacked(parts), np.concatenate(order)

    def _describe(
        self, proposer: Proposer, knowledge: Knowledge, meanings: Array, texts: Sequence[Prose]
    ) -> Iterator[list[Rows]]:
        """Yields, for each batch, the rows of its concepts, and those of its phrases if they are learned."""
        for examples, found in self._proposed(texts):
            observed = proposer.observe(found.batch, None)._replace(
                meanings=meanings[examples].astype(np.float32)
            )
            tags = self._tags.take(examples)
            if self._corpus is None:
                concepts, signals = proposer.propose(observed, knowledge)
                yield [Rows.of(signals, concepts, tags, examples)]
                continue
            default = self._stages.scorer.score(found, self._corpus, self._profile)
            (concepts, signals), phrases, of_phrases = propose_with_phrases(
                proposer, observed, knowledge, default
            )
            # A phrase is right if it names a tag that only this fold has.
            named = proposer.finder.matcher(found.batch.language).concepts_of(phrases.terms)
            as_concepts = Sparse(phrases.bounds, np.maximum(named, 0), named, tags.width)
            yield [
                Rows.of(signals, concepts, tags, examples),
                Rows.of(of_phrases, as_concepts, tags, examples),
            ]

    def _proposed(
        self, texts: Sequence[Prose], step: str = "", start: float = 0, end: float = 0
    ) -> Iterator[tuple[Array, Terms]]:
        done = 0
        for places, batch in self._stages.analyse(texts):
            yield np.array(places), self._stages.propose(batch, None, self._profile.boilerplate)
            if step:
                self._step(step, start, end)((done := done + len(places)) / len(texts))

    def _step(self, step: str, start: float, end: float) -> Callable[[float], None]:
        return lambda share: self._progress(step, start + share * (end - start))


def _best_cut(kinds: Sequence[Rows], of_kinds: Sequence[Array], first_example: int, sizes: Array) -> float:
    """Returns the least weight that gives the best mean F1. `sizes` is how many tags each example has."""
    chances = np.concatenate(of_kinds)
    is_hit, examples = np.concatenate([k.is_hit for k in kinds]), np.concatenate([k.examples for k in kinds])
    cuts = np.arange(3, 61) / 100
    rows = (examples >= first_example) & (chances >= cuts[0])
    chances, is_hit, examples = chances[rows], is_hit[rows], examples[rows]

    def f1(cut: float) -> float:
        given, hits = (np.bincount(examples, (chances >= cut) & m, len(sizes)) for m in (True, is_hit))
        return float(np.sum(hits / np.maximum(given + sizes, 1)))

    # Smoothed, since a few documents make a ragged curve.
    return float(cuts[np.convolve(np.pad([*map(f1, cuts)], 3, "edge"), np.ones(7), "valid").argmax()])


def _only(vocabulary: Vocabulary, concepts: list[int]) -> Vocabulary:
    """Returns a vocabulary of these concepts.

    Links keep their numbers: only the owner's concepts have any, and those come first and all stay.
    """
    number = {concept: place for place, concept in enumerate(concepts)}
    return Vocabulary(
        [vocabulary.labels[concept] for concept in concepts],
        vocabulary.ids and [vocabulary.ids[concept] for concept in concepts],
        [
            (number[concept], text, code)
            for concept, text, code in vocabulary.alternatives
            if concept in number
        ],
        vocabulary.broader,
        vocabulary.related,
        vocabulary.descriptions and [vocabulary.descriptions[concept] for concept in concepts],
    )
