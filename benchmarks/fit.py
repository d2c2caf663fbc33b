"""Times one fit and prediction of the paper's Fourier model, in randfeat and in other tools."""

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
    caption = "One fit and prediction with Fourier features, at the authors' hyperparameters."
    return TextTable(["data set", "tool", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    """Time every tool `repeats` times on the data set `name`, and return the table's rows."""
    data, settings = dataset(name), experiment(name)
    point = settings.pinned["fourier"]
    method = ChosenMethod("fourier", FAMILIES["fourier"], point)

    def ours() -> float:  # a trial, without measuring sparsity, which the other tools do not do
        features, weights = fit_trial(data, settings, method, 0)
        scores = training.scores(features, weights, data.x_test)
        return training.accuracies(weights, scores, data.y_test)[0]

    warm_up(data, settings, method)
    sides = {
        "randfeat": ours,
        "scikit-learn": partial(peers.sklearn_fit, data, settings, point),
        "Keras": peers.keras_fitter(data, settings, point),
        "NumPy loop": partial(peers.numpy_fit, data, settings, point),
    }
    if sgd.can_keep(len(data.y_train), settings.n_features, settings.cache_bytes):
        sides["NumPy loop, features kept"] = partial(sides["NumPy loop"], keep=True)
    timed = race(sides, repeats)
    return [
        [name, side, f"{seconds:.2f}", f"{accuracy:.3f}", f"{seconds / timed['randfeat'][0]:.1f}"]
        for side, (seconds, accuracy) in timed.items()
    ]
