"""Measures the time and peak memory of one fit as the numbers of rows and features grow."""

import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.common import experiment
from randfeat._core import runtime
from randfeat._core.families import FAMILIES
from randfeat._datasets.dataset import Dataset
from randfeat._machine import peak_memory
from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.trials import ChosenMethod, trial, warm_up

#: The numbers of rows and of features. Even the smallest feature matrix is just too large to be
#: cached, so all three fits compute their features batch by batch.
_SIZES = ((70_000, 2000), (700_000, 2000), (70_000, 20_000))


def run(repeats: int) -> TextTable:
    fresh = multiprocessing.get_context("forkserver")  # a process's peak never falls
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        rows = [pool.submit(_one, *size, repeats).result() for size in _SIZES]
    caption = "One ReLU fit on random rows of covtype's shape, in a process of its own."
    return TextTable(
        ["rows", "N", "seconds", "input, MB", "peak beyond the input, MB"], rows, caption
    )


def _one(n_rows: int, n_features: int, repeats: int) -> list[str]:
    """Fit `n_features` ReLU features to `n_rows` random rows `repeats` times; return a table row.

    The row has the two sizes, the median seconds, and the input's and the further memory in MB.
    """
    runtime.start(threads=1)
    x = np.random.default_rng(0).standard_normal((n_rows, 54), dtype=np.float32)
    y = x[:, :7].argmax(axis=1)
    data = Dataset.of(x, y, x[:1000], y[:1000])
    settings = experiment("covtype").model_copy(update={"n_features": n_features})
    method = ChosenMethod("relu", FAMILIES["relu"], (0, 1))
    warm_up(data, settings, method)
    times = [trial(data, settings, method, i)["train_wall_seconds"] for i in range(repeats)]
    sizes = (f"{size / 1e6:.0f}" for size in (x.nbytes, peak_memory() - x.nbytes))
    return [f"{n_rows:,}", f"{n_features:,}", f"{statistics.median(times):.1f}", *sizes]
