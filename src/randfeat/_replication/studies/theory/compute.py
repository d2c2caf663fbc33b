"""The experiments that illustrate the theorems, by the names of their settings and tables."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from randfeat._replication.studies.theory import (
    approximation,
    composition,
    depth,
    learning_rate,
    universality,
)
from randfeat._replication.studies.theory.settings import StudySettings

_EXPERIMENTS: dict[str, Callable[..., pd.DataFrame]] = {
    "universality": universality.measure_universality,
    "kernel": universality.measure_kernel,
    "maurey": approximation.measure_maurey,
    "composition": composition.measure_composition,
    "depth": depth.measure_depth,
    "learning_rate": learning_rate.measure_learning_rate,
}


def measure(name: str, settings: dict[str, Any], seed: int, **part: Any) -> pd.DataFrame:
    """An experiment, or the `part` of it that one job does."""
    kind: Any = StudySettings.model_fields[name].annotation
    return _EXPERIMENTS[name](kind(**settings), seed, **part)
