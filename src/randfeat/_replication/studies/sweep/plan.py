"""The jobs of `sweep`: the paper's experiment at each number of features and of training rows."""

from collections.abc import Iterator
from typing import Any

from pydantic import PositiveInt

from randfeat._errors import InputError
from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import TRIALS
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._replication.studies.study import Study


class SweepSettings(BaseStudySettings):
    """The key `sweep` of config.yaml: the numbers of features and of training rows to try."""

    n_features: tuple[PositiveInt, ...]
    train_rows: tuple[PositiveInt, ...]
    #: Whether each size gets a grid search. If not, it uses the main experiment's hyperparameters.
    screen_each_size: bool


def arms(config: Any) -> Iterator[Arm]:
    """Yield an arm (the paper's protocol with one setting changed) for each size of the sweep.

    An arm changes either the number of features or the number of training rows. Raises `InputError`
    if a number of rows is too small to fill a batch.
    """
    searched = config.sweep.screen_each_size
    for size in sorted(set(config.sweep.n_features)):
        resized = config.changed({"datasets": {s: {"n_features": size} for s in config.selected}})
        yield Arm.of(f"sweep.n_features {size}", resized, searched=searched)
    for size in sorted(set(config.sweep.train_rows)):
        for name in config.selected:
            try:
                config.require_a_batch(
                    name, f"sweep.train_rows, on {name}", size, searched=searched
                )
            except ValueError as error:
                raise InputError(f"Invalid config. {error}") from None
        yield Arm.of(f"sweep.train_rows {size}", config, searched=searched, train_rows=size)


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    return {"sweep.csv": planner.trials(arms(config))}


STUDY = Study(
    plan,
    {"sweep.csv": [*TRIALS, "n_features", "train_rows"]},
    figures=("sweep", "sweep_rows"),
    settings=SweepSettings,
)
