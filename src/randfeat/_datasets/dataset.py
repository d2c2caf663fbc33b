"""A data set as the workflow's jobs pass it to each other: arrays in memory, or an npz file."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from randfeat._errors import blamed_on
from randfeat._files import atomic


@dataclass(frozen=True)
class Dataset:
    """Float32 inputs (rows, d) and their targets (rows,), split into training and test parts.

    The targets are class numbers, except in the benchmark's regressions.
    """

    x_train: NDArray[np.float32]
    y_train: NDArray
    x_test: NDArray[np.float32]
    y_test: NDArray

    @classmethod
    def of(cls, x_train: NDArray, y_train: NDArray, x_test: NDArray, y_test: NDArray) -> "Dataset":
        """Build a classification data set, casting inputs to float32 and labels to int32."""
        return cls(
            np.ascontiguousarray(x_train, dtype=np.float32),
            np.asarray(y_train, dtype=np.int32),
            np.ascontiguousarray(x_test, dtype=np.float32),
            np.asarray(y_test, dtype=np.int32),
        )

    @property
    def n_classes(self) -> int:
        """The number of classes, counted from the training labels alone, and at least two."""
        return max(2, int(self.y_train.max()) + 1)

    def all_rows(self) -> tuple[NDArray, NDArray]:
        """Return (X, y) for the whole data set: the training rows, followed by the test rows."""
        return np.vstack([self.x_train, self.x_test]), np.append(self.y_train, self.y_test)

    def standardised(self, *, together: bool = False) -> "Dataset":
        """Return a copy with all inputs standardised by the training set's means and deviations.

        A constant column is only centred. With `together`, all columns are divided by one number,
        the root of their mean variance.
        """
        from sklearn.preprocessing import StandardScaler  # a second that light jobs are spared

        scaler = StandardScaler()
        for start in range(0, len(self.x_train), 8192):  # at once, it copies all rows in float64
            scaler.partial_fit(self.x_train[start : start + 8192])
        if together:
            scaler.scale_[:] = np.sqrt(scaler.var_.mean()) or 1
        return replace(
            self, x_train=scaler.transform(self.x_train), x_test=scaler.transform(self.x_test)
        )

    def sample(self, rng: np.random.Generator, n_rows: int) -> "Dataset":
        """Return a random subsample with at most `n_rows` training rows and `n_rows` test rows."""
        train, test = (rng.permutation(len(y))[:n_rows] for y in (self.y_train, self.y_test))
        return Dataset(
            self.x_train[train], self.y_train[train], self.x_test[test], self.y_test[test]
        )

    def save(self, path: Path) -> None:
        with atomic(path) as partial:
            np.savez(partial, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        """Read a data set from an npz file written by `save`. Raise `InputError` if damaged."""
        with path.open("rb") as file, blamed_on(f"{path} is damaged"), np.load(file) as arrays:
            return cls(**arrays)
