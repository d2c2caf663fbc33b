"""Estimates of a job's time and memory, from which `Planner` divides and schedules the work.

The constants were fitted to timings on one core of the EPYC processor in docs/performance.md. The
estimates never change a result.
"""

from collections.abc import Sequence
from typing import Any

from randfeat._core.preconditioner import MOMENT_ROWS
from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.job import Cost
from randfeat._replication.protocol.settings import GRID_POINT

#: Floating-point operations a second in a matrix product.
_FLOPS = 8e10
#: The fixed overhead of one SGD step.
_STEP_SECONDS = 1e-5
#: The time to fetch one feature of one row from memory, or to apply the activation to it.
_FEATURE_SECONDS = 0.7e-9
#: The memory of a process that has loaded TensorFlow, before it holds any data.
_TENSORFLOW_MB = 1150
#: Guesses for settings that `with_defaults` chooses only once a job has read the data. Of the two
#: grids, only the lengths are used.
_UNKNOWN = {"n_features": 2000, "batch_size": 200, "epochs": 5, "subset": 30_000}
_UNKNOWN_GRID = {"log10_gamma": range(15), "log10_rate": range(12)}


class Costs:
    """Estimates the time and memory needed to run `arm`, a variation of the experiment.

    The arm must have a single data set, as it has after `Arm.split`.
    """

    def __init__(self, arm: Arm) -> None:
        self._all_rows, self._columns, classes = arm.config.size(arm.dataset)
        self._rows = min(self._all_rows, arm.train_rows or self._all_rows)
        self._outputs = 1 if classes == 2 else classes
        self._methods = arm.methods
        self._settings: dict[str, Any] = _UNKNOWN | _UNKNOWN_GRID | arm.experiment

    @property
    def grid_search(self) -> Cost:
        """The estimated cost of the whole grid search, over all methods and folds."""
        folds = self._settings["folds"]
        rows = min(self._rows, self._settings["subset"]) * (folds - 1)
        seconds = 0.0
        for method in self._methods:
            bandwidths, rates = (len(self._grid(method, axis)) for axis in GRID_POINT)
            seconds += bandwidths * self._sgd_seconds(rows, 4 * self._outputs * rates)
            seconds += bandwidths * folds * self._preconditioning(rows / folds, rates)
        return Cost(seconds, self._training_mb)

    def trials(self, count: float, n_rows: int | None = None) -> Cost:
        """Estimate the cost of `count` trials (a fit and a test) of each method.

        Each trial trains on `n_rows` rows, or on all the training rows if that is None.
        """
        cached = self._feature_mb <= self._settings["cache_mb"]
        # Cached features are computed once, plus about half as many for the test and the warm-up.
        products = 2 * self._columns * (1.6 / self._settings["epochs"] if cached else 0.8)
        seconds = self._sgd_seconds(n_rows or self._rows, 4 * self._outputs + products)
        seconds += self._preconditioning(n_rows or self._rows, 1)
        return Cost(count * len(self._methods) * seconds, self._training_mb)

    @property
    def moments(self) -> Cost:
        """The estimated time and memory to compute ΦᵀΦ and its inverse or eigenvalues.

        Φ is the matrix of random features of the training rows. The time is summed over the
        methods.
        """
        seconds = len(self._methods) * self._moment_seconds(self._rows)
        return Cost(seconds, self._training_mb + round(1e-6 * self._moment_bytes))

    @property
    def grid_search_units(self) -> int:
        """The largest number of jobs into which the grid search can be divided.

        There is one unit of work for each method, fold and bandwidth.
        """
        bandwidths = sum(len(self._grid(method, "log10_gamma")) for method in self._methods)
        return self._settings["folds"] * bandwidths

    @property
    def least_bytes(self) -> int:
        """The bytes that training needs even if no features are cached.

        This counts the data, the weights, a few batches of features and any preconditioner.
        """
        rates = max(len(self._grid(method, "log10_rate")) for method in self._methods)
        per_feature = 20 * self._columns + 8 * max(256, self._settings["batch_size"])
        per_feature += 12 * rates * self._outputs
        fixed = 4 * self._all_rows * self._columns
        if self._settings["precondition"]:
            fixed += self._moment_bytes
        return self._settings["n_features"] * per_feature + fixed

    @property
    def _moment_bytes(self) -> int:
        """The peak memory for computing and inverting the features' second-moment matrix."""
        return 50 * self._settings["n_features"] ** 2

    @property
    def _training_mb(self) -> int:
        """The peak memory of a training job: TensorFlow, the arrays and any cached features."""
        cached = min(self._feature_mb, self._settings["cache_mb"])
        return _TENSORFLOW_MB + round(1.2e-6 * self.least_bytes + cached)

    @property
    def _feature_mb(self) -> float:
        """The megabytes that the features of all training rows take in float32."""
        return 4e-6 * self._rows * self._settings["n_features"]

    def _grid(self, method: str, axis: str) -> Sequence[float]:
        """Return the values that `method` searches along `axis`, "log10_gamma" or "log10_rate"."""
        return self._settings["families"].get(method, {}).get(axis) or self._settings[axis]

    def _sgd_seconds(self, rows: float, flops_per_feature: float) -> float:
        """Estimate the time for all epochs of SGD on a number of training `rows`.

        `flops_per_feature` is the number of floating-point operations for one feature of one row.
        """
        per_row = self._settings["n_features"] * (flops_per_feature / _FLOPS + _FEATURE_SECONDS)
        per_row += _STEP_SECONDS / self._settings["batch_size"]
        return self._settings["epochs"] * rows * per_row

    def _moment_seconds(self, rows: float) -> float:
        """Estimate the time to compute and invert the features' second-moment matrix.

        `rows` is the number of training rows.
        """
        size = self._settings["n_features"]
        return size**2 * (2 * min(rows, MOMENT_ROWS) + 10 * size) / _FLOPS

    def _preconditioning(self, rows: float, n_models: int) -> float:
        """Estimate the seconds that preconditioning adds to one run of SGD.

        The run trains `n_models` models at once on a number of training `rows`. Each step
        multiplies the gradients by an N × N matrix, and reading that matrix from memory takes as
        long as 10 such products.
        """
        if not self._settings["precondition"]:
            return 0
        steps = self._settings["epochs"] * rows / self._settings["batch_size"]
        flops = 2 * self._settings["n_features"] ** 2 * (10 + n_models * self._outputs)
        return self._moment_seconds(rows) + steps * flops / _FLOPS
