"""The stages' figure, their section of the report, and what they let it conclude."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from randfeat import _escape
from randfeat._comparison.differences import excludes_zero
from randfeat._presentation import intervals
from randfeat._presentation.figures import is_leftmost, legend_of_lines, series
from randfeat._presentation.prose import listed, points
from randfeat._presentation.table import TextTable
from randfeat._studies.comparison.sentences import tally
from randfeat._studies.explain import effects
from randfeat._studies.explain.effects import STAGES
from randfeat._studies.folder import RunFolder


def _rows(run: RunFolder) -> pd.DataFrame:
    rows = run.table("explain.csv")
    assert rows is not None
    return rows


def _table_1(run: RunFolder) -> pd.Series:
    """The mean accuracy of each set and method."""
    return run.paper.trials.groupby(["dataset", "method"])["accuracy"].mean()


def draw(run: RunFolder) -> None:
    """A panel for each set: Table 1's accuracy, and then that of each stage."""
    rows, table_1 = _rows(run), _table_1(run)
    sets, methods = rows["dataset"].unique(), rows["method"].unique()
    names = ["Table 1", *(stage.short for stage in STAGES.values())]
    with run.figure_file("explain").panels(len(sets), 4, (2.3, 2.4), "No set was run.") as axes:
        for ax, name in zip(axes, sets, strict=True):
            for number, method in enumerate(methods):
                own = rows[(rows["dataset"] == name) & (rows["method"] == method)]
                stages = own.groupby("stage", sort=False)["accuracy"]
                mean, low, high = np.array([intervals.mean(values) for _, values in stages]).T
                shift, style = 0.3 * ((number + 0.5) / len(methods) - 0.5), series(number)
                places = shift + 1 + np.arange(len(mean))
                ax.vlines(places, low, high, color=style["color"], linewidth=0.9)
                ax.plot(places, mean, label=_escape.plot(run.label(method)), **style)
                ax.plot(shift, table_1.get((name, method), np.nan), fillstyle="none", **style)
            ax.axvline(0.5, color="0.6", linewidth=0.8)
            ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
            ax.set(title=_escape.plot(name), ylabel="test accuracy" * is_leftmost(ax))
        legend_of_lines(axes, "Mean on a subset,\nwith its 95% interval.\nTable 1 has all rows.")


DRAWINGS = {"explain": draw}


def findings(run: RunFolder) -> list[str]:
    return list(on_the_kernels(run))


def on_the_kernels(run: RunFolder) -> Iterator[str]:
    """What is left of Table 1's gaps without SGD, and then without the limit on N."""
    if (rows := _rows(run)).empty:
        return
    table_1, first = _table_1(run).unstack(), rows["method"].iloc[0]
    settings = {
        "free": "with the loss minimised and its bound tuned",
        "exact": "with exact kernels",
    }
    for method, own in effects.gaps(rows).groupby("method", sort=False):
        in_table_1 = (table_1[method] - table_1[first]).reindex(own["dataset"].unique())
        clauses = [
            f"{settings[stage]} it scores {_span(gaps['difference'])}, {tally(gaps)}"
            for stage, gaps in own[own["stage"].isin(settings)].groupby("stage", sort=False)
        ]
        yield (
            f"In Table 1, {_label(run, method)} scores {_span(in_table_1)} points against "
            f"{_label(run, first)}. On subsets of those sets, {'; and '.join(clauses)}. That is by "
            "each set's 95% intervals, which cover the search."
        )


def _span(differences: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(points, (differences.min(), differences.max()))))


def on_the_gaps(run: RunFolder) -> Iterator[str]:
    """What closes each of Table 1's gaps, if the subset shows that gap too."""
    if (rows := _rows(run)).empty:
        return
    first = rows["method"].iloc[0]
    for method, own in effects.causes(rows).groupby("method", sort=False):
        signs = [_sign_in_table_1(run, name, method, first) for name in own["dataset"]]
        clauses = [
            f"with {STAGES[stage].change} on "
            + listed(
                f"{_escape.markdown(cause.dataset)} (from {points(cause.before)} to "
                f"{points(cause.after)} points)"
                for cause in same.itertuples()
            )
            for stage, same in own[own["sgd"] * signs > 0].groupby("stage", sort=False)
        ]
        if clauses:
            yield (
                f"Table 1's gap between {_label(run, method)} and {_label(run, first)} narrows "
                f"most {'; and '.join(clauses)}."
            )


def _sign_in_table_1(run: RunFolder, name: str, method: str, first: str) -> int:
    """Whether a method's trials are above the first one's (1) or below (−1), beyond their noise."""
    trials = run.paper.trials[run.paper.trials["dataset"] == name].dropna(subset="accuracy")
    ours, theirs = (trials.loc[trials["method"] == each, "accuracy"] for each in (method, first))
    gap = intervals.difference(ours, theirs)
    return int(gap.low > 0) - int(gap.high < 0)


