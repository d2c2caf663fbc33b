"""Which columns a model relies on: how far its score falls when one of them is shuffled."""

import numpy as np

from randfeat._models.model import TableModel
from randfeat._seeds import stream
from randfeat._tables.table import Array

#: Each column takes a prediction for so many rows, within a budget for all columns together.
_FEWEST_ROWS, _MOST_ROWS, _BUDGET = 200, 3000, 60_000
MOST_COLUMNS = _BUDGET // _FEWEST_ROWS


def importances(model: TableModel, x: Array, y: Array, seed: int) -> dict[str, float]:
    """The fall in accuracy or R² on these encoded rows for each column, the largest first.

    All the inputs that come from one column are shuffled together. A few rows are used several
    times over, so that no one shuffle decides. A fall within two standard errors counts as 0.
    """
    rng = stream(seed, "importance")
    size = np.clip(_BUDGET // len(model.encoder.inputs), _FEWEST_ROWS, _MOST_ROWS)
    rows = np.resize(rng.permutation(len(y)), min(size, 20 * len(y)))
    x, y, donors = x[rows], y[rows], rng.permutation(len(rows))

    def losses() -> Array:
        """Their mean is 1 less the score."""
        predicted = model.predict(x)
        return 1.0 * (predicted != y) if model.schema.classes else (predicted - y) ** 2 / y.var()

    intact, falls = losses(), {}
    for each, span in model.encoder.spans():
        own = x[:, span].copy()
        x[:, span] = own[donors]
        shuffled = losses()
        x[:, span] = own
        # Judged by absolute errors, since in a heavy tail the squared ones prove nothing.
        rises = np.sqrt(shuffled) - np.sqrt(intact)
        error = np.linalg.norm(np.bincount(rows, rises - rises.mean())) / len(rows)
        falls[each.name] = np.mean(shuffled - intact) if rises.mean() > 2 * error else 0.0
    return dict(sorted(falls.items(), key=lambda item: -item[1]))
