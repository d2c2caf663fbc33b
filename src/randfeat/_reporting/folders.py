"""Where a drawing reads and writes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from randfeat._experiments.formats import STUDY_TABLES
from randfeat._experiments.results import Results
from randfeat._tidy import read_csv


@dataclass(frozen=True)
class Folders:
    results: Path
    figures: Path
    #: The studies whose tables may be shown. Others may lie in the folder, but are out of date.
    studies: Collection[str]
    #: Where the tidy tables are read from, if not from `results`.
    source: Path | None = None

    @cached_property
    def paper(self) -> Results:
        return Results.load(self.source or self.results)

    def tables(self, study: str) -> dict[str, pd.DataFrame]:
        """A study's tables by their stems; none if it may not be shown."""
        paths = self.paths(study) if study in self.studies else []
        return {path.stem: read_csv(path) for path in paths}

    def paths(self, study: str) -> list[Path]:
        return [(self.source or self.results) / name for name in STUDY_TABLES[study]]

    def holds(self, study: str) -> bool:
        return all(path.is_file() for path in self.paths(study))
