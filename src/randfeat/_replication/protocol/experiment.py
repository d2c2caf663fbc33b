"""The functions that the Snakemake rules `screen` and `trials` call.

An experiment is the grid search and the trials of some methods on one data set. A job receives a
list of `experiments`, each a dictionary of settings from `Arm.experiment`. The job's `data` is
either one data set or a list of synthetic data sets, from which each experiment's `data_index`
picks one.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol.choice import choose, edge_gain
from randfeat._replication.protocol.screen import grid_search, units
from randfeat._replication.protocol.settings import SCREEN, Experiment
from randfeat._replication.protocol.training import family_of
from randfeat._replication.protocol.trials import ChosenMethod, trials
from randfeat._seeds import stream

_T = TypeVar("_T")
Experiments: TypeAlias = Sequence[Mapping[str, Any]]
Data: TypeAlias = Dataset | Sequence[Dataset]

#: The default number of epochs aims at this number of SGD steps, which is what one fit of the
#: paper's grid search takes on real data: 5 epochs of 24,000 rows in batches of 200.
_STEPS = 600


def run_grid_searches(
    experiments: Experiments, data: Data, piece: Sequence[int] = (0, 1)
) -> pd.DataFrame:
    """Run the cross-validated grid search of each experiment, and return all the accuracies.

    `experiments` holds the settings of each experiment, and `data` the data set or sets that they
    use. A long search is divided between jobs: `piece=(i, n)` runs only the i-th of n parts,
    counting from 0. The result has the columns of screen.csv, and the name of the experiment's
    `arm`.
    """
    tables = []
    for experiment, dataset in set_up(experiments, data):
        work = share(units(experiment), *piece)
        tables.append(grid_search(dataset, experiment, work).assign(arm=experiment.arm))
    return pd.concat(tables, ignore_index=True)


def run_trials(
    experiments: Experiments,
    numbers: Sequence[Sequence[int]],
    data: Data,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Train and test each experiment's methods at their chosen bandwidth and learning rate.

    `experiments` holds the settings of each experiment, and `data` the data set or sets that they
    use. `numbers[i]` lists the trials to run for experiment i; a trial's number seeds its random
    draws. `screen` holds the results of the grid search, and may be None if the config fixes every
    grid point. The result has one row for each trial of each method.
    """
    tables = []
    prepared = set_up(experiments, data)
    for (experiment, dataset), trial_numbers in zip(prepared, numbers, strict=True):
        methods = chosen_methods(experiment, screen)
        rows = trials(dataset, experiment, methods, trial_numbers)
        rows["edges"] = [
            experiment.edges(name, methods[name].grid_point) for name in rows["method"]
        ]
        rows["edge_gain"] = [
            edge_gain(_search_of(experiment, screen, [name]))
            if edges and screen is not None
            else math.nan
            for name, edges in zip(rows["method"], rows["edges"], strict=True)
        ]
        sizes = {"n_features": experiment.n_features, "train_rows": len(dataset.y_train)}
        tables.append(rows.assign(arm=experiment.arm, **sizes))
    return pd.concat(tables, ignore_index=True)


def chosen_methods(experiment: Experiment, screen: pd.DataFrame | None) -> dict[str, ChosenMethod]:
    """Pair each of the experiment's methods with the bandwidth and learning rate to train at.

    That grid point is the one that the config's `pin` fixes, if any. Otherwise it is the best one
    in `screen`, the table of grid search results.
    """
    points = dict(experiment.pinned)
    if screen is not None:
        points |= choose(_search_of(experiment, screen, set(experiment.methods) - set(points)))
    return {m: ChosenMethod(m, family_of(experiment, m), points[m]) for m in experiment.methods}


def _search_of(
    experiment: Experiment, screen: pd.DataFrame, methods: Iterable[str]
) -> pd.DataFrame:
    """The rows of the table `screen` that hold the experiment's grid search for `methods`."""
    of_arm = screen["arm"] == experiment.searched_by
    of_dataset = screen["dataset"] == experiment.dataset
    return screen.loc[of_arm & of_dataset & screen["method"].isin(methods), SCREEN]


def set_up(experiments: Experiments, data: Data) -> Iterator[tuple[Experiment, Dataset]]:
    """Yield each experiment's complete settings together with the data set to train and test on.

    `experiments` holds dictionaries of settings, whose missing entries get defaults here. `data` is
    one data set, or a list that each experiment's `data_index` indexes. Synthetic data is
    standardised. If `train_rows` is set, that number of training rows is sampled, in such a way
    that a smaller sample is a subset of every larger one.
    """
    for given in experiments:
        dataset = data if isinstance(data, Dataset) else data[given["data_index"]]
        recipe = given.get("recipe", {})
        if is_synthetic(recipe):  # a synthetic data set's file holds unscaled points
            dataset = dataset.standardised(together=recipe.get("scale_together", False))
        experiment = with_defaults(given, dataset)
        if experiment.train_rows and experiment.train_rows < len(dataset.y_train):
            rng = stream(experiment.seed, experiment.dataset, "sweep rows")
            rows = rng.permutation(len(dataset.y_train))[: experiment.train_rows]
            dataset = replace(dataset, x_train=dataset.x_train[rows], y_train=dataset.y_train[rows])
        yield experiment, dataset


def is_synthetic(recipe: Mapping[str, Any]) -> bool:
    """Tell whether `recipe`, the options for loading a data set, describes generated data."""
    return "points" in recipe


def share(tasks: Sequence[_T], number: int, count: int) -> Sequence[_T]:
    """Cut `tasks` into `count` nearly equal slices, and return slice `number` (from 0)."""
    return tasks[len(tasks) * number // count : len(tasks) * (number + 1) // count]


def default_n_features(n_rows: int) -> int:
    """Return the default number of random features for a data set with `n_rows` training rows.

    It is half the number of rows, rounded to the nearest 100, and kept between 200 and 2,000.
    """
    return int(np.clip(round(n_rows / 2, -2), 200, 2000))


def with_defaults(given: Mapping[str, Any], data: Dataset) -> Experiment:
    """Complete the settings `given` for an experiment with defaults that suit `data`.

    The number of features, the batch size and the number of epochs follow from the number of
    training rows. The grid of bandwidths is placed around 1 / (total variance of the inputs).
    """
    n_rows = len(data.y_train)
    n_searched = min(given.get(key) or n_rows for key in ("subset", "train_rows"))
    in_fold = n_searched * (given["folds"] - 1) // given["folds"]
    # A twentieth of the rows, but at most the paper's 200, and no more than a fold trains on.
    batch_size = given.get("batch_size") or max(1, min(max(n_rows // 20, 2), 200, in_fold))
    # Squared distances grow with the total variance, so useful bandwidths shrink with it.
    spread = float(data.x_train[:10_000].var(axis=0).sum())
    centre = -round(2 * math.log10(max(spread, 1e-6))) / 2
    defaults = {
        "n_features": default_n_features(n_rows),
        "radius": 10_000,
        "batch_size": batch_size,
        "epochs": int(np.clip(math.ceil(_STEPS * batch_size / n_rows), 5, 50)),
        "subset": 30_000,
        "log10_gamma": {"start": centre - 3, "stop": centre + 4, "step": 0.5},
        "log10_rate": {"start": -1.5, "stop": 4, "step": 0.5},
    }
    return Experiment(**defaults | dict(given))
