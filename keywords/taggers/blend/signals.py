"""These signals are what the default ranking knows of each candidate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import ZERO, bit, lowest_bit
from swkeys.keywords.kernels.tables import KeySet, holds
from swkeys.keywords.taggers.blend.shortlist import Shortlist, is_compound_part
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.text.analysis.phrases import adjoins, head_of
from swkeys.keywords.text.analysis.records import (
    CAPITAL,
    GENERAL,
    IN_TITLE,
    LINK,
    MIXED,
    MODIFIER,
    NAME,
    NOUN,
    NUMBER,
    OTHER,
    PUNCTUATION,
    TITLE,
    UNCASED,
    UPPER,
    VAGUE,
    VERB,
)

if TYPE_CHECKING:
    from swkeys.keywords.taggers.subjects.evidence import SubjectEvidence

SIGNAL_NAMES = (
    # How often it occurs, and where.
    "frequency", "relative_frequency", "first_position", "in_title", "title_head", "shortlist_rank",
    # Whether it is a whole phrase.
    "whole_frequency", "whole_share", "starts_share", "ends_share", "inside_share", "run_length",
    "longer_terms", "shorter_tf_idf", "passing_variant", "compound_part", "set_off", "defines_acronym",
    # Its shape.
    "words", "linked", "modifiers", "digits", "name_share", "acronym_share", "plural_share", "loose_share",
    "in_headline", "first_verbness",
    # How telling its words are.
    "idf", "greatest_idf", "tf_idf", "word_weight", "title_words", "word_prior", "phrase_prior",
    "head_rating", "best_rating",
    # What the dictionary says of it.
    "least_commonness", "general", "known_compound", "concreteness", "head_nouniness",
    # Its record in the collection's other documents.
    "other_documents", "other_share", "title_share", "title_lift", "topicality", "whole_elsewhere",
    "named_elsewhere", "specificity", "first_ending", "left_bond",
    # By how much too many documents have it; and that for a rare name, as a site's own is.
    "ubiquity", "own_name",
    # In English: its meaning, and whether the list of subjects has it (1), as a broad one (2).
    "likeness", "likeness_gap", "collection_likeness", "vector_weight", "listed", "support",
    # The kind of document that it is in.
    "text_length", "phrase_share",
    # Its place in the document's graph, and that times idf as a share of the document's greatest.
    "contribution", "small_world",
)  # fmt: skip
SIGNALS = np.dtype([(name, "f4") for name in SIGNAL_NAMES])

# Each holds a bit for each candidate of the same document.
RELATIONS = np.dtype([("overlaps", "u8"), ("inside", "u8"), ("linked", "u8")])

_LONG_RUN = 8
# General English stands in for this many documents, so that an empty or tiny index still gives a sane idf.
_PRIOR_DOCUMENTS = 10
# Rarer than this is all one, so that a huge index stays within what the model was trained on.
_LEAST_SHARE = 0.004


@dataclass(frozen=True)
class SignalTable:
    """A row of `SIGNALS` and one of `RELATIONS` for each candidate of the shortlist."""

    shortlist: Shortlist
    signals: Array
    relations: Array
    evidence: "SubjectEvidence | None" = None
    """Only English has any."""


def text_signals(listed: Shortlist, counts: Counts) -> SignalTable:
    """Returns a table with the signals that need only the document and its words' idf."""
    found, batch, candidates = listed.found, listed.found.batch, listed.candidates
    word_df, phrase_df = np.zeros(len(batch.words)), np.zeros(0)
    if not batch.language.has_indexed_words:
        counts = counts.sample()
        phrase_df = counts.of_terms(candidates)
    else:
        needed = np.flatnonzero(_words_used(candidates, batch.tokens, len(batch.words)))
        word_df[needed] = counts.of_words(batch, needed)
    signals, relations = np.zeros(len(candidates), SIGNALS), np.zeros(len(candidates), RELATIONS)
    _add_usage(
        signals,
        listed.bounds,
        listed.place_of_term,
        found.occurrences,
        found.occurrence_bounds,
        batch.tokens,
        batch.bounds,
        batch.words,
    )
    _add_words(
        signals,
        relations,
        candidates,
        listed.bounds,
        batch.tokens,
        batch.bounds,
        batch.words,
        batch.language.compounds,
        word_df,
        phrase_df,
        float(counts.documents()),
    )
    return SignalTable(listed, signals, relations)


