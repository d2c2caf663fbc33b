"""Times one fold of the grid search (the paper's "screen"), in randfeat and in scikit-learn."""

import numpy as np
from sklearn.model_selection import GridSearchCV

from benchmarks import peers
from benchmarks.common import REAL, dataset, experiment, race
from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.screen import SearchTask, folds, grid_search

#: To save time, scikit-learn runs only at the authors' γ and at these offsets from their log10
#: learning rate. Its time is then scaled up to the whole grid.
_SAMPLE = (-0.5, 0.0)


def run(repeats: int) -> TextTable:
    rows = [row for name in REAL for row in _one(name, repeats)]
    caption = (
        "One fold's whole grid with Fourier features. scikit-learn is timed on "
        f"{len(_SAMPLE)} grid points and scaled to the grid; each accuracy is the best at those "
        "points."
    )
    return TextTable(["data set", "tool", "seconds", "accuracy", "time ÷ ours"], rows, caption)


def _one(name: str, repeats: int) -> list[list[str]]:
    """Time each tool's grid search `repeats` times on the data set `name`; return table rows."""
    data, settings = dataset(name), experiment(name)
    gamma, rate = settings.pinned["fourier"]
    rates = [rate + offset for offset in _SAMPLE]
    points = [peers.sklearn_parameters(settings, (gamma, rate)) for rate in rates]
    train, held = folds(settings, len(data.y_train))[0]
    x, y = data.x_train, data.y_train
    model, kept = peers.sklearn_model(data, settings, (gamma, rate)), {}

    def ours() -> float:
        rows = grid_search(
            data, settings, [SearchTask("fourier", 0, g) for g in settings.log10_gamma]
        )
        return rows[(rows.log10_gamma == gamma) & rows.log10_rate.isin(rates)].accuracy.max()

    def grid_search_cv() -> float:
        sample = [{key: [value] for key, value in point.items()} for point in points]
        return GridSearchCV(model, sample, cv=[(train, held)], refit=False).fit(x, y).best_score_

    def features() -> None:
        kept.update(train=model[0].fit_transform(x[train]), held=model[0].transform(x[held]))

    def descents() -> float:
        fitted = (model.set_params(**point)[1].fit(kept["train"], y[train]) for point in points)
        return np.max([sgd.score(kept["held"], y[held]) for sgd in fitted])

    grid_search(data, settings, [SearchTask("fourier", 0, gamma)])  # warm-up
    timed = race({f.__name__: f for f in (ours, grid_search_cv, features, descents)}, repeats)
    n_gammas = len(settings.log10_gamma)
    scale = n_gammas * len(settings.log10_rate) / len(points)
    sides = {
        "randfeat": timed["ours"],
        "GridSearchCV": (scale * timed["grid_search_cv"][0], timed["grid_search_cv"][1]),
        "scikit-learn, features once a γ": (
            n_gammas * timed["features"][0] + scale * timed["descents"][0],
            timed["descents"][1],
        ),
    }
    return [
        [name, side, f"{seconds:.1f}", f"{accuracy:.3f}", f"{seconds / timed['ours'][0]:.1f}"]
        for side, (seconds, accuracy) in sides.items()
    ]
