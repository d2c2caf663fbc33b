"""Laying out figures that have one panel a data set."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes

from randfeat._experiments.results import Results
from randfeat._reporting.style import figure
from randfeat._reporting.tables import NOT_RUN


@contextmanager
def panels(
    stem: Path, count: int, columns: int, size: tuple[float, float], empty: str = ""
) -> Iterator[list[Axes]]:
    """Yield `count` axes of that size in inches, then save. With none, the figure says `empty`."""
    columns = max(1, min(columns, count))
    rows = max(1, math.ceil(count / columns))
    width, height = size if count > 1 else (2 * size[0], 1.5 * size[1])
    with figure(stem, columns * width, rows * height + 0.3) as drawn:
        axes = [drawn.add_subplot(rows, columns, i + 1) for i in range(count)]
        if not count:
            blank(drawn.add_subplot(), empty)
        yield axes


def blank(ax: Axes, reason: str) -> None:
    ax.text(0.5, 0.5, reason, ha="center", va="center", color="0.35", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="", facecolor="0.95")
    ax.spines[:].set_visible(False)


def why_unscreened(results: Results, name: str) -> str:
    return NOT_RUN if name in results.provenance["not_run"] else "pinned, not screened"
