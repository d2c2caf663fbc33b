"""The trials behind Tables 1 and 2: timed fits on all training rows, scored on the test rows.

A trial trains one method at the bandwidth and learning rate that the grid search chose. Trials
differ only in their random draws, which the trial's number seeds.
"""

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
    """A kind of random features, with the bandwidth and learning rate chosen for it."""

    #: The method's name, which is part of the seed of its random draws.
    name: str
    family: FeatureFamily
    #: The chosen grid point, (log10_gamma, log10_rate).
    grid_point: GridPoint


def trials(
    data: Dataset,
    experiment: Experiment,
    methods: Mapping[str, ChosenMethod],
    numbers: Sequence[int],
) -> pd.DataFrame:
    """Train and test each of `methods` once for each trial number in `numbers`.

    The result has one row for each fit, and the keys of `methods` fill its column `method`. Besides
    the columns of trials.csv, it has `weight_norm`, the 2-norm of the trained weights, and
    `boundary`, the encoded decision boundary if the data has two columns and two classes.

    The methods alternate, and take turns to go first, so that a drift in the machine's speed
    favours none of them.
    """
    run_one = trial if experiment.timed else untimed_trial
    if experiment.timed:
        for method in methods.values():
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
    """Train `method` on the training rows, test it, and return a row of results for trials.csv.

    `number` seeds the random draws. The training time runs from drawing the features to the last
    SGD step.
    """
    wall, cpu = time.perf_counter(), time.process_time()
    features, weights = fit_trial(data, experiment, method, number)
    train_wall, trained = time.perf_counter() - wall, time.process_time()
    scores = training.scores(features, weights, data.x_test)
    (accuracy,) = training.accuracies(weights, scores, data.y_test)
    tested = time.process_time()

    row = {
        "dataset": experiment.dataset,
        "trial": number,
        "log10_gamma": method.grid_point[0],
        "log10_rate": method.grid_point[1],
        "accuracy": accuracy,
        "train_cpu_seconds": trained - cpu,
        "train_wall_seconds": train_wall,
        "test_cpu_seconds": tested - trained,
        "nonzero_fraction": nonzero_fraction(features, data.x_test),
        "weight_norm": np.linalg.norm(weights),
    }
    if data.x_train.shape[1] == 2 and data.n_classes == 2:
        on_grid = training.scores(features, weights, boundaries.lattice_points(data.x_train))
        row["boundary"] = boundaries.pack(decode(on_grid))
    return row


def untimed_trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> dict[str, Any]:
    """Train and test `method` without timing it, and return the test accuracy in a row of results.

    `number` seeds the random draws, so the model is the one that `trial` trains. Here each SGD step
    computes its batch's features. With two input columns that is faster than fetching stored
    features, because the inputs fit in the processor's cache and the features do not.
    """
    drawn = draw_trial(data, experiment, method, number)
    log10_gamma, log10_rate = method.grid_point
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
    """Draw the features, initial weights and batch order of trial `number` of `method`."""
    rng = stream(experiment.seed, experiment.dataset, "trial", method.name, number)
    return training.draw(experiment, method.family, rng, data, data.y_train)


def fit_trial(
    data: Dataset, experiment: Experiment, method: ChosenMethod, number: int
) -> tuple[FeatureMap, Array]:
    """Train trial `number` of `method`, and return its feature map and its trained weights."""
    drawn = draw_trial(data, experiment, method, number)
    log10_gamma, log10_rate = method.grid_point
    return training.fit(drawn, data.x_train, log10_gamma, [log10_rate], experiment.cache_bytes)


def nonzero_fraction(features: FeatureMap, x: Array) -> float:
    """Return the fraction of entries that are not zero in the feature matrix of `x`."""
    # NumPy counts booleans many times faster than floats.
    masks = (np.asarray(phi) != 0 for _, phi in design(features, Rows.of(x)).blocks())
    return sum(map(np.count_nonzero, masks)) / (len(x) * features.size)


def warm_up(data: Dataset, experiment: Experiment, method: ChosenMethod) -> None:
    """Compile the TensorFlow code for a trial of `method` now, so that compiling is not timed.

    Compilation depends on the shapes of the arrays, so the real data is used, but at most
    `sgd.SLAB_STEPS` steps are taken.
    """
    drawn = training.draw(experiment, method.family, np.random.default_rng(0), data, data.y_train)
    if sgd.can_keep(len(data.y_train), experiment.n_features, experiment.cache_bytes):
        matrix = design(drawn.features, Rows.of(data.x_train))
        # Once TensorFlow has seen two heights of block, it traces a graph for any height.
        for block in (slice(matrix.step), slice(1)):
            matrix.take(block)
        shared = drawn.targets, drawn.start, np.ones(1), drawn.batches, drawn.descent
        zero_features = replace(matrix, take=lambda rows: 0.0).tensor()
        p = np.eye(matrix.width, dtype=np.float32) if drawn.is_preconditioned else None
        weights = sgd.descend(zero_features, *shared, n_steps=0, preconditioner=p)
    else:
        drawn = drawn._replace(batches=drawn.batches[: sgd.SLAB_STEPS])
        _, weights = training.fit(drawn, data.x_train, 0, [0], experiment.cache_bytes)
    training.scores(drawn.features, weights, data.x_test)
