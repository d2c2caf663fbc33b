"""One trial's fit and prediction, against the peers."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.common import CONFIG, REAL, dataset, experiment, race
from randfeat._core import outputs, sgd
from randfeat._experiments import fitting
from randfeat._studies.paper.trials import Contender, warm_up
from randfeat._presentation.table import Grid


def run(repeats: int) -> Grid:
    rows = [row for name in REAL for row in _one(name, repeats)]
    caption = "One fit and prediction with Fourier features, at the authors' cell."
    return Grid(["set", "side", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    data, settings, cell = dataset(name), experiment(name), CONFIG.pinned(name)["fourier"]

    def ours() -> float:  # a trial without its count of zeros, which no peer makes
        x, y, rng = data.x_train, data.y_train, np.random.default_rng(0)
        drawn = fitting.draw(settings, "fourier", rng, x.shape[1], y, data.n_classes)
        weights = fitting.fit(drawn, x, cell[0], np.array([10 ** cell[1]]), settings.cache_bytes)
        scores = outputs.scores(drawn.features.at(10 ** cell[0]), data.x_test, weights[0])
        return fitting.accuracies(weights, scores, data.y_test)[0]

    warm_up(data, Contender(settings, "fourier", cell))
    sides = {
        "randfeat": ours,
        "scikit-learn": partial(peers.sklearn_fit, data, settings, cell),
        "Keras": peers.keras_fitter(data, settings, cell),
        "NumPy loop": partial(peers.numpy_fit, data, settings, cell),
    }
    if sgd.fits(len(data.y_train), settings.n_features, settings.cache_bytes):
        sides["NumPy loop, features kept"] = partial(sides["NumPy loop"], keep=True)
    timed = race(sides, repeats)
    return [
        [name, side, f"{seconds:.2f}", f"{accuracy:.3f}", f"{seconds / timed['randfeat'][0]:.1f}"]
        for side, (seconds, accuracy) in timed.items()
    ]