@kernel
def _words_used(candidates: Array, tokens: Array, word_count: int) -> Array:
    used = np.zeros(word_count, np.bool_)
    for candidate in candidates:
        for at in range(candidate.example, candidate.example + candidate.length):
            used[tokens[at].word] |= tokens[at].role != LINK
    return used


@inner_step
def _run_length(tokens: Array, start: Any, end: Any) -> int:
    """Returns the length of the run of nouns and modifiers that holds a phrase."""
    while adjoins(tokens, start) and end - start < _LONG_RUN:
        start -= 1
    while adjoins(tokens, end) and end - start < _LONG_RUN:
        end += 1
    return int(end - start)


@kernel
def _add_usage(
    signals: Array,
    bounds: Array,
    place_of_term: Array,
    occurrences: Array,
    occurrence_bounds: Array,
    tokens: Array,
    token_bounds: Array,
    words: Array,
) -> None:
    """Adds the signals that come from how and where a candidate occurs."""
    tokens, words = borrowed(tokens), borrowed(words)
    for document in range(len(bounds) - 1):
        origin, stop = token_bounds[document], token_bounds[document + 1]
        most = np.float32(1)
        for index in range(occurrence_bounds[document], occurrence_bounds[document + 1]):
            occurrence = occurrences[index]
            if place_of_term[occurrence.term] < 0:
                continue
            row = signals[bounds[document] + place_of_term[occurrence.term]]
            start, end = np.int64(occurrence.start), np.int64(occurrence.end)
            first, head = tokens[start], tokens[head_of(tokens, words, start, end)]
            if row.frequency == 0:
                row.first_position, row.in_title = start - origin, first.part
                row.run_length = _run_length(tokens, start, end)
            row.frequency += 1
            most = max(most, row.frequency)
            ends_run = not adjoins(tokens, end) and head.role != VERB and head.role != MODIFIER
            row.ends_share += ends_run
            row.whole_frequency += ends_run and not adjoins(tokens, start)
            row.starts_share += not adjoins(tokens, start)
            row.name_share += head.shape == CAPITAL or head.role == NAME
            row.acronym_share += head.shape == UPPER or head.shape == MIXED
            row.plural_share += words[head.word].plural > 0
            closes = end == stop or tokens[end].opens
            stops = closes or words[tokens[end].word].makeup == PUNCTUATION
            if first.part == IN_TITLE and ends_run and (stops or tokens[end].part != IN_TITLE):
                row.title_head = 1 + (not adjoins(tokens, start)) + (end - start > 1)
            row.set_off += stops and (first.opens or words[tokens[start - 1].word].makeup == PUNCTUATION)
        for place in range(bounds[document + 1] - bounds[document]):
            row = signals[bounds[document] + place]
            row.shortlist_rank, row.relative_frequency = place, row.frequency / most
            row.whole_share = row.whole_frequency / row.frequency
            row.ends_share /= row.frequency
            row.starts_share /= row.frequency
            row.name_share /= row.frequency
            row.acronym_share /= row.frequency
            row.plural_share /= row.frequency


@inner_step
def _idf(df: float, documents: float, uses_per_word: float, text_length: int) -> float:
    """Returns idf among the other documents, smoothed towards the word's use in general text."""
    expected = uses_per_word * text_length
    prior = expected / (1 + expected)
    others = max(documents - 1, df - 1, 0)
    return float(
        -np.log((max(df - 1, 0) + _PRIOR_DOCUMENTS * prior) / (others + _PRIOR_DOCUMENTS) + _LEAST_SHARE)
    )


USES_PER_WORD = 10 ** (np.maximum(np.arange(256), 25) / 10 - 9)


