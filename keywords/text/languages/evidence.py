"""How much each part of a text speaks for each language, by its scripts and its common words."""

import functools
from typing import Any, NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, kernel, step
from swkeys.keywords.kernels.integers import ZERO
from swkeys.keywords.text.analysis.characters import BIG, FOREIGN, HASH_BASE, folded_at, kind_at
from swkeys.keywords.text.languages.word_lists import SHORT_HASH_FACTOR, word_list

# The stored list numbers its languages in this order.
COUNTED = (
    "en", "fr", "de", "es", "pt", "it", "nl", "ru", "ar", "bg", "bn", "ca", "cs", "da", "el", "fa",
    "fi", "he", "hi", "hr", "hu", "id", "is", "lt", "lv", "mk", "ms", "no", "pl", "ro", "sk", "sl",
    "sv", "ta", "tl", "tr", "uk", "ur", "vi",
)  # fmt: skip
SCORED = (*COUNTED, "zh", "ja", "ko", "")
"""The last stands for any other language that has no spaces between words."""
_CHINESE, _JAPANESE, _KOREAN, _UNSPACED = range(len(COUNTED), len(SCORED))

PASSAGE = np.dtype(
    [
        ("start", "u4"),
        ("end", "u4"),
        ("words", "u4"),  # that were read
        ("letters", "u4"),
        ("other_script", "u4"),  # of those, how many are not in Latin letters
        ("best", "u4"),
        ("known", "u4"),  # of the words read, to the best language
        ("scores", "i4", len(SCORED)),
    ]
)
_RAREST_ZIPF = 28
_BUCKET_BITS = 16
_MOST_WORDS, _ENOUGH_ENGLISH = 60, 200
_SHORTEST_LINE, _LONGEST_PASSAGE, _MOST_PASSAGES = 200, 1500, 20_000
_LEAST_LEAD = 70  # two or three common words
_LONGEST_CODE = 3
_NEWLINE, _TAB, _SPACE = map(ord, "\n\t ")


class Table(NamedTuple):
    hashes: Array
    zipf: Array
    languages: Array
    buckets: Array


@functools.cache
def table() -> Table:
    hashes, zipf, languages = word_list("all")
    starts = np.searchsorted(hashes >> 32 - _BUCKET_BITS, np.arange((1 << _BUCKET_BITS) + 1, dtype=np.uint32))
    return Table(hashes, zipf, languages, starts.astype(np.uint32))


@inner_step
def _passage_end(codes: Array, start: int) -> int:
    """Returns where a passage ends: a paragraph, or in a long one some lines or sentences."""
    for at in range(start + 1, len(codes) - 1):
        code = codes[np.uint64(at)]
        if code == _NEWLINE:
            is_long_line = at - start > _SHORTEST_LINE and codes[at - 1] == ord(".")
            if codes[at + 1] == _NEWLINE or is_long_line:
                return at + 1
        elif at - start > _LONGEST_PASSAGE and code == ord("."):
            return at + 1
    return len(codes)


@inner_step
def _count_character(code: Any, scores: Array) -> None:
    """Counts a character for its script.

    Japanese has Chinese characters too, but never goes long without kana.
    """
    if 0x3040 < code < 0x3100:
        scores[_JAPANESE] += 30
    elif 0x3400 <= code < 0xA000:
        scores[_CHINESE] += 15
        scores[_JAPANESE] += 13
    elif 0xAC00 <= code < 0xD7A4:
        scores[_KOREAN] += 25
    else:
        scores[_UNSPACED] += 6


@inner_step
def _count_word(word_hash: Any, known: Table, scores: Array, counts: Array) -> None:
    short = word_hash * SHORT_HASH_FACTOR >> np.uint64(32)
    bucket = short >> np.uint64(32 - _BUCKET_BITS)
    for entry in range(known.buckets[bucket], known.buckets[bucket + np.uint64(1)]):
        if known.hashes[entry] == short:
            scores[known.languages[entry]] += known.zipf[entry] - _RAREST_ZIPF
            counts[known.languages[entry]] += 1


@inner_step
def _is_short_cell(codes: Array, start: Any, end: Any) -> bool:
    """Returns whether a short word has a table's column to itself, as "NA" does."""
    if end - start > _LONGEST_CODE or start < 2:
        return False
    is_set_off = codes[start - 1] == _TAB or codes[start - 1] == codes[start - 2] == _SPACE
    if not is_set_off or end + 1 >= len(codes):
        return bool(is_set_off)
    return bool(codes[end] < _SPACE or codes[end] == codes[end + 1] == _SPACE)


