"""Estimates of a job's time and memory, fitted to one core of the EPYC in docs/performance.md.

They decide how work is divided and scheduled, and never change a result.
"""

from collections.abc import Sequence
from typing import Any

from randfeat._core.preconditioner import MOMENT_ROWS
from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.job import Cost
from randfeat._replication.protocol.settings import GRID_POINT

_FLOPS = 8e10
_STEP_SECONDS = 1e-5
_FEATURE_SECONDS = 0.7e-9  # to fetch or activate one
_TENSORFLOW_MB = 1150
#: Stand-ins for what is left to be decided once a set has been read.
_UNKNOWN = {"n_features": 2000, "batch_size": 200, "epochs": 5, "subset": 30_000}
_UNKNOWN_GRID = {"log10_gamma": range(15), "log10_rate": range(12)}


class Costs:
    """The costs of an arm on one data set."""

    def __init__(self, arm: Arm) -> None:
        self._all_rows, self._columns, classes = arm.config.size(arm.dataset)
        self._rows = min(self._all_rows, arm.train_rows or self._all_rows)
        self._outputs = 1 if classes == 2 else classes
        self._methods = arm.methods
        self._settings: dict[str, Any] = _UNKNOWN | _UNKNOWN_GRID | arm.experiment

    @property
    def screen(self) -> Cost:
        """The whole screen."""
        folds = self._settings["folds"]
        rows = min(self._rows, self._settings["subset"]) * (folds - 1)
        seconds = 0.0
        for method in self._methods:
            bandwidths, rates = (len(self._grid(method, axis)) for axis in GRID_POINT)
            seconds += bandwidths * self._sgd_seconds(rows, 4 * self._outputs * rates)
            seconds += bandwidths * folds * self._preconditioning(rows / folds, rates)
        return Cost(seconds, self._training_mb)

    def trials(self, count: float, n_rows: int | None = None) -> Cost:
        """So many trials of each method, on all rows or on `n_rows`."""
        kept = self._feature_mb <= self._settings["cache_mb"]
        # Kept features are computed once, and about half as often again to test and to warm up.
        products = 2 * self._columns * (1.6 / self._settings["epochs"] if kept else 0.8)
        seconds = self._sgd_seconds(n_rows or self._rows, 4 * self._outputs + products)
        seconds += self._preconditioning(n_rows or self._rows, 1)
        return Cost(count * len(self._methods) * seconds, self._training_mb)

    @property
    def moments(self) -> Cost:
        """The second moments of each method's features, and their inverse or spectrum."""
        seconds = len(self._methods) * self._moment_seconds(self._rows)
        return Cost(seconds, self._training_mb + round(1e-6 * self._moment_bytes))

    @property
    def screen_units(self) -> int:
        """Into how many pieces the screen can be cut."""
        bandwidths = sum(len(self._grid(method, "log10_gamma")) for method in self._methods)
        return self._settings["folds"] * bandwidths

    @property
    def least_bytes(self) -> int:
        """The memory that no setting can save: the rows, the weights and a few batches."""
        rates = max(len(self._grid(method, "log10_rate")) for method in self._methods)
        per_feature = 20 * self._columns + 8 * max(256, self._settings["batch_size"])
        per_feature += 12 * rates * self._outputs
        fixed = 4 * self._all_rows * self._columns
        fixed += self._moment_bytes if self._settings["precondition"] else 0
        return self._settings["n_features"] * per_feature + fixed

    @property
    def _moment_bytes(self) -> int:
        return 50 * self._settings["n_features"] ** 2

    @property
    def _training_mb(self) -> int:
        kept = min(self._feature_mb, self._settings["cache_mb"])
        return _TENSORFLOW_MB + round(1.2e-6 * self.least_bytes + kept)

    @property
    def _feature_mb(self) -> float:
        return 4e-6 * self._rows * self._settings["n_features"]

    def _grid(self, method: str, axis: str) -> Sequence[float]:
        return self._settings["families"].get(method, {}).get(axis) or self._settings[axis]

    def _sgd_seconds(self, rows: float, flops_per_feature: float) -> float:
        per_row = self._settings["n_features"] * (flops_per_feature / _FLOPS + _FEATURE_SECONDS)
        per_row += _STEP_SECONDS / self._settings["batch_size"]
        return self._settings["epochs"] * rows * per_row

    def _moment_seconds(self, rows: float) -> float:
        size = self._settings["n_features"]
        return size**2 * (2 * min(rows, MOMENT_ROWS) + 10 * size) / _FLOPS

    def _preconditioning(self, rows: float, n_models: int) -> float:
        """What a preconditioner adds to one fit. To read P takes as long as 10 products with it."""
        if not self._settings["precondition"]:
            return 0
        steps = self._settings["epochs"] * rows / self._settings["batch_size"]
        flops = 2 * self._settings["n_features"] ** 2 * (10 + n_models * self._outputs)
        return self._moment_seconds(rows) + steps * flops / _FLOPS
