"""The stages' figure, and their section of the report."""

import numpy as np
import pandas as pd

from randfeat import _escape
from randfeat._presentation.figures import is_leftmost, legend_of_lines, series
from randfeat._presentation.prose import listed
from randfeat._presentation.table import TextTable
from randfeat._studies.comparison.sentences import in_points
from randfeat._studies.explain import effects, sentences
from randfeat._studies.explain.effects import STAGES
from randfeat._studies.folder import RunFolder


def _table_1(run: RunFolder) -> pd.Series:
    """The mean accuracy of each set and method."""
    return run.paper.trials.groupby(["dataset", "method"])["accuracy"].mean()


def draw(run: RunFolder) -> None:
    """A panel for each set: Table 1's accuracy, and then that of each stage."""
    rows, table_1 = run.rows("explain.csv"), _table_1(run)
    sets, methods = rows["dataset"].unique(), rows["method"].unique()
    names = ["Table 1", *(STAGES[stage] for stage in rows["stage"].unique())]
    with run.figure_file("explain").panels(len(sets), 4, (2.3, 2.4), "No set was run.") as axes:
        for ax, name in zip(axes, sets, strict=True):
            for number, method in enumerate(methods):
                own = rows[(rows["dataset"] == name) & (rows["method"] == method)]
                stages = own.groupby("stage", sort=False)
                mean, low, high = np.array([effects.mean_accuracy(each) for _, each in stages]).T
                shift, style = 0.3 * ((number + 0.5) / len(methods) - 0.5), series(number)
                places = shift + 1 + np.arange(len(mean))
                ax.vlines(places, low, high, color=style["color"], linewidth=0.9)
                ax.plot(places, mean, label=_escape.plot(run.label(method)), **style)
                ax.plot(shift, table_1.get((name, method), np.nan), fillstyle="none", **style)
            ax.axvline(0.5, color="0.6", linewidth=0.8)
            ax.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
            ax.set(title=_escape.plot(name), ylabel="test accuracy" * is_leftmost(ax))
        legend_of_lines(axes, "Mean on a subset,\nwith its 95% interval.\nTable 1 has all rows.")


DRAWINGS = {"explain": draw}


def findings(run: RunFolder) -> list[str]:
    return list(sentences.on_the_kernels(run))


def section(run: RunFolder) -> str:
    if (rows := run.rows("explain.csv")).empty:
        return ""
    first = sentences.first_label(run, rows)
    return f"""\
## Table 1 taken apart

Table 1 mixes the kernel, the number of features, and a few epochs of SGD within a radius. The
stages below take these apart. Those of a repeat share their rows and their first N features, and
each is tuned on training rows alone. The intervals cover the rows, the draw and the tuning.

1. **SGD**: the protocol's screen and a trial, on a subset.
2. **minimised**: the same loss is minimised, with the weights' 2-norm within the protocol's radius.
3. **bound tuned**: the radius gives way to the best bound from a hundredth to a thousand times it.
4. **more features**: further features join the first N.
5. **exact kernel**: the limit of infinitely many, under the squared loss, which has a closed form.

{" ".join([*sentences.on_the_gaps(run), *sentences.on_the_sweep(run)])}

{_sizes(run, rows).markdown()}
{run.image("explain", "Test accuracy at each stage, one panel a data set")}

{_means(run, rows).markdown()}
{_differences(run, effects.gaps(rows), f"Accuracy less that of {first}")}
{_differences(run, effects.gains(rows), "The gain over the stage before")}
{_on_edges(rows)}"""


def _on_edges(rows: pd.DataFrame) -> str:
    """The stages that ended on an edge of their grid in most repeats, for some method."""
    tunings = rows.groupby(["stage", "dataset", "method"], sort=False)["edges"]
    mostly = rows[tunings.transform("count") > tunings.transform("size") / 2]
    cases = [
        f"“{label}” on {listed(map(_escape.markdown, own['dataset'].unique()))}"
        for stage, label in STAGES.items()
        if len(own := mostly[mostly["stage"] == stage])
    ]
    note = f"> Most of a method's tunings ended on an edge of the grid in: {'; '.join(cases)}.\n"
    return note * bool(cases)


def _sizes(run: RunFolder, rows: pd.DataFrame) -> TextTable:
    config, lines = run.provenance("explain")["config"], []
    for name, own in rows.groupby("dataset", sort=False):
        kind = "synthetic" if config["datasets"][name]["points"] else "real"
        widths = own["n_features"].iloc[0], own["n_features"].max()
        counts = own["repeat"].nunique(), *own[["train_rows", "test_rows"]].max(), *widths
        lines.append([name, *(f"{n:,}" for n in counts), config["explain"][kind]["sgd_keeps"]])
    header = ["dataset", "repeats", "training rows", "test rows", "N", "largest N"]
    caption = (
        "On a subset, SGD can keep Table 1's number of steps or of epochs, but not both. Where N "
        "is near the number of rows, a minimised loss overfits as it would not on the whole set. "
        "The later stages search nine bandwidths, a factor of 4 apart, on a part of the training "
        "rows, so a gap of a point can be that search's. randfeat's docs/protocol.md has covtype "
        "on a subset that is large enough to explain its gap."
    )
    return TextTable([*header, "SGD keeps the"], lines, caption)


def _means(run: RunFolder, rows: pd.DataFrame) -> TextTable:
    means = rows.pivot_table("accuracy", ["dataset", "method"], "stage", sort=False)
    means.insert(0, "table_1", _table_1(run))
    return _by_stage(run, means.map("{:.3f}".format, na_action="ignore"), "Mean test accuracy.")


def _differences(run: RunFolder, differences: pd.DataFrame, what: str) -> str:
    if differences.empty:
        return ""
    cells = differences.assign(cell=in_points(differences))
    table = cells.pivot_table("cell", ["dataset", "method"], "stage", "first", sort=False)
    caption = (
        f"{what}, in percentage points. The intervals of a row hold together at 95%, and a star "
        "marks those that exclude zero."
    )
    return _by_stage(run, table, caption).markdown()


def _by_stage(run: RunFolder, cells: pd.DataFrame, caption: str) -> TextTable:
    header = [STAGES.get(name, "Table 1") for name in cells]
    lines = [[name, run.label(method), *row] for (name, method), row in cells.fillna("").iterrows()]
    return TextTable(["dataset", "method", *header], lines, caption)
