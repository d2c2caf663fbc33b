"""The screen of one fold, against scikit-learn."""

import numpy as np
from sklearn.model_selection import GridSearchCV

from benchmarks import peers
from benchmarks.common import REAL, dataset, experiment, race
from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.screen import Unit, folds, screen

#: The peers are timed at the authors' γ and these offsets from their rate, then scaled up.
_SAMPLE = (-0.5, 0.0)


def run(repeats: int) -> TextTable:
    rows = [row for name in REAL for row in _one(name, repeats)]
    caption = (
        f"One fold's whole grid with Fourier features. The peers are timed on {len(_SAMPLE)} cells "
        "and scaled to the grid; each accuracy is the best in those cells."
    )
    return TextTable(["set", "side", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    data, settings = dataset(name), experiment(name)
    gamma, rate = settings.pinned["fourier"]
    rates = [rate + offset for offset in _SAMPLE]
    cells = [peers.sklearn_cell(settings, (gamma, rate)) for rate in rates]
    train, held = folds(settings, len(data.y_train))[0]
    x, y = data.x_train, data.y_train
    model, kept = peers.sklearn_model(data, settings, (gamma, rate)), {}

    def ours() -> float:
        rows = screen(data, settings, [Unit("fourier", 0, g) for g in settings.log10_gamma])
        return rows[(rows.log10_gamma == gamma) & rows.log10_rate.isin(rates)].accuracy.max()

    def grid_search() -> float:
        sample = [{key: [value] for key, value in cell.items()} for cell in cells]
        return GridSearchCV(model, sample, cv=[(train, held)], refit=False).fit(x, y).best_score_

    def features() -> None:
        kept.update(train=model[0].fit_transform(x[train]), held=model[0].transform(x[held]))

    def descents() -> float:
        fitted = (model.set_params(**cell)[1].fit(kept["train"], y[train]) for cell in cells)
        return np.max([sgd.score(kept["held"], y[held]) for sgd in fitted])

    screen(data, settings, [Unit("fourier", 0, gamma)])  # warm-up
    timed = race({f.__name__: f for f in (ours, grid_search, features, descents)}, repeats)
    n_gammas = len(settings.log10_gamma)
    scale = n_gammas * len(settings.log10_rate) / len(cells)
    sides = {
        "randfeat": timed["ours"],
        "GridSearchCV": (scale * timed["grid_search"][0], timed["grid_search"][1]),
        "scikit-learn, features once a γ": (
            n_gammas * timed["features"][0] + scale * timed["descents"][0],
            timed["descents"][1],
        ),
    }
    return [
        [name, side, f"{seconds:.1f}", f"{accuracy:.3f}", f"{seconds / timed['ours'][0]:.1f}"]
        for side, (seconds, accuracy) in sides.items()
    ]
