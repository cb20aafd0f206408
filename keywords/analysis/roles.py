"""Changes to tokens' roles that are the same in every language."""

import numpy as np

from swkeys.keywords.analysis.characters import HASH_BASE
from swkeys.keywords.analysis.records import (
    LETTERS,
    LINK,
    LINKING,
    MODIFIER,
    NAME,
    NOUN,
    NUMBER,
    OTHER,
    PUNCTUATION,
    STOP,
    Batch,
)
from swkeys.keywords.compiled import ONE, ZERO, Array, find_slot, kernel, table_size


def allow_content_words(batch: Batch, is_stop: Array) -> None:
    """Lets every word be part of a term, but for those that `is_stop` marks."""
    roles = np.where((batch.words["makeup"] == LETTERS) & ~is_stop, NOUN, OTHER)
    batch.tokens["role"] = roles.take(batch.tokens["word"])


def forget_links_and_names(batch: Batch) -> None:
    """The papers' methods know neither."""
    roles = batch.tokens["role"]
    roles[roles == LINK] = OTHER
    roles[roles == NAME] = NOUN


def allow_any_phrase(batch: Batch) -> None:
    """For a query, which has too little grammar to show its nouns."""
    tokens, words = batch.tokens, batch.words[batch.tokens["word"]]
    is_content = (words["makeup"] == LETTERS) & (words["traits"] & STOP == 0)
    is_possessive = (words["makeup"] == PUNCTUATION) & (words["length"] == 2)
    tokens["role"][is_content | (tokens["role"] == MODIFIER)] = NOUN
    tokens["role"][(words["traits"] & LINKING > 0) | is_possessive] = LINK


@kernel
def silence_repeated_sentences(tokens: Array, bounds: Array, words: Array) -> None:
    """A sentence that a document has had before is boilerplate, whatever its numbers, and adds no terms."""
    seen, slots = np.empty(len(tokens), np.uint64), np.empty(table_size(2 * len(tokens)), np.int32)
    for document in range(len(bounds) - 1):
        start, stop = bounds[document], bounds[document + 1]
        sentences = 0
        for at in range(start, stop):
            sentences += tokens[at].opens
        size, count, key = table_size(2 * sentences), 0, ZERO
        slots[:size] = -1
        for at in range(start, stop):
            word = tokens[at].word
            key = key * HASH_BASE + (ONE if words[word].makeup == NUMBER else np.uint64(word + 2))
            if at + 1 < stop and not tokens[at + 1].opens:
                continue
            slot = find_slot(slots, size, seen, key)
            if slots[slot] < 0:
                slots[slot], seen[count] = count, key
                count += 1
            else:
                for repeated in range(start, at + 1):
                    tokens[repeated].role = OTHER
            start, key = at + 1, ZERO
