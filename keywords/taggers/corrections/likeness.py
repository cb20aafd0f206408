"""Measures how alike two documents are, by their words and their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.kernels.tables import hash_slots, places_of
from swkeys.keywords.taggers.corrections.contents import Contents, words_of_tags
from swkeys.keywords.terms.vectors import unit_rows

_SHARE_OF_MEANING = 0.5


@dataclass(frozen=True, eq=False)
class Space:
    """The words of a collection, and what all of its documents have in common."""

    hashes: Array
    idf: Array
    mean: Array
    """The mean vector of its English documents. It is empty if there are none."""

    @classmethod
    def of(cls, parts: Sequence[Contents], tags: Sequence[str]) -> Self:
        """Keeps the words that two of the documents share, and those of the tags."""
        seen, uses = np.unique(np.concatenate([part.words.columns for part in parts]), return_counts=True)
        kept = np.union1d(seen[uses > 1], words_of_tags(tags).columns)
        counts, documents = np.zeros(len(kept)), sum(part.words.height for part in parts)
        counts[np.isin(kept, seen)] = uses[np.isin(seen, kept)]
        english = [part.vectors[part.vectors.any(1)] for part in parts if part.vectors.any()]
        mean = np.vstack(english).mean(0) if english else np.zeros(0, np.float32)
        return cls(kept, np.log((documents + 1) / (counts + 0.5)).astype(np.float32), mean)

    def numbered(self, words: Sparse) -> Sparse:
        """Returns the words that it has, each with its place as its column."""
        places = places_of(*self._table, words.columns.astype(np.uint64))
        return Sparse(words.starts, places.astype(np.uint32), words.values, len(self.idf)).where(places >= 0)

    def describe(self, documents: Contents) -> Contents:
        """Returns them with their words `numbered` and weighed by tf-idf, and with vectors of this space."""
        words, vectors = self.numbered(documents.words), documents.vectors[:, : len(self.mean)]
        uses = np.log(np.maximum(words.values, 1)) + (words.values > 0)
        if vectors.shape[1] < len(self.mean):
            vectors = np.zeros((len(vectors), len(self.mean)), np.float32)
        weighed = words.with_values(uses * self.idf[words.columns]).normalised()
        return Contents(weighed, self.numbered(documents.title_words), vectors)

    def centred(self, vectors: Array) -> Array:
        """Returns what sets each apart from the collection, at length 1."""
        centred = vectors - self.mean
        centred[~vectors.any(1)] = 0
        return unit_rows(centred)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        return hash_slots(keys := self.hashes.astype(np.uint64)), keys


class Likeness:
    """Compares documents with some others. The space has described both."""

    def __init__(self, space: Space, others: Contents) -> None:
        words = others.words.where(others.words.values > 0)
        # Where a document has no vector, its words count for its meaning too.
        shares = np.where(others.vectors.any(1), 1, 1 + _SHARE_OF_MEANING)[words.rows()]
        self._space, self._holders = space, words.with_values(shares * words.values).transposed()
        self._vectors = np.ascontiguousarray(_SHARE_OF_MEANING * space.centred(others.vectors).T)

    def of(self, documents: Contents) -> Array:
        """Returns documents by others: about 0 for two that are unrelated, and 1.5 for the same text."""
        alike: Array = self._space.centred(documents.vectors) @ self._vectors
        add_product(documents.words, self._holders, alike)
        return alike


@kernel
def add_product(left: Sparse, right: Sparse, table: Array) -> None:
    """Adds `left @ right` to the table."""
    for row in range(len(table)):
        sums = table[row]
        for entry in range(left.starts[row], left.starts[row + 1]):
            middle, factor = left.columns[entry], left.values[entry]
            for other in range(np.uint64(right.starts[middle]), np.uint64(right.starts[middle + 1])):
                sums[right.columns[other]] += factor * right.values[other]