@inner_step
def _read_passage(codes: Array, passage: Any, known: Table, counts: Array) -> None:
    at, end, scores, characters = np.int64(passage.start), np.int64(passage.end), passage.scores, 0
    while at < end and passage.words + characters // 2 < _MOST_WORDS:
        if kind_at(codes, at) > BIG:
            if kind_at(codes, at) == FOREIGN:
                _count_character(codes[at], scores)
                characters += 1
            at += 1
            continue
        start, word_hash = at, ZERO
        while at < end and kind_at(codes, at) <= BIG:
            word_hash, at = word_hash * HASH_BASE + np.uint64(folded_at(codes, at)), at + 1
        # A letter alone is mostly an initial, a variable or the end of "I'm".
        if at - start > 1 or codes[start] >= 0x400:
            if not _is_short_cell(codes, start, at):
                _count_word(word_hash, known, scores, counts)
            passage.words, passage.letters = passage.words + 1, passage.letters + at - start
            passage.other_script += 0x370 <= codes[start] < 0x1E00
            if scores[0] > _ENOUGH_ENGLISH and counts[0] >= 0.8 * passage.words and not characters:
                break
    for language in range(len(SCORED)):
        passage.best = language if scores[language] > scores[passage.best] else passage.best
    passage.known = counts[passage.best] if passage.best < _CHINESE else passage.words


@step
def _passages(codes: Array, known: Table) -> Array:
    ends, count, start = np.empty(min(len(codes) // 2 + 1, _MOST_PASSAGES), np.int64), 0, 0
    while start < len(codes):
        start = ends[count] = len(codes) if count == len(ends) - 1 else _passage_end(codes, start)
        count += 1
    passages, counts = np.zeros(count, PASSAGE), np.empty(len(SCORED), np.int32)
    for index in range(count):
        passage = passages[index]
        passage.start, passage.end = ends[index - 1] if index else 0, ends[index]
        for language in range(len(SCORED)):
            counts[language] = 0
        _read_passage(codes, passage, known, counts)
    return passages


@inner_step
def _stands_out(passage: Any, main: int) -> bool:
    """Returns whether it is surely in another language than its document. Names and jargon are in no list."""
    own, lead = passage.scores[passage.best], passage.scores[passage.best] - passage.scores[main]
    is_prose = passage.known >= 0.55 * passage.words and passage.letters >= 3.5 * passage.words
    return bool(lead >= _LEAST_LEAD and lead >= 0.3 * own and is_prose)


@kernel
def survey(
    codes: Array, hashes: Array, zipf: Array, languages: Array, buckets: Array
) -> tuple[Array, int, float, Array | None, int, int, int]:
    """Returns each language's score; the main language and the next one's score; runs of one language as
    start and number, if there are several; and the words read, known and not Latin.

    The main language scores best. The counts are of the passages in it.
    """
    known = Table(hashes, zipf, languages, buckets)  # numba is slow to take one from Python
    passages, totals = _passages(codes, known), np.zeros(len(SCORED))
    for passage in passages:
        # Only the start of a long passage was read.
        weight = max((passage.end - passage.start) / (7 * passage.words + 50), 1.0)
        for language in range(len(SCORED)):
            totals[language] += weight * passage.scores[language]
    main, second = 0, -np.inf
    for language in range(1, len(SCORED)):
        second = max(second, min(totals[language], totals[main]))
        main = language if totals[language] > totals[main] else main
    is_present = np.zeros(len(SCORED), np.bool_)
    is_present[main] = True
    for passage in passages:
        is_present[passage.best] |= _stands_out(passage, main)
    runs, count, last = np.zeros((len(passages) + 1, 2), np.int64), 0, main
    words = known_words = other_script = 0
    for passage in passages:
        chosen = last
        for language in range(len(SCORED)):
            if is_present[language] and passage.scores[language] > 1.15 * passage.scores[chosen]:
                chosen = language
        if count == 0 or chosen != last:
            runs[count, 0], runs[count, 1], last, count = passage.start, chosen, chosen, count + 1
        if chosen == main:
            words, known_words = words + passage.words, known_words + passage.known
            other_script += passage.other_script
    return totals, main, second, runs[:count] if count > 1 else None, words, known_words, other_script
