"""Cutting the input space into regions with about equally many rows, by repeated halving.

`features="auto"` fits a separate linear model on random features in each region. Local models in
such regions, under a metric learnt from a first fit, follow xRFM (Beaglehole, Holzmüller,
Radhakrishnan and Belkin, arXiv:2508.10053), which has exact kernels in its leaves.
"""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

#: The cuts are placed using a sample with about this many rows for each region, and at most this
#: many values in all. These round numbers bound time and memory.
_ROWS_PER_REGION, _ENTRIES = 64, 2**25


class Partition(NamedTuple):
    """A complete binary tree of hyperplanes, whose leaves are regions of the input space.

    Node i sends a row x on to node 2i + 2 if x·directions[i] > thresholds[i], and otherwise to node
    2i + 1.
    """

    directions: Array  # (regions − 1, columns)
    thresholds: Array

    @classmethod
    def of(cls, rng: np.random.Generator, rows: Rows, metric: Array, depth: int) -> "Partition":
        """Cut the input space into 2^depth regions that hold about equally many of the `rows`.

        Distances are taken with the columns multiplied by `metric`. Each cut is at the median along
        a random direction, improved by one step of the power method. So a cut tends to cross a
        region's longest side, and no two partitions are alike.
        """
        cuts = 2**depth - 1
        tree = cls(np.zeros((cuts, rows.width), np.float32), np.zeros(cuts, np.float32))
        size = min(len(rows), _ROWS_PER_REGION * cuts, _ENTRIES // rows.width)
        waiting = [rows[rng.choice(len(rows), size, replace=False)].dense()]
        for node in range(cuts):
            x = waiting.pop(0)
            above = np.zeros(len(x), bool)
            if (x != x[:1]).any():
                centred = (x[:256] - x[:256].mean(axis=0)) * metric
                direction = metric * (centred @ rng.standard_normal(rows.width) @ centred)
                tree.directions[node] = direction / (np.linalg.norm(direction) or 1)
                # Computed in float64 and then rounded, so that equal rows get equal values and
                # no cut separates them.
                values = (x @ tree.directions[node].astype(float)).astype(np.float32)
                tree.thresholds[node] = _median_threshold(values)
                above = values > tree.thresholds[node]
            waiting += [x[~above], x[above]]
        return tree

    def regions(self, rows: Rows) -> list[Array]:
        """Return, for each region, the positions in `rows` of the rows that fall in it."""
        cuts = len(self.thresholds)
        node = np.zeros(len(rows), np.intp)
        for part in row_blocks(len(rows) if cuts else 0, 8 * rows.width):
            x, at = rows[part].dense(), node[part]
            for _ in range(cuts.bit_length()):
                above = np.einsum("ij,ij->i", x, self.directions[at]) > self.thresholds[at]
                at[:] = 2 * at + 1 + above  # `at` is a view, so this updates `node`
        ends = np.cumsum(np.bincount(node - cuts, minlength=cuts + 1))
        return np.split(np.argsort(node, kind="stable"), ends[:-1])


def _median_threshold(values: Array) -> float:
    """Return a threshold near the median, halfway between two neighbouring distinct `values`.

    If all values are equal, that value is returned.
    """
    distinct, counts = np.unique(values, return_counts=True)
    below = np.abs(np.cumsum(counts) - len(values) / 2).argmin()
    return float(distinct[below : below + 2].mean())
