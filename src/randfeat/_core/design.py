"""The matrix of features Φ, which is computed a block of rows at a time and never whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from randfeat._core.backend import Array, Tensor, tf
from randfeat._core.features import FeatureMap, row_blocks
from randfeat._core.outputs import transform
from randfeat._machine import usable_memory

#: Below this share of non-zero entries, a sparse product beats a dense one.
_SPARSE_DENSITY = 0.02
#: A graph fuses the steps of a map. On fewer entries than this, that does not repay the tracing.
_TRACED_FROM = 2**22
#: `Design.held` keeps a matrix of up to this many bytes, or of so many rows if memory abounds.
_HELD_BYTES, _HELD_ROWS = 2**29, 100_000


@dataclass(frozen=True)
class Rows:
    """Some rows of a dense or CSR matrix, as (x − centre) / spread, without a copy of it."""

    x: Any
    index: Array
    centre: Array
    spread: Array

    @classmethod
    def of(cls, x: Any) -> "Rows":
        """All rows, as they are."""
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
        entries = self.x.shape[0] * self.width
        return sparse.issparse(self.x) and self.x.nnz < _SPARSE_DENSITY * entries

    def dense(self, dtype: Any = np.float32) -> Array:
        block = self.x[self.index]
        block = block.toarray() if sparse.issparse(block) else block
        # Centred before it is rounded to float32, or a column such as a time stamp would be lost.
        exact = np.promote_types(block.dtype, dtype)
        block = block - self.centre.astype(exact)
        block /= self.spread.astype(exact)
        return block.astype(dtype, copy=False)


@dataclass(frozen=True)
class Design:
    """A matrix that is known by its rows."""

    n_rows: int
    width: int
    #: Row numbers → those rows.
    take: Callable[[slice | Array], Tensor]
    #: The height of the blocks in which the matrix is best read.
    step: int
    _held: tuple[Tensor, ...] = ()

    @classmethod
    def of(cls, matrix: Array) -> "Design":
        """A matrix that is in memory."""
        return cls(len(matrix), matrix.shape[1], matrix.__getitem__, _step(*matrix.shape))

    def blocks(self) -> Iterator[tuple[slice, Tensor]]:
        for number, start in enumerate(range(0, self.n_rows, self.step)):
            rows = slice(start, min(start + self.step, self.n_rows))
            yield rows, self._held[number] if self._held else self.take(rows)

    def held(self) -> "Design":
        """The same matrix with its blocks kept if they are few, for a solver that rereads them."""
        if not is_held(self.n_rows, self.width):
            return self
        return replace(self, _held=tuple(tf.convert_to_tensor(block) for _, block in self.blocks()))

    def subset(self, index: Array) -> "Design":
        return Design(len(index), self.width, lambda rows: self.take(index[rows]), self.step)

    def times(self, coef: Array) -> Array:
        """Φ·coef, as float64."""
        product = np.empty((self.n_rows, coef.shape[1]))
        factor = None
        for rows, block in self.blocks():
            factor = tf.cast(coef, block.dtype) if factor is None else factor
            product[rows] = tf.matmul(block, factor)
        return product

    def whole(self, dtype: Any = np.float32) -> Array:
        matrix = np.empty((self.n_rows, self.width), dtype)
        for rows, block in self.blocks():
            matrix[rows] = block
        return matrix


def design(features: FeatureMap, rows: Rows, dtype: Any = np.float32) -> Design:
    """The features of those rows, computed in that precision."""
    arrays = ("weights", "biases", "stretch", "shift", "scale")
    loaded = features._replace(
        **{name: tf.constant(np.asarray(getattr(features, name), dtype)) for name in arrays}
    )
    if not rows.mostly_zero:
        compute = transform if len(rows) * features.size >= _TRACED_FROM else FeatureMap.__call__
        return Design(
            len(rows),
            features.size,
            lambda which: compute(loaded, rows[which].dense(dtype)),
            _step(len(rows), max(features.size, rows.width)),
        )

    weights = features.weights / rows.spread[:, None]
    offset = rows.centre @ weights

    def take(which: slice | Array) -> Tensor:
        return loaded.activate((rows.x[rows.index[which]] @ weights - offset).astype(dtype))

    return Design(len(rows), features.size, take, _step(len(rows), features.size))


def is_held(n_rows: int, width: int) -> bool:
    size = 4 * n_rows * width
    return size <= _HELD_BYTES or (n_rows <= _HELD_ROWS and size <= usable_memory() / 4)


def _step(n_rows: int, width: int) -> int:
    """Blocks three times the usual height: a solver's work on each has a fixed cost to spread."""
    return next(row_blocks(max(n_rows, 1), 1 + width // 3)).stop
