"""Text to tokens and sentences, in one compiled pass over code points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from swkeys.keywords.compiled import ZERO, Array, find_slot, inner_step, kernel, position, table_size
from swkeys.keywords.text.characters import (
    BIG,
    DIGIT,
    FOLDED,
    FOREIGN,
    KINDS,
    LAST_CODE,
    NEWLINE,
    SMALL,
    SPACE,
    SYMBOL,
    hash_of,
    hash_set,
)
from swkeys.keywords.text.records import (
    CAPITAL,
    JAPANESE,
    JUNK,
    LETTERS,
    LOWER,
    MIXED,
    NUMBER,
    PUNCTUATION,
    TOKEN,
    UNCASED,
    UPPER,
    WORD,
    Batch,
    to_code_points,
)

LONGEST_WORD = 60
LONGEST_SENTENCE = 250

# Between documents, and wide enough for every look ahead or behind.
GAP = "\n" * 4

_DOT, _HYPHEN, _APOSTROPHE, _SLASH, _LINE_FEED, _S = map(ord, ".-'/\ns")
_ABBREVIATIONS = hash_set("mr mrs ms dr prof st vs fig figs eq al cf no vol pp jr gen sen rep gov")
_LINE_GOES_ON = hash_set("the a an of in on for to and or by with at from as is , (")
# In capitals these are names, not the stop words that they spell.
_KEEP_CAPITALS = hash_set("us it who")


def tokenise(language: str, texts: Sequence[str], morpheme_ends: Array | None = None) -> Batch:
    """`morpheme_ends` has an entry for each character of `joined(texts)`, non-zero where a morpheme ends."""
    starts = np.cumsum([len(GAP), *(len(text) + len(GAP) for text in texts)])
    ends = np.zeros(0, np.uint8) if morpheme_ends is None else morpheme_ends
    return Batch(language, *_scan(to_code_points(joined(texts)), starts, ends, language == "fr"))


def joined(texts: Sequence[str]) -> str:
    return GAP.join(["", *texts, ""])


@inner_step
def _kind(codes: Array, index: Any) -> Any:
    return KINDS[min(codes[np.uint64(index)], np.uint32(LAST_CODE))]


@inner_step
def _folded(codes: Array, index: Any) -> Any:
    return FOLDED[min(codes[np.uint64(index)], np.uint32(LAST_CODE))]


@inner_step
def _joins(codes: Array, start: int, at: int, elides: bool) -> bool:
    """Whether the mark at `at`, which a letter or digit follows, is inside a word."""
    mark, before, after = _folded(codes, at), _kind(codes, at - 1), _kind(codes, at + 1)
    if mark == _HYPHEN or mark == ord("_"):
        return True
    if mark == _DOT:  # node.js, U.S, ASP.NET; but not "end.The", nor a footnote's number
        if after == BIG:
            return bool(before == BIG and _kind(codes, at + 2) != SMALL)
        return bool(after == SMALL or before == DIGIT)
    if mark == _APOSTROPHE:
        possessive = _folded(codes, at + 1) == _S and _kind(codes, at + 2) > DIGIT
        return bool(after != DIGIT and not possessive and not (elides and _is_elided(codes, start, at)))
    if mark == ord("&"):
        return at - start <= 3
    if mark == _SLASH:  # TCP/IP, I/O
        return bool(before == BIG and after == BIG and _kind(codes, at + 2) != SMALL)
    return bool(mark == ord(",") and before == DIGIT and after == DIGIT)


@inner_step
def _is_elided(codes: Array, start: int, at: int) -> bool:
    return bool(
        at - start == 1 or (_folded(codes, at - 2) == ord("q") and _folded(codes, at - 1) == ord("u"))
    )


@inner_step
def _address_end(codes: Array, at: int) -> int:
    while codes[at] < 127 and _kind(codes, at) != SPACE and _kind(codes, at) != NEWLINE:
        at += 1
    return at - 1 if codes[at - 1] == _DOT else at


@inner_step
def _read_word(codes: Array, start: int, elides: bool) -> tuple[int, int, int, int]:
    """The end of the word at `start`, its makeup, its shape, and how many dots it holds."""
    at = start + (codes[start] == _DOT)
    capitals = digits = dots = marks = 0
    while True:
        kind = _kind(codes, at)
        if kind <= DIGIT:
            capitals += kind == BIG
            digits += kind == DIGIT
        elif kind == SYMBOL and _kind(codes, at + 1) <= DIGIT and _joins(codes, start, at, elides):
            dots += codes[at] == _DOT
            marks += 1
        else:
            break
        at += 1
    small = at - start - capitals - digits - marks - (codes[start] == _DOT)
    if kind == SYMBOL:
        mark = _folded(codes, at)
        if (
            (mark == ord(":") and codes[at + 1] == _SLASH)
            or (mark == ord("@") and _kind(codes, at + 1) <= DIGIT)
            or (mark == _SLASH and dots > 0)
        ):
            return _address_end(codes, at), JUNK, LOWER, 0
        if mark == ord("+") and codes[at + 1] == mark:
            at += 2
        elif ((mark == ord("+") or mark == ord("#")) and capitals > 0 and _kind(codes, at + 1) > DIGIT) or (
            elides and mark == _APOSTROPHE and _kind(codes, at + 1) <= BIG
        ):
            at += 1
    if small + capitals == 0:
        return at, NUMBER, LOWER, 0
    is_host = dots > 0 and codes[start] == codes[start + 1] == codes[start + 2] == ord("w")
    if is_host or at - start > LONGEST_WORD or (digits > 4 and at - start > 11):
        return at, JUNK, LOWER, 0
    if capitals == 0:
        shape = LOWER
    elif _kind(codes, start) == BIG and (capitals == 1 or (marks > 0 and small > capitals)):
        shape = CAPITAL
    else:
        shape = UPPER if small == int(capitals > 1 and codes[at - 1] == _S) else MIXED
    return at, LETTERS, shape, dots


@inner_step
def _is_katakana(codes: Array, at: int) -> bool:
    return bool(ord("ァ") <= codes[at] <= ord("ヺ") or codes[at] == ord("ー"))


@inner_step
def _read_other(codes: Array, start: int, morpheme_ends: Array) -> tuple[int, int]:
    """The end and makeup of what starts at `start` with no Latin letter or digit."""
    at = start + 1
    if _kind(codes, start) == FOREIGN:
        by_morpheme = len(morpheme_ends) > 0 and 0x3000 < codes[start] < 0xA000
        while _kind(codes, at) == FOREIGN and not (by_morpheme and morpheme_ends[at - 1]):
            at += 1
        # The dictionary cuts loan words that it lacks at random, and a dot joins the parts of a foreign name.
        while (
            by_morpheme and _is_katakana(codes, at - 1) and _is_katakana(codes, at + (codes[at] == ord("・")))
        ):
            at += 1 + (codes[at] == ord("・"))
        return at, JAPANESE if by_morpheme and at - start <= LONGEST_WORD else JUNK
    mark = _folded(codes, start)
    if mark == _APOSTROPHE and _kind(codes, start - 1) <= DIGIT and _folded(codes, at) == _S:
        return at + 1, PUNCTUATION
    if mark == _SLASH and _kind(codes, at) <= DIGIT and SPACE <= _kind(codes, start - 1) <= NEWLINE:
        return _address_end(codes, at), JUNK
    return at, PUNCTUATION


@inner_step
def _line_end(codes: Array, at: int) -> int:
    limit = at + 80
    while at < limit and _kind(codes, at) != NEWLINE:
        at += 1
    return at


@inner_step
def _line_break_ends_sentence(
    codes: Array, at: int, width: int, is_first: bool, last: Any, last_hash: Any
) -> bool:
    """Tells a heading or list item from hard wrapping. The next line starts at `at`."""
    kind, next_width = _kind(codes, at), _line_end(codes, at) - at
    if kind == FOREIGN:
        return True
    if position(_LINE_GOES_ON, last_hash) >= 0:
        return False
    if kind == SMALL:
        return width < 20 and next_width < 20 and codes[at + next_width - 1] != _DOT
    if kind == BIG:  # "New / York" goes on, in the midst of full lines
        return bool(is_first or width < max(20, 0.7 * next_width) or width > 130 or last.shape == LOWER)
    return bool(codes[at + 1] == ord(" ") or width < 35)


@inner_step
def _mark_uninformative_capitals(tokens: Array, words: Array, start: int, end: int) -> None:
    capitals = shouted = lower = long_lower = 0
    for index in range(start, end):
        token = tokens[index]
        word = words[token.word]
        if word.makeup == LETTERS:
            if token.shape == CAPITAL and capitals + shouted + lower == 0:
                token.shape = UNCASED
            capitals += token.shape == CAPITAL or token.shape == UNCASED
            shouted += token.shape == UPPER
            lower += token.shape == LOWER
            long_lower += token.shape == LOWER and word.length > 4
            if long_lower:
                return
    is_shouted = shouted > 1 and lower == 0 and capitals <= 1
    if is_shouted or (capitals > lower and words[tokens[end - 1].word].hash != _DOT):
        for index in range(start, end):
            if tokens[index].shape == CAPITAL or (is_shouted and tokens[index].shape == UPPER):
                tokens[index].shape = UNCASED


@kernel
def _scan(
    codes: Array, starts: Array, morpheme_ends: Array, elides: bool
) -> tuple[Array, Array, Array, Array]:
    tokens, words = np.empty(len(codes), TOKEN), np.empty(len(codes), WORD)
    letters = np.empty(2 * len(codes) + LONGEST_WORD, np.uint32)
    hashes, bounds = np.empty(len(codes), np.uint64), np.zeros(len(starts), np.int64)
    slots = np.full(table_size(len(codes)), -1, np.int32)
    token_count = word_count = used = 0
    for document in range(len(starts) - 1):
        at = line_start = origin = starts[document]
        stop = starts[document + 1]
        sentence_start, opens, last_hash = token_count, True, ZERO
        while True:
            gap_start, lines = at, 0
            while at < stop and SPACE <= _kind(codes, at) <= NEWLINE:
                lines += _kind(codes, at) == NEWLINE
                at += 1
            if at >= stop:
                break
            if lines:
                width, is_first = gap_start - line_start, line_start == origin
                opens = (
                    opens
                    or lines > 1
                    or _line_break_ends_sentence(
                        codes, at, width, is_first, tokens[token_count - 1], last_hash
                    )
                )
                line_start = at

            start, shape, dots = at, LOWER, 0
            leading_dot = (
                codes[at] == _DOT and _kind(codes, at + 1) <= BIG and SPACE <= _kind(codes, at - 1) <= NEWLINE
            )
            if _kind(codes, at) <= DIGIT or (leading_dot and _kind(codes, at + 1) == _kind(codes, at + 2)):
                at, makeup, shape, dots = _read_word(codes, start, elides)
            else:
                at, makeup = _read_other(codes, start, morpheme_ends)

            # The word is spelled at the end of `letters`, and stays there only if it is new.
            end = used
            if makeup in (NUMBER, JUNK):
                letters[end] = ord("0") if makeup == NUMBER else ord("\ufffd")
                end += 1
            else:
                is_initials = dots > 0 and at - start == 2 * dots + 1
                is_plural_acronym = shape == UPPER and codes[at - 1] == _S
                for index in range(start, at - is_plural_acronym, 1 + is_initials):
                    letters[np.uint64(end)] = _folded(codes, index)
                    end += 1
                at += is_initials and codes[at] == _DOT
            word_hash = hash_of(letters, used, end, 0)
            if shape == UPPER and position(_KEEP_CAPITALS, word_hash) >= 0:
                for index in range(used, end):
                    letters[index] -= ord("a") - ord("A")
                word_hash = hash_of(letters, used, end, 0)
            slot = find_slot(slots, len(slots), hashes, word_hash)
            if slots[slot] < 0:
                word = words[word_count]
                word.hash, word.start, word.length, word.makeup = word_hash, used, end - used, makeup
                word.traits = word.zipf = word.plural = word.hyphen = word.entry = word.usage = 0
                slots[slot], hashes[word_count], letters[end] = word_count, word_hash, _LINE_FEED
                word_count, used = word_count + 1, end + 1

            if makeup == PUNCTUATION and word_hash == last_hash:
                continue
            if opens or token_count - sentence_start >= LONGEST_SENTENCE:
                if token_count > sentence_start:
                    _mark_uninformative_capitals(tokens, words, sentence_start, token_count)
                sentence_start, opens = token_count, True
            token = tokens[token_count]
            token.word, token.end, token.shape = slots[slot], at - origin, shape
            token.opens = token.apart = opens
            token.spaced, token.role, token.nouniness = start > gap_start, 0, 0
            opens = makeup == PUNCTUATION and _ends_sentence(codes, start, last_hash)
            token_count, last_hash = token_count + 1, word_hash
        if token_count > sentence_start:
            _mark_uninformative_capitals(tokens, words, sentence_start, token_count)
        bounds[document + 1] = token_count
    return tokens[:token_count], bounds, words[:word_count], letters[:used]


@inner_step
def _ends_sentence(codes: Array, at: int, last_hash: Any) -> bool:
    mark = codes[at]
    if mark != _DOT:
        return bool(mark == ord("!") or mark == ord("?") or mark == ord("。") or mark == ord("•"))
    is_initial = _kind(codes, at - 1) == BIG and SPACE <= _kind(codes, at - 2) <= NEWLINE
    return not is_initial and position(_ABBREVIATIONS, last_hash) < 0
