"""The paper's experiment with one size changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._seeds import stream
from randfeat._studies.paper.experiment import run_experiment, with_defaults
from randfeat._studies.paper.settings import TRIALS


def run_size(
    data: Dataset,
    settings: Mapping[str, Any],
    size: str,
    value: int,
    n_trials: int,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The trials with `size` at `value`, and all else as on the whole set.

    A smaller sample of the training rows is part of each larger one. The test part stays whole.
    """
    experiment = with_defaults(settings, data)
    if size == "n_features":
        experiment = experiment.model_copy(update={"n_features": value})
    elif value < len(data.y_train):
        rng = stream(experiment.seed, experiment.dataset, "sweep rows")
        rows = rng.permutation(len(data.y_train))[:value]
        data = replace(data, x_train=data.x_train[rows], y_train=data.y_train[rows])
    _, tried = run_experiment(data, experiment, range(n_trials), screen)
    return tried[TRIALS].assign(n_features=experiment.n_features, train_rows=len(data.y_train))
