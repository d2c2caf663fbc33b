"""The spectra of the features' second moments."""

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.preconditioner import second_moments
from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol.experiment import Data, Experiments, chosen_methods, set_up
from randfeat._replication.protocol.settings import Experiment
from randfeat._replication.protocol.trials import ChosenMethod, draw_trial

#: Eigenvalues are kept at about so many ranks, evenly spaced on a logarithmic scale.
_RANKS = 60


def spectra(
    experiments: Experiments, data: Data, screen: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The eigenvalues of the Σ that would precondition each method's first trial, largest first."""
    tables = []
    for experiment, own_data in set_up(experiments, data):
        ranks = np.unique(np.geomspace(1, experiment.n_features, _RANKS).round().astype(int))
        for name, method in chosen_methods(experiment, screen).items():
            values = _eigenvalues(own_data, experiment, method)
            columns = {"rank": ranks, "eigenvalue": values[ranks - 1], "trace": values.sum()}
            tables.append(pd.DataFrame({"dataset": experiment.dataset, "method": name} | columns))
    return pd.concat(tables)


def _eigenvalues(data: Dataset, experiment: Experiment, method: ChosenMethod) -> Array:
    drawn = draw_trial(data, experiment, method, 0)
    features = drawn.features.at(10 ** method.cell[0])
    moments = second_moments(lambda rows: features(data.x_train[rows]), drawn.moment_rows)
    return np.linalg.eigvalsh(moments)[::-1]
