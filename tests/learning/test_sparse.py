import numpy as np
import pytest

from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.products import Product


def sparse(dense):
    rows, columns = np.nonzero(dense)
    return Sparse.of(rows, columns, dense[rows, columns], *dense.shape)


def dense(matrix):
    table = np.zeros((matrix.height, matrix.width))
    np.add.at(table, (matrix.rows(), matrix.columns), matrix.values)
    return table


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_dense_arithmetic(seed):
    random = np.random.default_rng(seed)
    height, middle, width = random.integers(1, 12, 3)
    # Small whole numbers, so that sums often cancel out.
    left, right = (
        random.integers(-2, 3, shape) * (random.random(shape) < 0.6)
        for shape in ((height, middle), (middle, width))
    )
    product = left @ right
    assert np.array_equal(dense(sparse(left).transposed()), left.T)
    assert np.allclose(
        sparse(left).products_at(sparse(right), sparse(np.ones_like(product))), product.ravel()
    )
    as_table = Product(sparse(left), sparse(right))
    assert np.allclose(as_table.at(sparse(np.ones_like(product))), product.ravel())
    for best in map(dense, (sparse(left).best_products(sparse(right), 3), as_table.best(3))):
        assert np.allclose(np.sort(best)[:, -3:], np.sort(np.maximum(product, 0))[:, -3:])
        assert np.allclose(best[best > 0], product[best > 0])
    largest = dense(sparse(left).largest(2))
    assert np.array_equal(np.sort(abs(largest))[:, -2:], np.sort(abs(left))[:, -2:])
    assert (np.count_nonzero(largest, axis=1) <= 2).all()
    rows = random.integers(0, height, 5)
    assert np.array_equal(dense(sparse(left).take(rows)), left[rows])
