"""The report's section on whole runs under several seeds, with its forest plot."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from randfeat._presentation.figures import COLOURS, FigureFile, caption_below, is_leftmost
from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.settings import PAPER_METHODS
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper import authors, printed
from randfeat._replication.studies.paper.tables import summary
from randfeat._replication.studies.seeds.runs import QUANTITIES, against_the_paper, run_means
from randfeat._tidy import write_csv
from randfeat._validation.intervals import Interval

TITLE = "Table 1 over whole runs"
_NAMES = {"fourier": "Fourier", "relu": "ReLU", "gap": "ReLU − Fourier"}


def compared(run: RunFolder) -> pd.DataFrame:
    """Compare the paper's Table 1 with the prediction intervals of our runs under several seeds.

    Only data sets that ran with the paper's settings are compared. The result is the table
    seeds_vs_paper.csv; see `against_the_paper`.
    """
    config, rows = run.provenance("seeds")["config"], run.rows("seeds.csv")
    names = [
        name
        for name in rows["dataset"].unique()
        if name in printed.TABLE_1
        and not any(authors.changes(config, name, method) for method in PAPER_METHODS)
    ]
    return against_the_paper(rows, names)


def draw(run: RunFolder, file: FigureFile) -> None:
    """Draw a forest plot of each seed's mean accuracy minus the value that the paper reports.

    The synthetic and the real data sets get separate rows of panels, since the real ones vary much
    less.
    """
    table, rows = compared(run), run.rows("seeds.csv")
    sets = run.provenance("seeds")["config"]["datasets"]
    is_real = table["dataset"].map(lambda name: not sets[name]["points"])
    panels = [
        panel[panel["quantity"] == quantity]
        for _, panel in table.groupby(is_real)
        for quantity in QUANTITIES
    ]
    with file.panels(
        len(panels), 3, (2.5, 1.7), "No data set ran with the paper's settings."
    ) as axes:
        for ax, panel in zip(axes, panels, strict=True):
            _forest(ax, panel, rows)
        for place, ax in enumerate(axes):
            if place % len(QUANTITIES):  # one scale for the synthetic sets, and one for the real
                ax.sharex(axes[place - 1])
                ax.autoscale(axis="x")
        if axes:
            caption_below(
                axes[0],
                "Our accuracy minus the paper's, in percentage points. Each dot is a whole run, "
                "and each bar the 95% prediction interval of a run. A cross marks a value of the "
                "paper's outside it.",
            )


def _forest(ax: Axes, table: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Draw one panel of a forest plot of our results minus the paper's, in percentage points.

    Each data set has a dot for each seed's mean, and a bar for the 95% prediction interval of such
    a mean. `table` holds the intervals (rows of seeds_vs_paper.csv) for one quantity: Fourier's
    accuracy, ReLU's, or their gap. `rows` holds the accuracy of every trial (seeds.csv).
    """
    ax.use_sticky_edges = False  # or a bar would end at the frame
    ax.axvline(0, color="black", linewidth=0.8)
    for place, line in enumerate(table.itertuples()):
        runs = 100 * (run_means(rows, line.dataset)[line.quantity] - line.paper)
        low, high = 100 * (np.array([line.low, line.high]) - line.paper)
        ax.barh(place, high - low, 0.62, low, color="0.86", zorder=1)
        heights = place + np.linspace(-0.2, 0.2, len(runs))
        ax.plot(runs, heights, "o", color=COLOURS[0], markersize=2.2)
        if np.isfinite(low) and not line.within:
            ax.plot(0, place, "X", color=COLOURS[1], markersize=8, markeredgecolor="white")
    ax.set_yticks(range(len(table)), table["dataset"] if is_leftmost(ax) else [])
    ax.set(title=_NAMES[table["quantity"].iloc[0]], ylim=(len(table) - 0.4, -0.6))
    ax.grid(False)


DRAWINGS = {
    "seeds": lambda run: draw(run, run.figure_file("seeds")),
    "seeds_vs_paper": lambda run: write_csv(run.results / "seeds_vs_paper.csv", compared(run)),
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    yield _means(run.rows("seeds.csv"), run.label)
    if len(table := compared(run)):
        yield from ("seeds", _intervals(table), _counts(table))


def _means(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    methods, body = rows["method"].unique(), []
    for name in rows["dataset"].unique():
        means = run_means(rows, name)
        body.append([name, str(len(means)), *(summary(means[method]) for method in methods)])
    caption = (
        "Table 1 under several master seeds, each with its own data, grid search and trials. "
        "Each entry is the mean(standard deviation), over the seeds, of a seed's mean test "
        "accuracy."
    )
    return TextTable(["dataset", "seeds", *map(label, methods)], body, caption)


def _intervals(table: pd.DataFrame) -> TextTable:
    """Tabulate each accuracy that the paper reports beside our 95% prediction interval for it.

    `table` is seeds_vs_paper.csv, whose intervals come from repeating the experiment with new
    seeds.
    """
    body = []
    for line in table.itertuples():
        form = "+.3f" if line.quantity == "gap" else ".3f"
        ours, paper = Interval(line.mean, line.low, line.high), f"{line.paper:{form}}"
        answers = ["yes" if holds else "no" for holds in (line.within, line.swapped)]
        judged = [f"{line.high - line.low:.3f}", *answers] if np.isfinite(line.low) else [""] * 3
        body.append(
            [line.dataset, _NAMES[line.quantity], paper.replace("-", "−"), ours.text(form), *judged]
        )
    header = ["dataset", "value", "the paper", "a run of ours", "width", "within", "if swapped"]
    caption = (
        "Student's prediction interval says where the mean of one more run of ours would fall, "
        'and "within" whether the paper\'s value lies in it. The interval accounts for the grid '
        "search, the trials, and the data where the seed draws them. On a real data set, runs "
        "after the first have fewer trials than the paper's ten, which widens the interval. The "
        "last column repeats the test with our two methods swapped."
    )
    return TextTable(header, body, caption)


def _counts(table: pd.DataFrame) -> TextTable:
    """Tabulate how many of the paper's accuracies lie within our 95% prediction intervals.

    `table` is seeds_vs_paper.csv, whose intervals come from repeating the experiment with new
    seeds. The gaps between ReLU's and Fourier's accuracy are counted in a separate row.
    """
    table = table.dropna(subset="low")
    kinds = np.where(table["quantity"] == "gap", "gaps", "values of Table 1")
    body = [
        [
            str(kind),
            *(f"{group[column].sum()} of {len(group)}" for column in ("within", "swapped")),
            f"{0.05 * len(group):.2f}",
        ]
        for kind, group in table.groupby(kinds, sort=False)
    ]
    header = ["the paper's", "within", "within if swapped", "misses to be expected by chance"]
    return TextTable(
        header, body, "The number of the paper's values that lie within our prediction intervals."
    )
