"""This is a product of sparse matrices that is read twice: for its best entries, and at the candidates."""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.sparse import Sparse

_MOST_COLUMNS = 1000


class Product:
    """A narrow product is worked out once, as a table. A wide one would not fit, so each reading does it."""

    def __init__(self, left: Sparse, right: Sparse) -> None:
        self._left, self._right = left, right
        self._table = _table(left, right) if right.width <= _MOST_COLUMNS else None

    def best(self, count: int) -> Sparse:
        """Returns the `count` greatest positive entries of each row."""
        if self._table is None:
            return self._left.best_products(self._right, count)
        return Sparse(*_best(self._table, count), self._right.width)

    def at(self, wanted: Sparse) -> Array:
        if self._table is None:
            return self._left.products_at(self._right, wanted)
        return self._table.take(wanted.cells())


def are_among(cells: Array, rising: Array) -> Array:
    """Returns what `np.isin` would, without sorting both."""
    found: Array = np.append(rising, -1)[np.searchsorted(rising, cells)] == cells
    return found


@kernel
def _table(left: Sparse, right: Sparse) -> Array:
    table = np.zeros((len(left.starts) - 1, right.width), np.float32)
    for row in range(len(table)):
        sums = table[row]
        for entry in range(left.starts[row], left.starts[row + 1]):
            middle, factor = left.columns[entry], left.values[entry]
            for other in range(np.uint64(right.starts[middle]), np.uint64(right.starts[middle + 1])):
                sums[right.columns[other]] += factor * right.values[other]
    return table


@kernel
def _best(table: Array, count: int) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(table) + 1, np.int64)
    columns, values = (
        np.empty(len(table) * count + 1, np.uint32),
        np.empty(len(table) * count + 1, np.float32),
    )
    for row in range(len(table)):
        entries, first, size, least = table[row], starts[row], 0, np.float32(0)
        for column in range(len(entries)):
            if entries[column] > least:
                place = first + size
                while place > first and values[place - 1] < entries[column]:
                    values[place], columns[place], place = values[place - 1], columns[place - 1], place - 1
                values[place], columns[place], size = entries[column], column, min(size + 1, count)
                least = values[first + count - 1] if size == count else least
        starts[row + 1] = first + size
    return starts, columns[: starts[-1]], values[: starts[-1]]
