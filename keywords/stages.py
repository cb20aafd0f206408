"""The first three stages of extraction under one set of options, which tagging and learning share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.sharing import shared
from swkeys.keywords.core.types import MAX_CHARACTERS, Document, TextError, UnsupportedLanguageError
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiler_check import require_compiler
from swkeys.keywords.taggers.registry import scorer_for
from swkeys.keywords.taggers.scorer import Scorer
from swkeys.keywords.terms.corpus import Corpus
from swkeys.keywords.terms.proposing.terms import Terms, find_terms
from swkeys.keywords.text.analysis.language import Batch, Language, TermWords
from swkeys.keywords.text.analysis.repeats import Sentences, mark_titles, sentences_of, without_repeats
from swkeys.keywords.text.analysis.roles import allow_any_phrase, forget_links_and_names
from swkeys.keywords.text.fields import FieldedDocument, FieldLanguages
from swkeys.keywords.text.languages.detection import Detected, detect
from swkeys.keywords.text.languages.registry import language_of
from swkeys.keywords.text.reading import read_parts
from swkeys.keywords.text.user_lists import UserLists

_BATCH_CHARACTERS = 1_000_000
_LEAST_PART = 0.05  # of the main one; less is a quotation
_NO_BOILERPLATE = np.zeros(0, np.uint64)

# Once glibc has freed a block this large, it keeps a batch's memory for the next: a tenth less time.
np.empty(20_000_000, np.uint8)


class Prose(NamedTuple):
    """A document that has been read."""

    place: int
    """Where it stood in the input."""
    language: Language
    text: str
    """The title, a blank line, and the rest."""
    title_length: int
    others: tuple["Prose", ...] = ()
    """Its paragraphs in other languages, which `text` lacks."""

    def size(self) -> int:
        """Returns its size in bytes, which say more alike across scripts than characters do."""
        return len(self.text.encode("utf-8", "replace"))


class Group(NamedTuple):
    """Documents of one language that were analysed together, and where each stood in the input."""

    places: list[int]
    batch: Batch


class Stages:
    def __init__(self, options: Options, scorer: Scorer | None = None) -> None:
        require_compiler()
        self.options, self.scorer = options, scorer or scorer_for(options)
        self.min_weight = self.scorer.default_min_weight if options.min_weight is None else options.min_weight
        self._term_words = self.scorer.term_words
        self._chosen = None if options.language == "auto" else Detected(options.language)
        self._lists: dict[Language, UserLists] = {}

    def read(
        self,
        documents: Iterable[Document | str],
        errors: dict[int, TextError],
        usual: str | None = None,
        of_fields: FieldLanguages | None = None,
    ) -> Iterator[Prose]:
        """Leaves out those that can't be tagged, and puts the reasons in `errors`.

        Text too short to tell is read in its field's language, or else in the collection's `usual` one: by
        default, that of most here.
        """
        seen: dict[str, int] = defaultdict(int)
        waiting: list[tuple[int, str, int, Detected]] = []
        size = 0

        def in_their_languages() -> Iterator[Prose]:
            commonest = usual if usual is not None else max(seen, key=seen.__getitem__, default="")
            for place, text, title_length, detected in waiting:
                try:
                    yield _in_languages(place, text, title_length, detected, commonest)
                except TextError as error:
                    errors[place] = error
            waiting.clear()

        for place, document in enumerate(documents):
            try:
                if of_fields and not self._chosen and isinstance(document, FieldedDocument):
                    yield _in_languages_of_fields(place, document, of_fields)
                    continue
                text, title_length = _title_and_prose(document)
                detected = self._chosen or shared(detect, text)
                seen[detected.code] += 1
                if waiting or detected.plausible:
                    waiting.append((place, text, title_length, detected))
                    size += len(text) + 100
                else:
                    yield _in_languages(place, text, title_length, detected, "")
            except TextError as error:
                errors[place] = error
            if size >= _BATCH_CHARACTERS:
                size = 0
                yield from in_their_languages()
        yield from in_their_languages()

    def analyse(self, documents: Iterable[Prose]) -> Iterator[Group]:
        waiting: dict[Language, list[Prose]] = defaultdict(list)
        sizes: dict[Language, int] = defaultdict(int)
        for prose in documents:
            waiting[prose.language].append(prose)
            sizes[prose.language] += len(prose.text) + 100
            if sizes[prose.language] >= _BATCH_CHARACTERS:
                sizes[prose.language] = 0
                yield self.analyse_together(waiting.pop(prose.language))
        yield from map(self.analyse_together, waiting.values())

    def analyse_together(self, documents: Sequence[Prose]) -> Group:
        """Analyses documents that are all in one language."""
        places, languages, texts, title_lengths, _ = zip(*documents, strict=True)
        batch = self._with_roles(languages[0], texts)
        mark_titles(batch.tokens, batch.bounds, np.array(title_lengths))
        return Group(list(places), self._lists_in(batch.language).apply(batch))

    def propose(
        self, batch: Batch, sentences: Sentences | None = None, boilerplate: Array = _NO_BOILERPLATE
    ) -> Terms:
        """Uses the batch up. The papers' methods get all of the text, as the papers define them."""
        if self._term_words is TermWords.NOUN_PHRASES:
            batch = without_repeats(batch, sentences or sentences_of(batch), boilerplate)
            batch = batch.language.with_topic_words(batch)
        longest = 1 if self._term_words is TermWords.NOUNS else self.options.phrase_length
        return find_terms(batch, longest, self._lists_in(batch.language).blocked)

    def propose_for_query(self, language: Language, query: str) -> Terms:
        batch = self._with_roles(language, [query])
        allow_any_phrase(batch)
        return self.propose(self._lists_in(language).apply(batch))

    def count(self, batch: Batch, corpus: Corpus) -> None:
        if self.scorer.needs_phrase_df or not batch.language.has_indexed_words:
            corpus.add_terms(self.propose(replace(batch, tokens=batch.tokens.copy())))
        else:
            corpus.add_words(batch)

    def corpus_of(self, groups: Iterable[Group]) -> Corpus:
        corpus = Corpus()
        for group in groups:
            self.count(group.batch, corpus)
        return corpus

    def _with_roles(self, language: Language, texts: Sequence[str]) -> Batch:
        batch = shared(language.analyse, tuple(texts), self._term_words, copy=_copy_of)
        if self._term_words is not TermWords.NOUN_PHRASES:
            forget_links_and_names(batch)
        return batch

    def _lists_in(self, language: Language) -> UserLists:
        if language not in self._lists:
            self._lists[language] = UserLists(self.options, language, self._term_words)
        return self._lists[language]


