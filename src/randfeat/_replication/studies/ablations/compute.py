"""The job that times ReLU against leaky ReLUs, to see whether its zeros make it faster."""

from collections.abc import Sequence

import pandas as pd

from randfeat._replication.protocol.experiment import Data, Experiments, chosen_methods, set_up
from randfeat._replication.protocol.settings import TRIALS
from randfeat._replication.protocol.trials import trials


def time_leaks(
    experiments: Experiments,
    leaks: Sequence[tuple[str, float]],
    n_trials: int,
    data: Data,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Run `n_trials` timed trials of each method, and of leaky versions of ReLU, taking turns.

    `leaks` holds pairs of a name and a slope for negative inputs. Each leaky version has the same
    random draws as ReLU, and the hyperparameters that the grid search `screen` chose for ReLU.
    """
    tables = []
    for experiment, dataset in set_up(experiments, data):
        methods = chosen_methods(experiment, screen)
        relu = methods["relu"]
        for label, leak in leaks:
            methods[label] = relu._replace(family=relu.family._with_leak(leak))
        tables.append(trials(dataset, experiment, methods, range(n_trials))[TRIALS])
    return pd.concat(tables)
