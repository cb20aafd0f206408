"""Counts each document's words and phrases."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import ZERO, find_slot, position, spread, table_size
from swkeys.keywords.terms.proposing.full_forms import FULL_FORM, is_acronym, note_full_forms
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.phrases import IN_RUN, adjoins, head_of, splits_name
from swkeys.keywords.text.analysis.records import (
    ALONE,
    LINK,
    MODIFIER,
    NAME,
    NOUN,
    OCCURRENCE,
    PUNCTUATION,
    SUFFIX,
    TERM,
    VERB,
)

_STARTS = 1 << NOUN | 1 << NAME | 1 << MODIFIER | 1 << ALONE
_ENDS = 1 << NOUN | 1 << NAME | 1 << SUFFIX | 1 << ALONE
_LOOSE = 1 << MODIFIER | 1 << VERB
_FREE_SUFFIXES = 3  # Japanese suffixes are not words, so this many don't count towards a phrase's length


@dataclass(frozen=True)
class Terms:
    """Each document's terms in order of first appearance, and where they occur. Bounds are as in `Batch`."""

    batch: Batch
    phrase_length: int
    terms: Array
    bounds: Array
    occurrences: Array
    occurrence_bounds: Array


def find_terms(batch: Batch, phrase_length: int, blocked: Array) -> Terms:
    return Terms(
        batch,
        phrase_length,
        *_count(batch.tokens, batch.bounds, batch.words, batch.letters, phrase_length, blocked),
    )


@inner_step
def _neighbour(tokens: Array, words: Array, at: Any, other: Any) -> Any:
    """Returns the value for `TERM.left` or `right`. A name and a common noun are not bound to each other."""
    token = tokens[min(other, len(tokens) - 1)]
    are_alike = ((tokens[at].role == NAME) == (token.role == NAME)) | (token.role == MODIFIER)
    return np.uint32((words[token.word].concept + 1) * (are_alike & adjoins(tokens, max(at, other))))


@inner_step
def _most_occurrences(tokens: Array, start: int, stop: int, longest: int) -> int:
    most = run = 0
    for at in range(start, stop):
        run = (run + 1) * ((_STARTS | _ENDS | 1 << LINK) >> tokens[at].role & 1)
        most += min(run, longest) * (_ENDS >> tokens[at].role & 1) + (_LOOSE >> tokens[at].role & 1)
    return most


@inner_step
def _is_loose(token: Any, words: Array) -> bool:
    return bool(_LOOSE >> token.role & (words[token.word].may_be_topic > 0))


@inner_step
def _list_starts(tokens: Array, words: Array, start: int, stop: int, starts: Array) -> int:
    """Lists the tokens where a term may start, each with its sentence. Returns how many."""
    count, sentence = 0, -1
    for at in range(start, stop):  # with no branch to mispredict
        token = tokens[np.uint64(at)]
        sentence += token.opens
        starts[np.uint64(count), 0], starts[np.uint64(count), 1] = at, sentence
        count += (_STARTS >> token.role | _is_loose(token, words)) & (token.bound == 0)
    return count


@inner_step
def _blocked_run_end(tokens: Array, words: Array, start: int, blocked: Array) -> int:
    """Returns the end of a blocked phrase that stands whole at `start`.

    Its fragments must not take its place.
    """
    key, end = ZERO, start
    for at in range(start, min(start + 12, len(tokens))):
        if at > start and (tokens[at].apart or not (IN_RUN | 1 << LINK) >> tokens[at].role & 1):
            break
        key = key * words[tokens[at].word].scale + words[tokens[at].word].key
        if not adjoins(tokens, at + 1) and position(blocked, key) >= 0:
            end = at + 1
    return end


@inner_step
def _extends(tokens: Array, at: int, links: int) -> bool:
    """Returns whether a phrase can go on into token `at`. It may cross one run of links."""
    if adjoins(tokens, at):
        return True
    role, before = tokens[at].role, tokens[at - 1].role
    if tokens[at].apart or role == ALONE or (1 << ALONE | 1 << VERB) >> before & 1:
        return False
    if role == LINK:
        return bool(before == LINK or (links == 0 and _ENDS >> before & 1))
    return bool(before == LINK and _STARTS >> role & 1)


@inner_step
def _can_end(tokens: Array, end: int) -> bool:
    loses_suffix = end < len(tokens) and tokens[end].role == SUFFIX and adjoins(tokens, end)
    return bool(_ENDS >> tokens[end - 1].role & 1 and not loses_suffix and not splits_name(tokens, end))


@inner_step
def _key_of(tokens: Array, words: Array, start: int, end: int) -> Any:
    key = ZERO
    for at in range(start, end):
        key = key * words[tokens[at].word].scale + words[tokens[at].word].key
    return key


