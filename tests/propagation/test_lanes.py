import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from genewake.core.running.compilation import compiled
from genewake.propagation._lanes import as_tile, load, new_tile, prefetch, row_product, store
from genewake.propagation.operators import LANES
from genewake.propagation.sparse_rows import sparse_rows

RNG = np.random.default_rng(0)


@compiled
def arithmetic(left, right, out):
    for row in range(len(left)):
        prefetch(left, row)
        first, second = load(left, row), load(right, row)
        store(out, row, (first - 2) * second + 3.0 * (first >= second))


@compiled
def multiply(matrix, columns, out):
    for row in range(len(out)):
        store(out, row, row_product(matrix, row, columns))


@pytest.mark.parametrize("rough", [False, True])
def test_arithmetic_is_lane_by_lane_and_writes_only_its_rows(rough):
    out = new_tile(52, rough=rough)
    left, right = RNG.integers(-3, 4, (2, 50, out.shape[1])).astype(out.dtype)
    left[0, :2] = np.nan, np.inf
    right[0, 1] = 1.0
    arithmetic(left, right, out[1:-1])
    assert_array_equal(out[1:-1], (left - 2) * right + 3 * (left >= right))
    assert not out[[0, -1]].any()


@pytest.mark.parametrize("shape", [(12,), (12, LANES)])
def test_a_sparse_product_holds_for_rows_of_every_length(shape):
    matrix, columns = sparse.csr_array(np.tril(RNG.random((12, 12)), -1)), RNG.random(shape)
    out = np.empty(shape)
    multiply(sparse_rows(matrix), columns, out)
    assert_allclose(out, matrix @ columns, rtol=1e-14)


def test_tiles_start_on_a_cache_line_and_other_layouts_are_refused():
    tiles = [as_tile(np.ones((rows, 3))) for rows in range(1, 20)]
    assert {tile.ctypes.data % 64 for tile in tiles} == {0}
    assert tiles[-1].sum() == 19 * 3
    strided = np.zeros((4, 2 * LANES))[:, ::2]
    with pytest.raises(TypeError, match="C-ordered"):
        arithmetic(strided, strided, strided)
