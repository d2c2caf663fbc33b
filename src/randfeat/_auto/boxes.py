"""Boxes: products of up to three ramps on single columns, a soft form of a small tree's leaf."""

from typing import NamedTuple

import numpy as np

from randfeat._auto.draws import Inner, spreads
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, block_height
from randfeat._core.families import FeatureFamily

#: The ramps in a box.
SIDES = 3
#: Boxes are evaluated on so many rows at once, which stay in the CPU's cache.
_HEIGHT = 200


class Box(FeatureFamily):
    """A product of three ramps, min(1, max(0, w·x + b)), in the form in which it is stored.

    N features have 3N inner weights: all the first ramps, then the second, then the third.
    """

    def _numpy_activation(self, z: Array) -> Array:
        return np.clip(z, 0, 1, out=z).reshape(len(z), SIDES, -1).prod(axis=1)


class Boxes(NamedTuple):
    """N boxes, as arrays (SIDES, N). The sides in use come first, and the rest have slope 0."""

    columns: Array
    #: Where each ramp is halfway up.
    middles: Array
    slopes: Array

    @classmethod
    def draw(cls, rng: np.random.Generator, x: Array, weights: Array, count: int) -> "Boxes":
        """Boxes whose ramps meet at one of the rows x, on columns drawn by their weight.

        A quarter are steps: a single ramp from a value of its column to the next.
        """
        shape = (SIDES, count)
        columns = rng.choice(len(weights), shape, p=weights / weights.sum())
        middles = x[rng.integers(len(x), size=count), columns]
        signs = rng.choice([-1, 1], shape)
        widths = spreads(x)[columns] * 2 ** rng.uniform(-2.5, 0.5, shape)
        steps = np.arange(count) % 4 == 3
        n_sides = np.where(steps, 1, rng.integers(1, SIDES + 1, count) + (rng.random(count) < 0.3))
        for column in np.unique(columns):
            values, here = np.unique(x[:, column]), columns == column
            if len(values) == 2:  # the box mostly takes the side of its row
                inside = (middles[here] == values[1]) | (rng.random(here.sum()) < 0.5)
                signs[here] = np.where(inside, 1, -1)
                middles[here], widths[here] = values.mean(), np.ptp(values)
            elif len(values) > 2:
                here &= steps
                below = rng.integers(len(values) - 1, size=here.sum())
                widths[here] = np.maximum(np.diff(values)[below], 1e-4 * np.ptp(values))
                middles[here] = (values[below] + values[below + 1]) / 2
        return cls(columns, middles, (np.arange(SIDES)[:, None] < n_sides) * signs / widths)

    @classmethod
    def join(cls, *parts: "Boxes") -> "Boxes":
        return cls(*map(np.hstack, zip(*parts, strict=True)))

    def take(self, index: Array) -> "Boxes":
        return Boxes(*(array[:, index] for array in self))

    def varied(self, rng: np.random.Generator, x: Array, weights: Array) -> "Boxes":
        """Each box with one random change: a new side, or a side moved and made more or less steep.

        A new side replaces an old one if the box has no room for it.
        """
        columns, middles, slopes = (array.copy() for array in self)
        n_sides, grows = np.count_nonzero(slopes, axis=0), rng.random(slopes.shape[1]) < 0.5
        sides = np.where(grows & (n_sides < SIDES), n_sides, rng.integers(n_sides))

        new = sides[grows], np.flatnonzero(grows)
        fresh = Boxes.draw(rng, x, weights, int(np.sum(grows)))
        columns[new], middles[new], slopes[new] = (array[0] for array in fresh)

        moved = sides[~grows], np.flatnonzero(~grows)
        shift, steepening = rng.standard_normal((2, len(moved[1])))
        middles[moved] += 0.5 * shift / slopes[moved]
        slopes[moved] *= 2 ** (steepening + 0.3)
        return Boxes(columns, middles, slopes)

    def inner(self, n_columns: int) -> Inner:
        """The inner weights and biases of the family `Box`."""
        weights = np.zeros((n_columns, self.slopes.size), np.float32)
        weights[self.columns.ravel(), np.arange(self.slopes.size)] = self.slopes.ravel()
        return weights, np.where(self.slopes, 0.5 - self.middles * self.slopes, 1).ravel()

    def features(self, rows: Rows) -> Design:
        """The same features, from each ramp's own column and with no product by all the others."""
        slopes, middles = (a[:, :, None].astype(np.float32) for a in (self.slopes, self.middles))
        sides = [np.flatnonzero(side) for side in self.slopes]

        def take(which: slice | Array) -> Array:
            some = rows[which]
            block = np.empty((len(some), len(sides[0])), np.float32)
            for start in range(0, len(some), _HEIGHT):
                x = np.ascontiguousarray(some[start : start + _HEIGHT].dense().T)
                product = np.ones((len(sides[0]), x.shape[1]), np.float32)
                for side, used in enumerate(sides):
                    ramps = x[self.columns[side, used]]
                    ramps -= middles[side, used]
                    ramps *= slopes[side, used]
                    ramps += 0.5
                    np.clip(ramps, 0, 1, out=ramps)
                    product[used] *= ramps
                block[start : start + _HEIGHT] = product.T
            return block

        return Design(len(rows), len(sides[0]), take, block_height(len(sides[0])))
