"""The jobs that time many short fits, from which the paper's two claims on speed are judged."""

import time

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._datasets.dataset import Dataset
from randfeat._progress import track
from randfeat._replication.protocol import training
from randfeat._replication.protocol.experiment import (
    Data,
    Experiments,
    chosen_methods,
    is_synthetic,
    set_up,
)
from randfeat._replication.protocol.settings import Experiment, GridPoint
from randfeat._replication.protocol.trials import nonzero_fraction
from randfeat._replication.studies.verdicts.settings import NO_ZEROS, SHORT_FITS
from randfeat._seeds import stream


def short_fits(
    experiments: Experiments,
    rounds: int,
    rows: int,
    synthetic_rows: int,
    data: Data,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Time `rounds` rounds of short fits for each experiment, and return one row for each fit.

    A round fits ReLU features, Fourier features, and ReLU features without zeros, on a random
    sample of `synthetic_rows` rows of a synthetic data set or `rows` rows of a real one. `screen`
    holds the results of the grid search, which give each method's bandwidth and learning rate.
    """
    tables = []
    for experiment, dataset in set_up(experiments, data):
        n_rows = synthetic_rows if is_synthetic(experiment.recipe) else rows
        tables.append(_rounds(dataset, experiment, screen, rounds, n_rows))
    return pd.concat(tables)


def _rounds(
    data: Dataset, experiment: Experiment, screen: pd.DataFrame | None, rounds: int, n_rows: int
) -> pd.DataFrame:
    """Time a fit and a prediction of each method, and of ReLU without zeros, `rounds` times.

    Each round takes `n_rows` new random rows and new features, and runs its fits in random order,
    at the hyperparameters that the grid search `screen` chose. The feature matrix is cached if a
    full-size trial would cache it, and otherwise computed for each batch. Drawing the features is
    not timed, since it would be a far larger share of a short fit than of a full one.
    """
    methods = chosen_methods(experiment, screen)
    kept = sgd.can_keep(len(data.y_train), experiment.n_features, experiment.cache_bytes)
    cache_bytes = experiment.cache_bytes if kept else 0
    rows = []
    for number in track("Short fits", range(-1, rounds) if rounds else []):  # round −1 warms up
        rng = stream(experiment.seed, experiment.dataset, "short fits", number)
        sample = data.sample(rng, max(n_rows, experiment.batch_size))
        fits = {
            name: (
                training.draw(experiment, method.family, rng, data, sample.y_train),
                method.grid_point,
            )
            for name, method in methods.items()
        }
        drawn, point = fits["relu"]
        all_x = np.vstack([sample.x_train, sample.x_test])
        fits[NO_ZEROS] = without_zeros(drawn, all_x, point[0]), point
        order = rng.permutation(list(fits))
        timed = {name: _timed_fit(*fits[name], sample, cache_bytes) for name in order}
        for name, (features, *seconds) in timed.items():
            nonzero = nonzero_fraction(features, sample.x_test[:100])
            rows.append((experiment.dataset, name, number, len(sample.y_train), *seconds, nonzero))
    return pd.DataFrame(rows, columns=SHORT_FITS).query("round >= 0")


def _timed_fit(
    drawn: training.Draw, point: GridPoint, data: Dataset, cache_bytes: int
) -> tuple[FeatureMap, float, float]:
    """Train on `data` and predict its test part, and measure the CPU time of each step.

    `drawn` holds the fit's random draws, `point` is (log₁₀ γ, log₁₀ learning rate), and
    `cache_bytes` limits the memory for caching the feature matrix. Returns the feature map, the
    seconds of training and the seconds of prediction.
    """
    began = time.process_time()
    features, weights = training.fit(drawn, data.x_train, point[0], [point[1]], cache_bytes)
    trained = time.process_time()
    decode(training.scores(features, weights, data.x_test))
    return features, trained - began, time.process_time() - trained


def without_zeros(drawn: training.Draw, x: Array, log10_gamma: float) -> training.Draw:
    """Copy the ReLU features in `drawn`, with biases so large that none is zero on any row of `x`.

    The biases are set for the bandwidth γ = 10^`log10_gamma`.
    """
    # w has length at most 1, so w·x is at least −‖x‖.
    reach = 1 + np.linalg.norm(x, axis=1).max()
    shift = drawn.features.at(10**log10_gamma).shift
    biases = np.full(drawn.features.size, reach / shift, dtype=np.float32)
    return drawn._replace(features=drawn.features._replace(biases=biases))
