"""Proposes the concepts that a document mentions, with signals of how central each is to it."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.matching import Matcher, Matches
from swkeys.keywords.text.analysis.language import Batch, Language
from swkeys.keywords.text.analysis.phrases import IN_RUN
from swkeys.keywords.text.analysis.records import (
    BODY,
    GENERAL,
    IN_TITLE,
    MODIFIER,
    NAME,
    NOUN,
    OTHER,
    STOP,
    VAGUE,
    VERB,
)

MANY_SENSES = 4  # as a noun: "fair" and "light" have so many, and "medical" has not

Signals = dict[str, Array]
"""A value for each candidate. Stored rankers ask for signals by name, so a name must keep its meaning."""


class Candidates(NamedTuple):
    concepts: Sparse
    """A row for each document, with its concepts in rising order."""
    signals: Signals

    def where(self, is_kept: Array) -> "Candidates":
        kept = np.flatnonzero(is_kept)
        return Candidates(
            self.concepts.where(is_kept), {n: values[kept] for n, values in self.signals.items()}
        )

    def at(self, cells: Array) -> "Candidates":
        """Returns the candidates at these rising cells, with signals of 0 for those that are not here."""
        own = np.append(self.concepts.cells(), np.iinfo(np.int64).max)
        places = np.searchsorted(own, cells)
        places[own[places] != cells] = len(own) - 1
        height, width = self.concepts.height, self.concepts.width
        signals = {
            name: np.append(values, values.dtype.type(0))[places] for name, values in self.signals.items()
        }
        return Candidates(Sparse.of(*np.divmod(cells, width), 0.0, height, width), signals)


class MentionFinder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._size = vocabulary, len(vocabulary.labels)
        self._matchers: dict[Language, Matcher] = {}
        pairs = np.array([*vocabulary.broader, *vocabulary.related], np.int64).reshape(-1, 2)
        cells = np.unique(np.concatenate([pairs, pairs[:, ::-1]]) @ [self._size, 1])
        self.links = Sparse.of(*np.divmod(cells, self._size), 1.0, self._size, self._size)

    def matcher(self, language: Language) -> Matcher:
        if language not in self._matchers:
            self._matchers[language] = Matcher(self._vocabulary, language)
        return self._matchers[language]

    def find(self, batch: Batch, stems: Array) -> Candidates:
        """Returns the mentioned concepts, whose values count exact mentions.

        One that only shares a stem with the text has 0.
        """
        matches, is_exact = self._matches(batch, stems)
        documents = np.searchsorted(batch.bounds, matches.starts, "right") - 1
        cells, of_match = np.unique(documents * self._size + matches.forms["concept"], return_inverse=True)
        rows, columns = np.divmod(cells, self._size)
        exact = Matches(*(column[is_exact] for column in matches))
        counts = np.bincount(of_match[is_exact], minlength=len(cells))
        concepts = Sparse.of(rows, columns, counts, len(batch.bounds) - 1, self._size)
        signals = _usage(batch, concepts, exact, of_match[is_exact])

        with_stems = np.bincount(of_match, minlength=len(cells))
        in_title = batch.tokens["part"][matches.starts] == IN_TITLE
        signals["stem_mentions"] = np.log1p(with_stems)
        signals["stem_in_title"] = np.bincount(of_match, in_title, len(cells)) > 0
        return Candidates(concepts, signals)

    def labels_in(self, query: Batch, only_whole: bool) -> list[str]:
        """Returns the labels of the concepts that a span of the query names, or all of it."""
        forms, starts, ends, _ = self.matcher(query.language).exact(query)
        concepts = forms["concept"][(ends - starts == len(query.tokens)) | (not only_whole)]
        return [self._vocabulary.labels[concept] for concept in concepts.tolist()]

    def link_signals(self, mentioned: Sparse, concepts: Sparse) -> Signals:
        """Returns how much a text says of each concept's neighbours in the thesaurus."""
        strengths = mentioned.normalised()
        return {
            "linked_mentions": np.sqrt(strengths.products_at(self.links, concepts)),
            "links": np.log1p(self.links.sizes[concepts.columns]),
        }

    def _matches(self, batch: Batch, stems: Array) -> tuple[Matches, Array]:
        """Returns all matches, and which are exact."""
        matcher = self.matcher(batch.language)
        exact = matcher.exact(batch)
        if stems is batch.words:
            return exact, np.ones(len(exact.starts), bool)
        loose = matcher.loose(batch, stems)
        ends = np.zeros(len(batch.tokens), np.int64)
        ends[exact.starts] = exact.ends
        is_new = loose.ends > ends[loose.starts]
        loose = Matches(*(column[is_new] for column in loose))
        roles = batch.tokens["role"][loose.ends - 1]
        is_inflection = (loose.forms["is_gerund"] > 0) & ((roles == VERB) | (roles == OTHER))
        both = Matches(*map(np.concatenate, zip(exact, loose, strict=True)))
        return both, np.concatenate([np.ones(len(exact.starts), bool), is_inflection])


