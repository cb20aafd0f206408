"""This finds tags that only repeat a better one in another form, as `roasting` does beside `roast`."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.integers import find_slot, table_size
from swkeys.keywords.terms.vectors import Vectors
from swkeys.keywords.text.analysis.characters import BIG, FOREIGN, HASH_BASE, SMALL, kind_at
from swkeys.keywords.text.analysis.records import to_code_points

_BEGINNING = 4  # letters
_LEAST_COSINE = 0.75


def alike_pairs(tags: Sequence[str], bounds: Array) -> Array:
    """Returns a row for each tag whose words begin as those of an earlier one in its list.

    The row has the list's number and the places of both. Only such a tag can be a repeat.
    """
    return _alike_pairs(to_code_points("\n".join(tags)), bounds)


@kernel
def _alike_pairs(codes: Array, bounds: Array) -> Array:
    hashes, tag, letters = np.zeros(bounds[-1] + 1, np.uint64), 0, 0
    for at in range(len(codes)):
        kind = kind_at(codes, at)
        letters = letters + 1 if kind in (SMALL, BIG, FOREIGN) else 0
        if codes[at] == ord("\n"):
            tag = min(tag + 1, bounds[-1])
        elif letters <= _BEGINNING:
            hashes[tag] = hashes[tag] * HASH_BASE + np.uint64(codes[at])
    pairs, count = np.empty((bounds[-1], 3), np.int64), 0
    slots = np.full(table_size(2 * len(hashes)), -1, np.int32)
    for number in range(len(bounds) - 1):
        for later in range(bounds[number], bounds[number + 1]):
            hashes[later] = hashes[later] * HASH_BASE * HASH_BASE + np.uint64(number)
            slot = find_slot(slots, len(slots), hashes, hashes[later])
            if slots[slot] < 0:
                slots[slot] = later
            elif slots[slot] >= bounds[number]:
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = number, slots[slot], later
                count += 1
    return pairs[:count]


def repeats_in(lists: Sequence[Sequence[str]], vectors: Vectors) -> list[set[str]]:
    """Returns for each list, which is best first, the tags that begin and mean the same as an earlier one."""
    tags = list(chain.from_iterable(lists))
    numbers, better, worse = alike_pairs(tags, np.cumsum([0, *map(len, lists)])).T.tolist()
    repeats: list[set[str]] = [set() for _ in lists]
    if numbers:
        found = vectors.of_strings([tags[place] for place in better + worse])
        cosines = (found[: len(numbers)] * found[len(numbers) :]).sum(axis=1)
        for number, place, cosine in zip(numbers, worse, cosines.tolist(), strict=True):
            if cosine >= _LEAST_COSINE:
                repeats[number].add(tags[place])
    return repeats
