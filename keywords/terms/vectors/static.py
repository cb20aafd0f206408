"""These are the English word vectors that swkeys ships. A text's vector is a weighted sum of its words'."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.kernels.tables import hash_slots, places_of
from swkeys.keywords.terms.vectors.base import Vectors, unit_rows
from swkeys.keywords.terms.vectors.word_rows import hashes_of_lines, rows_of_words, sums_of_rows, uses_of_rows
from swkeys.keywords.text.analysis.language import Batch, TermWords
from swkeys.keywords.text.analysis.records import to_code_points
from swkeys.keywords.text.languages.registry import language_of
from swkeys.keywords.text.reading import clean

VECTORS_FILE = "vectors-en.npz"
_STRINGS_AT_ONCE = 10_000


class WordList:
    """These are the words that have vectors. They are stored as text, since hashes may change."""

    def __init__(self, words: str) -> None:
        """Takes `words` with a line feed after each."""
        self._keys = hashes_of_lines(to_code_points(words))
        self._slots = hash_slots(self._keys)

    def rows_of(self, batch: Batch) -> Array:
        """Returns three numbers for each of the batch's words: its row or those of its parts, and then -1."""
        return rows_of_words(batch.words, batch.letters, self._slots, self._keys)

    def uses(self, batch: Batch) -> Sparse:
        """Returns documents by rows, with how much each counts. A document may have a row twice."""
        return Sparse(*uses_of_rows(batch.tokens, batch.bounds, self.rows_of(batch)), len(self._keys))


class WordVectors(WordList, Vectors):
    """A word's vector is its row of `levels`, times its own scale and that of each dimension."""

    is_ordered = True

    def __init__(self, stored: Mapping[str, Array]) -> None:
        """Takes the arrays that `training.vectors` writes, with two levels in each byte."""
        super().__init__(stored["words"].tobytes().decode())
        self.identity, packed = str(stored["identity"]), stored["levels"]
        self.word_scales, self.dimension_scales = stored["word_scales"], stored["dimension_scales"]
        self.levels = np.hstack([packed >> 4, packed & 15]).view(np.int8)
        self.levels *= 2
        self.levels -= 15
        self.dimensions = self.levels.shape[1]

    def of_strings(self, strings: Sequence[str]) -> Array:
        starts = range(0, max(len(strings), 1), _STRINGS_AT_ONCE)
        return np.vstack(
            [self.of_documents(analyse_strings(strings[s : s + _STRINGS_AT_ONCE])) for s in starts]
        )

    def of_documents(self, batch: Batch) -> Array:
        starts, rows, uses, _ = self.uses(batch)
        return self._of_rows(starts, rows, uses)

    def of_counts(self, keys: Array, counts: Array) -> Array:
        """Returns one vector for the terms with these keys. Only single words count."""
        rows = places_of(self._slots, self._keys, keys)
        known, starts = rows >= 0, np.array([0, np.count_nonzero(rows >= 0)])
        vector: Array = self._of_rows(
            starts, rows[known].astype(np.uint32), counts[known].astype(np.float32)
        )[0]
        return vector

    def _of_rows(self, starts: Array, rows: Array, uses: Array) -> Array:
        sums = sums_of_rows(starts, rows, uses * self.word_scales[rows], self.levels)
        return unit_rows(sums * self.dimension_scales)


@functools.cache
def english_vectors() -> WordVectors:
    with np.load(DATA / VECTORS_FILE) as stored:
        return WordVectors(stored)


def analyse_strings(strings: Sequence[str]) -> Batch:
    cleaned = [string if string.isascii() else clean(string) for string in strings]
    return language_of("en").analyse(cleaned, TermWords.NOUN_PHRASES)
