"""The figures and tables of `explain`: the gap at each stage, and the features' eigenvalues."""

from collections.abc import Callable, Iterable, Iterator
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
from randfeat._replication.studies.explain.gaps import all_fits, gaps
from randfeat._replication.studies.explain.plan import BASELINE
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._tidy import write_csv
from randfeat._validation.intervals import Interval

TITLE = "Why the methods differ"
#: The lower limit of the eigenvalue axis. Smaller shares of the trace are float32 rounding error.
_LEAST_SHARE = 1e-8


#: The three ways of fitting the outer weights that the figure "solvers" compares.
_SOLVERS = ("the paper's SGD", "preconditioned SGD", "converged")
#: The rows of that figure: a label, a data set, and its stage for each of `_SOLVERS`.
_BY_SOLVER = (
    ("adult", "adult", (BASELINE, "preconditioned", "converged")),
    ("MNIST", "mnist", (BASELINE, "preconditioned", "converged")),
    (
        "MNIST, one scale\nfor all pixels",
        "mnist",
        ("one scale", "all together", "converged, one scale"),
    ),
    ("covtype", "covtype", (BASELINE, "preconditioned", "converged")),
)


def draw_solvers(run: RunFolder, file: FigureFile) -> None:
    """Plot the gap on each real data set under each way of fitting, all on one scale."""
    table = gaps(all_fits(run)).set_index(["dataset", "stage"])
    shown = [row for row in _BY_SOLVER if (row[1], row[2][0]) in table.index]
    with file.panels(min(1, len(shown)), 1, (6.3, 3.1), "No real data set was run.") as axes:
        for ax in axes:
            ax.axvline(0, color="black", linewidth=0.8)
            places, accuracies = [], []
            for row, (_, name, stages) in enumerate(shown):
                for number, stage in enumerate(stages):
                    if (name, stage) not in table.index:
                        continue
                    line, place = 100 * table.loc[(name, stage)], row + 0.25 * (number - 1)
                    colour, marker = (("black", "s"), (COLOURS[0], "^"), (COLOURS[1], "o"))[number]
                    ax.plot([line["low"], line["high"]], [place] * 2, color=colour)
                    ax.plot(
                        line["gap"],
                        place,
                        marker,
                        color=colour,
                        markersize=4.5,
                        label=_SOLVERS[number],
                    )
                    places.append(place)
                    accuracies.append(f"{line['fourier']:.1f} / {line['relu']:.1f}")
            ax.set_yticks(range(len(shown)), [label for label, _, _ in shown])
            ax.set_ylim(len(shown) - 0.5, -0.5)
            ax.set_xlabel("← Fourier ahead        gap in percentage points        ReLU ahead →")
            ax.text(
                1.005,
                1,
                "accuracy in %,\nFourier / ReLU",
                transform=ax.transAxes,
                va="bottom",
                color="0.35",
            )
            _label_right(ax, places, accuracies)
        legend_of_lines(axes, "")


def solvers_table(run: RunFolder) -> TextTable:
    """The numbers of the figure "solvers": the gap on each real data set under each solver."""
    table = gaps(all_fits(run)).set_index(["dataset", "stage"])

    def entry(name: str, stage: str) -> str:
        if (name, stage) not in table.index:
            return ""
        return Interval(*100 * table.loc[(name, stage), ["gap", "low", "high"]]).text("+z.1f")

    rows = [
        [label.replace("\n", " "), *(entry(name, stage) for stage in stages)]
        for label, name, stages in _BY_SOLVER
    ]
    caption = "ReLU's accuracy minus Fourier's in percentage points, with 95% intervals."
    return TextTable(["dataset", *_SOLVERS], rows, caption)


def _label_right(ax: Axes, places: Iterable[float], texts: list[str]) -> None:
    """Write `texts` along the right side of a panel of intervals, and hide both of its sides."""
    ax.grid(False, axis="y")
    right = ax.secondary_yaxis("right")
    right.set_yticks(list(places), texts, color="0.35")
    for each in (ax, right):
        each.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    right.spines["right"].set_visible(False)


