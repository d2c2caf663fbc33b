"""Generate or parse a built-in set, and standardise it."""

from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import load


def run(
    inputs: list[Path], outputs: list[Path], *, recipe: dict[str, Any], local: str | None
) -> None:
    raw(inputs, recipe, local).standardised().save(outputs[0])


def raw(inputs: list[Path], recipe: dict[str, Any], local: str | None) -> Dataset:
    """The set before scaling. A real set's first input is its download's, beside its folder."""
    return load(**recipe, folder=Path(local or (inputs[0].parent if inputs else "")))
