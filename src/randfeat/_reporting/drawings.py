"""Everything that is drawn from the tidy tables, by name, in an order that works."""

from collections.abc import Callable

from randfeat._reporting import plane_figures, report, screen_figures, tables, theory
from randfeat._reporting.folders import Folders


def _theory(folders: Folders) -> None:
    if theorems := folders.tables("theory"):
        theory.draw(theorems, folders.figures / "theory")


DRAWINGS: dict[str, Callable[[Folders], None]] = {
    "tables": lambda at: tables.write(at.paper, at.results),
    "figure1": lambda at: screen_figures.figure1(at.paper, at.figures / "figure1"),
    "figure2": lambda at: plane_figures.figure2(at.paper, at.figures / "figure2"),
    "heatmaps": lambda at: screen_figures.heatmaps(at.paper, at.figures / "heatmaps"),
    "boundaries": lambda at: plane_figures.boundaries(at.paper, at.figures / "boundaries"),
    "theory": _theory,
    "report": report.write,
}
