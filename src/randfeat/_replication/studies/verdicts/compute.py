"""The many short timed fits behind the verdicts on speed."""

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
    """The rounds of each experiment, with `synthetic_rows` on a synthetic set and else `rows`."""
    tables = []
    for experiment, own_data in set_up(experiments, data):
        n_rows = synthetic_rows if is_synthetic(experiment.recipe) else rows
        tables.append(_rounds(own_data, experiment, screen, rounds, n_rows))
    return pd.concat(tables)


def _rounds(
    data: Dataset, experiment: Experiment, screen: pd.DataFrame | None, rounds: int, n_rows: int
) -> pd.DataFrame:
    """Time a fit and a prediction of each method, and of ReLU without zeros, in each round.

    A round takes new random rows and new features, and runs its fits in random order. The features
    are kept or computed for each batch just as in a full trial. Drawing them is not timed, since
    it would be a far larger share of a short fit than of a full one.
    """
    methods = chosen_methods(experiment, screen)
    kept = sgd.can_keep(len(data.y_train), experiment.n_features, experiment.cache_bytes)
    cache_bytes, rows = experiment.cache_bytes * kept, []
    for number in track("Short fits", range(-1, rounds) if rounds else []):  # round −1 warms up
        rng = stream(experiment.seed, experiment.dataset, "short fits", number)
        few = data.sample(rng, max(n_rows, experiment.batch_size))
        fits = {
            name: (training.draw(experiment, method.family, rng, data, few.y_train), method.cell)
            for name, method in methods.items()
        }
        drawn, cell = fits["relu"]
        fits[NO_ZEROS] = without_zeros(drawn, np.vstack([few.x_train, few.x_test]), cell[0]), cell
        order = rng.permutation(list(fits))
        timed = {name: _timed_fit(*fits[name], few, cache_bytes) for name in order}
        for name, (features, *seconds) in timed.items():
            nonzero = nonzero_fraction(features, few.x_test[:100])
            rows.append((experiment.dataset, name, number, len(few.y_train), *seconds, nonzero))
    return pd.DataFrame(rows, columns=SHORT_FITS).query("round >= 0")


def _timed_fit(
    drawn: training.Draw, cell: GridPoint, data: Dataset, cache_bytes: int
) -> tuple[FeatureMap, float, float]:
    """The features, and the CPU seconds of training and of prediction."""
    began = time.process_time()
    features, weights = training.fit(drawn, data.x_train, cell[0], [cell[1]], cache_bytes)
    trained = time.process_time()
    decode(training.scores(features, weights, data.x_test))
    return features, trained - began, time.process_time() - trained


def without_zeros(drawn: training.Draw, x: Array, log10_gamma: float) -> training.Draw:
    """The same ReLU features, with their biases raised until each is positive on all of `x`."""
    # w has length at most 1, so w·x is at least −‖x‖.
    reach = 1 + np.linalg.norm(x, axis=1).max()
    shift = drawn.features.at(10**log10_gamma).shift
    biases = np.full(drawn.features.size, reach / shift, dtype=np.float32)
    return drawn._replace(features=drawn.features._replace(biases=biases))
