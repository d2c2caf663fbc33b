"""The comparison's table of differences, its two figures and its section of the report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from randfeat import _escape
from randfeat._comparison import drawing
from randfeat._comparison.differences import excludes_zero, paired
from randfeat._comparison.result import edge_counts
from randfeat._presentation.figures import series
from randfeat._presentation.table import TextTable
from randfeat._studies.comparison.settings import NYSTROEM
from randfeat._studies.folder import Exhibit, RunFolder
from randfeat._tidy import write_csv

TITLE = "Feature maps compared"
_NORMS = {"frobenius": "Frobenius error", "spectral": "spectral error"}
#: Where the axis ends. In the plane Nystroem is soon exact, which would flatten all other curves.
_LEAST_ERROR = 1e-3


def _labels(run: RunFolder) -> dict[str, str]:
    methods = run.rows("comparison.csv")["method"].unique()
    return {name: "Nystroem" if name == NYSTROEM else run.label(name) for name in methods}


def differences(scores: pd.DataFrame) -> pd.DataFrame:
    """Each method less the first, with intervals that hold together over all sets and sizes."""
    methods = list(scores["method"].unique())
    pairs = [(method, methods[0]) for method in methods[1:]]
    gaps = paired(scores.assign(step=1 / scores["test_rows"]), pairs, ["dataset", "n_components"])
    return gaps[["dataset", *gaps.columns.drop("dataset")]]


def differences_table(gaps: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    first, *others = labels.values() or [""]
    bounds = zip(gaps["difference"], gaps["high"], excludes_zero(gaps), strict=True)
    cells = [f"{100 * x:+z.1f}±{100 * (high - x):.1f}" + "*" * star for x, high, star in bounds]
    table = gaps.assign(cell=[cell.replace("-", "−") for cell in cells])
    lines = table.groupby(["dataset", "n_components"], sort=False)["cell"]
    caption = (
        "Differences in test accuracy, in percentage points. The intervals hold together at 95%, "
        "and a star marks those that exclude zero."
    )
    rows = [[name, str(size), *line] for (name, size), line in lines]
    return TextTable(["dataset", "N", *(f"{other} − {first}" for other in others)], rows, caption)


def write_differences(run: RunFolder) -> None:
    gaps = differences(run.rows("comparison.csv"))
    write_csv(run.results / "comparison_differences.csv", gaps)
    differences_table(gaps, _labels(run)).write(run.results / "comparison_differences", ".tex")


def draw_comparison(run: RunFolder) -> None:
    """For each set, accuracy against N below the exact machines' lines, and the differences."""
    scores, exact = run.rows("comparison.csv"), run.rows("comparison_exact.csv")
    gaps, labels, sets = differences(scores), _labels(run), scores["dataset"].unique()
    file, empty = run.figure_file("comparison"), "The comparison has no rows."
    with file.panels(2 * len(sets), 4, (2.6, 2.1), empty, in_twos=True) as axes:
        for name, left, right in zip(sets, axes[::2], axes[1::2], strict=True):
            own, own_gaps, machines = (t[t["dataset"] == name] for t in (scores, gaps, exact))
            drawing.scores_and_differences(left, right, own, own_gaps, labels, "accuracy")
            _exact_lines(left, machines, labels)
            for ax in (left, right):
                ax.set_title(_escape.plot(name))
        if axes:
            title = "Means and 95% intervals" + "; level lines are exact kernels" * (len(exact) > 0)
            drawing.legend(axes[0], labels, title)


def _exact_lines(ax: Axes, machines: pd.DataFrame, labels: dict[str, str]) -> None:
    """Each in the style of its family. The Gaussian kernel's is black if Fourier is not shown."""
    for method, mean in machines.groupby("method")["score"].mean().items():
        style = series(list(labels).index(method)) if method in labels else {"color": "black"}
        ax.axhline(mean, color=style["color"], linestyle=style.get("linestyle"), linewidth=0.8)


