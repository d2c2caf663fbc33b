"""What each idea of the tuned track is worth, on rows held out from the training part.

    RANDFEAT_DATA=FOLDER python -m benchmarks.tuned_choices

Prints the table of docs/tuned.md: ReLU / Fourier accuracy, one draw each. No test row is read.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.stats import ortho_group

from benchmarks.common import real_folder
from randfeat import FeatureFamily, RandomFeaturesClassifier
from randfeat._core import runtime
from randfeat._core.families import FAMILIES
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import GENERATORS, load

#: Set → N.
SETS = {"strips": 20, "checkboard": 20, "adult": 300, "mnist": 300, "covtype": 300}
ROWS = 10_000


def accuracy(
    data: Dataset, method: str, n: int, draw: Callable | None = None, **given: Any
) -> float:
    """With `draw` in place of the paper's draw, if one is given."""
    family: str | FeatureFamily = method
    if draw:
        family = type("Changed", (type(FAMILIES[method]),), {"draw": staticmethod(draw)})()
    model = RandomFeaturesClassifier(family, n_components=n, tol=1e-3, random_state=0)
    model.set_params(**{"sampling": "uniform", **given}).fit(data.x_train, data.y_train)
    return model.score(data.x_test, data.y_test)


def ideas(data: Dataset, method: str, n: int) -> Iterator[tuple[str, float]]:
    plain = FAMILIES[method].draw
    rough = RandomFeaturesClassifier(
        method, n_components=n, solver="ridge", sampling="uniform", random_state=0
    ).fit(data.x_train, data.y_train)
    scaled = (data.x_train - rough.center_) / rough.scale_

    def orthogonal(rng: np.random.Generator, d: int, count: int) -> tuple[Any, Any]:
        weights, biases = plain(rng, d, count)
        frames = np.hstack([ortho_group.rvs(d, random_state=rng) for _ in range(0, count, d)])
        return frames[:, :count] * np.linalg.norm(weights, axis=0), biases

    def through_rows(rng: np.random.Generator, d: int, count: int) -> tuple[Any, Any]:
        weights, _ = plain(rng, d, count)
        # An estimator first tries a family out with another d than the data's.
        rows = np.resize(rng.choice(scaled, count), (count, d))
        return weights, -np.sum(rows.T * weights, axis=0)

    def run(**given: Any) -> float:
        return accuracy(data, method, n, scaling=rough.scaling_, **given)

    standardised = data.standardised()
    yield "SGD, all standardised", accuracy(standardised, method, n, scaling="none", solver="sgd")
    yield "Logistic, all standardised", accuracy(standardised, method, n, scaling="none")
    yield "Ridge", rough.score(data.x_test, data.y_test)
    yield "Logistic", run()
    yield "+ orthogonal draws", run(draw=orthogonal)
    yield "+ bends through rows", run(draw=through_rows, gamma=0.5) if method == "relu" else np.nan
    for sampling in ("pairs", "sparse"):
        yield f"+ {sampling}", run(sampling=sampling)
    yield "+ a pool", run(sampling="auto", pool=200 if n < 100 else 4)


def main() -> None:
    runtime.start()
    cells: dict[str, list[str]] = {}
    for name, n in SETS.items():
        whole = load(name, folder=None if name in GENERATORS else real_folder() / name)
        fit, held = (
            np.random.default_rng(0).permutation(len(whole.y_train))[: 2 * ROWS].reshape(2, -1)
        )
        x, y = whole.x_train, whole.y_train
        data = Dataset(x[fit], y[fit], x[held], y[held])
        both = zip(ideas(data, "relu", n), ideas(data, "fourier", n), strict=True)
        for (idea, relu), (_, fourier) in both:
            cells.setdefault(idea, []).append(f"{relu:.3f} / {fourier:.3f}".replace("nan", "–"))
    for idea, row in {"": list(SETS), "---": ["---"] * len(SETS), **cells}.items():
        print("|", " | ".join([idea, *row]), "|")


if __name__ == "__main__":
    main()
