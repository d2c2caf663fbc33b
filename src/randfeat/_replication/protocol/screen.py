"""The screen: cross-validated accuracy at every bandwidth and learning rate."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array, tf, traced
from randfeat._core.features import FeatureMap
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._progress import track
from randfeat._replication.protocol import training
from randfeat._replication.protocol.settings import SCREEN, Experiment
from randfeat._seeds import stream

#: log10_gamma → the weights of every rate, and their scores on the held-out rows.
_Fitter = Callable[[float], tuple[Array, Array]]


class Unit(NamedTuple):
    """The least piece of a screen: all the learning rates at one bandwidth of one fold."""

    method: str
    fold: int
    log10_gamma: float


def units(experiment: Experiment) -> list[Unit]:
    """The whole screen. A unit's result is the same whichever others run with it."""
    return [
        Unit(method, fold, log10_gamma)
        for method in experiment.methods
        if method not in experiment.pinned
        for fold in range(experiment.folds)
        for log10_gamma in experiment.grid(method)[0]
    ]


def folds(experiment: Experiment, n_rows: int) -> list[tuple[Array, Array]]:
    """Each fold's training and held-out row numbers, within a random subset of the rows."""
    if n_rows < experiment.folds:
        raise InputError(f"{experiment.dataset} has {n_rows} rows, too few for its folds.")
    subset = stream(experiment.seed, experiment.dataset, "subset").permutation(n_rows)
    parts = np.array_split(subset[: experiment.subset], experiment.folds)
    return [(np.concatenate(parts[:i] + parts[i + 1 :]), held) for i, held in enumerate(parts)]


def screen(data: Dataset, experiment: Experiment, work: Sequence[Unit]) -> pd.DataFrame:
    """One row for each learning rate of each unit. The test part is not touched."""
    splits, rows = folds(experiment, len(data.y_train)), []
    steps = track("Screening bandwidths", work)
    for (method, fold), group in itertools.groupby(steps, lambda unit: unit[:2]):
        fit = _fitter(data, experiment, method, fold, *splits[fold])
        for unit in group:
            scored = training.accuracies(*fit(unit.log10_gamma), data.y_train[splits[fold][1]])
            for log10_rate, accuracy in zip(experiment.grid(method)[1], scored, strict=True):
                cell = unit.log10_gamma, log10_rate
                status = "diverged" if np.isnan(accuracy) else "done"
                rows.append((experiment.dataset, method, *cell, fold, accuracy, status))
        del fit  # or two folds' x·W would be held at once
    return pd.DataFrame(rows, columns=SCREEN)


def _fitter(
    data: Dataset, experiment: Experiment, method: str, fold: int, train: Array, held: Array
) -> _Fitter:
    """Make a fold's random draws, which all its cells share."""
    rng = stream(experiment.seed, experiment.dataset, "screen", method, fold)
    family = training.family_of(experiment, method)
    drawn = training.draw(experiment, family, rng, data, data.y_train[train])
    x_train, x_held = data.x_train[train], data.x_train[held]
    log10_rates = experiment.grid(method)[1]
    if sgd.can_keep(len(train) + 2 * len(held), experiment.n_features, experiment.cache_bytes):
        projected = drawn.features.project(x_train), drawn.features.project(x_held)
        return functools.partial(_fit_projected, drawn, *projected, log10_rates)

    def fit(log10_gamma: float) -> tuple[Array, Array]:
        fitted = training.fit(drawn, x_train, log10_gamma, log10_rates, experiment.cache_bytes)
        return fitted[1], training.scores(*fitted, x_held)

    return fit


def _fit_projected(
    drawn: training.Draw, seen: Array, held: Array, log10_rates: Sequence[float], log10_gamma: float
) -> tuple[Array, Array]:
    """Fit from x·W, which is the same at every bandwidth and so is computed once a fold.

    Each step turns its batch of x·W into features as it fetches it. The processor is waiting for
    memory then anyway, so this is quicker than storing each bandwidth's features.
    """
    features, rates = drawn.features.at(10**log10_gamma), 10.0 ** np.array(log10_rates)
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    p = drawn.preconditioner(lambda rows: _activate(features, tf.gather(seen, rows)))
    weights = sgd.descend(seen, *shared, features=features, projected=True, preconditioner=p)
    phi = _activate(features, held)
    return weights, tf.matmul(phi, weights.reshape(-1, features.size), transpose_b=True).numpy()


@traced()
def _activate(features: FeatureMap, projected: Array) -> Array:
    return features.activate(projected)
