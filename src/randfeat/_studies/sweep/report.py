"""The sweep's figure and its section of the report."""

import pandas as pd

from randfeat import _escape
from randfeat._comparison import drawing
from randfeat._presentation.figures import log_ticks
from randfeat._presentation.table import TextTable
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper.tables import summary

_AXES = {
    "n_features": "features, N",
    "train_rows": "training rows",
    "train_cpu_seconds": "training, CPU seconds",
}


def by_size(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """One set's rows, parted into those that vary N and those that vary the training rows."""
    rows = rows.drop_duplicates(["method", "trial", "n_features", "train_rows"])
    on_all_rows = rows["train_rows"] == rows["train_rows"].max()
    at_protocol_n = rows["n_features"].isin(rows.loc[~on_all_rows, "n_features"])
    parts = {"n_features": rows[on_all_rows], "train_rows": rows[at_protocol_n]}
    if at_protocol_n.all():
        del parts["n_features"]
    return {size: part for size, part in parts.items() if len(part)}


def _sets(run: RunFolder) -> dict[str, dict[str, pd.DataFrame]]:
    table = run.table("sweep.csv")
    assert table is not None
    return {str(name): by_size(rows) for name, rows in table.groupby("dataset", sort=False)}


def draw(run: RunFolder) -> None:
    """A row of panels for each set: accuracy against each size, and against the time it takes."""
    sets = _sets(run)
    tables = [rows for parts in sets.values() for rows in parts.values()]
    labels = {method: run.label(method) for rows in tables for method in rows["method"].unique()}
    sizes = [size for size in _AXES if any(size in parts for parts in sets.values())]
    panels = [
        (name, size, axis)
        for name in sets
        for size in sizes
        for axis in (size, "train_cpu_seconds")
    ]
    file, empty = run.figure_file("sweep"), "The sweep has no rows."
    with file.panels(len(panels), 2 * len(sizes), (2.5, 1.9), empty, in_twos=True) as axes:
        for ax, (name, size, axis) in zip(axes, panels, strict=True):
            varying = "N" if size == "n_features" else "rows"
            ax.set(title=f"{_escape.plot(name)}, varying {varying}", xlabel=_AXES[axis])
            ax.set_ylabel("test accuracy" if axis == size else "")
            if size in sets[name]:
                rows = sets[name][size]
                drawing.mean_curves(ax, rows, labels, "accuracy", size, across=axis, bands=True)
                log_ticks(ax)
        if axes:
            drawing.legend(axes[0], labels, "Mean at the chosen cell, with its 95% interval")


DRAWINGS = {"sweep": draw}


def _table(run: RunFolder, size: str) -> str:
    parts = [parts[size] for parts in _sets(run).values() if size in parts]
    if not parts:
        return ""
    rows = pd.concat(parts)
    values, lines = sorted(set(rows[size])), []
    for (name, method), own in rows.groupby(["dataset", "method"], sort=False):
        cells = (own.loc[own[size] == value, "accuracy"] for value in values)
        lines.append([name, run.label(method), *(summary(c) if len(c) else "" for c in cells)])
    header = ["dataset", "method", *(f"{value:,}" for value in values)]
    return TextTable(header, lines, f"Test accuracy by the number of {_AXES[size]}.").markdown()


def section(run: RunFolder) -> str:
    cells = (
        "The best learning rate moves with the size, so each size is screened anew, unless pinned."
        if run.provenance("sweep")["config"]["sweep"]["screen_each_size"]
        else "Every size runs at the protocol's cell, though the best rate moves with the size."
    )
    return f"""\
## Accuracy against size

One size varies, while the other and all further settings stay at the protocol's values. The test
part stays whole. {cells}
The number of epochs is fixed too, so fewer rows also mean fewer steps. The intervals cover the
trials but not the screen, so a gap holds at the chosen cells only. The target `comparison` ranks
methods.

{run.image("sweep", "Test accuracy against the features, the training rows and the time")}

{_table(run, "n_features")}
{_table(run, "train_rows")}"""
