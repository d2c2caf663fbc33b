"""A run's folder, as the code that draws figures and writes the report sees it."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from randfeat._presentation.figures import FigureFile
from randfeat._presentation.style import FigureStyle
from randfeat._presentation.table import TextTable
from randfeat._studies.paper.results import Results, label, provenance_name
from randfeat._studies.registry import STUDIES
from randfeat._tidy import read_csv

#: What the report can show: a table with its caption, or the name of a figure.
Exhibit: TypeAlias = TextTable | str


@dataclass(frozen=True)
class RunFolder:
    results: Path
    figures: Path
    #: The studies whose tables may be shown. Others may lie in the folder, but are out of date.
    studies: Collection[str]
    #: Where the tables are read from, if not from `results`.
    source: Path | None = None
    style: FigureStyle = field(default_factory=FigureStyle)

    @cached_property
    def paper(self) -> Results:
        return Results.load(self.source or self.results)

    def table(self, name: str) -> pd.DataFrame | None:
        """One of the studies' tables, such as "sweep.csv"; None if it may not be shown."""
        shown = any(name in STUDIES[study].tables for study in self.studies)
        return read_csv((self.source or self.results) / name) if shown else None

    def rows(self, name: str) -> pd.DataFrame:
        """A table of one of the studies that may be shown."""
        table = self.table(name)
        assert table is not None
        return table

    def provenance(self, study: str) -> dict[str, Any]:
        """Where a study's rows came from."""
        path = (self.source or self.results) / provenance_name(study)
        return json.loads(path.read_text(encoding="utf-8"))

    def label(self, method: str) -> str:
        """A method's name in tables and figures."""
        labels = (self.provenance(study).get("labels", {}).get(method) for study in self.studies)
        return next(filter(None, labels), label(method))

    def figure_file(self, name: str) -> FigureFile:
        return FigureFile(self.figures / name, self.style)