def draw_kernel_error(run: RunFolder) -> None:
    """For each set, the mean error against N in each norm."""
    errors, labels = run.rows("kernel_error.csv"), _labels(run)
    panels = [(name, norm) for name in errors["dataset"].unique() for norm in _NORMS]
    file, empty = run.figure_file("kernel_error"), "No method of the comparison has a kernel."
    with file.panels(len(panels), 4, (2.6, 2.1), empty, in_twos=True) as axes:
        for ax, (name, norm) in zip(axes, panels, strict=True):
            own = errors[errors["dataset"] == name]
            drawing.mean_curves(ax, own, labels, norm)
            drawing.size_axis(ax, own["n_components"])
            ax.set(title=_escape.plot(name), ylabel=_NORMS[norm], yscale="log")
            ax.yaxis.set_minor_formatter(NullFormatter())
            means = own.groupby(["method", "n_components"])[norm].mean().clip(lower=_LEAST_ERROR)
            ax.set_ylim(10 ** np.floor(np.log10(means.min())), 1.4 * means.max())
        if axes:
            title = "Mean error, relative to the norm of the kernel matrix"
            drawing.legend(axes[0], labels, title, only=set(errors["method"]))


DRAWINGS = {
    "differences": write_differences,
    "comparison": draw_comparison,
    "kernel_error": draw_kernel_error,
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    scores, exact = run.rows("comparison.csv"), run.rows("comparison_exact.csv")
    if scores.empty:
        return
    gaps, labels = differences(scores), _labels(run)
    yield from (_design(scores), _tally(gaps, labels), "comparison")
    yield from (differences_table(gaps, labels), _at_largest(scores, exact, labels))
    yield _on_edges(scores, labels)
    if len(run.rows("kernel_error.csv")):
        yield "kernel_error"


def _design(scores: pd.DataFrame) -> TextTable:
    sizes = {"repeat": "nunique", "train_rows": "max", "test_rows": "max"}
    rows = scores.groupby("dataset", sort=False).agg(sizes).map("{:,}".format)
    caption = (
        "Each repeat has its own split, draw and tuning, and the intervals cover all three. All "
        "methods get the same splits and the same solver, ridge regression. So these accuracies "
        "are not those of Table 1."
    )
    header = ["dataset", "repeats", "training rows", "test rows"]
    return TextTable(header, list(rows.itertuples(name=None)), caption)


def _tally(gaps: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    rows = []
    for (method, against), own in gaps.groupby(["method", "against"], sort=False):
        counts = own["low"] > 0, own["high"] < 0, ~excludes_zero(own)
        detectable = f"{100 * own['detectable'].median():.1f} points"
        rows.append([labels[method], labels[against], *(str(c.sum()) for c in counts), detectable])
    header = ["method", "against", "ahead", "behind", "undecided", "median detectable difference"]
    return TextTable(header, rows, "At how many of the sets and sizes each method is ahead.")


def _at_largest(scores: pd.DataFrame, exact: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    size = scores["n_components"].max()
    means, machines = (
        rows.pivot_table("score", "dataset", "method", sort=False)
        for rows in (scores[scores["n_components"] == size], exact)
    )
    kernels = ["Gaussian" if name == "fourier" else labels[name] for name in machines]
    both = pd.concat([means[list(labels)], machines], axis=1).map("{:.3f}".format)
    header = ["dataset", "N", *labels.values(), *(f"exact {kernel}" for kernel in kernels)]
    rows = [[name, f"{size:,}", *cells] for name, *cells in both.itertuples(name=None)]
    return TextTable(header, rows, "Mean test accuracy at the largest N.")


def _on_edges(scores: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    rows = []
    for method, own in scores.groupby("method", sort=False):
        narrow = [
            f"{name} ({end})"
            for name, part in own.groupby("dataset", sort=False)
            for end, _, widen in edge_counts(part)
            if widen
        ]
        rows.append([labels[method], f"{own['edges'].notna().mean():.0%}", ", ".join(narrow)])
    header = ["method", "tunings on an edge", "still improving there, so widen the grid"]
    return TextTable(header, rows, "How often a tuning ended on an edge of its grid.")