@inner_step
def _note_use(term: Any, tokens: Array, words: Array, start: int, end: int, is_loose: bool) -> None:
    is_first = term.count == term.loose
    term.count += 1
    if is_loose:
        term.loose += 1
        return
    left, right = _neighbour(tokens, words, start, start - 1), _neighbour(tokens, words, end - 1, end)
    term.left = left * (is_first | (term.left == left))
    term.right = right * (is_first | (term.right == right))
    term.ending += not adjoins(tokens, end)
    term.whole += not (adjoins(tokens, start) | adjoins(tokens, end))
    term.head_shapes |= 1 << tokens[head_of(tokens, words, start, end)].shape


@inner_step
def _vote_for_spelling(term: Any, tokens: Array, words: Array, start: int, end: int) -> None:
    """Casts Boyer and Moore's majority vote, which finds the commonest spelling in constant space."""
    spelling = ZERO
    for at in range(start, end):
        spelling = spread(spelling + words[tokens[at].word].hash)
    if term.votes == 0:
        term.example, term.length, term.spelling = start, end - start, spelling
    term.votes += 1 if term.spelling == spelling else -1


@kernel
def _count(
    tokens: Array,
    bounds: Array,
    words: Array,
    letters: Array,
    phrase_length: int,
    blocked: Array,
) -> tuple[Array, Array, Array, Array]:
    tokens, words, letters = borrowed(tokens), borrowed(words), borrowed(letters)
    longest = phrase_length + _FREE_SUFFIXES
    most = np.zeros(len(bounds), np.int64)
    total = largest = 0
    for document in range(len(bounds) - 1):
        most[document] = _most_occurrences(tokens, bounds[document], bounds[document + 1], longest)
        total, largest = total + most[document], max(largest, most[document])
    terms, keys, occurrences = np.empty(total, TERM), np.empty(total, np.uint64), np.empty(total, OCCURRENCE)
    term_bounds, occurrence_bounds = np.zeros(len(bounds), np.int64), np.zeros(len(bounds), np.int64)
    slots = np.empty(table_size(largest + largest // 2), np.int32)
    full_forms, starts = np.zeros(len(words), FULL_FORM), np.empty((len(tokens), 2), np.int64)
    term_count = occurrence_count = 0
    for document in range(len(bounds) - 1):
        size, resume = table_size(most[document] + most[document] // 2), 0
        slots[:size] = -1
        if phrase_length > 1:
            note_full_forms(
                tokens, words, letters, bounds[document], bounds[document + 1], phrase_length, full_forms
            )
        for index in range(_list_starts(tokens, words, bounds[document], bounds[document + 1], starts)):
            start, sentence = starts[index, 0], starts[index, 1]
            is_loose = _is_loose(tokens[start], words)
            if len(blocked) and not adjoins(tokens, start):
                resume = max(resume, _blocked_run_end(tokens, words, start, blocked))
            if start < resume or splits_name(tokens, start):
                continue
            key, length, links = ZERO, 0, 0
            for end in range(start + 1, min(start + longest, bounds[document + 1]) + 1):
                token = tokens[end - 1]
                word = words[token.word]
                length += token.role != SUFFIX and word.makeup != PUNCTUATION
                if length > phrase_length or (end - 1 > start and not _extends(tokens, end - 1, links)):
                    break
                key, links = key * word.scale + word.key, links + (token.role == LINK)
                is_loose = is_loose and end - 1 == start and not splits_name(tokens, end)
                if not (is_loose or _can_end(tokens, end)):
                    continue
                example, example_end, term_key, form = start, end, key, full_forms[word.concept]
                is_short_form = end - 1 == start and form.end > bounds[document]
                is_short_form = is_short_form and (
                    is_acronym(token) if form.is_acronym else token.role == NAME
                )
                if is_short_form:
                    example, example_end = form.start, form.end
                    term_key = _key_of(tokens, words, example, example_end)
                slot = find_slot(slots, size, keys, term_key)
                if slots[slot] < 0:
                    if len(blocked) and (position(blocked, key) >= 0 or position(blocked, term_key) >= 0):
                        continue
                    term = terms[term_count]
                    term.key, term.first, term.linked = term_key, start, links > 0
                    term.count = term.whole = term.ending = term.votes = term.head_shapes = 0
                    term.acronym = term.loose = term.left = term.right = 0
                    term.part = tokens[start].part
                    slots[slot], keys[term_count] = term_count, term_key
                    term_count += 1
                if is_short_form and form.is_acronym:
                    terms[np.uint32(slots[slot])].acronym = token.word + 1
                _note_use(terms[np.uint32(slots[slot])], tokens, words, start, end, is_loose)
                _vote_for_spelling(terms[np.uint32(slots[slot])], tokens, words, example, example_end)
                occurrence = occurrences[occurrence_count]
                occurrence.term, occurrence.sentence = slots[slot], sentence
                occurrence.start, occurrence.end = start, end
                occurrence_count += 1
        term_bounds[document + 1], occurrence_bounds[document + 1] = term_count, occurrence_count
    # A slice would hold on to the unused memory, which is most of it.
    return terms[:term_count].copy(), term_bounds, occurrences[:occurrence_count], occurrence_bounds
