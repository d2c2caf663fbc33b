"""Box features, which let `features="auto"` learn thresholds and rules as a decision tree does.

A *ramp* is a function of one input column that goes linearly from 0 to 1 and is flat elsewhere. A
*box* is a product of up to three ramps, called its *sides*. It is a soft form of the indicator of a
small tree's leaf. The module `resampling` chooses the boxes and fits a model on them.
"""

from typing import NamedTuple

import numpy as np

from randfeat._auto.draws import Inner, spreads
from randfeat._core.backend import Array
from randfeat._core.design import Design, Rows, block_height
from randfeat._core.families import FeatureFamily

#: The most ramps in a box, so a box is like a leaf at depth three. Saved models depend on it.
SIDES = 3
#: Boxes are evaluated on this many rows at a time, so that the work stays in the CPU's cache.
_HEIGHT = 200


class Box(FeatureFamily):
    """The family of features that are products of three ramps, each min(1, max(0, w·x + b)).

    A fitted model stores its boxes in this form. N features have 3N inner weight vectors: those of
    all the first ramps, then of the second, then of the third.
    """

    def _numpy_activation(self, z: Array) -> Array:
        return np.clip(z, 0, 1, out=z).reshape(len(z), SIDES, -1).prod(axis=1)


class Boxes(NamedTuple):
    """N box features, each a product of up to three ramps from 0 to 1 on single input columns.

    Every field has the shape (3, N). A ramp is clip(0.5 + slope · (x[column] − middle), 0, 1). The
    ramps in use come first, and an unused one has slope 0 and is left out of the product.
    """

    columns: Array
    #: The value of its column at which each ramp equals 1/2.
    middles: Array
    slopes: Array

    @classmethod
    def draw(cls, rng: np.random.Generator, x: Array, weights: Array, count: int) -> "Boxes":
        """Draw `count` random box features, which are soft rules such as "x₁ > 2 and x₄ < 0".

        A box is a product of up to three ramps, each rising or falling between 0 and 1 along one
        input column, and centred on a random row of `x`. The columns are drawn in proportion to
        `weights`. Every fourth box is a step: a single ramp from one value of its column to the
        next. On a column with two values, a ramp always runs from one value to the other.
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
            if len(values) == 2:
                # The ramp rises towards the larger value if the box's row has that value, and
                # otherwise in a random direction.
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
        """Return a copy of these box features in which each has one random change.

        A box is a product of up to three ramps, each a soft threshold on one input column. Half of
        the boxes get a new ramp, which replaces an old one if the box already has three. It is
        placed using the rows `x`, on a column drawn in proportion to `weights`. In the other boxes,
        one ramp is shifted and made more or less steep.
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
        """Return these N box features as a weight matrix (n_columns, 3N) and biases (3N,).

        Each box is a product of three soft thresholds clip(w·x + b, 0, 1), and each of those has
        one column w and one bias b. A fitted model stores and evaluates its boxes in this form.
        """
        weights = np.zeros((n_columns, self.slopes.size), np.float32)
        weights[self.columns.ravel(), np.arange(self.slopes.size)] = self.slopes.ravel()
        return weights, np.where(self.slopes, 0.5 - self.middles * self.slopes, 1).ravel()

    def features(self, rows: Rows) -> Design:
        """Return the lazy matrix (rows, boxes) of each box feature's value at each of the `rows`.

        A box is a product of soft thresholds on single input columns. Reading just those columns is
        faster than multiplying the inputs by a dense weight matrix.
        """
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
