"""What each idea of the tuned track is worth, on rows held out from the training part.

    RANDFEAT_DATA=FOLDER python -m benchmarks.tuned_choices

Prints the evidence for the defaults in docs/tuned.md: ReLU / Fourier accuracy, one draw each.
No test row is read.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.common import real_folder
from randfeat import RandomFeaturesClassifier
from randfeat._core import runtime
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import GENERATORS, load

#: Set → N.
SETS = {"strips": 20, "checkboard": 20, "adult": 300, "mnist": 300, "covtype": 300}
ROWS = 10_000


def accuracy(data: Dataset, method: str, n: int, **given: Any) -> float:
    model = RandomFeaturesClassifier(method, n_components=n, tol=1e-3, random_state=0)
    model.set_params(**{"sampling": "uniform", **given}).fit(data.x_train, data.y_train)
    return model.score(data.x_test, data.y_test)


def ideas(data: Dataset, method: str, n: int) -> Iterator[tuple[str, float]]:
    rough = RandomFeaturesClassifier(
        method, n_components=n, solver="ridge", sampling="uniform", random_state=0
    ).fit(data.x_train, data.y_train)

    def run(**given: Any) -> float:
        return accuracy(data, method, n, scaling=rough.scaling_, **given)

    standardised = data.standardised()
    yield "SGD, all standardised", accuracy(standardised, method, n, scaling="none", solver="sgd")
    yield "Logistic, all standardised", accuracy(standardised, method, n, scaling="none")
    yield "Ridge", rough.score(data.x_test, data.y_test)
    yield "Logistic", run()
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
            cells.setdefault(idea, []).append(f"{relu:.3f} / {fourier:.3f}")
    for idea, row in {"": list(SETS), "---": ["---"] * len(SETS), **cells}.items():
        print("|", " | ".join([idea, *row]), "|")


if __name__ == "__main__":
    main()
