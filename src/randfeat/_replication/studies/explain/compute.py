"""The job that computes the eigenvalues of the features' second-moment matrix.

The largest eigenvalue limits SGD's learning rate, so a spectrum that falls steeply means slow
training.
"""

import numpy as np
import pandas as pd

from randfeat._core.backend import Array
from randfeat._core.preconditioner import second_moments
from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol.experiment import Data, Experiments, chosen_methods, set_up
from randfeat._replication.protocol.settings import Experiment
from randfeat._replication.protocol.trials import ChosenMethod, draw_trial

#: The largest number of eigenvalues to store for a curve, a round number that keeps the table
#: small. Their ranks are evenly spaced on a logarithmic scale.
_RANKS = 60


def spectra(
    experiments: Experiments, data: Data, screen: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Tabulate the eigenvalues of Σ = E[φ(x) φ(x)ᵀ] for each method's features φ, largest first.

    The features are those of the method's first trial, at the bandwidth that the grid search
    `screen` chose. Only a logarithmically spaced selection of ranks is kept, each with the trace of
    Σ.
    """
    tables = []
    for experiment, dataset in set_up(experiments, data):
        ranks = np.unique(np.geomspace(1, experiment.n_features, _RANKS).round().astype(int))
        for name, method in chosen_methods(experiment, screen).items():
            values = _eigenvalues(dataset, experiment, method)
            columns = {"rank": ranks, "eigenvalue": values[ranks - 1], "trace": values.sum()}
            tables.append(pd.DataFrame({"dataset": experiment.dataset, "method": name} | columns))
    return pd.concat(tables)


def _eigenvalues(data: Dataset, experiment: Experiment, method: ChosenMethod) -> Array:
    drawn = draw_trial(data, experiment, method, 0)
    features = drawn.features.at(10 ** method.grid_point[0])
    moments = second_moments(lambda rows: features(data.x_train[rows]), drawn.moment_rows)
    return np.linalg.eigvalsh(moments)[::-1]
