"""Proposition 10: random features and trained networks of equal size on Daniely's function."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from randfeat._core.sgd import shuffled_batches
from randfeat._seeds import stream
from randfeat._settings.theory import DepthSettings
from randfeat._theory.depth import (
    count_parameters,
    daniely_sample,
    initial_parameters,
    matching_width,
    mean_squared_error,
    shallow_variation,
    solve_outer,
    train,
)


def _trial(settings: DepthSettings, seed: int, trial: int) -> Iterator[tuple[object, ...]]:
    rng = stream(seed, "depth", trial)
    x, y = daniely_sample(rng, settings.n_train)
    test = daniely_sample(rng, settings.n_test)
    batches = shuffled_batches(rng, len(x), settings.batch_size, settings.epochs)
    few = x[: settings.n_least_squares], y[: settings.n_least_squares]
    yield "constant", 0, 1, trial, np.var(y), np.mean((test[1] - y.mean()) ** 2), abs(y.mean())
    for width in settings.widths:
        one, two = [width], [matching_width(width)] * 2
        shallow, deep = (
            initial_parameters(stream(seed, "depth", trial, *w), w) for w in (one, two)
        )
        models = {
            "random_features": train(shallow, x, y, batches, settings.rate, outer_only=True),
            "least_squares": solve_outer(shallow, *few, settings.ridge),
            "one_layer": train(shallow, x, y, batches, settings.rate, outer_only=False),
            "two_layers": train(deep, x, y, batches, settings.rate, outer_only=False),
        }
        for model, fitted in models.items():
            widths = two if model == "two_layers" else one
            seen = few if model == "least_squares" else (x, y)
            errors = mean_squared_error(fitted, *seen), mean_squared_error(fitted, *test)
            size = shallow_variation(fitted) if widths is one else np.nan
            yield model, widths[0], count_parameters(widths), trial, *errors, size


def run(settings: DepthSettings, seed: int) -> pd.DataFrame:
    """One row for each model, size and trial. Shallow models start from the same nodes."""
    rows = [row for trial in range(settings.trials) for row in _trial(settings, seed, trial)]
    columns = ["model", "width", "n_parameters", "trial", "train_mse", "test_mse", "variation"]
    return pd.DataFrame(rows, columns=columns)
