"""The comparison's table of differences, its two figures and its section of the report."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from randfeat import _escape
from randfeat._comparison import drawing
from randfeat._comparison.differences import excludes_zero, paired
from randfeat._comparison.result import edge_notes
from randfeat._core.families import FAMILIES
from randfeat._presentation.figures import series
from randfeat._presentation.table import TextTable
from randfeat._studies.comparison import sentences
from randfeat._studies.comparison.settings import NYSTROEM
from randfeat._studies.folder import RunFolder
from randfeat._tidy import write_csv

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
    against, *others = labels.values() or ["the first method"]
    cells = gaps.assign(cell=sentences.in_points(gaps))
    lines = cells.groupby(["dataset", "n_components"], sort=False)["cell"]
    caption = (
        f"Test accuracy less that of {against}, in percentage points. The intervals hold together "
        "at 95%, and a star marks those that exclude zero."
    )
    rows = [[name, str(size), *line] for (name, size), line in lines]
    return TextTable(["dataset", "N", *others], rows, caption)


def write_differences(run: RunFolder) -> None:
    gaps = differences(run.rows("comparison.csv"))
    write_csv(run.results / "comparison_differences.csv", gaps)
    differences_table(gaps, _labels(run)).write(run.results / "comparison_differences", ".tex")


def draw_comparison(run: RunFolder) -> None:
    """For each set, accuracy against N below the exact machines' lines, and the differences."""
    write_differences(run)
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


DRAWINGS = {"comparison": draw_comparison, "kernel_error": draw_kernel_error}


def findings(run: RunFolder) -> list[str]:
    """On the user's own methods if there are any, and else on ReLU."""
    if (scores := run.rows("comparison.csv")).empty:
        return []
    gaps, labels = differences(scores), _labels(run)
    methods = [name for name in labels if name not in (*FAMILIES, NYSTROEM)] or ["relu"]
    return [text for method in methods for text in sentences.on_the_features(gaps, labels, method)]


def on_the_choice(run: RunFolder) -> Iterable[str]:
    scores = run.rows("comparison.csv")
    return () if scores.empty else sentences.on_the_choice(differences(scores), _labels(run))


def section(run: RunFolder) -> str:
    scores, exact = run.rows("comparison.csv"), run.rows("comparison_exact.csv")
    if scores.empty:
        return ""
    gaps, labels = differences(scores), _labels(run)
    table = differences_table(gaps, labels)
    caption = _escape.markdown(table.caption)
    shown = f"{caption}\n\n{TextTable(table.header, table.rows).markdown()}" if len(gaps) else ""
    return f"""\
## Feature maps compared

Each of {scores["repeat"].nunique()} repeats has its own split, its own draw and its own tuning, and
the intervals cover all three. All methods get the same splits, of at most
{scores["train_rows"].max():,} training and {scores["test_rows"].max():,} test rows, and the same
solver, ridge regression. So these accuracies are not those of Table 1.

{_tally(gaps, labels)}
{run.image("comparison", "Test accuracy against the number of features, and its differences")}

{shown}
{_at_largest(scores, exact, labels).markdown()}
{_on_edges(scores, labels)}### Kernel error

‖ΦΦᵀ − K‖ / ‖K‖ on held-out rows, for each method against its own kernel, at the bandwidth typical
of the set. Independent draws make it fall as 1/√N. The axes end at {_LEAST_ERROR}, and
kernel_error.csv has the rest.

{run.image("kernel_error", "The relative kernel error against the number of features")}
"""


def _tally(gaps: pd.DataFrame, labels: dict[str, str]) -> str:
    rows = []
    for method, own in gaps.groupby("method", sort=False):
        counts = own["low"] > 0, own["high"] < 0, ~excludes_zero(own)
        detectable = f"{100 * own['detectable'].median():.1f} points"
        rows.append([labels[method], *(str(count.sum()) for count in counts), detectable])
    header = ["method", "ahead", "behind", "undecided", "median detectable difference"]
    first = _escape.markdown(next(iter(labels.values())))
    caption = f"Against {first}, at how many of the sets and sizes each method is:"
    return TextTable(header, rows, caption).markdown() if rows else ""


def _at_largest(scores: pd.DataFrame, exact: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    size = scores["n_components"].max()
    means, machines = (
        rows.pivot_table("score", "dataset", "method", sort=False)
        for rows in (scores[scores["n_components"] == size], exact)
    )
    kernels = ["Gaussian" if name == "fourier" else labels[name] for name in machines]
    both = pd.concat([means[list(labels)], machines], axis=1).map("{:.3f}".format)
    header = ["dataset", *labels.values(), *(f"exact {kernel}" for kernel in kernels)]
    caption = f"Mean test accuracy at N = {size:,}" + ", and with the exact kernels" * bool(kernels)
    return TextTable(header, list(both.itertuples(name=None)), caption + ".")


def _on_edges(scores: pd.DataFrame, labels: dict[str, str]) -> str:
    """How often a tuning ended on an edge of its grid, and where that matters."""
    on_edge = scores["edges"].notna().groupby(scores["method"]).mean()
    shares = [f"{on_edge[m]:.0%} for {label}" for m, label in labels.items() if on_edge[m]]
    said = [f"Tunings that ended on an edge of their grid: {', '.join(shares)}."] * bool(shares)
    for (name, method), own in scores.groupby(["dataset", "method"], sort=False):
        said += [text for text, widen in edge_notes(own, f"On {name}, {labels[method]}") if widen]
    return "".join(f"> {_escape.markdown(text)}\n\n" for text in said)
