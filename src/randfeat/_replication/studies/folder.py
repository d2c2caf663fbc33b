"""Access to a run's stored results, for the code that draws figures and writes the report."""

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
#: Tables that earlier releases did not write. A study counts as complete without them.
_ADDED_LATER = ("sparse.csv", "converged.csv")


@dataclass(frozen=True)
class RunFolder:
    """The results folder from which a run's tables are read, and the folders to draw into."""

    #: Where summary tables and the report are written.
    results: Path
    #: Where figures are written.
    figures: Path
    #: The studies to show. The folder may hold other studies' tables, but those are out of date.
    studies: Collection[str]
    #: Where the tables are read from, if not from `results`.
    source: Path | None = None
    style: FigureStyle = field(default_factory=FigureStyle)

    @cached_property
    def paper(self) -> Results:
        """The results of the paper's main experiment."""
        return Results.load(self.source or self.results)

    def table(self, name: str) -> pd.DataFrame | None:
        """Read the results table with the file name `name`, such as "sweep.csv".

        Returns None if the study that writes the table is not among `self.studies`, or if the
        folder comes from a release that did not write the table yet.
        """
        path = (self.source or self.results) / name
        shown = any(name in STUDIES[study].tables for study in self.studies)
        return read_csv(path) if shown and (name not in _ADDED_LATER or path.exists()) else None

    def rows(self, name: str, **absent: object) -> pd.DataFrame:
        """Read the results table with the file name `name`, which must be available.

        `absent` maps column names to default values, for columns that earlier releases did not
        write.
        """
        table = self.table(name)
        assert table is not None
        return table.assign(**{key: value for key, value in absent.items() if key not in table})

    def provenance(self, study: str) -> dict[str, Any]:
        """The record of how a study was run: its config, seed, commit, versions and machine."""
        return json.loads(
            _provenance_path(self.source or self.results, study).read_text(encoding="utf-8")
        )

    def label(self, method: str) -> str:
        """The name under which a method is shown in tables and figures, such as ReLU for relu."""
        labels = (self.provenance(study).get("labels", {}).get(method) for study in self.studies)
        return next(filter(None, labels), label(method))

    def figure_file(self, name: str) -> FigureFile:
        return FigureFile(self.figures / name, self.style)


def studies_in(results: Path) -> list[str]:
    """The names of the studies whose provenance file and tables all exist in `results`."""
    return [
        name
        for name, study in STUDIES.items()
        if _provenance_path(results, name).exists()
        and all((results / table).exists() for table in study.tables if table not in _ADDED_LATER)
    ]


def _provenance_path(results: Path, study: str) -> Path:
    """The path of a study's provenance file within the folder `results`.

    In earlier releases the study `seeds` was part of `ablations`. So if `seeds` has no provenance
    file, that of `ablations` is used.
    """
    path = results / provenance_name(study)
    return (
        results / provenance_name("ablations") if study == "seeds" and not path.exists() else path
    )