def draw_gaps(run: RunFolder, file: FigureFile) -> None:
    """Plot ReLU's accuracy minus Fourier's under each change to the protocol, by data set."""
    sets = list(gaps(all_fits(run)).groupby("dataset", sort=False))
    with file.panels(
        len(sets), 2, (3.9, 1.7), "No data set has both of the paper's methods."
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
    """Draw one data set's panel: the gap and its interval under each change to the protocol."""
    ax.axvline(0, color="black", linewidth=0.8)
    for place, line in enumerate(stages.itertuples()):
        colour, marker = ("black", "s") if line.stage == BASELINE else (COLOURS[0], "o")
        ax.plot([100 * line.low, 100 * line.high], [place] * 2, color=colour)
        ax.plot(100 * line.gap, place, marker, color=colour, markersize=4)
    ax.set_yticks(range(len(stages)), map(_escape.plot, stages["stage"]))
    ax.set_ylim(len(stages) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    texts = [f"{100 * line.fourier:.1f} / {100 * line.relu:.1f}" for line in stages.itertuples()]
    _label_right(ax, range(len(stages)), texts)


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
    "solvers": lambda run: draw_solvers(run, run.figure_file("solvers")),
    "explain": lambda run: draw_gaps(run, run.figure_file("explain")),
    "spectra": lambda run: draw_spectra(run, run.figure_file("spectra")),
    "explain_gaps": lambda run: write_csv(run.results / "explain_gaps.csv", gaps(all_fits(run))),
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    if len(rows := all_fits(run)):
        yield from ("solvers", "explain", _gaps_table(gaps(rows)), "spectra")
        yield _fits_table(rows[rows["weight_norm"].notna()], run.label)
        if "steps" in rows:
            yield _converged_table(rows[rows["steps"].notna()], run.label)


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
    """Tabulate the weights' norms and the choices on a grid's edge, for each change to the
    protocol.

    `rows` is the table explain.csv, and `label` gives a method's display name.
    """
    body = []
    for (name, stage, method), fits in rows.groupby(["dataset", "stage", "method"], sort=False):
        ends = fits["edges"].dropna().astype(str).str.split(", ").explode().value_counts()
        edges = ", ".join(f"{end} in {count} of {len(fits)}" for end, count in ends.items())
        edges = edges.replace("log10_gamma", "γ").replace("log10_", "")
        norm, gain = f"{fits['weight_norm'].max():,.0f}", fits["edge_gain"].max()
        body.append(
            [name, stage, label(method), norm, edges, f"{100 * gain:.2f}" if gain >= 0 else ""]
        )
    header = [
        "dataset",
        "stage",
        "method",
        "largest norm",
        "choices on an edge of the grid",
        "gain",
    ]
    caption = (
        "The largest norm of the trained weights over the repeats, and the number of repeats whose "
        "grid search chose a value on an edge of its grid. The gain is the most, in points of "
        "validation accuracy, by which such a choice beat the best grid point off the edges."
    )
    return TextTable(header, body, caption)


def _converged_table(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """Tabulate what the converged control chose, and the evidence that it has converged."""
    body = []
    for (name, stage, method), fits in rows.groupby(["dataset", "stage", "method"], sort=False):
        chosen = (
            f"{fits[axis].min():g} to {fits[axis].max():g}"
            for axis in ("log10_gamma", "log10_penalty")
        )
        moved = (fits["tighter_accuracy"] - fits["accuracy"]).abs().max()
        edges, steps = f"{fits['edges'].count()} of {len(fits)}", f"{fits['steps'].max():.0f}"
        body.append([name, stage, label(method), *chosen, edges, steps, f"{100 * moved:.3f}"])
    header = ["dataset", "stage", "method", "log₁₀ γ", "log₁₀ penalty", "on an edge", "most steps"]
    caption = (
        "The converged control's choices over the repeats, before any shift of the penalty for the "
        "fit to all rows. The last column is the change in test accuracy, in points, when the "
        "first repeat's fit goes on to a tolerance ten times tighter."
    )
    return TextTable([*header, "change"], body, caption)
