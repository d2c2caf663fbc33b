"""The screen: cross-validated accuracy at every bandwidth and learning rate."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from randfeat._core import sgd
from randfeat._core.backend import Array, tf
from randfeat._datasets.dataset import Dataset
from randfeat._experiments import fitting
from randfeat._experiments.formats import SCREEN
from randfeat._seeds import stream
from randfeat._settings.protocol import Experiment, Screen

#: The unit of work, (method, fold, log10_gamma): all the rates at one bandwidth of one fold.
Unit = tuple[str, int, float]
#: log10_gamma → the weights of every rate, and their scores on the held-out rows.
_Fitter = Callable[[float], tuple[Array, Array]]


def units(grid: Screen, methods: Iterable[str]) -> list[Unit]:
    """The whole screen. A unit's result is the same whichever others run with it."""
    return list(itertools.product(methods, range(grid.folds), grid.log10_gamma))


def folds(experiment: Experiment, grid: Screen, n_rows: int) -> list[tuple[Array, Array]]:
    """Each fold's training and held-out row numbers, within a random subset of the rows."""
    subset = stream(experiment.seed, experiment.dataset, "subset").permutation(n_rows)
    subset = subset[: grid.subset]
    return [(subset[train], subset[held]) for train, held in KFold(grid.folds).split(subset)]


def screen(
    data: Dataset, experiment: Experiment, grid: Screen, work: Iterable[Unit]
) -> pd.DataFrame:
    """One row for each rate of each unit. The test part is not touched."""
    splits = folds(experiment, grid, len(data.y_train))
    rows = [
        (experiment.dataset, method, log10_gamma, log10_rate, fold, accuracy)
        for (method, fold), group in itertools.groupby(work, lambda unit: unit[:2])
        for log10_gamma, log10_rate, accuracy in _screen_fold(
            data, experiment, grid, method, fold, splits[fold], (unit[2] for unit in group)
        )
    ]
    frame = pd.DataFrame(rows, columns=SCREEN[:-1])
    return frame.assign(status=np.where(frame["accuracy"].isna(), "diverged", "done"))


def _screen_fold(
    data: Dataset,
    experiment: Experiment,
    grid: Screen,
    method: str,
    fold: int,
    split: tuple[Array, Array],
    log10_gammas: Iterable[float],
) -> Iterator[tuple[float, float, float]]:
    rng = stream(experiment.seed, experiment.dataset, "screen", method, fold)
    x, y, (train, held) = data.x_train, data.y_train, split
    drawn = fitting.draw(experiment, method, rng, x.shape[1], y[train], data.n_classes)
    rates = 10.0 ** np.array(grid.log10_rate)
    if sgd.can_keep(len(train) + 2 * len(held), experiment.n_features, experiment.cache_bytes):
        fit = _from_projections(drawn, x[train], x[held], rates)
    else:
        fit = _from_inputs(drawn, x[train], x[held], rates, experiment.cache_bytes)
    for log10_gamma in log10_gammas:
        scored = fitting.accuracies(*fit(log10_gamma), y[held])
        for log10_rate, accuracy in zip(grid.log10_rate, scored, strict=True):
            yield log10_gamma, log10_rate, accuracy


def _from_projections(drawn: fitting.Draw, x_train: Array, x_held: Array, rates: Array) -> _Fitter:
    """Compute x·W once for all bandwidths.

    Each step turns its batch of x·W into features as it fetches it. The processor is waiting for
    memory then anyway, so this is quicker than storing each bandwidth's features.
    """
    seen, unseen = drawn.features.project(x_train), drawn.features.project(x_held)
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    base = drawn.features.loaded()

    def fit(log10_gamma: float) -> tuple[Array, Array]:
        features = base.at(10**log10_gamma)
        weights = sgd.descend(seen, *shared, features=features, projected=True)
        phi = features.activate(unseen)
        return weights, tf.matmul(phi, weights.reshape(-1, base.size), transpose_b=True).numpy()

    return fit


def _from_inputs(
    drawn: fitting.Draw, x_train: Array, x_held: Array, rates: Array, cache_bytes: int
) -> _Fitter:
    """Start from the inputs at each bandwidth."""

    def fit(log10_gamma: float) -> tuple[Array, Array]:
        weights = fitting.fit(drawn, x_train, log10_gamma, rates, cache_bytes)
        features = drawn.features.at(10**log10_gamma)
        return weights, fitting.scores(features, x_held, weights.reshape(-1, features.size))

    return fit
