"""Verbs and adjectives that may name a topic, as "freeze" does `freezing`, if the collection agrees."""

from dataclasses import replace
from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import ONE, find_slot, table_size
from swkeys.keywords.text.analysis.characters import HASH_BASE, hash_of
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import GENERAL, LETTERS, STOP, VAGUE, VERB, WORD
from swkeys.keywords.text.languages.english_lexicon import english_lexicon, find_entry, usage_as

_COMMONEST_VERB, _COMMONEST_ADJECTIVE = 48, 44
_ING = np.array([*map(ord, "ing\n")], np.uint32)
_LONGEST_VERB = 16
_ROOM = _LONGEST_VERB + 1 + len(_ING)


def with_topic_words(batch: Batch) -> Batch:
    """Turns such verbs into their gerunds, and marks them and the adjectives as `may_be_topic`."""
    room = int(np.count_nonzero(batch.words["usage"] >> 2 * VERB & 3))
    words, letters = (
        np.empty(len(batch.words) + room, WORD),
        np.empty(len(batch.letters) + _ROOM * (room + 1), np.uint32),
    )
    count, used = _add_gerunds(
        batch.tokens, batch.words, batch.letters, words, letters, *english_lexicon()[:2]
    )
    return replace(batch, words=words[:count], letters=letters[:used])


@inner_step
def _write_gerund(letters: Array, start: Any, stem_end: Any, added: int, at: Any) -> int:
    """Writes a stem, the letter `added` if there is one, and "ing" at `at`. Returns the length."""
    length = 0
    for index in range(start, stem_end):
        letters[at + length], length = letters[index], length + 1
    letters[at + length] = added
    length += added > 0
    for index in range(len(_ING)):
        letters[at + length + index] = _ING[index]
    return length + len(_ING) - 1


@inner_step
def _gerund(word: Any, letters: Array, at: Any, entries: Array, buckets: Array) -> tuple[int, int]:
    """Writes the commonest gerund that the verb's ending allows, if a noun. Returns entry and length."""
    start = np.int64(word.start)
    end = start + word.length
    last, before, third = letters[end - 1], letters[end - 2], letters[end - 3]
    is_inflected = before == ord("e") and (last == ord("d") or last == ord("s"))
    ways: Any = (
        (True, 0, 0),
        (True, 0, np.int64(last)),
        (last == ord("e") or last == ord("s"), 1, 0),
        (last == ord("s"), 1, np.int64(before)),
        (is_inflected, 2, 0),
        (is_inflected and third == ord("i"), 3, ord("y")),
        (last == ord("g") and before == ord("n") and third == ord("i"), 3, 0),
    )
    best, best_cut, best_added = -1, 0, 0
    for applies, cut, added in ways:
        if applies:
            length = _write_gerund(letters, start, end - cut, added, at)
            found = find_entry(entries, buckets, hash_of(letters, at, at + length, 0))
            if found >= 0 and (best < 0 or entries[found].zipf > entries[best].zipf):
                best, best_cut, best_added = found, cut, added
    if (
        best < 0
        or not entries[best].senses
        or entries[best].zipf > _COMMONEST_VERB
        or entries[best].traits & STOP
    ):
        return -1, 0
    return best, _write_gerund(letters, start, end - best_cut, best_added, at)


@kernel
def _add_gerunds(
    tokens: Array,
    known: Array,
    spelled: Array,
    words: Array,
    letters: Array,
    entries: Array,
    buckets: Array,
) -> tuple[int, int]:
    count, used = len(known), len(spelled)
    slots, hashes = np.full(table_size(2 * len(words)), -1, np.int32), np.empty(len(words), np.uint64)
    for index in range(used):
        letters[index] = spelled[index]
    for index in range(count):
        words[index], hashes[index] = known[index], known[index].hash
        slots[find_slot(slots, len(slots), hashes, hashes[index])] = index
        is_plain = known[index].makeup == LETTERS and not known[index].traits & (STOP | VAGUE | GENERAL)
        words[index].may_be_topic = (
            is_plain and known[index].zipf <= _COMMONEST_ADJECTIVE and not usage_as(known[index], VERB)
        )
    gerunds = np.arange(count)
    for index, word in enumerate(known):
        if (
            not usage_as(word, VERB)
            or not 0 < word.zipf <= _COMMONEST_VERB
            or not 3 <= word.length <= _LONGEST_VERB
        ):
            continue
        entry, length = _gerund(word, letters, used, entries, buckets)
        if entry < 0:
            continue
        hashed = hash_of(letters, used, used + length, 0)
        slot = find_slot(slots, len(slots), hashes, hashed)
        if slots[slot] < 0:
            words[count], hashes[count], slots[slot] = word, hashed, count
            added, listed = words[count], entries[entry]
            added.hash, added.key, added.scale = hashed, hashed, ONE
            for _ in range(length):
                added.scale *= HASH_BASE
            added.start, added.length, added.concept, added.entry = used, length, count, entry + 1
            added.zipf, added.usage, added.traits, added.plural = listed.zipf, listed.usage, 0, 0
            added.concreteness, added.senses = listed.concreteness, listed.senses
            count, used = count + 1, used + length + 1
        gerunds[index], words[slots[slot]].may_be_topic = slots[slot], True
    for token in tokens:
        token.word += (token.role == VERB) * (gerunds[token.word] - token.word)
    return count, used
