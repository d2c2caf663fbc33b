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
from randfeat._replication.studies.paper.results import Results, label, provenance_name
from randfeat._replication.studies.registry import STUDIES
from randfeat._tidy import read_csv

#: What the report can show: a table with its caption, or the name of a figure.
Exhibit: TypeAlias = TextTable | str
#: Tables that an older folder may lack, though it has the rest of their study.
_ADDED_LATER = ("sparse.csv",)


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
        path = (self.source or self.results) / name
        shown = any(name in STUDIES[study].tables for study in self.studies)
        return read_csv(path) if shown and (name not in _ADDED_LATER or path.exists()) else None

    def rows(self, name: str, **absent: object) -> pd.DataFrame:
        """A table of a study that may be shown. `absent` fills columns that older folders lack."""
        table = self.table(name)
        assert table is not None
        return table.assign(**{key: value for key, value in absent.items() if key not in table})

    def provenance(self, study: str) -> dict[str, Any]:
        """Where a study's rows came from."""
        return json.loads(_record(self.source or self.results, study).read_text(encoding="utf-8"))

    def label(self, method: str) -> str:
        """A method's name in tables and figures."""
        labels = (self.provenance(study).get("labels", {}).get(method) for study in self.studies)
        return next(filter(None, labels), label(method))

    def figure_file(self, name: str) -> FigureFile:
        return FigureFile(self.figures / name, self.style)


def studies_in(results: Path) -> list[str]:
    """The studies that have been collected or published in that folder, with all their tables."""
    return [
        name
        for name, study in STUDIES.items()
        if _record(results, name).exists()
        and all((results / table).exists() for table in study.tables if table not in _ADDED_LATER)
    ]


def _record(results: Path, study: str) -> Path:
    """In older folders, seeds.csv is one of the ablations' tables."""
    path = results / provenance_name(study)
    return (
        results / provenance_name("ablations") if study == "seeds" and not path.exists() else path
    )
