"""The comparison's tables of differences, its figures and its section of the report."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import NullFormatter

from randfeat import _escape
from randfeat._comparison import drawing, notes
from randfeat._comparison.differences import paired, with_verdicts
from randfeat._comparison.result import Comparison
from randfeat._files import write_text
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.comparison.plan import TABLES
from randfeat._replication.studies.comparison.settings import NYSTROEM
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._tidy import write_csv

TITLE = "Feature maps compared"
_NORMS = {"frobenius": "Frobenius error", "spectral": "spectral error"}
#: Where the axis ends. In the plane Nystroem is soon exact, which would flatten all other curves.
_LEAST_ERROR = 1e-3


def _labels(run: RunFolder) -> dict[str, str]:
    methods = run.rows("comparison.csv")["method"].unique()
    return {name: "Nystroem" if name == NYSTROEM else run.label(name) for name in methods}


def _scores(run: RunFolder) -> pd.DataFrame:
    """Older folders have one draw a repeat, and fewer columns."""
    absent = dict.fromkeys(TABLES["comparison.csv"], np.nan) | {"groups": np.inf}
    return run.rows("comparison.csv", **absent | {"draw": 0, "renewed": True})


def comparison(run: RunFolder) -> Comparison:
    """Each method against the first, as `compare_features` would return it."""
    rows = _scores(run)
    methods = list(rows["method"].unique())
    return Comparison(
        rows.assign(step=1 / rows["test_rows"]),
        [(method, methods[0]) for method in methods[1:]],
        "accuracy",
        run.provenance("comparison")["config"]["comparison"].get("margin"),
        _labels=_labels(run),
    )


def differences_table(gaps: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    first, *others = labels.values() or [""]
    cells = [
        f"{100 * gap.difference:+z.1f}±{100 * (gap.high - gap.difference):.1f}".replace("-", "−")
        + "*" * (gap.verdict != "undecided")
        for gap in with_verdicts(gaps, None).itertuples()
    ]
    lines = gaps.assign(cell=cells).groupby(["dataset", "n_components"], sort=False)["cell"]
    caption = (
        "Differences in test accuracy at each set and size, in percentage points. The intervals "
        "hold together at 95% over the whole table, and a star marks those that exclude zero."
    )
    rows = [[name, str(size), *line] for (name, size), line in lines]
    return TextTable(["dataset", "N", *(f"{other} − {first}" for other in others)], rows, caption)


def write_differences(run: RunFolder) -> None:
    rows = run.rows("comparison.csv")
    if rows.empty:
        gaps = paired(rows, [], ["dataset", "n_components"])
        overall, latex = with_verdicts(paired(rows, [], []), None), ""
    else:
        result = comparison(run)
        gaps, overall, latex = result.differences, result.overall, result.to_latex()
    write_csv(run.results / "comparison_overall.csv", overall)
    write_text(run.results / "comparison_overall.tex", latex)
    write_csv(run.results / "comparison_differences.csv", gaps)
    differences_table(gaps, _labels(run)).write(run.results / "comparison_differences", ".tex")


def _draw(run: RunFolder, name: str, panels: Callable[[Comparison], drawing.Panels]) -> None:
    if run.rows("comparison.csv").empty:
        with run.figure_file(name).panels(0, 1, (2.6, 2.1), "The comparison has no rows."):
            return
    drawing.in_file(panels(comparison(run)), run.figure_file(name))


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
    "comparison": lambda run: _draw(run, "comparison", drawing.verdicts),
    "comparison_costs": lambda run: _draw(run, "comparison_costs", drawing.costs),
    "kernel_error": draw_kernel_error,
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    scores, exact = _scores(run), run.rows("comparison_exact.csv")
    if scores.empty:
        return
    result, labels = comparison(run), _labels(run)
    yield from (_design(scores), result.table(), "comparison", _ranks(result), "comparison_costs")
    yield from (differences_table(result.differences, labels), _at_largest(scores, exact, labels))
    yield _on_tuning(scores, labels)
    if len(run.rows("kernel_error.csv")):
        yield "kernel_error"


def _design(scores: pd.DataFrame) -> TextTable:
    sets = scores.groupby("dataset", sort=False)
    sizes = {"repeat": "nunique", "draw": "nunique", "train_rows": "max", "test_rows": "max"}
    commonest = sets["baseline"].mean().dropna().map("{:.3f}".format)
    cells = sets.agg(sizes).map("{:,}".format).assign(baseline=commonest)
    caption = (
        "Each repeat has its own split, and each draw its own tuning. All methods get the same "
        "splits and the same solver, ridge regression. So these accuracies are not Table 1's."
    )
    header = ["dataset", "repeats", "draws", "training rows", "test rows", "commonest class"]
    return TextTable(header, list(cells.astype(object).fillna("").itertuples(name=None)), caption)


def _ranks(result: Comparison) -> TextTable:
    rows = [
        [result.labels[row.method], f"{row.mean_rank:.2f}"]
        + [f"{p:.3f}" if pd.notna(p) else "" for p in (row.p_value, row.p_holm)]
        for row in result.ranks.itertuples()
    ]
    caption = (
        "Mean ranks over the sets, of which 1 is the best, and Wilcoxon's test against the first "
        "method. This test takes the sets as a sample of other sets."
    )
    return TextTable(["method", "mean rank", "p", "p after Holm's correction"], rows, caption)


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


def _on_tuning(scores: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    rows = []
    for method, own in scores.groupby("method", sort=False):
        narrow = [f"{name} ({end})" for end, _, sets in notes.edge_counts(own) for name in sets]
        share, skipped = own["edges"].notna().mean(), notes.skipped_counts(own)
        rows.append([labels[method], f"{share:.0%}", ", ".join(narrow), "; ".join(skipped)])
    header = ["method", "tunings on an edge", "still improving there, so widen the grid"]
    caption = "How often a tuning ended on an edge of its grid."
    return TextTable([*header, "failed, and skipped"], rows, caption)
