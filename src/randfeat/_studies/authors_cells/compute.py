"""Trials at the authors' cells. Those that our own screen chose alike are not run again."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._studies.paper.experiment import run_experiment, with_defaults
from randfeat._studies.paper.settings import CELL, TRIALS


def pinned_trials(
    data: Dataset, trials: pd.DataFrame, settings: Mapping[str, Any], numbers: Sequence[int]
) -> pd.DataFrame:
    """The numbered trials of the methods that `settings` pins, taken from `trials` if there."""
    experiment, ours = with_defaults(settings, data), trials[trials["trial"].isin(numbers)]
    cells = [(method, *cell) for method, cell in experiment.pinned.items()]
    reused = ours[ours.set_index(["method", *CELL]).index.isin(cells)]
    others = tuple(method for method in experiment.pinned if method not in set(reused["method"]))
    _, new = run_experiment(data, experiment.model_copy(update={"methods": others}), numbers)
    parts = [part[TRIALS] for part in (reused, new) if len(part)]
    return pd.concat(parts).sort_values(["method", "trial"])