def _usage(batch: Batch, concepts: Sparse, matches: Matches, of_match: Array) -> Signals:
    forms, starts, ends, senses = matches
    counts, rows, size = concepts.values, concepts.rows(), len(concepts.values)
    roles, parts = batch.tokens["role"], batch.tokens["part"][starts]
    traits = batch.words["traits"][batch.tokens["word"][starts]]
    in_run = (IN_RUN >> roles & 1) > 0
    adjoins = np.zeros(len(roles) + 1, bool)
    adjoins[1:-1] = in_run[1:] & in_run[:-1] & (batch.tokens["apart"][1:] == 0)
    reach = np.zeros(len(roles) + 1, np.int64)  # at `t + 1`: the end of the longest match that starts at `t`
    np.maximum.at(reach, starts + 1, ends)
    is_inside = (reach[starts + 1] > ends) | (np.maximum.accumulate(reach)[starts] >= ends)

    def total(values: Array) -> Array:
        return np.bincount(of_match, values, size)

    def share(values: Array) -> Array:
        shares: Array = total(values) / np.maximum(counts, 1)
        return shares

    lengths = np.diff(batch.bounds)[rows]
    places = starts - batch.bounds[rows][of_match]
    first, last = lengths.copy(), np.zeros(size, np.int64)
    np.minimum.at(first, of_match, places)
    np.maximum.at(last, of_match, places)
    own = total(~is_inside)
    return {
        "is_mentioned": counts > 0,
        "mentions": np.log1p(counts),
        "own_mentions": np.log1p(own),
        "relative_mentions": np.sqrt(own / _commonest_noun_counts(batch)[rows]),
        "rivals": np.log1p(concepts.row_sums((own > 0).astype(float))),
        "in_title": total(parts == IN_TITLE) > 0,
        "in_opening": total((parts != BODY) & ~is_inside) > 0,
        "earliness": (counts > 0) / np.log(first + 8.0) * np.log(8),
        "relative_earliness": 1 - first / lengths,
        "spread": np.maximum(last - first, 0) / lengths,
        "whole_share": share(~adjoins[starts] & ~adjoins[ends]),
        "ending_share": share(~adjoins[ends]),
        "noun_share": share((roles[ends - 1] == NOUN) | (roles[ends - 1] == NAME)),
        "other_use_share": share(
            _is_other_use(batch, starts) & (forms["tokens"] == 1) & (forms["is_gerund"] == 0)
        ),
        "preferred_share": share(forms["is_preferred"]),
        "ambiguity": share(1 - 1 / senses),
        "is_phrase": share(forms["tokens"] > 1),
        "general": share((forms["tokens"] == 1) & (traits & (GENERAL | VAGUE | STOP) > 0)),
        "commonness": share(np.maximum(forms["commonness"], 25) / 10 - 2.5),
    }


def _is_other_use(batch: Batch, places: Array) -> Array:
    """Returns whether each token is a verb, or an adjective that is also a noun with other senses."""
    tokens = batch.tokens[places]
    is_also_noun = batch.words["senses"][tokens["word"]] >= MANY_SENSES
    is_other: Array = (tokens["role"] == VERB) | (tokens["role"] == MODIFIER) & is_also_noun
    return is_other


def text_lengths(batch: Batch, rows: Array) -> Signals:
    return {"text_length": np.log1p(np.diff(batch.bounds))[rows]}


def _commonest_noun_counts(batch: Batch) -> Array:
    """Returns a measure of each text's own topic that does not depend on how large the vocabulary is."""
    nouns = np.flatnonzero((batch.tokens["role"] == NOUN) | (batch.tokens["role"] == NAME))
    documents = np.searchsorted(batch.bounds, nouns, "right") - 1
    cells = documents * len(batch.words) + batch.words["concept"][batch.tokens["word"][nouns]]
    cells, counts = np.unique(cells, return_counts=True)
    most = np.ones(len(batch.bounds) - 1, np.int64)
    np.maximum.at(most, cells // max(len(batch.words), 1), counts)
    return most
