"""Which columns a model relies on: how far its score falls when one of them is shuffled."""

from collections.abc import Iterator

import numpy as np

from randfeat._seeds import stream
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.reading.table import Array

#: A first look at every column predicts for about this many rows in all, and 40 or more for each.
_FIRST_LOOK, _FEWEST_ROWS = 6000, 40
MOST_COLUMNS = 300
#: The columns that move the predictions most are then measured on more rows.
_FINALISTS, _ROWS = 7, 1000


def importances(model: TableModel, x: Array, y: Array, seed: int) -> dict[str, float]:
    """The fall in accuracy or R² on these encoded rows for the main columns, the largest first.

    A fall within two standard errors counts as 0. That is judged by absolute errors, since in a
    heavy tail the squared ones prove nothing.
    """
    rng = stream(seed, "importance")
    # A few rows are used several times over, so that no one shuffle decides.
    rows = np.resize(rng.permutation(len(y)), min(_ROWS, 20 * len(y)))
    spans = {each.name: span for each, span in model.encoder.spans()}
    if len(spans) > _FINALISTS:
        few = rows[: max(_FEWEST_ROWS, _FIRST_LOOK // len(spans))]
        errors = _errors(model, x[few], y[few], spans, rng)
        moved = {name: np.abs(after - before).sum() for name, before, after in errors}
        spans = {name: spans[name] for name in sorted(moved, key=moved.__getitem__)[-_FINALISTS:]}
    unit, falls = 1 if model.schema.classes else y.var(), {}
    for name, before, after in _errors(model, x[rows], y[rows], spans, rng):
        rises = after - before
        noise = np.linalg.norm(np.bincount(rows, rises - rises.mean())) / len(rows)
        falls[name] = np.mean(after**2 - before**2) / unit if rises.mean() > 2 * noise else 0.0
    return dict(sorted(falls.items(), key=lambda item: -item[1]))


def _errors(
    model: TableModel, x: Array, y: Array, spans: dict[str, slice], rng: np.random.Generator
) -> Iterator[tuple[str, Array, Array]]:
    """For each column, the rows' absolute errors before and after its inputs are shuffled."""

    def errors(inputs: Array) -> Array:
        predicted = model.predict(inputs)
        return 1.0 * (predicted != y) if model.schema.classes else np.abs(predicted - y)

    before, donors = errors(x), rng.permutation(len(y))
    for name, span in spans.items():
        shuffled = x.copy()
        shuffled[:, span] = x[donors, span]
        yield name, before, errors(shuffled)
