"""The extractor turns documents into keywords, by any method."""

import functools
import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Document, Explanation, Keyword, TextError
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.mixed import tag_all_languages
from swkeys.keywords.profiling import learn
from swkeys.keywords.stages import Group, Prose, Stages
from swkeys.keywords.taggers.choosing.tags import Chooser
from swkeys.keywords.taggers.corrections.contents import Contents
from swkeys.keywords.taggers.corrections.layer import Corrections
from swkeys.keywords.taggers.decided import Choices, decided_tags
from swkeys.keywords.taggers.learned.model import Model, example_key
from swkeys.keywords.taggers.learned.scorer import ModelScorer
from swkeys.keywords.taggers.scorer import Scored
from swkeys.keywords.taggers.vocabulary.choosing import ConceptChooser
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.scorer import ConceptScorer
from swkeys.keywords.taggers.vocabulary.untrained import VocabularyScorer
from swkeys.keywords.terms.corpus import AskedCounts, Corpus, Counts, Frequencies
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.profile.sample import Sample, fits
from swkeys.keywords.terms.profile.sample_vectors import sample_vectors
from swkeys.keywords.terms.profile.spellings import long_form_to_search, plain_spelling, respell, variant_keys
from swkeys.keywords.terms.vectors import vectors_for
from swkeys.keywords.text.analysis.records import CAPITAL, LOWER, NAME, NOUN
from swkeys.keywords.text.analysis.repeats import sentences_of, without_repeats
from swkeys.keywords.text.fields import field_languages
from swkeys.keywords.text.languages.detection import query_languages
from swkeys.keywords.text.languages.registry import language_of
from swkeys.keywords.text.reading import read

_Given = Frequencies | Corpus | AskedCounts
_Parts = list[tuple[list[int], Contents]]


class _Survey(NamedTuple):
    """This is what is known of a collection before its documents are tagged."""

    counts: Counts
    scored: list[tuple[list[int], Scored]]
    """The places and scores of the documents that were scored on the way."""
    waiting: Iterable[Group]


