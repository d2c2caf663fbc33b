"""The trials: timed fits on the whole training part, scored on the test part."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array
from randfeat._core.design import Rows, design
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._datasets.dataset import Dataset
from randfeat._experiments import boundaries, fitting
from randfeat._experiments.formats import TRIALS
from randfeat._seeds import stream
from randfeat._settings.protocol import Cell, Experiment


class Contender(NamedTuple):
    experiment: Experiment
    method: str
    cell: Cell


def trials(
    data: Dataset, contenders: Mapping[str, Contender], numbers: Iterable[int]
) -> pd.DataFrame:
    """One row for each trial of each contender, whose name goes in the column `method`.

    The contenders take turns, and turns at going first, so that a machine whose speed drifts
    favours none. Beyond the columns of trials.csv, `correct` holds for each test row whether it
    was, and `boundary` the predictions across a set in the plane with two classes.
    """
    for contender in contenders.values():
        warm_up(data, contender)
    names, rows = list(contenders), []
    for number in numbers:
        first = number % len(names)
        for name in names[first:] + names[:first]:
            rows.append({"method": name, **trial(data, contenders[name], number)})
    return pd.DataFrame(rows, columns=[*TRIALS, "correct", "boundary"])


def trial(data: Dataset, contender: Contender, number: int) -> dict[str, Any]:
    """One fit, timed from the drawing of its features to its last step, and its test."""
    experiment, method, (log10_gamma, log10_rate) = contender
    rng = stream(experiment.seed, experiment.dataset, "trial", method, number)

    wall, cpu = time.perf_counter(), time.process_time()
    features, weights = _fit(data, contender, rng, slice(None), experiment.cache_bytes)
    train_wall, trained = time.perf_counter() - wall, time.process_time()
    scores = fitting.scores(features, data.x_test, weights[0])
    (accuracy,) = fitting.accuracies(weights, scores, data.y_test)
    tested = time.process_time()

    # NumPy counts booleans many times faster than floats.
    masks = (np.asarray(phi) != 0 for _, phi in design(features, Rows.of(data.x_test)).blocks())
    nonzero = sum(map(np.count_nonzero, masks)) / (len(scores) * features.size)
    row = {
        "dataset": experiment.dataset,
        "trial": number,
        "log10_gamma": log10_gamma,
        "log10_rate": log10_rate,
        "accuracy": accuracy,
        "train_cpu_seconds": trained - cpu,
        "train_wall_seconds": train_wall,
        "test_cpu_seconds": tested - trained,
        "nonzero_fraction": nonzero,
        "correct": decode(scores) == data.y_test,
    }
    if data.x_train.shape[1] == 2 and data.n_classes == 2:
        on_grid = fitting.scores(features, boundaries.grid_points(data.x_train), weights[0])
        row["boundary"] = boundaries.pack(decode(on_grid))
    return row


def warm_up(data: Dataset, contender: Contender) -> None:
    """Trace and compile all that a trial calls, so that none of it is timed.

    That takes the real shapes, and so a whole fit, unless the fit streams in slabs of one shape.
    """
    experiment, rng = contender.experiment, np.random.default_rng(0)
    if sgd.can_keep(len(data.y_train), experiment.n_features, experiment.cache_bytes):
        features, weights = _fit(data, contender, rng, slice(None), experiment.cache_bytes)
    else:
        features, weights = _fit(data, contender, rng, slice(512 * experiment.batch_size), 0)
    fitting.scores(features, data.x_test, weights[0])


def _fit(
    data: Dataset, contender: Contender, rng: np.random.Generator, rows: slice, cache_bytes: int
) -> tuple[FeatureMap, Array]:
    experiment, method, (log10_gamma, log10_rate) = contender
    x, y = data.x_train[rows], data.y_train[rows]
    drawn = fitting.draw(experiment, method, rng, x.shape[1], y, data.n_classes)
    weights = fitting.fit(drawn, x, log10_gamma, np.array([10**log10_rate]), cache_bytes)
    return drawn.features.at(10**log10_gamma), weights
