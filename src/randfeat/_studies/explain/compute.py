"""One method's stages on one set, from the protocol's SGD to the exact kernel.

The rows, the bandwidths and the exact kernel machine are the comparison's. In a repeat all stages
have the same rows. All but the exact kernel have the paper's loss, and the same first N features.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from randfeat._comparison.methods import ExactKernel, Setting, settings_text
from randfeat._comparison.repeats import run_repeat
from randfeat._comparison.splits import Sample
from randfeat._core.backend import Array
from randfeat._core.features import FeatureMap, draw_features, feature_map
from randfeat._datasets.dataset import Dataset
from randfeat._progress import listening, track
from randfeat._seeds import random_state, stream
from randfeat._studies.comparison.compute import pooled
from randfeat._studies.explain.admm import minimise_within
from randfeat._studies.paper import screen, training
from randfeat._studies.paper.choice import choose
from randfeat._studies.paper.experiment import with_defaults
from randfeat._studies.paper.settings import Experiment

#: The bounds among which "free" and "wide" choose, as multiples of the protocol's radius. The
#: largest is as good as none, but keeps the weights of a separable sample finite.
_BOUNDS = np.array([0.01, 0.1, 1, 1000])


class Stage(NamedTuple):
    stage: str
    #: 0 for the exact kernel.
    n_features: int
    #: On the test rows.
    accuracy: float
    settings: Setting
    #: The ends of the grid at which those lie, as in the comparison. The screen's are not kept.
    edges: str = ""


class _Search(NamedTuple):
    """A grid that is fitted to the first `rows` training rows, and validated on the others."""

    gammas: list[float]
    radii: Array
    rows: int
    train: Sample
    test: Sample


def stages(data: Dataset, design: Mapping[str, Any], settings: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each stage of each repeat. `design` has the set's name, the seed and the sizes."""
    whole, (sample, splits, seed) = with_defaults(settings, data), pooled(data, design)
    rows = []
    for repeat, (train, test) in enumerate(track("Repeats", splits.repeats)):
        own = whole.model_copy(update={"seed": random_state(seed, "explain", repeat)})
        with listening(None):
            found = list(_repeat(own, design, len(data.y_train), sample[train], sample[test]))
        sizes = {"train_rows": len(train), "test_rows": len(test), "overlap": splits.overlap}
        rows += [stage._asdict() | sizes | {"repeat": repeat} for stage in found]
    table = pd.DataFrame(rows).assign(dataset=whole.dataset, method=whole.methods[0])
    return table.assign(settings=table["settings"].map(settings_text))


def _repeat(
    experiment: Experiment, design: Mapping[str, Any], all_rows: int, train: Sample, test: Sample
) -> Iterator[Stage]:
    (name,), size = experiment.methods, experiment.n_features
    family = training.family_of(experiment, name)
    screening, fitting = _sgd_settings(experiment, design["sgd_keeps"], all_rows, len(train))
    subset = Dataset(train.x, train.y, test.x, test.y)
    drawn = training.draw(fitting, family, stream(experiment.seed, name), subset, train.y)
    yield _sgd(screening, design["screened_folds"], drawn, subset)

    machine, search_rows = ExactKernel(name, family), min(design["search_rows"], len(train) // 2)
    gammas = [point["gamma"] for point in machine.candidates(train.x)]
    search = _Search(gammas, experiment.radius * _BOUNDS, search_rows, train, test)
    yield from _minimised(drawn, search, {"radius": _BOUNDS == 1, "free": _BOUNDS > 0})
    if design["last_stage"] == "free":
        return

    wide = widened(drawn.features, design["widening"] * size, stream(experiment.seed, name, "wide"))
    yield from _minimised(drawn._replace(features=wide), search, {"wide": _BOUNDS > 0})
    if design["last_stage"] == "exact" and machine.has_kernel:
        outcome = run_repeat(machine, 0, 0, train, test, experiment.seed, search_rows)
        yield Stage("exact", 0, outcome.score, outcome.settings, outcome.edges)


def widened(first: FeatureMap, size: int, rng: np.random.Generator) -> FeatureMap:
    """`size` features of the same family, which begin with those given."""
    more = draw_features(first.family, rng, len(first.weights), size - first.size)
    weights, biases = np.hstack([first.weights, more.weights]), np.r_[first.biases, more.biases]
    return feature_map(first.family, weights, biases)


def _sgd_settings(
    experiment: Experiment, keeps: str, all_rows: int, n_rows: int
) -> tuple[Experiment, Experiment]:
    """The screen's settings and the fit's, on `n_rows` of a set's `all_rows` training rows."""

    def in_place_of(rows: int) -> Experiment:
        passes = max(1, rows / n_rows) if keeps == "steps" else 1
        return experiment.model_copy(update={"epochs": round(passes * experiment.epochs)})

    return in_place_of(min(experiment.subset, all_rows)), in_place_of(all_rows)


def _sgd(experiment: Experiment, n_folds: int, drawn: training.Draw, subset: Dataset) -> Stage:
    """The protocol: a screen of its own, unless the method is pinned, and one trial."""
    units = [unit for unit in screen.units(experiment) if unit.fold < n_folds]
    cells = choose(screen.screen(subset, experiment, units)) | experiment.pinned
    log10_gamma, log10_rate = cells[experiment.methods[0]]
    features, weights = training.fit(
        drawn, subset.x_train, log10_gamma, [log10_rate], experiment.cache_bytes
    )
    (accuracy,) = _accuracies(features, weights, subset.x_test, subset.y_test)
    settings = {"gamma": 10**log10_gamma / 2, "rate": 10.0**log10_rate}
    return Stage("sgd", features.size, accuracy, settings)


def _minimised(
    drawn: training.Draw, search: _Search, allowed: Mapping[str, Array]
) -> Iterator[Stage]:
    """For each stage, the least loss within whichever of its `allowed` radii validates best."""
    gammas, radii, search_rows, train, test = search

    def fit_and_score(gamma: float, radii: Array, n_rows: int, scored: Sample) -> Array:
        features = drawn.features.at(2 * gamma)
        phi = np.asarray(features(train.x[:n_rows]))
        weights = minimise_within(drawn.descent.loss, phi, drawn.targets[:n_rows], radii)
        return _accuracies(features, weights.astype(np.float32), scored.x, scored.y)

    validated = np.array(
        [fit_and_score(gamma, radii, search_rows, train[search_rows:]) for gamma in gammas]
    )
    for stage, mask in allowed.items():
        row, column = np.unravel_index(np.argmax(validated * mask), validated.shape)
        (accuracy,) = fit_and_score(gammas[row], radii[[column]], len(train), test)
        settings = {"gamma": gammas[row], "radius": float(radii[column])}
        ends = {
            "smallest gamma": row == 0,
            "largest gamma": row == len(gammas) - 1,
            "smallest radius": column == 0,
        }
        edges = ",".join(end for end, is_chosen in ends.items() if is_chosen)
        yield Stage(stage, drawn.features.size, accuracy, settings, edges)


def _accuracies(features: FeatureMap, weights: Array, x: Array, y: Array) -> Array:
    return training.accuracies(weights, training.scores(features, weights, x), y)
