"""What the workflow needs to know of a study: its jobs, and the files that they lead to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.settings import BaseStudySettings


@dataclass(frozen=True)
class Study:
    """A study's plan.py defines this as `STUDY`.

    Beside it, report.py defines `TITLE`, `exhibits(run)`, which yields the tables and the names of
    the figures that the report shows, and `DRAWINGS` if there are figures or summaries.
    """

    #: The whole config and the planner → where the rows of each table come from.
    plan: Callable[[Any, Planner], Mapping[str, TableRows]]
    #: The files under results/ that hold its rows, with their columns. None keeps all.
    tables: Mapping[str, Sequence[str] | None]
    #: The names of its figures, each drawn as .png and .pdf.
    figures: Sequence[str] = ()
    #: Further files under results/ that are made from its rows, by the name of their drawing.
    summaries: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Its key in config.yaml, if it has one.
    settings: type[BaseStudySettings] | None = None
    #: A study that its target runs too, and whose figures then show the rows of both.
    extends: str | None = None

    @property
    def report(self) -> ModuleType:
        """Imported on demand, since drawing needs libraries that planning can do without."""
        return import_module(f"{self.plan.__module__.rpartition('.')[0]}.report")

    @property
    def drawings(self) -> dict[str, list[str]]:
        """The files that each of its drawings makes."""
        figures = {name: [f"figures/{name}.png", f"figures/{name}.pdf"] for name in self.figures}
        summaries = self.summaries.items()
        return {name: [f"results/{file}" for file in files] for name, files in summaries} | figures

    @property
    def drawn_files(self) -> list[str]:
        return [file for files in self.drawings.values() for file in files]
