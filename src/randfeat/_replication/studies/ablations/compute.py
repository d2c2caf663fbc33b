"""The timing of ReLU against activations that have no zeros."""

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
    """Trials of the methods, in turns with ReLU's own draws under each named leak."""
    tables = []
    for experiment, own_data in set_up(experiments, data):
        methods = chosen_methods(experiment, screen)
        relu = methods["relu"]
        for label, leak in leaks:
            methods[label] = relu._replace(family=relu.family._with_leak(leak))
        tables.append(trials(own_data, experiment, methods, range(n_trials))[TRIALS])
    return pd.concat(tables)
