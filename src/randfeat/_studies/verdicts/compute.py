"""The measurements behind the verdicts: many more trials, and many short timed fits."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array
from randfeat._core.features import FeatureMap
from randfeat._core.losses import decode
from randfeat._datasets.dataset import Dataset
from randfeat._progress import track
from randfeat._seeds import stream
from randfeat._studies.paper import training
from randfeat._studies.paper.experiment import chosen_methods, with_defaults
from randfeat._studies.paper.settings import Cell
from randfeat._studies.paper.trials import draw_trial, nonzero_fraction
from randfeat._studies.verdicts.settings import MORE_TRIALS, NO_ZEROS, SHORT_FITS


def more_trials(
    data: Dataset, screen: pd.DataFrame, settings: Mapping[str, Any], numbers: Sequence[int]
) -> pd.DataFrame:
    """Trials just like Table 1's, of which only the accuracy is kept.

    They are not timed, so each step computes its batch's features. On a set in the plane that is
    quicker than to fetch them: the inputs stay in the processor's cache, and the features do not.
    """
    experiment = with_defaults(settings, data)
    methods, rows = chosen_methods(experiment, screen), []
    for number in track("Further trials", numbers):
        for method in methods.values():
            drawn = draw_trial(data, experiment, method, number)
            features, rates = drawn.features.at(10 ** method.cell[0]), 10.0 ** np.r_[method.cell[1]]
            shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
            weights = sgd.descend(data.x_train, *shared, features=features)
            scores = training.scores(features, weights, data.x_test)
            (accuracy,) = training.accuracies(weights, scores, data.y_test)
            rows.append((experiment.dataset, method.name, number, accuracy))
    return pd.DataFrame(rows, columns=MORE_TRIALS)


def short_fits(
    data: Dataset, screen: pd.DataFrame, settings: Mapping[str, Any], rounds: int, n_rows: int
) -> pd.DataFrame:
    """Time a fit and a prediction of each method, and of ReLU without zeros, in each round.

    A round takes new random rows and new features, and runs its fits in random order. The features
    are kept or computed for each batch just as in a full trial. Drawing them is not timed, since
    it would be a far larger share of a short fit than of a full one.
    """
    experiment = with_defaults(settings, data)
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
    drawn: training.Draw, cell: Cell, data: Dataset, cache_bytes: int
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
