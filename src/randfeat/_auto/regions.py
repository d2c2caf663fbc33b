"""Regions of the input space with about equally many rows, found by halving again and again.

Local models in such regions, under a metric learnt from a first fit, follow xRFM (Beaglehole,
Holzmüller, Radhakrishnan and Belkin, arXiv:2508.10053), which has exact kernels in its leaves.
"""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks

#: The cuts are placed with this many rows for each region, and this many entries in all.
_ROWS_PER_REGION, _ENTRIES = 64, 2**25


class Partition(NamedTuple):
    """A complete binary tree. Node i sends x on to 2i + 2 if x·direction > threshold, or 2i + 1."""

    directions: Array  # (regions − 1, columns)
    thresholds: Array

    @classmethod
    def of(cls, rng: np.random.Generator, rows: Rows, metric: Array, depth: int) -> "Partition":
        """2^depth regions. Distances are taken with the columns multiplied by `metric`.

        Each cut is at the median of a random direction after one step of the power method, so
        it tends to cross a region's longest side, and no two partitions are alike.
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
                # Rounded from float64, so that equal rows get equal values and no cut parts them.
                values = (x @ tree.directions[node].astype(float)).astype(np.float32)
                tree.thresholds[node] = _middle_gap(values)
                above = values > tree.thresholds[node]
            waiting += [x[~above], x[above]]
        return tree

    def regions(self, rows: Rows) -> list[Array]:
        """The positions of each region's rows."""
        cuts = len(self.thresholds)
        node = np.zeros(len(rows), np.intp)
        for part in row_blocks(len(rows) if cuts else 0, 8 * rows.width):
            x, at = rows[part].dense(), node[part]
            for _ in range(cuts.bit_length()):
                at += at + 1 + (np.einsum("ij,ij->i", x, self.directions[at]) > self.thresholds[at])
        ends = np.cumsum(np.bincount(node - cuts, minlength=cuts + 1))
        return np.split(np.argsort(node, kind="stable"), ends[:-1])


def _middle_gap(values: Array) -> float:
    """A number near the median that equals none of the values, unless all are equal."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.abs(np.cumsum(counts) - len(values) / 2).argmin()
    return float(distinct[below : below + 2].mean())
