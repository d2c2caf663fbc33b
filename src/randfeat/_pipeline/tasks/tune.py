"""One method of the tuned track on one set: its tuning, then its trials."""

from pathlib import Path
from typing import Any

from randfeat._experiments.tuned import run_unit
from randfeat._pipeline.tasks.prepare import raw
from randfeat._settings.tuned import Tuned
from randfeat._tidy import write_csv


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    recipe: dict[str, Any],
    method: str,
    shared: dict[str, Any],
    own: dict[str, Any],
    idle: dict[str, Any],
    local: str | None,
) -> None:
    name = recipe["name"]
    study = Tuned.model_validate(shared | {"datasets": {name: own | idle}})
    rows = run_unit(study, name, method, raw(inputs, recipe, local), recipe["seed"])
    write_csv(outputs[0], rows)
