"""The function that the theory study's jobs call, which runs one experiment by its name."""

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
from randfeat._replication.studies.theory.settings import TheorySettings

_EXPERIMENTS: dict[str, Callable[..., pd.DataFrame]] = {
    "universality": universality.measure_universality,
    "kernel": universality.measure_kernel,
    "maurey": approximation.measure_maurey,
    "composition": composition.measure_composition,
    "depth": depth.measure_depth,
    "learning_rate": learning_rate.measure_learning_rate,
}


def measure(name: str, settings: dict[str, Any], seed: int, **part: Any) -> pd.DataFrame:
    """Run the experiment `name`, such as "kernel", and return its table of results.

    `settings` is the experiment's section under `theory` in config.yaml. For an experiment that is
    divided among several jobs, `part` has the arguments that select one job's share.
    """
    kind: Any = TheorySettings.model_fields[name].annotation
    return _EXPERIMENTS[name](kind(**settings), seed, **part)
