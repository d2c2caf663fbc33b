"""How often `compare_features` gives each verdict, on simulated sets whose truth is known.

The target depends alike on the two halves of the columns. So maps that each see one half are equal
in the population, though not on any sample. A known gap is one that is added to their difference.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from randfeat import compare_features
from randfeat._comparison.differences import with_verdicts

DESIGNS = ("shared rows", "groups", "many sets")
_ROWS, _GROUPS, _SETS = 200, 20, 3


class Half(TransformerMixin, BaseEstimator):
    """Random cosines of the first half of the columns, or of the second."""

    def __init__(self, side: int, n_components: int = 1, random_state: Any = None) -> None:
        self.side, self.n_components, self.random_state = side, n_components, random_state

    def fit(self, x: np.ndarray, y: Any = None) -> "Half":
        rng = np.random.default_rng(self.random_state)
        self.weights_ = rng.normal(size=(x.shape[1] // 2, self.n_components))
        self.phases_ = rng.uniform(0, np.pi, self.n_components)
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return np.cos(np.hsplit(x, 2)[self.side] @ self.weights_ + self.phases_)


def _sample(rng: np.random.Generator, groups: np.ndarray | None = None) -> tuple[Any, Any]:
    x = rng.normal(size=(_ROWS, 4))
    if groups is not None:
        x = (x + rng.normal(size=(_GROUPS, 4))[groups]) / np.sqrt(2)
    return x, x.sum(axis=1) > 0


def _overall(design: str, method: Half, seed: int, repeats: int) -> pd.DataFrame:
    rng, groups = np.random.default_rng(seed), np.arange(_ROWS) % _GROUPS
    if design == "many sets":
        data = {"datasets": {str(number): _sample(rng) for number in range(_SETS)}}
    else:
        data = {"groups": groups if design == "groups" else None}
        data |= dict(zip("Xy", _sample(rng, data["groups"]), strict=True))
    options = {"n_components": 4, "repeats": repeats, "draws": 3, "random_state": seed}
    return compare_features({"first": Half(0), "second": method}, **data, **options).overall


def counts(design: str, runs: int, repeats: int = 10) -> dict[str, int]:
    """The margin is twice the mean detectable gap, so that "equivalent" is within reach."""
    copies, equals = (
        pd.concat(_overall(design, Half(side), seed, repeats) for seed in range(runs))
        for side in (0, 1)
    )
    detectable = equals["detectable"].mean()

    def count(gaps: pd.DataFrame, shift: float, margin: float | None, *verdicts: str) -> int:
        moved = gaps[["difference", "low", "high"]] + shift
        return int(with_verdicts(moved, margin)["verdict"].isin(verdicts).sum())

    margin = 2 * detectable
    return {
        "a copy wins or loses": count(copies, 0, None, "better", "worse"),
        "an equal wins or loses": count(equals, 0, None, "better", "worse"),
        "a gap at the margin is equivalent": count(equals, margin, margin, "equivalent"),
        "a detectable gap is found": count(equals, detectable, None, "better"),
        "a copy is equivalent": count(copies, 0, margin, "equivalent"),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    print(f"Of {runs} runs:\n", pd.DataFrame({name: counts(name, runs) for name in DESIGNS}))
