"""One trial's fit and prediction, against the peers."""

from functools import partial

from benchmarks import peers
from benchmarks.common import CONFIG, REAL, dataset, experiment, race
from randfeat._core.sgd import fits
from randfeat._experiments.trials import Contender, trial, warm_up
from randfeat._reporting.grid import Grid


def run(repeats: int) -> Grid:
    rows = [row for name in REAL for row in _one(name, repeats)]
    caption = "One fit and prediction with Fourier features, at the authors' cell."
    return Grid(["set", "side", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    data, settings, cell = dataset(name), experiment(name), CONFIG.pinned(name)["fourier"]
    ours = Contender(settings, "fourier", cell)
    warm_up(data, ours)
    sides = {
        "randfeat": lambda: trial(data, ours, 0)["accuracy"],
        "scikit-learn": partial(peers.sklearn_fit, data, settings, cell),
        "Keras": peers.keras_fitter(data, settings, cell),
        "NumPy loop": partial(peers.numpy_fit, data, settings, cell),
    }
    if fits(len(data.y_train), settings.n_features, settings.cache_bytes):
        sides["NumPy loop, features kept"] = partial(sides["NumPy loop"], keep=True)
    timed = race(sides, repeats)
    return [
        [name, side, f"{seconds:.2f}", f"{accuracy:.3f}", f"{seconds / timed['randfeat'][0]:.1f}"]
        for side, (seconds, accuracy) in timed.items()
    ]
