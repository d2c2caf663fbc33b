"""What the workflow needs to know about a study: its jobs, and the files that they produce."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.settings import BaseStudySettings


@dataclass(frozen=True)
class Study:
    """The description of one study: how to plan its jobs, and which tables and figures it writes.

    Each study's plan.py defines an instance named `STUDY`. The report.py in the same folder defines
    `TITLE`, the heading of the study's section in the report, and `exhibits(run)`, which yields
    that section's tables and the names of its figures. If the study has figures or summary tables,
    report.py also defines `DRAWINGS`, which maps their names to the functions that write them.
    """

    #: Takes the whole config and the planner, and returns the jobs that produce each table.
    plan: Callable[[Any, Planner], Mapping[str, TableRows]]
    #: The files under results/ that hold the study's rows, with their columns, or None for all.
    tables: Mapping[str, Sequence[str] | None]
    #: The names of its figures, each drawn as .png and .pdf.
    figures: Sequence[str] = ()
    #: Summary files under results/ that are computed from `tables`, by their key in `DRAWINGS`.
    summaries: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The class that validates the study's key in config.yaml, if it has one.
    settings: type[BaseStudySettings] | None = None
    #: The name of another study that runs whenever this one does, and whose figures show both.
    extends: str | None = None

    @property
    def report(self) -> ModuleType:
        """The study's report.py module.

        It is imported on demand, since it needs plotting libraries that planning the jobs does not.
        """
        return import_module(f"{self.plan.__module__.rpartition('.')[0]}.report")

    @property
    def drawings(self) -> dict[str, list[str]]:
        """A mapping from the name of each figure and summary table to the paths of its files."""
        figures = {name: [f"figures/{name}.png", f"figures/{name}.pdf"] for name in self.figures}
        summaries = self.summaries.items()
        return {name: [f"results/{file}" for file in files] for name, files in summaries} | figures

    @property
    def drawn_files(self) -> list[str]:
        return [file for files in self.drawings.values() for file in files]
