"""The trials: timed fits on the whole training part, scored on the test part."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array
from randfeat._core.design import Rows, design
from randfeat._core.families import FeatureFamily
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._datasets.dataset import Dataset
from randfeat._progress import track
from randfeat._replication.protocol import boundaries, training
from randfeat._replication.protocol.settings import TRIALS, Experiment, GridPoint
from randfeat._seeds import stream


class ChosenMethod(NamedTuple):
    """A family of features at its chosen cell."""

    #: The name decides the random draws.
    name: str
    family: FeatureFamily
    cell: GridPoint


def trials(
    data: Dataset,
    experiment: Experiment,
    methods: Mapping[str, ChosenMethod],
    numbers: Sequence[int],
) -> pd.DataFrame:
    """One row for each numbered trial of each method, whose key goes in the column `method`.

    The methods alternate, and a different one starts each round, so that a machine whose speed
    drifts favours none. Beyond the columns of trials.csv, `weight_norm` is the outer weights' final
    2-norm, and `boundary` holds the predictions across a set in the plane.
    """
    run_one = trial if experiment.timed else untimed_trial
    for method in methods.values() if experiment.timed else ():
        warm_up(data, experiment, method)
    keys, rows = list(methods), []
    for number in track("Trials", numbers):
        first = number % len(keys)
        for key in keys[first:] + keys[:first]:
            rows.append({"method": key, **run_one(data, experiment, methods[key], number)})
    return pd.DataFrame(rows, columns=[*TRIALS, "weight_norm", "boundary"])


def trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> dict[str, Any]:
    """One fit, timed from the drawing of its features to its last step, and its test."""
    wall, cpu = time.perf_counter(), time.process_time()
    features, weights = fit_trial(data, experiment, method, number)
    train_wall, trained = time.perf_counter() - wall, time.process_time()
    scores = training.scores(features, weights, data.x_test)
    (accuracy,) = training.accuracies(weights, scores, data.y_test)
    tested = time.process_time()

    row = {
        "dataset": experiment.dataset,
        "trial": number,
        "log10_gamma": method.cell[0],
        "log10_rate": method.cell[1],
        "accuracy": accuracy,
        "train_cpu_seconds": trained - cpu,
        "train_wall_seconds": train_wall,
        "test_cpu_seconds": tested - trained,
        "nonzero_fraction": nonzero_fraction(features, data.x_test),
        "weight_norm": np.linalg.norm(weights),
    }
    if data.x_train.shape[1] == 2 and data.n_classes == 2:
        on_grid = training.scores(features, weights, boundaries.grid_points(data.x_train))
        row["boundary"] = boundaries.pack(decode(on_grid))
    return row


def untimed_trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> dict[str, Any]:
    """The same fit and its accuracy alone, with each step computing its batch's features.

    On a set in the plane that is quicker than to fetch them: the inputs stay in the processor's
    cache, and the features do not.
    """
    drawn, (log10_gamma, log10_rate) = draw_trial(data, experiment, method, number), method.cell
    features, rates = drawn.features.at(10**log10_gamma), 10.0 ** np.array([log10_rate])
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    p = drawn.preconditioner(lambda rows: features(data.x_train[rows]))
    weights = sgd.descend(data.x_train, *shared, features=features, preconditioner=p)
    scores = training.scores(features, weights, data.x_test)
    (accuracy,) = training.accuracies(weights, scores, data.y_test)
    return {"dataset": experiment.dataset, "trial": number, "accuracy": accuracy}


def draw_trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> training.Draw:
    """The random choices of the trial with that number."""
    rng = stream(experiment.seed, experiment.dataset, "trial", method.name, number)
    return training.draw(experiment, method.family, rng, data, data.y_train)


def fit_trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> tuple[FeatureMap, Array]:
    """The features and outer weights of the trial with that number."""
    drawn, (log10_gamma, log10_rate) = draw_trial(data, experiment, method, number), method.cell
    return training.fit(drawn, data.x_train, log10_gamma, [log10_rate], experiment.cache_bytes)


def nonzero_fraction(features: FeatureMap, x: Array) -> float:
    # NumPy counts booleans many times faster than floats.
    masks = (np.asarray(phi) != 0 for _, phi in design(features, Rows.of(x)).blocks())
    return sum(map(np.count_nonzero, masks)) / (len(x) * features.size)


def warm_up(data: Dataset, experiment: Experiment, method: ChosenMethod) -> None:
    """Trace and compile all that a trial calls, so that none of it is timed.

    Compiling takes the real shapes, but no more than one slab of steps.
    """
    drawn = training.draw(experiment, method.family, np.random.default_rng(0), data, data.y_train)
    if sgd.can_keep(len(data.y_train), experiment.n_features, experiment.cache_bytes):
        matrix = design(drawn.features, Rows.of(data.x_train))
        for block in (slice(matrix.step), slice(1)):  # after two shapes, one trace serves all
            matrix.take(block)
        shared = drawn.targets, drawn.start, np.ones(1), drawn.batches, drawn.descent
        zero_features = replace(matrix, take=lambda rows: 0.0).tensor()
        p = np.eye(matrix.width, dtype=np.float32) if drawn.is_preconditioned else None
        weights = sgd.descend(zero_features, *shared, n_steps=0, preconditioner=p)
    else:
        drawn = drawn._replace(batches=drawn.batches[: sgd.SLAB_STEPS])
        _, weights = training.fit(drawn, data.x_train, 0, [0], experiment.cache_bytes)
    training.scores(drawn.features, weights, data.x_test)
