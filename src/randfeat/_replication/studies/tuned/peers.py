"""The tuned track's two baselines from scikit-learn: Nystroem + ridge, and gradient boosting."""

import functools
from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._core.families import SearchRange
from randfeat._estimators.converged import PATH_FEATURES, PATH_ROWS
from randfeat._estimators.search import SEARCH_FEATURES, SEARCH_ROWS
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns
from randfeat._validation.search import best, search_bandwidth, validate_ridge, walk
from randfeat._validation.splits import FOLDS, held_out

#: The search for Nystroem's γ, as exponents k in γ = 2^k × the default γ for the scaled columns.
_BANDWIDTHS = SearchRange(first=(-2, 0, 2, 4), strides=(2, 1), limits=(-10, 10))


class NystroemRidge:
    """A baseline classifier: scikit-learn's `Nystroem` features followed by `RidgeClassifier`.

    The input columns are first scaled as randfeat's estimators would scale them with the same
    `scaling` argument. `gamma` is the RBF kernel's parameter, and `alpha` the ridge penalty.
    """

    def __init__(
        self, n_components: int, scaling: str, gamma: float, alpha: float, random_state: int
    ) -> None:
        self._scaling = scaling
        self._map = Nystroem(gamma=gamma, n_components=n_components, random_state=random_state)
        self._ridge = RidgeClassifier(alpha=alpha, copy_X=False)

    def fit(self, x: Array, y: Array) -> Self:
        self._ridge.fit(self.fit_transform(x), y)
        return self

    def fit_transform(self, x: Array) -> Array:
        self._scaler = Columns.of(Rows.of(x), np.ones(len(x))).scaler(self._scaling)
        self._map.n_components = min(self._map.n_components, len(x))
        self._map.fit(self._scaled(x))
        return self._transform(x)

    def score(self, x: Array, y: Array) -> float:
        return float(self._ridge.score(self._transform(x), y))

    def _scaled(self, x: Array) -> Array:
        return Rows(x, np.arange(len(x)), *self._scaler).dense()

    def _transform(self, x: Array) -> Array:
        """Compute the Nystroem features of `x`, a block of rows at a time to save memory.

        Given all rows at once, `Nystroem` would hold two matrices as large as the result.
        """
        features = np.empty((len(x), self._map.n_components), np.float32)
        for rows in row_blocks(len(x), 1 + self._map.n_components // 16):
            features[rows] = self._map.transform(self._scaled(x[rows]))
        return features


def tune_nystroem(x: Array, y: Array, n_features: int, seed: int) -> dict[str, Any]:
    """Choose the `scaling`, `gamma` and ridge penalty `alpha` of the Nystroem baseline.

    For a fair comparison, the search uses the same criterion as randfeat's estimators (the
    leave-one-out R² of ridge regression) and the same numbers of rows. A cheap search on few rows
    and features finds the scaling and γ, and a larger fit then chooses α.
    """
    problem = Problem.plain(x, y, max(2, y.max() + 1))
    columns = Columns.of(problem.rows, problem.weights)

    @functools.cache
    def validate(scaling: str, k: int, n_rows: int, width: int) -> tuple[float, dict[str, Any]]:
        gamma, rows = columns.natural_gamma(scaling) * 2.0**k, np.arange(min(n_rows, len(x)))
        drawn = NystroemRidge(min(n_features, width), scaling, gamma, 1, seed)
        validated = validate_ridge(drawn.fit_transform(x[rows]), problem[rows])
        return validated.score, {"scaling": scaling, "gamma": gamma, "alpha": validated.alpha}

    def rough(scaling: str, k: int) -> float:
        return validate(scaling, k, SEARCH_ROWS, SEARCH_FEATURES)[0]

    peaks = [
        (scaling, search_bandwidth(_BANDWIDTHS, functools.partial(rough, scaling)))
        for scaling in ("columns", "global")
    ]
    return validate(*peaks[best([rough(*each) for each in peaks])], PATH_ROWS, PATH_FEATURES)[1]


def boosting(rounds: int, random_state: int, **settings: Any) -> HistGradientBoostingClassifier:
    """Build the unfitted gradient boosting baseline, with at most `rounds` boosting iterations.

    `settings` are further arguments of the classifier. By scikit-learn's default, a fit on more
    than 10,000 rows holds out a tenth of them and stops early when they no longer improve.
    """
    # Without a penalty, leaves of a rare class take huge steps, and on covtype it diverges.
    return HistGradientBoostingClassifier(
        max_iter=rounds, l2_regularization=1.0, random_state=random_state, **settings
    )


def tune_boosting(x: Array, y: Array, rounds: int, seed: int) -> dict[str, Any]:
    """Choose the number of leaves in gradient boosting's trees, on a held-out quarter of the rows.

    Larger trees are tried until the held-out accuracy falls. `rounds` is the largest number of
    boosting iterations. Returns keyword arguments for `boosting`.
    """
    held = held_out(np.random.default_rng(seed), np.arange(len(y)), 1 / FOLDS, y)
    grid = [{"max_leaf_nodes": leaves, "learning_rate": 0.2} for leaves in (15, 63, 255)]

    def score(settings: dict[str, Any]) -> float:
        return boosting(rounds, seed, **settings).fit(x[~held], y[~held]).score(x[held], y[held])

    return grid[best(walk(grid, score))]
