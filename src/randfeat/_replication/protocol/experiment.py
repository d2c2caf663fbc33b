"""What the rules `screen` and `trials` call.

A job gets a list of `experiments`, each of which `Arm.experiment` made. They work on the job's
`data`, which is one set, or a list of synthetic sets among which `data_index` chooses.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol import screen as screening
from randfeat._replication.protocol.choice import choose
from randfeat._replication.protocol.settings import SCREEN, Experiment
from randfeat._replication.protocol.training import family_of
from randfeat._replication.protocol.trials import ChosenMethod, trials
from randfeat._seeds import stream

_T = TypeVar("_T")
Experiments: TypeAlias = Sequence[Mapping[str, Any]]
Data: TypeAlias = Dataset | Sequence[Dataset]

#: About what the paper's screen takes on its real sets; small sets get there by more epochs.
_STEPS = 600


def run_screens(
    experiments: Experiments, data: Data, piece: Sequence[int] = (0, 1)
) -> pd.DataFrame:
    """The rows of each experiment's screen, or of one piece of it."""
    tables = []
    for experiment, own_data in set_up(experiments, data):
        work = share(screening.units(experiment), *piece)
        tables.append(screening.screen(own_data, experiment, work).assign(arm=experiment.arm))
    return pd.concat(tables, ignore_index=True)


def run_trials(
    experiments: Experiments,
    numbers: Sequence[Sequence[int]],
    data: Data,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The rows of each experiment's trials that have those numbers, at its chosen cells."""
    tables = []
    for (experiment, own_data), own in zip(set_up(experiments, data), numbers, strict=True):
        methods = chosen_methods(experiment, screen)
        rows = trials(own_data, experiment, methods, own)
        rows["edges"] = [experiment.edges(name, methods[name].cell) for name in rows["method"]]
        sizes = {"n_features": experiment.n_features, "train_rows": len(own_data.y_train)}
        tables.append(rows.assign(arm=experiment.arm, **sizes))
    return pd.concat(tables, ignore_index=True)


def chosen_methods(experiment: Experiment, screen: pd.DataFrame | None) -> dict[str, ChosenMethod]:
    """Each method at its pinned cell, or else at the best of its screen."""
    cells = dict(experiment.pinned)
    if screen is not None:
        own = (screen["arm"] == experiment.screened_by) & (screen["dataset"] == experiment.dataset)
        unpinned = screen["method"].isin(set(experiment.methods) - set(cells))
        cells |= choose(screen.loc[own & unpinned, SCREEN])
    return {m: ChosenMethod(m, family_of(experiment, m), cells[m]) for m in experiment.methods}


def set_up(experiments: Experiments, data: Data) -> Iterator[tuple[Experiment, Dataset]]:
    """Each experiment with all its settings, and the rows that it works on.

    A smaller sample of the training rows is part of each larger one.
    """
    for given in experiments:
        own = data if isinstance(data, Dataset) else data[given["data_index"]]
        if is_synthetic(recipe := given.get("recipe", {})):  # its file holds the points as drawn
            own = own.standardised(together=recipe.get("scale_together", False))
        experiment = with_defaults(given, own)
        if experiment.train_rows and experiment.train_rows < len(own.y_train):
            rng = stream(experiment.seed, experiment.dataset, "sweep rows")
            rows = rng.permutation(len(own.y_train))[: experiment.train_rows]
            own = replace(own, x_train=own.x_train[rows], y_train=own.y_train[rows])
        yield experiment, own


def is_synthetic(recipe: Mapping[str, Any]) -> bool:
    return "points" in recipe


def share(units: Sequence[_T], number: int, count: int) -> Sequence[_T]:
    """One of `count` consecutive and nearly equal pieces, which are numbered from 0."""
    return units[len(units) * number // count : len(units) * (number + 1) // count]


def default_n_features(n_rows: int) -> int:
    return int(np.clip(round(n_rows / 2, -2), 200, 2000))


def with_defaults(given: Mapping[str, Any], data: Dataset) -> Experiment:
    """The experiment with the settings given, and the rest chosen for the size of `data`."""
    n_rows = len(data.y_train)
    screened = min(given.get(key) or n_rows for key in ("subset", "train_rows"))
    in_fold = screened * (given["folds"] - 1) // given["folds"]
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