@kernel
def _add_words(
    signals: Array,
    relations: Array,
    candidates: Array,
    bounds: Array,
    tokens: Array,
    token_bounds: Array,
    words: Array,
    compounds: KeySet,
    word_df: Array,
    phrase_df: Array,
    documents: float,
) -> None:
    """Adds the signals that come from a candidate's words, and from the other candidates that share them."""
    tokens, words = borrowed(tokens), borrowed(words)
    uses, holders = np.zeros(len(words), np.float32), np.zeros(len(words), np.uint64)
    titled = np.full(len(words), -1)
    for document in range(len(bounds) - 1):
        origin, stop = token_bounds[document], token_bounds[document + 1]
        first, size = bounds[document], bounds[document + 1] - bounds[document]
        for at in range(origin, stop):
            concept = words[tokens[at].word].concept
            uses[concept] += tokens[at].role != OTHER
            if tokens[at].part:
                titled[concept] = document
        for place in range(size):
            candidate = candidates[first + place]
            for at in range(candidate.example, candidate.example + candidate.length):
                if tokens[at].role != LINK:
                    holders[words[tokens[at].word].concept] |= bit(place)

        best_tf_idf = best_weight = np.float32(1e-9)
        phrase_uses = all_uses = 0.0
        for place in range(size):
            candidate, row, relation = (
                candidates[first + place],
                signals[first + place],
                relations[first + place],
            )
            start = np.int64(candidate.example)
            head = head_of(tokens, words, start, start + candidate.length)
            row.least_commonness, row.first_verbness = 255, words[tokens[start].word].usage >> 2 * VERB & 3
            relation.inside = ~bit(place)
            for at in range(start, start + candidate.length):
                if tokens[at].role == LINK:
                    continue
                word = words[tokens[at].word]
                df = phrase_df[first + place] if len(phrase_df) else word_df[tokens[at].word]
                idf = max(_idf(df, documents, USES_PER_WORD[word.zipf], stop - origin), 0.01)
                weight = uses[word.concept] * idf
                row.words += 1
                row.modifiers += tokens[at].role == MODIFIER
                row.title_words += titled[word.concept] == document
                row.idf += idf
                row.least_commonness = min(row.least_commonness, word.zipf)
                row.general += (
                    word.traits & (TITLE if tokens[at].shape == CAPITAL else TITLE | GENERAL | VAGUE) > 0
                )
                row.digits += word.makeup == NUMBER
                row.word_weight += weight
                row.greatest_idf = max(row.greatest_idf, idf)
                if at == head:
                    row.concreteness = word.concreteness
                    row.head_nouniness = word.usage >> 2 * NOUN & 3 if word.usage else 3
                relation.overlaps |= holders[word.concept]
                relation.inside &= holders[word.concept]
                best_weight = max(best_weight, weight)
            row.tf_idf, row.linked = row.frequency * row.idf, candidate.linked
            row.compound_part = is_compound_part(candidate, tokens)
            row.defines_acronym = candidate.acronym > 0
            row.known_compound = candidate.length > 1 and holds(compounds, candidate.key)
            row.loose_share = candidate.loose / candidate.count
            row.in_headline = candidate.head_shapes == 1 << UNCASED
            row.general /= row.words
            row.idf /= row.words
            row.title_words /= row.words
            best_tf_idf = max(best_tf_idf, row.tf_idf)
            phrase_uses += row.whole_frequency * (row.words > 1)
            all_uses += row.whole_frequency
        for place in range(size):
            row = signals[first + place]
            row.text_length, row.phrase_share = stop - origin, (phrase_uses + 1) / (all_uses + 3)
            row.tf_idf /= best_tf_idf
            row.word_weight /= best_weight
            longer = relations[first + place].inside
            while longer:
                other = signals[first + lowest_bit(longer)]
                row.inside_share = max(row.inside_share, min(other.frequency / row.frequency, 1))
                row.longer_terms += 1
                other.shorter_tf_idf = max(other.shorter_tf_idf, row.tf_idf)
                if other.frequency == 1 and row.words > 1 and row.whole_frequency > 0 and row.frequency > 2:
                    other.passing_variant = 1  # as "rising sea level" is of "sea level"
                longer &= longer - bit(0)
        for at in range(origin, stop):
            concept = words[tokens[at].word].concept
            uses[concept], holders[concept] = 0, ZERO
