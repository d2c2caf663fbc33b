"""The sweep's figures and its section of the report."""

import functools

import pandas as pd

from randfeat import _escape
from randfeat._comparison import drawing
from randfeat._presentation.figures import is_leftmost, legend_of_lines, log_ticks
from randfeat._presentation.table import TextTable
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper.tables import summary

_AXES = {"n_features": "features, N", "train_rows": "training rows"}
_FIGURES = {"n_features": "sweep", "train_rows": "sweep_rows"}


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
    sets = run.rows("sweep.csv").groupby("dataset", sort=False)
    return {str(name): by_size(rows) for name, rows in sets}


def _varying(run: RunFolder, size: str) -> dict[str, pd.DataFrame]:
    return {name: parts[size] for name, parts in _sets(run).items() if size in parts}


def draw(run: RunFolder, size: str) -> None:
    """A panel for each set: accuracy against one size."""
    sets = _varying(run, size)
    labels = {m: run.label(m) for rows in sets.values() for m in rows["method"].unique()}
    file, empty = run.figure_file(_FIGURES[size]), f"The sweep does not vary the {_AXES[size]}."
    with file.panels(len(sets), 4, (2.1, 1.9), empty) as axes:
        for ax, (name, rows) in zip(axes, sets.items(), strict=True):
            drawing.mean_curves(ax, rows, labels, "accuracy", size, bands=True)
            ax.set(title=_escape.plot(name), xlabel=_AXES[size])
            ax.set_ylabel("test accuracy" if is_leftmost(ax) else "")
            log_ticks(ax)
        legend_of_lines(axes, "Mean at the chosen cell,\nwith its 95% interval")


DRAWINGS = {name: functools.partial(draw, size=size) for size, name in _FIGURES.items()}


def findings(run: RunFolder) -> list[str]:
    """The two sets on which two methods lie furthest apart, and the N by which they do."""
    if not (sets := _varying(run, "n_features")):
        return []
    means = pd.concat(sets.values()).pivot_table("accuracy", ["dataset", "n_features"], "method")
    gaps, cases = means.max(axis=1) - means.min(axis=1), []
    for name, widest in gaps[gaps > 0].groupby("dataset").max().nlargest(2).items():
        size = (gaps[name] >= 0.9 * widest).idxmax()
        own = means.loc[name, size].dropna().sort_values()
        low, high = (f"{own.iloc[i]:.3f} for {run.label(own.index[i])}" for i in (0, -1))
        cases.append(_escape.markdown(f"on {name} at N = {size:,} ({high}, {low})"))
    sentence = (
        "At other numbers of features, with SGD and one search each, the widest gaps open "
        f"{' and '.join(cases)}."
    )
    return [sentence] * bool(cases)


def _shown(run: RunFolder, size: str) -> str:
    """The figure and the table of one size, if it varies."""
    if not (sets := _varying(run, size)):
        return ""
    rows = pd.concat(sets.values())
    values, lines = sorted(set(rows[size])), []
    for (name, method), own in rows.groupby(["dataset", "method"], sort=False):
        cells = (own.loc[own[size] == value, "accuracy"] for value in values)
        lines.append([name, run.label(method), *(summary(c) if len(c) else "" for c in cells)])
    header = ["dataset", "method", *(f"{value:,}" for value in values)]
    caption = f"Test accuracy by the number of {_AXES[size]}."
    return f"{run.image(_FIGURES[size], caption)}\n\n{TextTable(header, lines, caption).markdown()}"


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
methods. sweep.csv also has each fit's time.

{_shown(run, "n_features")}
{_shown(run, "train_rows")}"""
