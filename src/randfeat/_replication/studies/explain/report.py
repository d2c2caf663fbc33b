"""The figures and tables of `explain`: the gap at each stage, and the features' eigenvalues."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from randfeat import _escape
from randfeat._presentation.figures import (
    COLOURS,
    FigureFile,
    caption_below,
    is_leftmost,
    legend_of_lines,
    log_ticks,
    series,
)
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.explain.gaps import gaps
from randfeat._replication.studies.explain.plan import BASELINE
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._tidy import write_csv
from randfeat._validation.intervals import Interval

TITLE = "Why the methods differ"
#: The lower limit of the eigenvalue axis. Smaller shares of the trace are float32 rounding error.
_LEAST_SHARE = 1e-8


def draw_gaps(run: RunFolder, file: FigureFile) -> None:
    """Plot ReLU's accuracy minus Fourier's under each change to the protocol, by data set."""
    sets = list(gaps(run.rows("explain.csv")).groupby("dataset", sort=False))
    with file.panels(
        len(sets), 2, (3.9, 1.55), "No data set has both of the paper's methods."
    ) as axes:
        for ax, (name, stages) in zip(axes, sets, strict=True):
            _stages(ax, stages)
            ax.set_title(_escape.plot(name), fontweight="bold")
        if axes:
            layout: Any = axes[0].figure.get_layout_engine()
            layout.set(wspace=0.08)
            caption_below(
                axes[0],
                "ReLU's accuracy minus Fourier's in percentage points, with 95% intervals over "
                "the repeats. Left of zero, Fourier is ahead. On the right are the accuracies, "
                "Fourier / ReLU.",
            )


def _stages(ax: Axes, stages: pd.DataFrame) -> None:
    """Draw one data set's panel: a point and an interval for the gap in each row of `stages`."""
    ax.axvline(0, color="black", linewidth=0.8)
    for place, line in enumerate(stages.itertuples()):
        colour, marker = ("black", "s") if line.stage == BASELINE else (COLOURS[0], "o")
        ax.plot([100 * line.low, 100 * line.high], [place] * 2, color=colour)
        ax.plot(100 * line.gap, place, marker, color=colour, markersize=4)
    ax.set_yticks(range(len(stages)), map(_escape.plot, stages["stage"]))
    ax.set_ylim(len(stages) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.grid(False, axis="x")
    right = ax.secondary_yaxis("right")
    texts = [f"{100 * line.fourier:.1f} / {100 * line.relu:.1f}" for line in stages.itertuples()]
    right.set_yticks(range(len(stages)), texts, color="0.35")
    for each in (ax, right):
        each.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    right.spines["right"].set_visible(False)


def draw_spectra(run: RunFolder, file: FigureFile) -> None:
    """Plot the eigenvalues of each method's second-moment matrix, as shares of their sum."""
    rows = run.rows("spectra.csv")
    sets, methods = list(rows.groupby("dataset", sort=False)), list(rows["method"].unique())
    with file.panels(len(sets), 4, (1.9, 1.8), "No data set of explain.groups was run.") as axes:
        for ax, (name, spectra) in zip(axes, sets, strict=True):
            for method, curve in spectra.groupby("method", sort=False):
                shares = (curve["eigenvalue"] / curve["trace"]).clip(lower=_LEAST_SHARE / 10)
                style = series(methods.index(method))
                style.update(marker="")
                ax.plot(curve["rank"], shares, label=_escape.plot(run.label(method)), **style)
            ax.set(title=_escape.plot(name), xlabel="rank", yscale="log", ylim=(_LEAST_SHARE, 1.5))
            ax.set_yticks([1, 1e-2, 1e-4, 1e-6, 1e-8])
            ax.tick_params(labelleft=is_leftmost(ax))
            ax.set_ylabel("eigenvalue ÷ trace" if is_leftmost(ax) else "")
            log_ticks(ax)
        legend_of_lines(axes, "")


DRAWINGS = {
    "explain": lambda run: draw_gaps(run, run.figure_file("explain")),
    "spectra": lambda run: draw_spectra(run, run.figure_file("spectra")),
    "explain_gaps": lambda run: write_csv(
        run.results / "explain_gaps.csv", gaps(run.rows("explain.csv"))
    ),
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    if len(rows := run.rows("explain.csv")):
        yield from ("explain", _gaps_table(gaps(rows)), "spectra", _fits_table(rows, run.label))


def _gaps_table(table: pd.DataFrame) -> TextTable:
    def points(*interval: float) -> str:
        return Interval(*(100 * value for value in interval)).text("+z.1f")

    body = [
        [
            *(line.dataset, line.stage, str(line.repeats)),
            *(f"{line.fourier:.3f}", f"{line.relu:.3f}", points(line.gap, line.low, line.high)),
            ""
            if line.stage == BASELINE
            else points(line.change, line.change_low, line.change_high),
            f"{line.time_ratio:.2f}",
        ]
        for line in table.itertuples()
    ]
    header = ["dataset", "stage", "repeats", "Fourier", "ReLU", "ReLU − Fourier, points"]
    caption = (
        "Test accuracy after training on all rows, with one thing changed at a time. Each repeat "
        "has its own seed, grid search and trial. Each interval is Student's over the repeats, "
        "without a correction for multiple comparisons. The last column is the training time as "
        "a multiple of the unchanged protocol's."
    )
    return TextTable([*header, "change from the protocol", "time"], body, caption)


def _fits_table(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """Tabulate each stage's largest weight norm, and how often its grid search ended on an edge.

    `rows` is the table explain.csv, and `label` gives a method's display name.
    """
    body = []
    for (name, stage, method), fits in rows.groupby(["dataset", "stage", "method"], sort=False):
        ends = fits["edges"].dropna().astype(str).str.split(", ").explode().value_counts()
        edges = ", ".join(f"{end} in {count} of {len(fits)}" for end, count in ends.items())
        edges = edges.replace("log10_gamma", "γ").replace("log10_", "")
        body.append([name, stage, label(method), f"{fits['weight_norm'].max():,.0f}", edges])
    header = ["dataset", "stage", "method", "largest norm", "choices on an edge of the grid"]
    caption = (
        "The largest norm of the trained weights over the repeats, and the number of repeats whose "
        "grid search chose a value on an edge of its grid."
    )
    return TextTable(header, body, caption)
