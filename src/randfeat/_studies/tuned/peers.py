"""What the tuned track is measured against: scikit-learn's Nystroem + ridge, and its boosting."""

import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import train_test_split

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._estimators.converged import PATH_FEATURES, PATH_ROWS
from randfeat._estimators.scaling import Columns
from randfeat._estimators.search import SEARCH_FEATURES, SEARCH_ROWS
from randfeat._solvers.problem import Problem
from randfeat._solvers.validation import ridge_scores


class NystroemRidge:
    """`Nystroem`, then `RidgeClassifier`, on columns scaled as the estimators scale them."""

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
        """In blocks: at once, `Nystroem` holds two matrices of this size."""
        features = np.empty((len(x), self._map.n_components), np.float32)
        for rows in row_blocks(len(x), 1 + self._map.n_components // 16):
            features[rows] = self._map.transform(self._scaled(x[rows]))
        return features


def tune_nystroem(x: Array, y: Array, n_features: int, seed: int) -> dict[str, Any]:
    """Scaling, bandwidth and α by the estimators' own criterion, on as many rows as they use."""
    weights, one_hot = np.ones(len(x)), np.eye(y.max() + 1, dtype=np.float32)[y]
    columns, problem = Columns.of(Rows.of(x), weights), Problem(Rows.of(x), one_hot, weights, y)

    @functools.cache
    def validate(scaling: str, k: int, n_rows: int, width: int) -> tuple[float, dict[str, Any]]:
        gamma, rows = columns.natural_gamma(scaling) * 2.0**k, np.arange(min(n_rows, len(x)))
        drawn = NystroemRidge(min(n_features, width), scaling, gamma, 1, seed)
        alphas, scores = ridge_scores(drawn.fit_transform(x[rows]), problem[rows], rows)
        return scores.max(), {"scaling": scaling, "gamma": gamma, "alpha": alphas[scores.argmax()]}

    def rough(scaling: str, k: int) -> float:
        return validate(scaling, k, SEARCH_ROWS, SEARCH_FEATURES)[0]

    peaks = {name: _climb(functools.partial(rough, name)) for name in ("columns", "global")}
    scaling = max(peaks, key=lambda name: rough(name, peaks[name]))
    return validate(scaling, peaks[scaling], PATH_ROWS, PATH_FEATURES)[1]


def _climb(score: Callable[[int], float]) -> int:
    """A local maximum."""
    k = max((-2, 0, 2, 4), key=score)
    for step in (2, -2, 1, -1):
        while abs(k + step) <= 10 and score(k + step) > score(k):
            k += step
    return k


def boosting(rounds: int, random_state: int, **settings: Any) -> HistGradientBoostingClassifier:
    """Stops early on a tenth of its training rows."""
    # Without a penalty, leaves of a rare class take huge steps, and on covtype it diverges.
    return HistGradientBoostingClassifier(
        max_iter=rounds, l2_regularization=1.0, random_state=random_state, **settings
    )


def tune_boosting(x: Array, y: Array, rounds: int, seed: int) -> dict[str, Any]:
    """The size of the trees, on a quarter of the rows. They grow for as long as that helps."""
    x_fit, x_held, y_fit, y_held = train_test_split(x, y, random_state=seed)
    best, best_score = {}, -1.0
    for leaves in (15, 63, 255):
        settings = {"max_leaf_nodes": leaves, "learning_rate": 0.2}
        score = boosting(rounds, seed, **settings).fit(x_fit, y_fit).score(x_held, y_held)
        if score <= best_score:
            break
        best, best_score = settings, score
    return best