class Extractor:
    """Finds the keywords of documents.

    `profile` is what `learn` found in the collection that they belong to. Without one, `extract_many` learns
    from the documents of each call. Nothing is kept from one call to the next, so results don't depend on
    order, and threads can share an extractor.

    With a `vocabulary`, tags come from it. With a `model`, they are those that it learned. With both, the
    model works within that vocabulary, which may be a later edition of the one that it was trained with.
    `corrections`, which are learned from reviewers' decisions, apply on top of any of these.

    >>> Extractor(Options(top=1)).extract("Solar panels feed the grid.")[0].text
    'solar panel'
    """

    def __init__(
        self,
        options: Options | None = None,
        profile: Profile | None = None,
        *,
        vocabulary: Vocabulary | None = None,
        model: Model | None = None,
        corrections: Corrections | None = None,
    ) -> None:
        self.options, self.profile, self.corrections = options or Options(), profile, corrections
        self.model = model.within(vocabulary) if model and vocabulary else model
        self.vocabulary = self.model.vocabulary if self.model else vocabulary
        self._concepts: ConceptScorer | None = None
        if self.model:
            self._concepts = ModelScorer(self.options, self.model)
        elif vocabulary:
            self._concepts = VocabularyScorer(self.options, vocabulary)
        self._stages = Stages(self.options, self._concepts)
        if self._concepts:
            blocked = (*self.options.blocked, *(self.model.left_out if self.model else ()))
            self._chooser: Chooser = ConceptChooser(replace(self.options, blocked=blocked), self._concepts)
        else:
            self._chooser = Chooser(self.options, self._stages.min_weight)
        self._no_profile = Profile()
        self._field_languages = profile.field_languages if profile else None

    def extract(self, document: Document | str, frequencies: _Given | None = None) -> list[Keyword]:
        """Returns one document's keywords, best first. Raises `TextError` if it can't be tagged."""
        (result,) = self.extract_many([document], frequencies)
        if isinstance(result, TextError):
            raise result
        return result

    def extract_many(
        self, documents: Iterable[Document | str], frequencies: _Given | None = None
    ) -> list[list[Keyword] | TextError]:
        """Returns each document's keywords, or why it has none. By default, df is from `documents`."""
        if not self.corrections:
            return self._uncorrected(documents, frequencies, None)
        results, contents = self.with_contents(documents, frequencies)
        found = [tags if isinstance(tags, list) else [] for tags in results]
        pairs = zip(results, self.corrected(self.corrections, contents, found), strict=True)
        return [corrected if isinstance(result, list) else result for result, corrected in pairs]

    def with_contents(
        self, documents: Iterable[Document | str], frequencies: _Given | None = None
    ) -> tuple[list[list[Keyword] | TextError], Contents]:
        """Returns the keywords before any corrections, and what those need to know of the documents."""
        parts: _Parts = []
        results = self._uncorrected(documents, frequencies, parts)
        return results, Contents.placed(parts, len(results))

    def _uncorrected(
        self, documents: Iterable[Document | str], frequencies: _Given | None, contents: _Parts | None
    ) -> list[list[Keyword] | TextError]:
        errors: dict[int, TextError] = {}
        fixed: dict[int, list[Keyword]] = {}
        if self.model and self.model.fixed_tags:
            fixed = self._fixed_tags(self.model, documents := list(documents))
        wanted = iter([contents])  # only of the main language's parts, which are tagged first
        found = tag_all_languages(
            self._read(documents, errors, frequencies),
            lambda parts: self._tag(parts, frequencies, next(wanted, None)),
            self.options.top,
            self._stages.min_weight,
        )
        results: dict[int, list[Keyword] | TextError] = {**found, **fixed, **errors}
        return [results[place] for place in range(len(results))]

    def _fixed_tags(self, model: Model, documents: Sequence[Document | str]) -> dict[int, list[Keyword]]:
        """Returns the teacher's tags, after the owner's lists, by the place of each text that it read."""
        keys = (example_key(Document(each) if isinstance(each, str) else each) for each in documents)
        given = ((place, model.fixed_tags[key]) for place, key in enumerate(keys) if key in model.fixed_tags)
        top, listed = self.options.top, self._chooser.listed
        return {at: decided_tags([], [Choices(kept=tuple(tags))], top, listed)[:top] for at, tags in given}

    def corrected(
        self, corrections: Corrections, documents: Contents, found: Sequence[list[Keyword]]
    ) -> list[list[Keyword]]:
        """Returns what corrections make of the keywords that were found in these documents."""
        usual_cut = self._stages.scorer.default_min_weight
        with _collector_paused():
            return corrections.applied(documents, found, self.options, usual_cut, self._chooser.listed)

    def learn(
        self,
        documents: Iterable[Document | str],
        previous: Profile | None = None,
        *,
        with_vectors: bool = False,
    ) -> Profile:
        """Learns a collection's boilerplate, topics and spellings from at most 5,000 documents or 16 MB.

        Tags that they still have keep their spelling in `previous`. A text that can't be tagged is skipped.
        It keeps the documents' vectors if this extractor sorts into categories, or `with_vectors` is set.
        """
        of_fields = field_languages(documents) if isinstance(documents, Sequence) else {}
        sample = _sample_of(self._stages.read(documents, {}, None, of_fields))
        profile, _ = self._learn(list(self._learner.analyse(sample)), previous, with_vectors=with_vectors)
        return replace(profile, field_languages=of_fields)

    def count(self, documents: Iterable[Document | str]) -> Corpus:
        """Returns the frequencies of a corpus too large to hold, to pass to later calls. It is read once.

        If this extractor has no profile, the corpus also carries one, which those calls use.
        """
        sample = Sample[Prose]()

        def sampled(prose: Prose) -> Prose:
            sample.offer(prose.text, prose)
            return prose

        read = self._stages.read(documents, {}, None, self._field_languages)
        corpus = self._stages.corpus_of(self._stages.analyse(map(sampled, read)))
        if self._learns(sample.items()):
            corpus.profile, _ = self._learn(list(self._learner.analyse(sample.items())), None)
        return corpus

    def vectors(self, documents: Iterable[Document | str]) -> Array:
        """Returns a row of length 1 for each document's meaning, so that `a @ b.T` gives cosines.

        The row is all 0 for a document that can't be read, or whose language has no vectors.
        """
        documents, english = list(documents), vectors_for(self.options, "en")
        rows = np.zeros((len(documents), english.dimensions if english else 0), np.float32)
        boilerplate = (self.profile or self._no_profile).boilerplate
        for places, batch in self._stages.analyse(self._read(documents, {}, None)):
            if vectors := vectors_for(self.options, batch.language.code):
                rows[places] = vectors.of_documents(without_repeats(batch, sentences_of(batch), boilerplate))
        return rows

    def explain(
        self,
        document: Document | str,
        frequencies: _Given | None = None,
        tags: Sequence[Keyword] | None = None,
    ) -> Explanation:
        """Returns the graph, signals and reasons behind a document's keywords, or the `tags` that it has."""
        from swkeys.keywords.taggers.explaining import explain

        errors: dict[int, TextError] = {}
        groups = list(self._stages.analyse(self._read([document], errors, frequencies)))
        if errors:
            raise errors[0]
        counts = _as_counts(self._stages.corpus_of(groups) if frequencies is None else frequencies)
        profile = self._profile_for(counts)
        found = self._stages.propose(groups[0].batch, None, profile.boilerplate)
        explained = partial(explain, self._stages.scorer, self._chooser, found, counts, profile)
        if not self.corrections:
            return explained(tags)
        corrected = explained(self.extract(document, frequencies) if tags is None else tags)
        return self.corrections.explained(corrected, {keyword.text for keyword in explained(None).keywords})

    def query_terms(self, query: str) -> list[str]:
        """Returns every tag that a span of the query could be, spelled exactly as tags are."""
        return list(dict.fromkeys(tag for tags in self._readings(query, False) for tag in tags))

    def spell(self, tag: str) -> str:
        """Returns the facet's spelling of a tag that is given in any other spelling, case or number."""
        known, readings = self._known_spelling(tag)
        long_form = long_form_to_search(tag, self._profile_for(None).spellings)
        return known or long_form or (tag if tag in readings or not readings else readings[0])

    def facet_value(self, tag: str) -> str:
        """Returns the value that an editor's tag has in the facet. Unlike `spell`, it adds no other words."""
        known, readings = self._known_spelling(tag)
        return known or plain_spelling(tag, readings[0] if readings else tag.lower())

    def _known_spelling(self, tag: str) -> tuple[str | None, list[str]]:
        """Returns the tag's value in the vocabulary, the lists or the profile, and how it can be read."""
        if self.vocabulary and (concept := self.vocabulary.find(tag)) is not None:
            return respell([self.vocabulary.labels[concept]], self._chooser.own_spellings)[0], []
        spellings, own = self._profile_for(None).spellings, self._chooser.own_spellings
        readings = [reading for tags in self._readings(tag, True) for reading in tags]
        keys = variant_keys([" ".join(each.split()) for each in (tag, *readings)])
        return next(filter(None, (own.get(key) or spellings.get(key) for key in keys)), None), readings

    def _readings(self, query: str, only_whole: bool) -> Iterator[list[str]]:
        text, spellings = read(Document(query)).text, self._profile_for(None).spellings
        chosen = self.options.language
        codes = query_languages(text, self._usual_language(None) or "") if chosen == "auto" else [chosen]
        for language in map(language_of, codes):
            if language.missing_extra():  # then nothing here was tagged in it either
                continue
            found = self._stages.propose_for_query(language, text)
            batch, roles = found.batch, found.batch.tokens["role"]
            terms = found.terms[found.terms["length"] == len(roles)] if only_whole else found.terms
            if self._concepts:
                yield respell(self._concepts.finder.labels_in(batch, only_whole), self._chooser.own_spellings)
            yield self._chooser.spell(batch, terms, spellings)
            # A query's capitals are no guide, so each plural is tried as a common noun and as a name.
            for shape, role in ((LOWER, NOUN), (CAPITAL, NAME)):
                terms["head_shapes"] = 1 << shape
                roles[(roles == NOUN) | (roles == NAME)] = role
                yield self._chooser.spell(batch, terms, spellings)

    def _read(
        self, documents: Iterable[Document | str], errors: dict[int, TextError], frequencies: _Given | None
    ) -> Iterator[Prose]:
        return self._stages.read(documents, errors, self._usual_language(frequencies), self._field_languages)

    def _usual_language(self, frequencies: _Given | None) -> str | None:
        """Returns None where the documents of the call are the collection."""
        profile = self.profile or (frequencies.profile if isinstance(frequencies, Corpus) else None)
        return profile.language if profile else None if frequencies is None else ""

    def _tag(
        self, documents: Iterable[Prose], frequencies: _Given | None, contents: _Parts | None
    ) -> dict[int, list[Keyword]]:
        stages = self._stages
        counts, scored, waiting = self._survey(documents, frequencies)
        profile = self._profile_for(counts)
        later = (
            (places, stages.scorer.score(stages.propose(batch, None, profile.boilerplate), counts, profile))
            for places, batch in waiting
        )
        found: dict[int, list[Keyword]] = {}
        for places, each in chain(scored, later):
            with _collector_paused():
                found.update(zip(places, self._chooser.choose(each, profile), strict=True))
            if contents is not None:
                contents.append((places, Contents.of(each.batch)))
        return found

    def _survey(self, documents: Iterable[Prose], frequencies: _Given | None) -> _Survey:
        """Returns the collection's counts. With no `frequencies`, the documents are the collection."""
        if frequencies is not None:
            return _Survey(_as_counts(frequencies), [], self._stages.analyse(documents))
        documents = list(documents)
        sample = _sample_of(documents) if self._learns(documents) else []
        # Learning scores the sample, which need not be done again unless another tagger is in use.
        done = {prose.place for prose in sample if self._learner is self._stages}
        waiting = list(self._stages.analyse(prose for prose in documents if prose.place not in done))
        sampled = list(self._learner.analyse(sample))
        corpus = self._stages.corpus_of([*sampled, *waiting] if done else waiting)
        profile, scored = self._learn(sampled, None, corpus if done else None)
        corpus.profile = profile if sample else None
        places = [group.places for group in sampled]
        return _Survey(corpus, list(zip(places, scored, strict=True)) if done else [], waiting)

    def _learns(self, documents: Sequence[Prose]) -> bool:
        return self.profile is None and self._stages.scorer.uses_profile and len(documents) > 1

    def _learn(
        self,
        sample: Sequence[Group],
        previous: Profile | None,
        counts: Corpus | None = None,
        with_vectors: bool = False,
    ) -> tuple[Profile, list[Scored]]:
        counts = self._learner.corpus_of(sample) if counts is None else counts
        spellings = previous.spellings if previous else {}
        profile, scored = learn(self._learner, [group.batch for group in sample], counts, spellings)
        if with_vectors or (self._concepts and self._concepts.has_categories):
            profile = replace(profile, vectors=sample_vectors([each.batch for each in scored], self.options))
        return profile, scored

    @functools.cached_property
    def _learner(self) -> Stages:
        """Returns the default method's stages, whose profile serves any method, vocabulary or model."""
        is_default = not self._concepts and self._stages.scorer.uses_profile
        return self._stages if is_default else Stages(replace(self.options, method=Options.method))

    def _profile_for(self, counts: Counts | None) -> Profile:
        profile = self.profile or (counts.profile if isinstance(counts, Corpus) else None)
        return profile if profile and self._stages.scorer.uses_profile else self._no_profile


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Lets a batch's keywords set off one garbage collection. Many lead to passes over the whole heap."""
    if was_enabled := gc.isenabled():  # else another thread may be about to enable it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _sample_of(documents: Iterable[Prose]) -> list[Prose]:
    if isinstance(documents, list) and fits(len(documents), sum(len(prose.text) for prose in documents)):
        return documents
    sample = Sample[Prose]()
    for prose in documents:
        sample.offer(prose.text, prose)
    return sample.items()


def _as_counts(frequencies: _Given) -> Counts:
    return frequencies if isinstance(frequencies, Corpus | AskedCounts) else AskedCounts(frequencies)
