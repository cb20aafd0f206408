"""Knows sentences by a key, and takes out those that a document or its collection repeats."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from swkeys.keywords.analysis.characters import HASH_BASE
from swkeys.keywords.analysis.records import FREE, IN_TITLE, LEAD, NUMBER, OTHER, PUNCTUATION, Batch
from swkeys.keywords.compiled import ONE, ZERO, Array, find_slot, inner_step, kernel, position, table_size

SENTENCE = np.dtype(
    [
        ("key", "u8"),  # the same whatever its numbers; a title has another than the same words in the text
        ("start", "u4"),
        ("end", "u4"),
        ("document", "u4"),
        ("in_title", "u1"),
        ("has_colon", "u1"),
        ("is_repeat", "u1"),  # its document has had it before
    ],
    align=True,
)
_LONGEST_LEAD = 30
_LONG_TITLE, _LONGEST_TITLE = 5, 100


class Sentences(NamedTuple):
    rows: Array
    document_keys: Array


def sentences_of(batch: Batch) -> Sentences:
    return Sentences(*_find(batch.tokens, batch.bounds, batch.words))


def without_repeats(batch: Batch, sentences: Sentences, boilerplate: Array) -> Batch:
    """`boilerplate` holds sorted keys. A document with no title then gets its first sentence marked."""
    tokens, bounds = _keep(batch.tokens, batch.bounds, sentences.rows, boilerplate)
    _mark_leads(tokens, bounds, batch.words)
    return replace(batch, tokens=tokens, bounds=bounds, document_keys=sentences.document_keys)


@kernel
def mark_titles(tokens: Array, bounds: Array, title_lengths: Array) -> None:
    for document in range(len(bounds) - 1):
        for at in range(bounds[document], bounds[document + 1]):
            if tokens[at].end > title_lengths[document]:
                break
            tokens[at].part = IN_TITLE


@kernel
def _find(tokens: Array, bounds: Array, words: Array) -> tuple[Array, Array]:
    total = 0
    for token in tokens:
        total += token.opens
    rows, keys = np.empty(total, SENTENCE), np.empty(total, np.uint64)
    slots, document_keys = np.empty(table_size(2 * total), np.int32), np.zeros(len(bounds) - 1, np.uint64)
    count = 0
    for document in range(len(bounds) - 1):
        first, start, stop = count, bounds[document], bounds[document + 1]
        key, has_colon = ZERO, False
        for at in range(start, stop):
            word = words[tokens[at].word]
            key = key * HASH_BASE + (ONE if word.makeup == NUMBER else word.hash)
            has_colon |= word.hash == ord(":")
            if at + 1 == stop or tokens[at + 1].opens:
                row = rows[count]
                row.start, row.end, row.document, row.has_colon = start, at + 1, document, has_colon
                row.in_title = tokens[start].part == IN_TITLE
                row.key, keys[count] = key + np.uint64(row.in_title), key
                document_keys[document] = document_keys[document] * HASH_BASE + row.key
                start, key, has_colon, count = at + 1, ZERO, False, count + 1
        size = table_size(2 * (count - first))
        slots[:size] = -1
        for index in range(first, count):
            slot = find_slot(slots, size, keys, keys[index])
            rows[index].is_repeat = slots[slot] >= 0
            if slots[slot] < 0:
                slots[slot] = index
    return rows, document_keys


@inner_step
def _end_of_title_again(tokens: Array, title: int, title_length: int, start: int, stop: int) -> int:
    """A description often starts with its product's whole title. Returns where that ends, or `start`."""
    if title_length < _LONG_TITLE or start == title or start + title_length > stop:
        return start
    for offset in range(title_length):
        if tokens[title + offset].word != tokens[start + offset].word:
            return start
    return start + title_length


@kernel
def _keep(tokens: Array, old_bounds: Array, sentences: Array, boilerplate: Array) -> tuple[Array, Array]:
    kept, bounds = np.empty_like(tokens), np.zeros(len(old_bounds), np.int64)
    count = title_length = resume = 0
    for sentence in sentences:
        origin, stop = old_bounds[sentence.document], old_bounds[sentence.document + 1]
        start: Any = np.int64(sentence.start)
        end: Any = np.int64(sentence.end)
        if sentence.in_title or start == origin:
            title_length = (end - origin) * sentence.in_title
        elif resume <= origin:
            again = _end_of_title_again(tokens, origin, min(title_length, _LONGEST_TITLE), start, stop)
            resume = again if again > start else resume
        if not sentence.is_repeat and position(boilerplate, sentence.key) < 0:
            first = count
            for at in range(max(start, resume), end):
                kept[np.uint64(count)] = tokens[at]
                count += 1
            if count > first:
                kept[first].opens = kept[first].apart = True
                kept[first].bound = FREE
        bounds[sentence.document + 1] = count
    for document in range(1, len(bounds)):
        bounds[document] = max(bounds[document], bounds[document - 1])
    return kept[:count], bounds


@inner_step
def _first_sentence_with_terms(tokens: Array, start: int, stop: int) -> tuple[int, int]:
    has_terms = False
    for at in range(start, stop):
        if tokens[at].opens and has_terms:
            return start, at
        start = at if tokens[at].opens else start
        has_terms |= tokens[at].role != OTHER
    return start, stop


@kernel
def _mark_leads(tokens: Array, bounds: Array, words: Array) -> None:
    for document in range(len(bounds) - 1):
        stop = bounds[document + 1]
        if stop == bounds[document] or tokens[bounds[document]].part == IN_TITLE:
            continue
        start, end = _first_sentence_with_terms(tokens, bounds[document], stop)
        last = words[tokens[end - 1].word]
        is_heading = end < stop and (last.makeup != PUNCTUATION or last.hash == ord(")"))
        for at in range(start, min(end, start + _LONGEST_LEAD)):
            tokens[at].part = IN_TITLE if is_heading and end - start <= _LONGEST_LEAD else LEAD
