"""The design matrix Φ, which holds the features of many rows, computed a block of rows at a time.

The solvers read Φ through `Design`, so their memory does not grow with the number of rows. `Rows`
is the matching view of the inputs, which scales them only as they are read.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from randfeat._core.backend import Array, Tensor, tf, traced
from randfeat._core.features import FeatureMap
from randfeat._machine import usable_memory

#: The number of entries in a block. They take 8 MB, which stays in the CPU's cache.
_BLOCK_ENTRIES = 2**21
#: Below this share of non-zero entries, a sparse product beats a dense one.
_SPARSE_DENSITY = 0.02
#: A graph fuses the steps of a map. On fewer entries than this, that does not repay the tracing.
_TRACED_FROM = 2**17
#: `Design.held` keeps a matrix of up to this many bytes, or of up to this many rows if it takes
#: at most a quarter of the memory.
_HELD_BYTES, _HELD_ROWS = 2**29, 100_000


@dataclass(frozen=True)
class Rows:
    """A view of some rows of a dense or CSR matrix `x`, scaled to (x − centre) / spread when read.

    `index` holds the numbers of the rows. Slicing a view copies no data.
    """

    x: Any
    index: Array
    centre: Array
    spread: Array

    @classmethod
    def of(cls, x: Any) -> "Rows":
        """A view of all rows of `x`, without any scaling."""
        return cls(x, np.arange(x.shape[0]), np.zeros(x.shape[1]), np.ones(x.shape[1]))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, which: slice | Array) -> "Rows":
        return replace(self, index=self.index[which])

    @property
    def width(self) -> int:
        return int(self.x.shape[1])

    @property
    def mostly_zero(self) -> bool:
        """Whether the matrix is sparse enough for sparse products to beat dense ones."""
        entries = self.x.shape[0] * self.width
        return hasattr(self.x, "nnz") and self.x.nnz < _SPARSE_DENSITY * entries

    def dense(self, dtype: Any = np.float32) -> Array:
        """Return the selected rows as a dense array of `dtype`, scaled to (x − centre) / spread."""
        block = self.x[self.index]
        block = block.toarray() if hasattr(block, "toarray") else block
        if not self.centre.any() and (self.spread == 1).all():
            return block.astype(dtype, copy=False)
        # Centred before it is rounded to float32, or a column such as a time stamp would be lost.
        exact = np.promote_types(block.dtype, dtype)
        block = block - self.centre.astype(exact)
        block /= self.spread.astype(exact)
        return block.astype(dtype, copy=False)


@dataclass(frozen=True)
class Design:
    """A matrix of features whose rows are computed on demand, so that it need not fit in memory."""

    n_rows: int
    width: int
    #: A function that computes the rows with the given numbers.
    take: Callable[[slice | Array], Tensor]
    #: The height of a block whose inputs and features fit in the CPU's cache.
    step: int
    _held: tuple[Tensor, ...] = ()

    @classmethod
    def of(cls, matrix: Array) -> "Design":
        """Wrap a matrix that is already in memory."""
        return cls(len(matrix), matrix.shape[1], matrix.__getitem__, block_height(matrix.shape[1]))

    def blocks(self) -> Iterator[tuple[slice, Tensor]]:
        """Yield consecutive blocks of the matrix, each with the slice of rows that it holds."""
        for number, start in enumerate(range(0, self.n_rows, self.step)):
            rows = slice(start, min(start + self.step, self.n_rows))
            yield rows, self._held[number] if self._held else self.take(rows)

    def held(self, *, always: bool = False) -> "Design":
        """Return a copy that caches the feature matrix, for a solver that reads it many times.

        The matrix is computed now and kept if `always` is true or `is_held` finds it small enough.
        Otherwise it is still recomputed on each pass. Either way the copy yields blocks with three
        times as many rows, since a solver's work on each block has a fixed cost.
        """
        tall = replace(self, step=3 * self.step)
        if not (always or is_held(self.n_rows, self.width)):
            return tall
        return replace(tall, _held=tuple(tf.convert_to_tensor(block) for _, block in tall.blocks()))

    def subset(self, index: Array) -> "Design":
        """The matrix of only the rows whose numbers are in `index`."""
        return Design(len(index), self.width, lambda rows: self.take(index[rows]), self.step)

    def times(self, coef: Array) -> Array:
        """Multiply the matrix by `coef`, of shape (features, outputs), and return float64."""
        product = np.empty((self.n_rows, coef.shape[1]))
        factor = None
        for rows, block in self.blocks():
            factor = tf.cast(coef.T, block.dtype) if factor is None else factor
            product[rows] = tf.matmul(block, factor, transpose_b=True)
        return product

    def whole(self, dtype: Any = np.float32) -> Array:
        """Compute the whole matrix as one NumPy array."""
        return self._fill(np.empty((self.n_rows, self.width), dtype))

    def tensor(self) -> Tensor:
        """Compute the whole feature matrix, and return it as one float32 TensorFlow tensor.

        Blocks of rows are written into one buffer, which takes half the memory of concatenating
        them.
        """
        # TensorFlow adopts a NumPy buffer without a copy if it starts on a 64-byte boundary.
        size = self.n_rows * self.width
        buffer = np.empty(size + 16, dtype=np.float32)
        offset = -buffer.ctypes.data % 64 // 4
        matrix = self._fill(buffer[offset : offset + size].reshape(self.n_rows, self.width))
        return tf.experimental.dlpack.from_dlpack(matrix.__dlpack__())

    def _fill(self, matrix: Array) -> Array:
        for rows, block in self.blocks():
            matrix[rows] = np.asarray(block)
        return matrix


def design(features: FeatureMap, rows: Rows, dtype: Any = np.float32) -> Design:
    """Return the matrix (rows, features) of the feature map `features` applied to `rows`.

    The matrix is lazy: its rows are computed in `dtype`, a block at a time, when they are read.
    """
    loaded = features.loaded(dtype)
    if not rows.mostly_zero:
        compute = _traced if len(rows) * features.size >= _TRACED_FROM else FeatureMap.__call__
        return Design(
            len(rows),
            features.size,
            lambda which: compute(loaded, rows[which].dense(dtype)),
            block_height(max(features.size, rows.width)),
        )

    weights = features.weights / rows.spread[:, None]
    offset = rows.centre @ weights

    def take(which: slice | Array) -> Tensor:
        return loaded.activate((rows.x[rows.index[which]] @ weights - offset).astype(dtype))

    return Design(len(rows), features.size, take, block_height(features.size))


@traced()
def _traced(features: FeatureMap, x: Tensor) -> Tensor:
    return features(x)


def is_held(n_rows: int, width: int) -> bool:
    """Return whether a float32 matrix of shape (n_rows, width) is small enough to cache.

    It is if it takes at most 512 MiB, or if it has at most 100,000 rows and takes at most a quarter
    of the usable memory.
    """
    size = 4 * n_rows * width
    return size <= _HELD_BYTES or (n_rows <= _HELD_ROWS and size <= usable_memory() / 4)


def block_height(width: int) -> int:
    """Return how many rows of a matrix with `width` columns to process at a time.

    Such a block has about two million entries, to fit in the CPU's cache, but at least 256 rows.
    """
    return max(256, _BLOCK_ENTRIES // width)


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Cut `n_rows` rows of `width` columns into slices that each fit in the CPU's cache."""
    step = block_height(width)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
