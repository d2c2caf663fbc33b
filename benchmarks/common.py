"""What the benchmarks share: a timer, and the data sets and settings of the paper's experiment."""

import functools
import os
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.local import missing
from randfeat._datasets.registry import load
from randfeat._home import DEFAULTS
from randfeat._replication.protocol.settings import Experiment
from randfeat._replication.run import config

#: The default config, with the bandwidths and learning rates that the paper's authors chose.
CONFIG = config.load(DEFAULTS, {"pin": "authors"})
REAL = ("adult", "mnist", "covtype")


@functools.cache
def real_folder() -> Path:
    """Return the folder that holds adult, MNIST and covtype, or exit if one of them is missing."""
    folder = Path(os.environ.get("RANDFEAT_DATA") or "data").resolve()
    if any(missing(folder / name, CONFIG.datasets[name].source.files) for name in REAL):
        sys.exit(
            f"The benchmarks need the data sets adult, mnist and covtype, and {folder} lacks some. "
            "Run `make paper` to download them, or set RANDFEAT_DATA to a folder that has them."
        )
    return folder


@functools.cache
def dataset(name: str) -> Dataset:
    return load(**CONFIG.recipe(name), folder=real_folder() / name).standardised()


def experiment(name: str) -> Experiment:
    return Experiment(**CONFIG.experiment(name))


def race(sides: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, tuple[float, Any]]:
    """Time each function in `sides` `repeats` times, and return its median seconds and last result.

    The functions take turns, so that a change in the machine's load affects them alike.
    """
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    results = {}
    for _ in range(repeats):
        for name, side in sides.items():
            began = time.perf_counter()
            results[name] = side()
            seconds[name].append(time.perf_counter() - began)
    return {name: (statistics.median(seconds[name]), results[name]) for name in sides}
