"""What the workflow needs to know of a study."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from randfeat._settings import Settings
from randfeat._studies.paper.config import PaperSettings


class BaseStudySettings(Settings):
    """A study's key in config.yaml."""

    def check(self, config: PaperSettings) -> None:
        """Raise a ValueError if these settings do not fit the rest of the config."""

    def variations(self, config: PaperSettings) -> Iterable[PaperSettings]:
        """The changed configs that the study runs, so that they are checked before any job."""
        return ()


@dataclass(frozen=True)
class Study:
    """A folder of `_studies`, and the files that its study makes.

    The folder's settings.py, if it has one, defines `StudySettings`. Its report.py defines
    `section(run)`, and `DRAWINGS` if there are figures.
    """

    folder: str
    #: The files under results/ that hold the study's rows.
    tables: tuple[str, ...]
    #: The names of its figures, each drawn as .png and .pdf.
    figures: tuple[str, ...] = ()
    #: Further files under results/ that are made from its rows.
    summaries: tuple[str, ...] = ()

    @property
    def settings(self) -> type[BaseStudySettings] | None:
        name = f"randfeat._studies.{self.folder}.settings"
        return getattr(import_module(name), "StudySettings", None) if find_spec(name) else None

    @property
    def report(self) -> ModuleType:
        """Imported on demand, since drawing needs libraries that planning can do without."""
        return import_module(f"randfeat._studies.{self.folder}.report")

    @property
    def figure_files(self) -> list[str]:
        return [f"figures/{name}.{suffix}" for name in self.figures for suffix in ("png", "pdf")]
