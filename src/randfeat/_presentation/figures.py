"""The look that all figures share: legible in print, in grey and to the colour-blind."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib import style as styles
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from randfeat._files import atomic
from randfeat._presentation.style import FigureStyle

#: Okabe and Ito's palette. Series differ in marker and dash too, never in colour alone.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvXP<*>p"
_DASHES = ("-", "--", "-.", ":")

STYLE: Any = {
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


def series(index: int) -> dict[str, Any]:
    """`Axes.plot` arguments for a figure's nth series."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


@dataclass(frozen=True)
class FigureFile:
    """Where a figure goes, as `stem`.png and `stem`.pdf, and in what style."""

    stem: Path
    style: FigureStyle = field(default_factory=FigureStyle)

    @contextmanager
    def panels(
        self,
        count: int,
        columns: int,
        size: tuple[float, float],
        empty: str = "",
        *,
        in_twos: bool = False,
        narrowest: float = 0.7,
    ) -> Iterator[list[Axes]]:
        """Yield `count` axes, then save the figure. With none, the figure says `empty`.

        `size` is a panel's natural size in inches, at 9 points. A narrow figure gets fewer
        `columns`, rather than panels below the share `narrowest` of that width, but it never parts
        panels that come `in_twos`.
        """
        width, height = (inches * self.style.font_size / 9 for inches in size)
        columns, step = max(1, min(columns, count)), 1 + in_twos
        if self.style.width:
            fitting = int(self.style.width / (narrowest * width)) // step * step
            columns = min(columns, max(step, fitting))
        total = self.style.width or max(2, columns) * width
        # A panel keeps some height for its text, however narrow it is.
        height *= min(1.5, max(0.8, total / columns / width))
        rows = max(1, math.ceil(count / columns))
        # From matplotlib's defaults, whatever the user's matplotlibrc says.
        with styles.context(["default", STYLE, {"font.size": self.style.font_size}]):
            figure = Figure(figsize=(total, rows * height + 0.3), layout="constrained")
            axes = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
            if not count:
                blank(figure.add_subplot(), empty)
            yield axes
            for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
                with atomic(self.stem.with_suffix(suffix)) as partial:
                    figure.savefig(partial, metadata=metadata)
                figure.set_layout_engine(None)  # the PDF keeps the layout, which is slow to find


def legend_of_lines(axes: Sequence[Axes], title: str) -> None:
    """A legend of the labelled lines, in a free place among the panels if it fits, else below."""
    lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
    if not (lines := {label: line for label, line in lines.items() if label[:6] != "_child"}):
        return
    figure, (rows, columns) = axes[0].figure, grid_shape(axes[0])
    if len(axes) < rows * columns:
        free = figure.add_subplot(rows, columns, (len(axes) + 1, rows * columns))
        free.set_axis_off()
        legend = free.legend(lines.values(), lines, title=title, loc="center")
        legend.set_in_layout(False)
        assert isinstance(figure, Figure)
        figure.draw_without_rendering()  # which lays the panels out
        place = legend.get_window_extent()
        if axes[-1].bbox.x1 <= place.x0 and place.x1 <= figure.bbox.x1:
            return
        free.remove()
    legend_below(axes[0], lines.values(), lines, title)


def legend_below(
    ax: Axes, handles: Iterable[Any], labels: Iterable[str], title: str = "", **options: Any
) -> None:
    """A legend under all the panels, in as many columns and lines as the figure's width allows."""
    figure, entries, title = ax.figure, ([*handles], [*labels]), _wrapped(ax, title)
    for columns in range(len(entries[1]), 0, -1):
        legend = figure.legend(
            *entries, loc="outside lower center", ncols=columns, title=title or None, **options
        )
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def caption_below(ax: Axes, text: str) -> None:
    """A few lines under all the panels."""
    ax.figure.supxlabel(_wrapped(ax, text), fontsize="small", color="0.25")


def _wrapped(ax: Axes, text: str) -> str:
    """In lines that fit the figure. A letter is a little over half as wide as the font is tall."""
    letters = int(ax.figure.bbox.width / ax.figure.dpi * 72 / (0.56 * rcParams["font.size"]))
    return "\n".join(textwrap.fill(line, letters) for line in text.splitlines())


def blank(ax: Axes, reason: str) -> None:
    """Grey out a panel, and say why it shows nothing."""
    ax.text(0.5, 0.5, reason, ha="center", va="center", color="0.35", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="", facecolor="0.95")
    ax.spines[:].set_visible(False)


def grid_shape(ax: Axes) -> tuple[int, int]:
    """The rows and columns of the panels among which `ax` stands."""
    grid = ax.get_gridspec()
    assert grid is not None
    return grid.get_geometry()


def is_leftmost(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return place is not None and place.is_first_col()


def log_ticks(ax: Axes) -> None:
    """Make the horizontal axis logarithmic, with plain numbers at its ticks."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 150 * low else (1, 3)))
    if high < 5 * low:
        ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
