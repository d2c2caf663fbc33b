"""One trial's fit and prediction, against the peers."""

from functools import partial

from benchmarks import peers
from benchmarks.common import REAL, dataset, experiment, race
from randfeat._core import sgd
from randfeat._core.families import FAMILIES
from randfeat._presentation.table import TextTable
from randfeat._replication.protocol import training
from randfeat._replication.protocol.trials import ChosenMethod, fit_trial, warm_up


def run(repeats: int) -> TextTable:
    rows = [row for name in REAL for row in _one(name, repeats)]
    caption = "One fit and prediction with Fourier features, at the authors' cell."
    return TextTable(["set", "side", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    data, settings = dataset(name), experiment(name)
    cell = settings.pinned["fourier"]
    method = ChosenMethod("fourier", FAMILIES["fourier"], cell)

    def ours() -> float:  # a trial without its count of zeros, which no peer makes
        features, weights = fit_trial(data, settings, method, 0)
        scores = training.scores(features, weights, data.x_test)
        return training.accuracies(weights, scores, data.y_test)[0]

    warm_up(data, settings, method)
    sides = {
        "randfeat": ours,
        "scikit-learn": partial(peers.sklearn_fit, data, settings, cell),
        "Keras": peers.keras_fitter(data, settings, cell),
        "NumPy loop": partial(peers.numpy_fit, data, settings, cell),
    }
    if sgd.can_keep(len(data.y_train), settings.n_features, settings.cache_bytes):
        sides["NumPy loop, features kept"] = partial(sides["NumPy loop"], keep=True)
    timed = race(sides, repeats)
    return [
        [name, side, f"{seconds:.2f}", f"{accuracy:.3f}", f"{seconds / timed['randfeat'][0]:.1f}"]
        for side, (seconds, accuracy) in timed.items()
    ]
