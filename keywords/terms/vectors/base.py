"""What every kind of vectors offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.text.analysis.language import Batch

_GRID = np.float32(2**11)


class Vectors(ABC):
    """Places texts so that those of like meaning have a high cosine, and unrelated ones a cosine near 0.

    Each result is from `unit_rows`, with a row for each text, so `a @ b.T` gives cosines. A text's vector
    does not depend on the other texts of the call.
    """

    identity: str
    """Equal for two objects only if their vectors are. Whatever was fitted to vectors stores it."""
    dimensions: int
    is_ordered: bool
    """Whether the most telling dimensions come first, so that `unit_rows` of a prefix works alone."""

    @abstractmethod
    def of_strings(self, strings: Sequence[str]) -> Array:
        """Returns the vectors of tags, labels, descriptions or queries."""

    @abstractmethod
    def of_documents(self, batch: Batch) -> Array:
        """Returns the vectors of analysed documents, without any sentences that were taken out of them."""

    def of_leads(self, batch: Batch) -> Array:
        """Returns the vectors of the documents' titles and first lines, where those are quicker to get."""
        return self.of_documents(batch)


def unit_rows(rows: Array) -> Array:
    """Returns the rows at length 1, as multiples of 2**-11. A row of zeros stays as it is.

    Products of such rows add up exactly in 32 bits. So a cosine is the same in whatever order BLAS adds, and
    a document's tags don't depend on the size of its batch.
    """
    rows = np.asarray(rows, np.float32)
    lengths = np.sqrt(np.einsum("rd,rd->r", rows, rows))[:, None]
    scaled: Array = np.rint(rows * (_GRID / np.maximum(lengths, np.float32(1e-12))))
    return scaled / _GRID