def _copy_of(batch: Batch) -> Batch:
    """Returns a batch that the later stages may change."""
    # By way of bytes, since numpy copies records field by field.
    tokens, words = (each.view(np.uint8).copy().view(each.dtype) for each in (batch.tokens, batch.words))
    return replace(batch, tokens=tokens, words=words, bounds=batch.bounds.copy())


def _title_and_prose(document: Document | str) -> tuple[str, int]:
    body, title = document if isinstance(document, tuple) and len(document) == 2 else (document, "")
    if not (isinstance(body, str) and isinstance(title, str)):
        wrong = title if isinstance(body, str) else body
        raise TextError(f"It is {wrong!r:.40}, not text. Give a string, or a Document of strings.")
    _require_within_limit(len(body) + len(title))
    body, title = shared(read_parts, body, title)
    text = f"{title}\n\n{body}" if title else body
    _require_within_limit(len(text) // 2)  # normalising can write one character as eighteen
    return text, len(title)


def _in_languages(place: int, text: str, title_length: int, detected: Detected, usual: str) -> Prose:
    if detected.spans:
        parts = [
            Prose(
                place, language, "".join(map(text.__getitem__, spans)), title_length * (spans[0].start == 0)
            )
            for code, spans in detected.spans.items()
            if not (language := language_of(code)).missing_extra()
        ]
        if parts:
            main, *others = sorted(parts, key=Prose.size, reverse=True)
            return main._replace(
                others=tuple(each for each in others if each.size() > _LEAST_PART * main.size())
            )
    language = language_of(usual if usual in detected.plausible else detected.code)
    if extra := language.missing_extra():
        language = language_of("ja")  # its characters may fit Japanese too, and the owner have only that
        if "ja" not in detected.plausible or language.missing_extra():
            raise UnsupportedLanguageError(
                f"Its language needs the `{extra}` extra. Install swkeys with it: pip install '.[{extra}]'."
            )
    return Prose(place, language, text, title_length)


def _in_languages_of_fields(place: int, document: FieldedDocument, usual: FieldLanguages) -> Prose:
    """Reads each field in its language. One that can't be read is passed over, unless none can."""
    _require_within_limit(len(document.text) + len(document.title))
    parts: dict[Language, Prose] = {}
    refusal = None
    # The title has to open its language's text.
    for code, fields in sorted(document.by_language(usual).items(), key=lambda pair: not pair[1].title):
        text, title_length = _title_and_prose(fields)
        try:
            prose = _in_languages(place, text, title_length, shared(detect, text), code)
        except UnsupportedLanguageError as error:
            refusal = error
            continue
        for part in (prose._replace(others=()), *prose.others) if text.strip() else ():
            known = parts.get(part.language)
            parts[part.language] = known._replace(text=f"{known.text}\n\n{part.text}") if known else part
    if refusal and not parts:
        raise refusal
    main, *others = sorted(parts.values(), key=Prose.size, reverse=True) or [
        Prose(place, language_of("en"), "", 0)
    ]
    return main._replace(others=tuple(others))


def _require_within_limit(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise TextError(
            f"The text has {size:,} characters or more; the limit is {MAX_CHARACTERS:,}. Split it."
        )
