"""The paper's experiment on one data set: the screen, the choice of a cell, and the trials."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._studies.paper.choice import choose
from randfeat._studies.paper.screen import screen, units
from randfeat._studies.paper.settings import Experiment
from randfeat._studies.paper.training import family_of
from randfeat._studies.paper.trials import Method, trials

#: About what the paper's screen takes on its real sets; small sets get there by more epochs.
_STEPS = 600


def run_experiment(
    data: Dataset,
    experiment: Experiment,
    numbers: Sequence[int],
    screened: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the screen, which is run unless they are given, and of the numbered trials."""
    if screened is None:
        screened = screen(data, experiment, units(experiment))
    return screened, trials(data, experiment, chosen_methods(experiment, screened), numbers)


def chosen_methods(experiment: Experiment, screened: pd.DataFrame) -> dict[str, Method]:
    """Each method at its pinned cell, or else at the screen's best."""
    cells = choose(screened) | experiment.pinned
    return {m: Method(m, family_of(experiment, m), cells[m]) for m in experiment.methods}


def default_n_features(n_rows: int) -> int:
    return int(np.clip(round(n_rows / 2, -2), 200, 2000))


def with_defaults(given: Mapping[str, Any], data: Dataset) -> Experiment:
    """The experiment with the settings given, and the rest chosen for the size of `data`."""
    n_rows = len(data.y_train)
    batch_size = given.get("batch_size") or int(np.clip(n_rows // 20, 2, 200))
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
