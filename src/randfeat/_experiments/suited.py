"""The paper's study, resized for a data set that the paper never saw."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from randfeat._datasets.dataset import Dataset
from randfeat._settings import Settings

_S = TypeVar("_S", bound=Settings)

#: About what the paper's screen takes on its real sets; small sets get there by more epochs.
_STEPS = 600


def suited(kind: type[_S], data: Dataset, given: Mapping[str, Any]) -> _S:
    """An `Experiment` or a `Screen` with the settings given, and the rest chosen for `data`."""
    n_rows = len(data.y_train)
    batch_size = given.get("batch_size") or int(np.clip(n_rows // 20, 2, 200))
    # Squared distances grow with the total variance, so useful bandwidths shrink with it.
    spread = float(data.x_train[:10_000].var(axis=0).sum())
    centre = -round(2 * math.log10(max(spread, 1e-6))) / 2
    suggestions = {
        "n_features": int(np.clip(round(n_rows / 2, -2), 200, 2000)),
        "radius": 10_000,
        "batch_size": batch_size,
        "epochs": int(np.clip(math.ceil(_STEPS * batch_size / n_rows), 5, 50)),
        "subset": 30_000,
        "log10_gamma": {"start": centre - 3, "stop": centre + 4, "step": 0.5},
        "log10_rate": {"start": -1.5, "stop": 4, "step": 0.5},
    }
    merged = suggestions | dict(given)
    return kind(**{name: merged[name] for name in kind.model_fields})
