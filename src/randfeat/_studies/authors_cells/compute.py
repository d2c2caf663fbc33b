"""Trials at the authors' cells. Those that our own screen chose alike are not run again."""

from collections.abc import Sequence

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._studies.paper.experiment import run_experiment
from randfeat._studies.paper.settings import CELL, TRIALS, Experiment


def trials_at_pinned_cells(
    data: Dataset, experiment: Experiment, numbers: Sequence[int], ours: pd.DataFrame
) -> pd.DataFrame:
    """The numbered trials of the methods that `experiment` pins, taken from `ours` if there."""
    cells = [(method, *cell) for method, cell in experiment.pinned.items()]
    reused = ours[ours.set_index(["method", *CELL]).index.isin(cells)]
    others = tuple(method for method in experiment.pinned if method not in set(reused["method"]))
    _, new = run_experiment(data, experiment.model_copy(update={"methods": others}), numbers)
    parts = [part[TRIALS] for part in (reused, new) if len(part)]
    return pd.concat(parts).sort_values(["method", "trial"])