def on_the_gains(run: RunFolder) -> Iterator[str]:
    """The change that gains most on a set, if it is the same for all methods and they pass SGD."""
    if (rows := _rows(run)).empty:
        return
    gains = effects.gains(rows).assign(over_sgd=effects.gains_over_sgd(rows)["low"])
    largest = gains.loc[gains.groupby(["dataset", "method"], sort=False)["difference"].idxmax()]
    shared = largest.groupby("dataset").filter(
        lambda own: own["stage"].nunique() == 1 and (own[["low", "over_sgd"]] > 0).all(axis=None)
    )
    clauses = [
        f"{STAGES[stage].change} on {listed(map(_escape.markdown, own['dataset'].unique()))} "
        f"(up to {points(own['difference'].max())} points)"
        for stage, own in shared.groupby("stage", sort=False)
    ]
    if clauses:
        yield f"For each method, the largest mean gain came with {'; and with '.join(clauses)}."


def _label(run: RunFolder, method: str) -> str:
    return _escape.markdown(run.label(method))


def section(run: RunFolder) -> str:
    if (rows := _rows(run)).empty:
        return ""
    first = _label(run, rows["method"].iloc[0])
    return f"""\
## Table 1 taken apart

Table 1 mixes the kernel, the number of features, and a few epochs of SGD within a radius. The
stages below take these apart. Those of a repeat share their rows and their first N features, and
each is tuned on training rows alone: SGD by the protocol's screen, and the others among nine
bandwidths. The intervals cover the rows, the draw and the tuning.

| Stage | The change |
| --- | --- |
| SGD | None: the protocol's screen and a trial, on a subset |
| minimised | The same loss is minimised, with the weights' 2-norm within the protocol's radius |
| bound tuned | Without that radius: a thousand times it, or a tighter bound if that validates |
| squared loss | Ridge regression with an intercept, whose kernel machine has a closed form |
| more features | Further features join the first N |
| exact kernel | The limit of infinitely many |

{_sizes(run, rows).markdown()}
{run.image("explain", "Test accuracy at each stage, one panel a data set")}

{_means(run, rows).markdown()}
{_differences(run, effects.gaps(rows), f"Accuracy less that of {first}")}
{_differences(run, effects.gains(rows), "The gain over the stage before")}"""


def _sizes(run: RunFolder, rows: pd.DataFrame) -> TextTable:
    config, lines = run.provenance("explain")["config"], []
    for name, own in rows.groupby("dataset", sort=False):
        kind = "synthetic" if config["datasets"][name]["points"] else "real"
        widths = own.groupby("stage")["n_features"].max()[["sgd", "wide"]]
        counts = own["repeat"].nunique(), *own[["train_rows", "test_rows"]].max(), *widths
        lines.append([name, *(f"{n:,}" for n in counts), config["explain"][kind]["sgd_keeps"]])
    header = ["dataset", "repeats", "training rows", "test rows", "N", "more features"]
    caption = (
        "On a subset, SGD can keep Table 1's number of steps or of epochs, but not both. Where N "
        "is near the number of rows, a minimised loss overfits as it would not on the whole set."
    )
    return TextTable([*header, "SGD keeps the"], lines, caption)


def _means(run: RunFolder, rows: pd.DataFrame) -> TextTable:
    means = rows.pivot_table("accuracy", ["dataset", "method"], "stage", sort=False)
    means.insert(0, "table_1", _table_1(run))
    return _by_stage(run, means.map("{:.3f}".format, na_action="ignore"), "Mean test accuracy.")


def _differences(run: RunFolder, differences: pd.DataFrame, what: str) -> str:
    if differences.empty:
        return ""
    reach = (100 * (differences["high"] - differences["difference"])).map("±{:.1f}".format)
    marks = excludes_zero(differences).map({True: "*", False: ""})
    cells = differences.assign(cell=differences["difference"].map(points) + reach + marks)
    table = cells.pivot_table("cell", ["dataset", "method"], "stage", "first", sort=False)
    caption = (
        f"{what}, in percentage points. The intervals of a row hold together at 95%, and a star "
        "marks those that exclude zero."
    )
    return _by_stage(run, table, caption).markdown()


def _by_stage(run: RunFolder, cells: pd.DataFrame, caption: str) -> TextTable:
    header = [STAGES[name].short if name in STAGES else "Table 1" for name in cells]
    lines = [[name, run.label(method), *row] for (name, method), row in cells.fillna("").iterrows()]
    return TextTable(["dataset", "method", *header], lines, caption)
