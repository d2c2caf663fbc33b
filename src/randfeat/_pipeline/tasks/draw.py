"""One of the tables, figures or reports that are drawn from the tidy CSVs."""

from pathlib import Path

from randfeat._reporting.drawings import DRAWINGS
from randfeat._reporting.folders import Folders


def run(inputs: list[Path], outputs: list[Path], *, drawing: str, studies: list[str]) -> None:
    root = outputs[0].parents[1]
    DRAWINGS[drawing](Folders(root / "results", root / "figures", studies))
