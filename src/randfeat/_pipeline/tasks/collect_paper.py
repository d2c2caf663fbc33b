"""Gather the rows of the screen and the trials, and record where they came from."""

from pathlib import Path
from typing import Any

from randfeat._experiments.formats import SCREEN, TRIALS
from randfeat._experiments.results import Results, provenance
from randfeat._tidy import read_all


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    config: dict[str, Any],
    checksums: dict[str, dict[str, str]],
) -> None:
    screen = read_all((path for path in inputs if path.parent.name == "screen"), SCREEN)
    trials = read_all(
        (path for path in inputs if path.parent.name == "trials"), [*TRIALS, "boundary"]
    )
    Results(screen, trials, provenance(config, checksums, trials)).save(outputs[0].parent)
