"""The style, layout and saving of every matplotlib figure that randfeat draws.

The style is meant to be legible in print, in greyscale and to colour-blind readers.
"""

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

#: Okabe and Ito's palette for colour-blind readers.
#: Series differ in marker and dash too, never in colour alone.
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
    "pdf.fonttype": 42,  # embeds TrueType fonts rather than Type 3
    "savefig.dpi": 150,
}


def series(index: int) -> dict[str, Any]:
    """Return the colour, marker and line style of series number `index`, for `Axes.plot`."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


@dataclass(frozen=True)
class FigureFile:
    """The path and style with which a figure is saved, both as `stem`.png and as `stem`.pdf."""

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
        in_pairs: bool = False,
        narrowest: float = 0.7,
    ) -> Iterator[list[Axes]]:
        """Yield `count` axes in a grid to draw on, and save the figure when the `with` block ends.

        `columns` is the most panels in a row, and `size` is a panel's preferred width and height in
        inches at a font size of 9 points. If `count` is 0, the figure shows only the text `empty`.

        If the style fixes the figure's width, the grid gets fewer columns where a panel would
        otherwise be narrower than the fraction `narrowest` of its preferred width. With `in_pairs`,
        that smaller number of columns is even, so that pairs of panels stay side by side.
        """
        width, height = (inches * self.style.font_size / 9 for inches in size)
        columns = max(1, min(columns, count))
        step = 2 if in_pairs else 1
        if self.style.width:
            fitting = int(self.style.width / (narrowest * width)) // step * step
            columns = min(columns, max(step, fitting))
        total = self.style.width or max(2, columns) * width
        # A panel keeps some height for its text, however narrow it is.
        height *= min(1.5, max(0.8, total / columns / width))
        rows = max(1, math.ceil(count / columns))
        # Start from matplotlib's defaults, whatever the user's matplotlibrc says.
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
    """Add one legend, headed `title`, for the labelled lines of all the panels `axes`.

    The legend goes in the unused end of the grid of panels if it fits there, and otherwise below.
    """
    lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
    # matplotlib names unlabelled lines "_child0", "_child1" and so on.
    lines = {label: line for label, line in lines.items() if not label.startswith("_child")}
    if not lines:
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
    """Add a legend below all panels of the figure of `ax`, in as many columns as fit its width.

    `handles`, `labels`, `title` and `options` are passed to `Figure.legend`.
    """
    figure, title = ax.figure, _wrapped(ax, title)
    entries = list(handles), list(labels)
    for columns in range(len(entries[1]), 0, -1):
        legend = figure.legend(
            *entries, loc="outside lower center", ncols=columns, title=title or None, **options
        )
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def caption_below(ax: Axes, text: str) -> None:
    """Write `text` as a small caption below all panels of the figure that holds `ax`."""
    ax.figure.supxlabel(_wrapped(ax, text), fontsize="small", color="0.25")


def _wrapped(ax: Axes, text: str) -> str:
    """Break `text` into lines that fit the width of the figure that holds `ax`.

    The width of a letter is estimated as 0.56 times the font size.
    """
    letters = int(ax.figure.bbox.width / ax.figure.dpi * 72 / (0.56 * rcParams["font.size"]))
    return "\n".join(textwrap.fill(line, letters) for line in text.splitlines())


def blank(ax: Axes, reason: str) -> None:
    """Grey out the panel `ax`, and write in it the `reason` why it has no data."""
    ax.text(0.5, 0.5, reason, ha="center", va="center", color="0.35", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="", facecolor="0.95")
    ax.spines[:].set_visible(False)


def grid_shape(ax: Axes) -> tuple[int, int]:
    """Return the number of rows and of columns in the grid of panels that holds `ax`."""
    grid = ax.get_gridspec()
    assert grid is not None
    return grid.get_geometry()


def is_leftmost(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return place is not None and place.is_first_col()


def log_ticks(ax: Axes) -> None:
    """Make the horizontal axis of `ax` logarithmic, with plain tick labels such as 0.3 and 100."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 150 * low else (1, 3)))
    if high < 5 * low:
        ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
