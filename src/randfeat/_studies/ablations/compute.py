"""The ablations' measurements: whole experiments under a changed config, and the timing study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import load
from randfeat._studies.paper.experiment import chosen_methods, run_experiment, with_defaults
from randfeat._studies.paper.settings import TRIALS, Experiment
from randfeat._studies.paper.trials import trials


def run_variant(
    run: Mapping[str, Any], folder: str | None, screened: pd.DataFrame | None
) -> pd.DataFrame:
    """Make a variant's data and run its trials, after a screen of its own if none is given."""
    data = load(**run["recipe"], folder=folder).standardised()
    experiment = with_defaults(run["experiment"], data)
    _, rows = run_experiment(data, experiment, range(run["trials"]), screened)
    return rows[TRIALS].assign(variant=run["variant"], seed=experiment.seed)


def time_leaks(
    data: Dataset,
    experiment: Experiment,
    screened: pd.DataFrame,
    leaks: Mapping[str, float],
    n_trials: int,
) -> pd.DataFrame:
    """Trials of the methods, in turns with ReLU's own draws under each named leak."""
    methods = chosen_methods(experiment, screened)
    relu = methods["relu"]
    for label, leak in leaks.items():
        methods[label] = relu._replace(family=relu.family._with_leak(leak))
    return trials(data, experiment, methods, range(n_trials))[TRIALS]
