"""Row-wise operations on sparse matrices that SciPy lacks."""

import numpy as np
from scipy.sparse import csr_array


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Runs of numbers, one after another.

    >>> ranges(np.array([7, 2]), np.array([2, 3]))
    array([7, 8, 2, 3, 4])
    """
    return np.arange(sizes.sum()) + (firsts - sizes.cumsum() + sizes).repeat(sizes)


def row_of_entries(matrix: csr_array) -> np.ndarray:
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def heaviest(matrix: csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values (rows, k) of each row's k highest entries, padded with -1 and 0.

    >>> heaviest(csr_array([[1.0, 0, 3, 2], [0, 5, 0, 0]]), 2)[0]
    array([[ 2,  3],
           [ 1, -1]])
    """
    rows = row_of_entries(matrix)
    order = np.lexsort((-matrix.data, rows))
    ranks = np.arange(len(rows)) - matrix.indptr[rows]
    kept = (ranks < k) & (matrix.data[order] > 0)
    places, order = (rows[kept], ranks[kept]), order[kept]
    columns, values = np.full((matrix.shape[0], k), -1), np.zeros((matrix.shape[0], k), np.float32)
    columns[places], values[places] = matrix.indices[order], matrix.data[order]
    return columns, values


def pruned(matrix: csr_array, k: int) -> csr_array:
    """With only the k highest entries of each row, and any that tie with the last of those."""
    matrix = matrix.copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > k).tolist():
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[values < np.partition(values, -k)[-k]] = 0
    matrix.eliminate_zeros()
    return matrix


def scaled_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    data = matrix.data * factors.astype(np.float32).repeat(np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def used_columns(matrix: csr_array) -> tuple[csr_array, np.ndarray]:
    """The matrix without its empty columns, and the numbers of those that are left."""
    columns, places = np.unique(matrix.indices, return_inverse=True)
    shape = matrix.shape[0], len(columns)
    return csr_array(
        (matrix.data, places.astype(matrix.indptr.dtype), matrix.indptr), shape
    ), columns
