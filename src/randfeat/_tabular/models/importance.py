"""Permutation importance: how far a model's score drops when one column is shuffled.

`randfeat fit` prints it for the columns that matter most.
"""

from collections.abc import Iterator

import numpy as np

from randfeat._seeds import stream
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.reading.table import Array

# These limits are round numbers that bound the time spent on predictions.
#: The first pass shares this number of rows among the columns, but gives each at least 40.
_FIRST_PASS_ROWS, _FEWEST_ROWS = 6000, 40
#: A table with more columns than this gets no importances.
MOST_COLUMNS = 300
#: The number of columns that the second pass measures, and the most rows that it uses.
_FINALISTS, _ROWS = 7, 1000


def importances(model: TableModel, x: Array, y: Array, seed: int) -> dict[str, float]:
    """Return the permutation importance of the model's main input columns, largest first.

    The result maps a column's name to the drop in accuracy or R² when that column is shuffled. `x`
    holds encoded held-out rows, `y` their targets, and `seed` fixes the shuffles.

    To save time, a first pass on a few rows picks the seven columns that change the errors most,
    and only these are measured and returned. A drop is reported as 0 unless the mean absolute error
    rises by more than two standard errors. Absolute errors are tested because squared ones are too
    noisy when the target is heavy-tailed.
    """
    rng = stream(seed, "importance")
    # The rows of a small table are repeated up to 20 times, which averages over shuffles.
    rows = np.resize(rng.permutation(len(y)), min(_ROWS, 20 * len(y)))
    spans = {each.name: span for each, span in model.encoder.spans()}
    if len(spans) > _FINALISTS:
        few = rows[: max(_FEWEST_ROWS, _FIRST_PASS_ROWS // len(spans))]
        errors = _errors(model, x[few], y[few], spans, rng)
        moved = {name: np.abs(after - before).sum() for name, before, after in errors}
        spans = {name: spans[name] for name in sorted(moved, key=moved.__getitem__)[-_FINALISTS:]}
    # R² is 1 − MSE / var(y). For classes, the mean squared error is the error rate itself.
    unit = 1 if model.schema.classes else y.var()
    drops = {}
    for name, before, after in _errors(model, x[rows], y[rows], spans, rng):
        rises = after - before
        # The repeats of a row are not independent, so they are summed before squaring.
        standard_error = np.linalg.norm(np.bincount(rows, rises - rises.mean())) / len(rows)
        is_significant = rises.mean() > 2 * standard_error
        drops[name] = np.mean(after**2 - before**2) / unit if is_significant else 0.0
    return dict(sorted(drops.items(), key=lambda item: -item[1]))


def _errors(
    model: TableModel, x: Array, y: Array, spans: dict[str, slice], rng: np.random.Generator
) -> Iterator[tuple[str, Array, Array]]:
    """Yield each column's name, and every row's error before and after that column is shuffled.

    `x` holds encoded rows and `y` their targets. `spans` maps a column's name to the columns of `x`
    that encode it, which are shuffled together. An error is the absolute difference for regression,
    and 0 or 1 for classification.
    """

    def errors(inputs: Array) -> Array:
        predicted = model.predict(inputs)
        return 1.0 * (predicted != y) if model.schema.classes else np.abs(predicted - y)

    before, permutation = errors(x), rng.permutation(len(y))
    for name, span in spans.items():
        shuffled = x.copy()
        shuffled[:, span] = x[permutation, span]
        yield name, before, errors(shuffled)
