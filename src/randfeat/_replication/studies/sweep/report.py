"""The figures and tables of accuracy against the number of features and of training rows."""

import functools
from collections.abc import Iterator

import pandas as pd

from randfeat import _escape
from randfeat._comparison import drawing
from randfeat._presentation.figures import is_leftmost, legend_of_lines, log_ticks
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper.tables import summary

TITLE = "Accuracy against size"
_AXES = {"n_features": "features, N", "train_rows": "training rows"}
_FIGURES = {"n_features": "sweep", "train_rows": "sweep_rows"}
#: The tables' caption, by the value of `sweep.screen_each_size`.
_CAPTIONS = {
    True: (
        "Test accuracy at each size: mean(standard deviation) over the trials. Each size has a "
        "grid search of its own, unless `pin` fixes the hyperparameters."
    ),
    False: (
        "Test accuracy at each size: mean(standard deviation) over the trials. Every size uses "
        "the hyperparameters that were chosen for Table 1."
    ),
}


def by_size(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split one data set's sweep results into the sweep of features and that of training rows.

    `rows` come from sweep.csv. In the result, "n_features" holds the fits that vary the number of
    features and use all training rows. "train_rows" holds the fits that vary the number of rows at
    the main experiment's number of features. A quantity that is not varied is left out.
    """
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
    """For each data set, the rows of sweep.csv that vary `size`, "n_features" or "train_rows"."""
    return {name: parts[size] for name, parts in _sets(run).items() if size in parts}


def draw(run: RunFolder, size: str) -> None:
    """Plot test accuracy against `size`, "n_features" or "train_rows", for each data set."""
    sets = _varying(run, size)
    labels = {m: run.label(m) for rows in sets.values() for m in rows["method"].unique()}
    file, empty = run.figure_file(_FIGURES[size]), f"The sweep does not vary the {_AXES[size]}."
    with file.panels(len(sets), 4, (2.1, 1.9), empty) as axes:
        for ax, (name, rows) in zip(axes, sets.items(), strict=True):
            drawing.mean_curves(ax, rows, labels, "accuracy", size, bands=True)
            ax.set(title=_escape.plot(name), xlabel=_AXES[size])
            ax.set_ylabel("test accuracy" if is_leftmost(ax) else "")
            log_ticks(ax)
        legend_of_lines(axes, "Mean over the trials,\nwith its 95% interval")


DRAWINGS = {name: functools.partial(draw, size=size) for size, name in _FIGURES.items()}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    """Yield the report's figures (by name) and tables of test accuracy in the study `sweep`.

    One figure and table vary the number of features, and another pair the number of training rows.
    """
    for size, figure in _FIGURES.items():
        if not (sets := _varying(run, size)):
            continue
        rows = pd.concat(sets.values())
        values, lines = sorted(set(rows[size])), []
        for (name, method), trials in rows.groupby(["dataset", "method"], sort=False):
            by_value = (trials.loc[trials[size] == value, "accuracy"] for value in values)
            lines.append(
                [
                    name,
                    run.label(method),
                    *(summary(each) if len(each) else "" for each in by_value),
                ]
            )
        header = ["dataset", "method", *(f"{value:,}" for value in values)]
        anew = run.provenance("sweep")["config"]["sweep"]["screen_each_size"]
        yield from (figure, TextTable(header, lines, _CAPTIONS[anew]))
