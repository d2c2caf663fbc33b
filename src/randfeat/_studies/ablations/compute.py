"""The ablations' measurements: whole experiments under a changed config, and the timing study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import load
from randfeat._studies.paper.experiment import chosen_methods, run_experiment, with_defaults
from randfeat._studies.paper.settings import TRIALS
from randfeat._studies.paper.trials import trials as run_trials


def baseline(trials: pd.DataFrame) -> pd.DataFrame:
    """The paper's own trials, with which the variants are compared."""
    return trials[TRIALS].assign(variant="protocol")


def run_variant(
    folder: str | None,
    variant: str,
    recipe: Mapping[str, Any],
    settings: Mapping[str, Any],
    n_trials: int,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Make a variant's data and run its trials, after a screen of its own if none is given."""
    data = load(**recipe, folder=folder).standardised()
    experiment = with_defaults(settings, data)
    _, rows = run_experiment(data, experiment, range(n_trials), screen)
    return rows[TRIALS].assign(variant=variant, seed=experiment.seed)


def time_leaks(
    data: Dataset,
    screen: pd.DataFrame,
    settings: Mapping[str, Any],
    leaks: Mapping[str, float],
    n_trials: int,
) -> pd.DataFrame:
    """Trials of the methods, in turns with ReLU's own draws under each named leak."""
    experiment = with_defaults(settings, data)
    methods = chosen_methods(experiment, screen)
    relu = methods["relu"]
    for label, leak in leaks.items():
        methods[label] = relu._replace(family=relu.family._with_leak(leak))
    return run_trials(data, experiment, methods, range(n_trials))[TRIALS]
