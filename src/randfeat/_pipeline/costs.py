"""Estimates of a job's time and memory, fitted to one core of the machine in docs/performance.md.

They decide how work is divided and scheduled, and never change a result.
"""

import math
from collections.abc import Mapping
from typing import Any

from randfeat._pipeline.config import Config

_FLOPS = 9e10
_STEP_SECONDS = 3e-5
_FEATURE_SECONDS = 0.8e-9  # to fetch or activate one
_TENSORFLOW_MB = 1150
#: Stand-ins for what a user's file leaves to be decided once it is read.
_UNKNOWN = {"n_features": 2000, "batch_size": 200, "epochs": 5, "subset": 30_000}
_UNKNOWN_GRID = {"log10_gamma": range(15), "log10_rate": range(12)}


class Costs:
    """Of one data set."""

    def __init__(self, config: Config, name: str) -> None:
        self.rows, self.columns, classes = config.size(name)
        self.outputs = 1 if classes == 2 else classes
        self.settings: Mapping[str, Any] = (
            _UNKNOWN | _UNKNOWN_GRID | config.experiment(name) | config.screen(name)
        )
        self.job_seconds = config.job_seconds

    @property
    def bandwidths(self) -> int:
        """Of one method, over all folds."""
        return self.settings["folds"] * len(self.settings["log10_gamma"])

    @property
    def bandwidth_seconds(self) -> float:
        """To train every rate at one bandwidth of one fold."""
        rows = min(self.rows, self.settings["subset"]) * (1 - 1 / self.settings["folds"])
        return self._sgd_seconds(rows, 4 * self.outputs * len(self.settings["log10_rate"]))

    @property
    def trial_seconds(self) -> float:
        """Of one method."""
        kept = self._feature_mb <= self.settings["cache_mb"]
        products = 2 * self.columns / (self.settings["epochs"] if kept else 1)
        return self._sgd_seconds(self.rows, 4 * self.outputs + products)

    @property
    def data_mb(self) -> int:
        """To parse and scale the set."""
        return 400 + round(5 * 4e-6 * self.rows * self.columns)

    @property
    def training_mb(self) -> int:
        kept = min(self._feature_mb, self.settings["cache_mb"])
        return _TENSORFLOW_MB + round(1.5 * 4e-6 * self.rows * self.columns + kept)

    def jobs(self, units: int, seconds_each: float) -> int:
        """Into how many jobs to divide so many units of work."""
        return min(units, math.ceil(units * seconds_each / self.job_seconds))

    @property
    def _feature_mb(self) -> float:
        return 4e-6 * self.rows * self.settings["n_features"]

    def _sgd_seconds(self, rows: float, flops_per_feature: float) -> float:
        per_row = self.settings["n_features"] * (flops_per_feature / _FLOPS + _FEATURE_SECONDS)
        per_row += _STEP_SECONDS / self.settings["batch_size"]
        return self.settings["epochs"] * rows * per_row
