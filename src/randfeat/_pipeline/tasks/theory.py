"""One of the experiments that illustrate the theorems."""

from pathlib import Path
from typing import Any

from randfeat._experiments.theory import (
    composition,
    depth,
    kernel,
    learning_rate,
    maurey,
    universality,
)
from randfeat._settings.theory import TheorySettings
from randfeat._tidy import write_csv

_EXPERIMENTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (universality, kernel, maurey, composition, depth, learning_rate)
}


def run(
    inputs: list[Path], outputs: list[Path], *, study: str, settings: dict[str, Any], seed: int
) -> None:
    kind: Any = TheorySettings.model_fields[study].annotation
    write_csv(outputs[0], _EXPERIMENTS[study].run(kind(**settings), seed))
