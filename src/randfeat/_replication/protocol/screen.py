"""The grid search: cross-validated accuracy at every bandwidth and learning rate.

The paper calls the grid search the screen, and so do screen.csv and the Snakemake rule `screen`.
Figure 1 plots the results, and `choice` picks from them the grid point at which the trials run.
"""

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

#: Takes log10_gamma, and returns the weights for every learning rate and their held-out scores.
_Fitter = Callable[[float], tuple[Array, Array]]


class SearchTask(NamedTuple):
    """The smallest task of the grid search: one method, fold and bandwidth, at all learning rates.

    The learning rates are not divided further because one SGD loop trains them all at once.
    """

    method: str
    fold: int
    log10_gamma: float


def units(experiment: Experiment) -> list[SearchTask]:
    """List all tasks of the experiment's grid search, one for each method, fold and bandwidth.

    Methods whose grid point the config fixes are skipped. A task's result does not depend on which
    other tasks run with it, so the list can be divided between jobs freely.
    """
    return [
        SearchTask(method, fold, log10_gamma)
        for method in experiment.methods
        if method not in experiment.pinned
        for fold in range(experiment.folds)
        for log10_gamma in experiment.grid(method)[0]
    ]


def folds(experiment: Experiment, n_rows: int) -> list[tuple[Array, Array]]:
    """Return the (training, held-out) row indices of each cross-validation fold.

    The folds partition a random sample of at most `experiment.subset` of the `n_rows` training
    rows.
    """
    if n_rows < experiment.folds:
        raise InputError(
            f"The data set {experiment.dataset} has {n_rows} training rows, too few for "
            f"{experiment.folds}-fold cross-validation. Use more rows or fewer folds."
        )
    subset = stream(experiment.seed, experiment.dataset, "subset").permutation(n_rows)
    parts = np.array_split(subset[: experiment.subset], experiment.folds)
    return [(np.concatenate(parts[:i] + parts[i + 1 :]), held) for i, held in enumerate(parts)]


def grid_search(data: Dataset, experiment: Experiment, work: Sequence[SearchTask]) -> pd.DataFrame:
    """Run the grid search tasks in `work`, and return their accuracies on the held-out folds.

    Each task is one method, fold and bandwidth, and yields one row for each learning rate. A fit
    that diverged has the accuracy NaN. The test rows of `data` are never used.
    """
    splits, rows = folds(experiment, len(data.y_train)), []
    steps = track("Searching bandwidths", work)
    for (method, fold), group in itertools.groupby(steps, lambda unit: unit[:2]):
        fit = _fitter(data, experiment, method, fold, *splits[fold])
        for unit in group:
            scored = training.accuracies(*fit(unit.log10_gamma), data.y_train[splits[fold][1]])
            for log10_rate, accuracy in zip(experiment.grid(method)[1], scored, strict=True):
                point = unit.log10_gamma, log10_rate
                status = "diverged" if np.isnan(accuracy) else "done"
                rows.append((experiment.dataset, method, *point, fold, accuracy, status))
        del fit  # frees this fold's projections x·W before the next fold's are computed
    return pd.DataFrame(rows, columns=SCREEN)


def _fitter(
    data: Dataset, experiment: Experiment, method: str, fold: int, train: Array, held: Array
) -> _Fitter:
    """Return a function that trains one cross-validation fold at a given log10 bandwidth.

    `train` and `held` are the indices of the fold's training and held-out rows. The features,
    initial weights and batch order are drawn here, once, so that all grid points of the fold share
    them. The returned function gives the weights for every learning rate, and their held-out
    scores.
    """
    rng = stream(experiment.seed, experiment.dataset, "screen", method, fold)
    family = training.family_of(experiment, method)
    drawn = training.draw(experiment, family, rng, data, data.y_train[train])
    x_train, x_held = data.x_train[train], data.x_train[held]
    log10_rates = experiment.grid(method)[1]
    if sgd.can_keep(len(train) + 2 * len(held), experiment.n_features, experiment.cache_bytes):
        projected = drawn.features.project(x_train), drawn.features.project(x_held)
        return functools.partial(_fit_projected, drawn, *projected, log10_rates)

    def fit(log10_gamma: float) -> tuple[Array, Array]:
        features, weights = training.fit(
            drawn, x_train, log10_gamma, log10_rates, experiment.cache_bytes
        )
        return weights, training.scores(features, weights, x_held)

    return fit


def _fit_projected(
    drawn: training.Draw, seen: Array, held: Array, log10_rates: Sequence[float], log10_gamma: float
) -> tuple[Array, Array]:
    """Train at one bandwidth from precomputed projections x·W, and score the held-out rows.

    `seen` and `held` are the projections of the training and the held-out rows on the random
    weights W of `drawn`. They do not depend on the bandwidth, so they are computed only once for
    each fold. Returns the trained weights for each learning rate, and their scores on the held-out
    rows.

    Each SGD step applies the activation to its batch as it fetches the batch. The processor is
    waiting for memory then anyway, so this is faster than storing the features of each bandwidth.
    """
    features, rates = drawn.features.at(10**log10_gamma), 10.0 ** np.array(log10_rates)
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    p = drawn.preconditioner(lambda rows: _activate(features, tf.gather(seen, rows)))
    weights = sgd.descend(seen, *shared, features=features, projected=True, preconditioner=p)
    phi = _activate(features, held)
    return weights, tf.matmul(phi, weights.reshape(-1, features.size), transpose_b=True).numpy()


@traced()
def _activate(features: FeatureMap, projected: Array) -> Array:
    """Turn the projections x·W in `projected` into features, in a compiled TensorFlow graph."""
    return features.activate(projected)
