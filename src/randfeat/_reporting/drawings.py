"""Everything that is drawn from the tidy tables, by name, in an order that works."""

from collections.abc import Callable

from randfeat._reporting import plane_figures, report, screen_figures, tables, theory, tuned
from randfeat._reporting.folders import Folders


def _theory(folders: Folders) -> None:
    if theorems := folders.tables("theory"):
        theory.draw(theorems, folders.figures / "theory")


def _tuned(folders: Folders) -> None:
    rows = folders.tables("tuned") | folders.tables("tuned_wide")
    tuned.draw(rows.get("tuned"), rows.get("tuned_wide"), folders.figures / "tuned")


DRAWINGS: dict[str, Callable[[Folders], None]] = {
    "tables": lambda at: tables.write(at.paper, at.results),
    "figure1": lambda at: screen_figures.figure1(at.paper, at.figures / "figure1"),
    "figure2": lambda at: plane_figures.figure2(at.paper, at.figures / "figure2"),
    "heatmaps": lambda at: screen_figures.heatmaps(at.paper, at.figures / "heatmaps"),
    "boundaries": lambda at: plane_figures.boundaries(at.paper, at.figures / "boundaries"),
    "tuned": _tuned,
    "theory": _theory,
    "report": report.write,
}


def draw_all(folders: Folders) -> None:
    for drawing in DRAWINGS.values():
        drawing(folders)
