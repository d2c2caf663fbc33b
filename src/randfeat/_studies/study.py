"""What the workflow needs to know of a study: its tasks, and the files that they lead to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

from randfeat._studies.paper.costs import Cost
from randfeat._studies.settings import BaseStudySettings


@dataclass(frozen=True)
class Task:
    """One call of a function in the study's compute.py, which returns rows of one of its tables."""

    function: str
    table: str
    #: The set that it works on, if any, and the methods.
    dataset: str | None
    methods: Sequence[str]
    #: Its keyword arguments, which JSON must be able to hold.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    #: Further ones, which the workflow supplies: the set's standardised `data`, the `folder` of
    #: its files, and the rows of the paper's `screen` and `trials` for that set and those methods.
    needs: Sequence[Literal["data", "folder", "screen", "trials"]] = ("data",)
    #: A word that tells it from the study's other tasks on that set and those methods.
    part: str = "1of1"
    cost: Cost = field(default=Cost(seconds=1, mem_mb=1500))
    #: By default, the config's `threads`.
    threads: int | None = None
    #: Classes of the user's that it loads, as in "mine.py:Map", besides its methods' families.
    users_code: Sequence[str] = ()


@dataclass(frozen=True)
class Study:
    """A study's plan.py defines this as `STUDY`.

    Beside it, report.py defines `section(run)`, and `DRAWINGS` if there are figures or summaries.
    It may define `findings(run)`, a list of sentences with which the report opens.
    """

    #: The whole config → the study's tasks, in the order of their rows.
    tasks: Callable[[Any], Iterable[Task]]
    #: The files under results/ that hold its rows, with their columns. None keeps all.
    tables: Mapping[str, Sequence[str] | None]
    #: The names of its figures, each drawn as .png and .pdf.
    figures: Sequence[str] = ()
    #: Further files under results/ that are made from its rows.
    summaries: Sequence[str] = ()
    #: Its key in config.yaml, if it has one.
    settings: type[BaseStudySettings] | None = None
    #: Columns by which to sort each set's rows, if not in the order of the tasks.
    order: Sequence[str] = ()
    #: A study that its target runs too, and whose figures then show the rows of both.
    extends: str | None = None
    #: Studies whose tables its own figures read too.
    reads: Sequence[str] = ()

    @property
    def package(self) -> str:
        return self.tasks.__module__.rpartition(".")[0]

    @property
    def report(self) -> ModuleType:
        """Imported on demand, since drawing needs libraries that planning can do without."""
        return import_module(f"{self.package}.report")

    @property
    def figure_files(self) -> list[str]:
        return [f"figures/{name}.{suffix}" for name in self.figures for suffix in ("png", "pdf")]

    @property
    def summary_files(self) -> list[str]:
        return [f"results/{name}" for name in self.summaries]
