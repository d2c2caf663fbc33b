"""One of the experiments that illustrate the theorems."""

import importlib
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from randfeat._settings.theory import TheorySettings
from randfeat._tidy import write_csv


def run(
    inputs: list[Path], outputs: list[Path], *, study: str, settings: dict[str, Any], seed: int
) -> None:
    kind: TypeAdapter[Any] = TypeAdapter(TheorySettings.model_fields[study].annotation)
    experiment = importlib.import_module(f"randfeat._experiments.theory.{study}")
    write_csv(outputs[0], experiment.run(kind.validate_python(settings), seed))
