"""Text to tokens and sentences, in one compiled pass over code points."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.integers import ZERO, find_slot, table_size
from swkeys.keywords.text.analysis.characters import NEWLINE, SPACE, kind_at
from swkeys.keywords.text.analysis.language import Batch, Language
from swkeys.keywords.text.analysis.records import (
    PUNCTUATION,
    TOKEN,
    UNKNOWN_CONCRETENESS,
    WORD,
    to_code_points,
)
from swkeys.keywords.text.analysis.sentences import (
    LONGEST_SENTENCE,
    ends_sentence,
    line_break_ends_sentence,
    mark_uninformative_capitals,
)
from swkeys.keywords.text.analysis.words import read_token

# Between documents, and wide enough for every look ahead or behind.
GAP = "\n" * 4
_SPARE_WORDS = 4000


def tokenise(
    language: Language, texts: Sequence[str], morpheme_ends: Array | None = None, elides: bool = False
) -> Batch:
    """Cuts texts into tokens.

    `morpheme_ends` has an entry for each character of `joined(texts)`, non-zero where a morpheme ends.

    With `elides`, a short word before an apostrophe is a token of its own, as in "l'hôpital".
    """
    codes = to_code_points(joined(texts))
    starts = np.array([*accumulate([len(text) + len(GAP) for text in texts], initial=len(GAP))])
    ends = np.zeros(0, np.uint8) if morpheme_ends is None else morpheme_ends
    # Prose has few distinct words, and a table to suit it stays in the processor's cache.
    for most_words in (min(len(codes), len(codes) // 20 + _SPARE_WORDS), len(codes)):
        tokens, words = np.empty(len(codes), TOKEN), np.empty(most_words, WORD)
        letters = np.empty(2 * len(codes), np.uint32)
        bounds, word_count, used = _scan(codes, starts, ends, elides, tokens, words, letters)
        if word_count < most_words:
            break
    # A slice would hold on to the unused memory, and the next batch would have to fault in its own.
    for array, size in ((tokens, bounds[-1]), (words, word_count), (letters, used)):
        array.resize(size, refcheck=False)
    return Batch(language, tokens, bounds, words, letters)


def joined(texts: Sequence[str]) -> str:
    return GAP.join(["", *texts, ""])


@kernel
def _scan(
    codes: Array,
    starts: Array,
    morpheme_ends: Array,
    elides: bool,
    tokens: Array,
    words: Array,
    letters: Array,
) -> tuple[Array, int, int]:
    """Fills the last three, until `words` is full. Returns the bounds, and the words and letters used."""
    codes, morpheme_ends, most_words = borrowed(codes), borrowed(morpheme_ends), len(words)
    tokens, words, letters = borrowed(tokens), borrowed(words), borrowed(letters)
    hashes, bounds = np.empty(most_words, np.uint64), np.zeros(len(starts), np.int64)
    slots = np.full(table_size(2 * most_words), -1, np.int32)
    token_count = word_count = used = 0
    for document in range(len(starts) - 1):
        at = line_start = origin = starts[document]
        stop = starts[document + 1]
        sentence_start, opens, last_hash = token_count, True, ZERO
        while True:
            gap_start, lines = at, 0
            while at < stop and SPACE <= kind_at(codes, at) <= NEWLINE:
                lines += kind_at(codes, at) == NEWLINE
                at += 1
            if at >= stop or word_count == most_words:
                break
            if lines and not opens:
                width, is_first, last = gap_start - line_start, line_start == origin, tokens[token_count - 1]
                opens = lines > 1 or line_break_ends_sentence(codes, at, width, is_first, last, last_hash)
            start, line_start = at, at if lines else line_start

            # The word is spelled at the end of `letters`, and stays there only if it is new.
            at, makeup, shape, length, word_hash = read_token(
                codes, start, morpheme_ends, elides, letters, used
            )
            slot = find_slot(slots, len(slots), hashes, word_hash)
            if slots[slot] < 0:
                word = words[word_count]
                word.hash, word.start, word.length, word.makeup = word_hash, used, length, makeup
                word.traits = word.zipf = word.plural = word.hyphen = word.entry = word.usage = 0
                word.concreteness, word.senses, word.may_be_topic = UNKNOWN_CONCRETENESS, 0, False
                slots[slot], hashes[word_count], letters[used + length] = word_count, word_hash, ord("\n")
                word_count, used = word_count + 1, used + length + 1

            if makeup == PUNCTUATION and word_hash == last_hash:
                continue
            if opens or token_count - sentence_start >= LONGEST_SENTENCE:
                mark_uninformative_capitals(tokens, words, letters, sentence_start, token_count)
                sentence_start, opens = token_count, True
            token = tokens[np.uint64(token_count)]
            token.word, token.end, token.shape = slots[slot], at - origin, shape
            token.opens = token.apart = opens
            token.spaced = start > gap_start
            token.role = token.nouniness = token.bound = token.part = 0
            opens = makeup == PUNCTUATION and ends_sentence(codes, start, last_hash)
            token_count, last_hash = token_count + 1, word_hash
        mark_uninformative_capitals(tokens, words, letters, sentence_start, token_count)
        bounds[document + 1] = token_count
    return bounds, word_count, used
