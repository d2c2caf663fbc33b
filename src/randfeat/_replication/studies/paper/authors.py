"""The authors' protocol and their curves of Figure 1, for comparison only.

Both are facts read from the code and stored results of Sun, Gilbert and Tewari, at
github.com/syitong/randrelu, commit bcc08da.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from randfeat._replication.protocol.settings import PAPER_TRAINING


def _steps(start: float, stop: float, step: float = 0.5) -> list[float]:
    return np.arange(start, stop + step / 2, step).round(9).tolist()


#: The authors' settings, under the names that config.yaml gives them.
_EVERY_SET: dict[str, Any] = {"folds": 5, "trials": 10, **PAPER_TRAINING, "max_rows": None}
_EVERY_SET |= {"file": None, "idx": None}
#: The values to assume for these settings if a stored config lacks them.
_IMPLIED = {"precondition": False, "scale": "each"}
_TRAINING = {"start": "signs", "constraint": "norm", "leak": 0, **_IMPLIED}
#: The settings of the four synthetic data sets, whose points lie in the plane.
_PLANE = {"n_features": 20, "radius": 1000, "subset": 5000, "points": 100_000, "test_fraction": 0.1}
_PLANE_GRID = {"log10_gamma": _steps(-3.5, 3), "log10_rate": _steps(-3, 2.5)}
_REAL = {"n_features": 2000, "radius": 10_000, "subset": 30_000, "log10_rate": _steps(-1, 4.5)}
_SETS: dict[str, Mapping[str, Any]] = {
    **dict.fromkeys(["sine", "strips", "square"], _PLANE | _PLANE_GRID),
    "checkboard": _PLANE | _PLANE_GRID | {"log10_gamma": _steps(0, 2.4, 0.2), "cells": 4},
    **dict.fromkeys(["adult", "mnist"], _REAL | {"log10_gamma": _steps(-7, 1.5)}),
    "covtype": _REAL | {"log10_gamma": _steps(-6, 3.5), "test_fraction": 0.1},
}
#: The log₁₀ γ and log₁₀ learning rate of the authors' trials. `presets.authors` in config.yaml has
#: the same values, but a user can edit that, so comparisons with the paper rely on these.
CELLS: dict[str, dict[str, tuple[float, float]]] = {
    "sine": {"fourier": (0.5, 1.5), "relu": (0.5, 2)},
    "strips": {"fourier": (0.5, 1.5), "relu": (0.5, 1)},
    "square": {"fourier": (0.5, 1.5), "relu": (0, 1)},
    "checkboard": {"fourier": (1, 1.5), "relu": (2.4, 1.5)},
    "adult": {"fourier": (-2.5, 1), "relu": (0, 1.5)},
    "mnist": {"fourier": (-2.5, 2.5), "relu": (-0.5, 2.5)},
    "covtype": {"fourier": (-0.5, 2), "relu": (2.5, 1.5)},
}
#: The first eight digits of the SHA-256 of each original data file, in sorted order.
_FILES = {
    "adult": ["5b002646", "a2a9044b"],
    "mnist": ["0fa7898d", "65a50cbb", "ba891046", "ff7bcfd4"],
    "covtype": ["0a9371ce"],
}
#: The authors' curves: at each bandwidth of the grid, the best accuracy over the learning rates.
_CURVES = {
    ("sine", "fourier"): "0.507 0.597 0.888 0.913 0.935 0.942 0.950 0.983 0.988 0.965 0.772 "
    "0.641 0.553 0.528",
    ("sine", "relu"): "0.574 0.735 0.763 0.912 0.937 0.946 0.956 0.954 0.957 0.957 0.946 "
    "0.944 0.944 0.940",
    ("strips", "fourier"): "0.514 0.510 0.579 0.683 0.672 0.691 0.740 0.738 0.773 0.737 0.681 "
    "0.652 0.594 0.543",
    ("strips", "relu"): "0.563 0.594 0.596 0.597 0.675 0.670 0.693 0.720 0.723 0.704 0.705 "
    "0.689 0.694 0.681",
    ("square", "fourier"): "0.517 0.510 0.515 0.526 0.545 0.722 0.873 0.933 0.939 0.876 0.714 "
    "0.637 0.585 0.546",
    ("square", "relu"): "0.514 0.545 0.542 0.564 0.659 0.766 0.868 0.904 0.888 0.826 0.766 "
    "0.627 0.556 0.512",
    ("checkboard", "fourier"): "0.579 0.611 0.664 0.700 0.707 0.750 0.736 0.696 0.705 0.713 0.638 "
    "0.567 0.588",
    ("checkboard", "relu"): "0.525 0.521 0.549 0.536 0.542 0.563 0.551 0.549 0.576 0.573 0.581 "
    "0.571 0.602",
    ("adult", "fourier"): "0.751 0.751 0.751 0.752 0.751 0.752 0.782 0.804 0.827 0.834 0.834 "
    "0.830 0.788 0.696 0.645 0.589 0.549 0.519",
    ("adult", "relu"): "0.751 0.751 0.751 0.752 0.751 0.756 0.746 0.790 0.826 0.832 0.838 "
    "0.839 0.844 0.845 0.846 0.844 0.845 0.845",
    ("mnist", "fourier"): "0.136 0.119 0.170 0.243 0.534 0.760 0.840 0.891 0.913 0.925 0.819 "
    "0.400 0.172 0.108 0.101 0.104 0.104 0.103",
    ("mnist", "relu"): "0.223 0.233 0.232 0.232 0.372 0.666 0.830 0.876 0.900 0.921 0.931 "
    "0.935 0.937 0.938 0.935 0.935 0.932 0.937",
    ("covtype", "fourier"): "0.491 0.492 0.492 0.493 0.502 0.561 0.625 0.678 0.709 0.723 0.748 "
    "0.763 0.690 0.491 0.329 0.288 0.279 0.281 0.275 0.282",
    ("covtype", "relu"): "0.515 0.495 0.477 0.493 0.498 0.499 0.596 0.668 0.699 0.715 0.721 "
    "0.730 0.722 0.724 0.727 0.730 0.726 0.731 0.722 0.725",
}


def curve(name: str, method: str) -> pd.Series | None:
    """The authors' curve in Figure 1: validation accuracy, indexed by log₁₀ of the bandwidth γ.

    Returns None if they did not run `method` on the data set `name`.
    """
    if (name, method) not in _CURVES:
        return None
    return pd.Series(map(float, _CURVES[name, method].split()), _SETS[name]["log10_gamma"])


def changes(config: Mapping[str, Any], name: str, method: str) -> dict[str, tuple[Any, Any]]:
    """Find the settings in which a run differs from the authors', for one data set and method.

    `config` is the config stored in the run's provenance, and `name` is one of the paper's data
    sets. The result maps each differing setting to (this run's value, the authors' value).
    Hyperparameters fixed with `pin` are not checked.
    """
    theirs = _EVERY_SET | _TRAINING | {**_SETS[name], "source": _FILES.get(name)}
    ours = {**config, **PAPER_TRAINING, **_IMPLIED}
    for given in (config["training"], config["datasets"][name]):
        ours |= {key: value for key, value in given.items() if value is not None}
    if source := ours.get("source"):
        ours["source"] = sorted(checksum[:8] for checksum in source["files"].values())
    if method != "relu":
        del theirs["leak"]
    found = {key: (ours.get(key), value) for key, value in theirs.items() if ours.get(key) != value}
    # A grid that is set for a feature family takes the place of the data set's grid.
    for key, grid in config.get("families", {}).get(method, {}).items():
        if key in ("log10_gamma", "log10_rate") and grid:
            found.pop(key, None)
            if grid != theirs[key]:
                found[f"families.{method}.{key}"] = grid, theirs[key]
    return found
