"""Timing, and the protocol's data and settings."""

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

CONFIG = config.load(DEFAULTS, {"pin": "authors"})
REAL = ("adult", "mnist", "covtype")


@functools.cache
def real_folder() -> Path:
    folder = Path(os.environ.get("RANDFEAT_DATA") or "data").resolve()
    if any(missing(folder / name, CONFIG.datasets[name].source.files) for name in REAL):
        sys.exit("The benchmarks need the real sets: run `make paper` or set RANDFEAT_DATA.")
    return folder


@functools.cache
def dataset(name: str) -> Dataset:
    return load(**CONFIG.recipe(name), folder=real_folder() / name).standardised()


def experiment(name: str) -> Experiment:
    return Experiment(**CONFIG.experiment(name))


def race(sides: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, tuple[float, Any]]:
    """Each side's median seconds and last result. The sides take turns."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    results = {}
    for _ in range(repeats):
        for name, side in sides.items():
            began = time.perf_counter()
            results[name] = side()
            seconds[name].append(time.perf_counter() - began)
    return {name: (statistics.median(seconds[name]), results[name]) for name in sides}
