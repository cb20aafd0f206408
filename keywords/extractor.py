"""Documents in, keywords out: the way into every method."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from swkeys.keywords.analysis.records import CAPITAL, LOWER, NAME, NOUN, Batch
from swkeys.keywords.analysis.roles import (
    allow_any_phrase,
    forget_links_and_names,
    silence_repeated_sentences,
)
from swkeys.keywords.analysis.user_lists import UserLists
from swkeys.keywords.choosing.tags import choose
from swkeys.keywords.corpus import AskedCounts, Corpus, Counts
from swkeys.keywords.languages.detection import detect_language, query_languages
from swkeys.keywords.languages.language import Language, TermWords
from swkeys.keywords.languages.registry import language_of
from swkeys.keywords.options import Options
from swkeys.keywords.proposing.terms import Terms, find_terms
from swkeys.keywords.reading import read
from swkeys.keywords.reading.cleaning import clean
from swkeys.keywords.scoring.registry import scorer_for
from swkeys.keywords.types import MAX_CHARACTERS, Document, Explanation, Frequencies, Keyword, TextError

_BATCH_CHARACTERS = 500_000
_Given = Frequencies | Corpus | AskedCounts


class _Group(NamedTuple):
    """Documents of one language that were read together, and where each stood in the input."""

    places: list[int]
    found: Terms


class Extractor:
    """Keeps nothing from one call to the next, so results don't depend on order, and threads can share it."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self._scorer = scorer_for(self.options)
        self._lists: dict[Language, UserLists] = {}

    def extract(self, document: Document | str, frequencies: _Given | None = None) -> list[Keyword]:
        """One document's keywords, best first. Raises `TextError` if it can't be tagged."""
        (result,) = self.extract_many([document], frequencies)
        if isinstance(result, TextError):
            raise result
        return result

    def extract_many(
        self, documents: Iterable[Document | str], frequencies: _Given | None = None
    ) -> list[list[Keyword] | TextError]:
        """Each document's keywords, or why it has none. With no `frequencies`, df is from `documents`."""
        results: dict[int, list[Keyword] | TextError] = {}
        groups: Iterable[_Group] = self._read(documents, results)
        if frequencies is None:
            groups = list(groups)
            frequencies = self._count(groups)
        # One group's arrays are freed before the next is read.
        for keywords in map(self._keywords, groups, repeat(_as_counts(frequencies))):
            results.update(keywords)
        return [results[place] for place in range(len(results))]

    def count(self, documents: Iterable[Document | str]) -> Corpus:
        """The frequencies of a corpus too large to hold, to pass to later calls. Reads it once."""
        return self._count(self._read(documents, {}))

    def explain(self, document: Document | str, frequencies: _Given | None = None) -> Explanation:
        """The graph and the signals behind one document's keywords."""
        from swkeys.keywords.explaining import explain

        errors: dict[int, list[Keyword] | TextError] = {}
        groups = list(self._read([document], errors))
        if isinstance(error := errors.get(0), TextError):
            raise error
        counts = _as_counts(self._count(groups) if frequencies is None else frequencies)
        return explain(self._scorer, groups[0].found, counts)

    def query_terms(self, query: str) -> list[str]:
        """Every tag that a span of the query could be, spelled exactly as tags are."""
        text, spelled = clean(query), []
        codes = query_languages(text) if self.options.language == "auto" else [self.options.language]
        for language in map(language_of, codes):
            if language.missing_extra():  # then nothing here was tagged in it either
                continue
            batch = self._analyse(language, [text])
            allow_any_phrase(batch)
            found = self._propose(batch)
            spelled += language.spell(found.batch, found.terms)
            # A query's capitals are no guide, so each plural is tried as a common noun and as a name.
            for shape, role in ((LOWER, NOUN), (CAPITAL, NAME)):
                found.terms["head_shapes"] = 1 << shape
                roles = found.batch.tokens["role"]
                roles[(roles == NOUN) | (roles == NAME)] = role
                spelled += language.spell(found.batch, found.terms)
        return list(dict.fromkeys(spelled))

    def _keywords(self, group: _Group, counts: Counts) -> dict[int, list[Keyword]]:
        ranked = self._scorer.rank(group.found, counts)
        return dict(zip(group.places, choose(group.found.batch, ranked), strict=True))

    def _read(
        self, documents: Iterable[Document | str], errors: dict[int, list[Keyword] | TextError]
    ) -> Iterator[_Group]:
        waiting: dict[Language, dict[int, str]] = defaultdict(dict)
        sizes: dict[Language, int] = defaultdict(int)
        for place, document in enumerate(documents):
            try:
                language, text = self._prepare(document)
            except TextError as error:
                errors[place] = error
                continue
            waiting[language][place] = text
            sizes[language] += len(text) + 100
            if sizes[language] >= _BATCH_CHARACTERS:
                texts, sizes[language] = waiting.pop(language), 0
                yield _Group(list(texts), self._propose(self._analyse(language, list(texts.values()))))
        for language, texts in waiting.items():
            yield _Group(list(texts), self._propose(self._analyse(language, list(texts.values()))))

    def _prepare(self, document: Document | str) -> tuple[Language, str]:
        document = Document(document) if isinstance(document, str) else Document(*document)
        _require_within_limit(len(document.text) + len(document.title))
        prose, title = read(document)
        text = f"{title}\n\n{prose}" if title else prose
        _require_within_limit(len(text) // 2)  # normalising can write one character as eighteen
        language = language_of(
            detect_language(text) if self.options.language == "auto" else self.options.language
        )
        if extra := language.missing_extra():
            raise TextError(
                f"Its language needs the `{extra}` extra. Install swkeys with it: pip install '.[{extra}]'."
            )
        return language, text

    def _analyse(self, language: Language, texts: Sequence[str]) -> Batch:
        batch = language.analyse(texts, self._scorer.term_words)
        if self._scorer.term_words is not TermWords.NOUN_PHRASES:
            forget_links_and_names(batch)
        return batch

    def _propose(self, batch: Batch) -> Terms:
        language, term_words = batch.language, self._scorer.term_words
        if language not in self._lists:
            self._lists[language] = UserLists(self.options, language, term_words)
        batch = self._lists[language].apply(batch)
        if term_words is TermWords.NOUN_PHRASES:
            silence_repeated_sentences(batch.tokens, batch.bounds, batch.words)
        longest = 1 if term_words is TermWords.NOUNS else self.options.phrase_length
        return find_terms(batch, longest, self._lists[language].blocked)

    def _count(self, groups: Iterable[_Group]) -> Corpus:
        corpus = Corpus()
        for _, found in groups:
            corpus.add(
                found, by_term=self._scorer.needs_phrase_df or not found.batch.language.has_indexed_words
            )
        return corpus


def _require_within_limit(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise TextError(
            f"The text has {size:,} characters or more; the limit is {MAX_CHARACTERS:,}. Split it."
        )


def _as_counts(frequencies: _Given) -> Counts:
    return frequencies if isinstance(frequencies, Corpus | AskedCounts) else AskedCounts(frequencies)
