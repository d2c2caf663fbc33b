"""Measures what each technique of the tuned study adds to the paper's way of training.

    RANDFEAT_DATA=FOLDER python -m benchmarks.tuned_choices

It prints the evidence for the defaults in docs/tuned.md: the accuracy of ReLU / Fourier features,
from one draw each. The scores come from rows held out of the training set, so no test row is used.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.common import real_folder
from randfeat import RandomFeaturesClassifier
from randfeat._core import runtime
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import GENERATORS, load

#: The number of features for each data set.
N_FEATURES = {"strips": 20, "checkboard": 20, "adult": 300, "mnist": 300, "covtype": 300}
#: The number of rows to fit, and also to hold out: a round number that bounds the time.
ROWS = 10_000


def accuracy(data: Dataset, method: str, n: int, **given: Any) -> float:
    """Fit `n` features of the family `method` to `data`, and return the test accuracy.

    `given` holds further arguments of `RandomFeaturesClassifier`.
    """
    model = RandomFeaturesClassifier(method, n_components=n, tol=1e-3, random_state=0)
    model.set_params(**{"sampling": "uniform", **given}).fit(data.x_train, data.y_train)
    return model.score(data.x_test, data.y_test)


def ideas(data: Dataset, method: str, n: int) -> Iterator[tuple[str, float]]:
    """Yield the name and the test accuracy on `data` of each way to train, starting with plain SGD.

    Every model has `n` features of the family `method`, such as "relu".
    """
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
    entries: dict[str, list[str]] = {}
    for name, n in N_FEATURES.items():
        whole = load(name, folder=None if name in GENERATORS else real_folder() / name)
        fit, held = (
            np.random.default_rng(0).permutation(len(whole.y_train))[: 2 * ROWS].reshape(2, -1)
        )
        x, y = whole.x_train, whole.y_train
        data = Dataset(x[fit], y[fit], x[held], y[held])
        both = zip(ideas(data, "relu", n), ideas(data, "fourier", n), strict=True)
        for (idea, relu), (_, fourier) in both:
            entries.setdefault(idea, []).append(f"{relu:.3f} / {fourier:.3f}")
    for idea, row in {"": list(N_FEATURES), "---": ["---"] * len(N_FEATURES), **entries}.items():
        print("|", " | ".join([idea, *row]), "|")


if __name__ == "__main__":
    main()
