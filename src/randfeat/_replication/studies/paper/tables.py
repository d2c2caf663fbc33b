"""The tables of the paper's experiment, alone and beside the values that the paper prints.

Table 1 holds test accuracies and Table 2 training times. Further tables list the chosen
hyperparameters, and the settings that differ from the paper's.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.protocol.choice import best, grid_point_means
from randfeat._replication.protocol.settings import GRID_POINT, PAPER_METHODS
from randfeat._replication.studies.paper import authors, printed
from randfeat._replication.studies.paper.closeness import (
    TableCell,
    comparable_cells,
    curve_distances,
    table_cells,
)
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._validation import intervals
from randfeat._validation.grids import grid_end

NOT_RUN = "not run"
NOT_COMPARED = "not compared"
_CHANGED = " The paper's values are left out where this run does not have the paper's settings."
AGREEMENT = (
    "An entry agrees with the paper if its mean is within 0.01 + 2 × the paper's standard "
    "deviation of the paper's mean. That catches a broken run, but is too loose to tell the "
    "methods apart; the target `seeds` has a sharper test."
)
#: If the last step of a grid gains less accuracy than this, widening the grid is not suggested.
_RISING = 0.002


def summary(values: pd.Series) -> str:
    """Format values as the paper does, "mean(standard deviation)", dividing the variance by n.

    A NaN marks a fit that diverged. If there is one, the text gives their number instead.
    """
    if values.empty:
        return NOT_RUN
    if values.isna().any():
        return f"diverged in {values.isna().sum()} of {len(values)}"
    return f"{values.mean():.3f}({values.std(ddof=0):.3f})"


def table1(results: Results) -> TextTable:
    return _layout(results, "accuracy", "Test accuracy: mean(standard deviation) over the trials.")


def table2(results: Results) -> TextTable:
    caption = "CPU seconds of training, features included: mean(standard deviation)."
    return _layout(results, "train_cpu_seconds", caption)


def with_paper(results: Results) -> TextTable:
    """Our test accuracies (Table 1), each beside the paper's if it used the paper's settings."""
    theirs = {(entry.dataset, entry.method): entry for entry in comparable_cells(results)}
    compared = {method for _, method in theirs}
    header, rows = ["dataset"], []
    for method in results.methods:
        header.append(results.label(method))
        if method in compared:
            header += ["paper", "agrees"]
    for name in results.datasets:
        row = [name]
        for method in results.methods:
            row.append(summary(_column(results, name, method, "accuracy")))
            if entry := theirs.get((name, method)):
                row += [f"{entry.mean:.3f}({entry.deviation:.3f})", _agreement(entry)]
            elif method in compared:
                row += ["", ""]
        rows.append(row)
    return TextTable(header, rows)


def table1_vs_paper(results: Results) -> TextTable:
    """Our test accuracies against the paper's in detail, one row for each data set and method."""
    rows = []
    for entry in table_cells(results):
        ours = entry.ours.mean(skipna=False), entry.ours.std(ddof=0, skipna=False)
        row = [entry.dataset, entry.method, *(_number(x, 4) for x in ours)]
        if results.is_as_in_the_paper(entry.dataset, entry.method):
            gap, *bounds = entry.difference
            row += [_number(x, 4) for x in (entry.mean, entry.deviation, gap, entry.tolerance)]
            row += [_agreement(entry), *(_number(x, 4) for x in bounds)]
        else:
            row += ["", "", "", "", NOT_RUN if entry.ours.empty else NOT_COMPARED, "", ""]
        rows.append(row)
    header = "dataset method mean std paper_mean paper_std difference tolerance agrees low high"
    caption = (
        f"{AGREEMENT} The columns low and high give a 95% interval for the difference, over our "
        "trials and the paper's."
    )
    if len(comparable_cells(results)) < len(rows):
        caption += _CHANGED
    headings = ["dataset", "method", "mean", "deviation", "paper's mean", "paper's deviation"]
    return TextTable([*headings, *header.split()[6:]], rows, caption, csv_header=header.split())


def differences_from_paper(results: Results, entries: Sequence[TableCell]) -> TextTable:
    """Tabulate our mean accuracy minus the paper's, with its interval and the tolerance."""
    rows = [
        [e.dataset, results.label(e.method), e.difference.text("+.3f"), f"±{e.tolerance:.3f}"]
        for e in entries
    ]
    caption = (
        "The allowed difference is large where the paper's trials vary much. So this table gives "
        "each difference from the paper with Welch's interval. The interval accounts for our "
        "trials and the paper's ten, but not for either side's grid search or sample of data, so "
        "an interval that excludes zero need not mean a fault."
    )
    return TextTable(["dataset", "method", "ours − the paper's", "allowed"], rows, caption)


def distances_from_authors(results: Results) -> TextTable:
    """Tabulate how far our curves of accuracy against bandwidth lie from the authors' curves."""
    apart = curve_distances(results)
    methods = [m for m in PAPER_METHODS if any(m == method for _, method in apart)]
    rows = [
        [name, *(_number(apart.get((name, method), math.nan), 3) for method in methods)]
        for name in dict.fromkeys(name for name, _ in apart)
    ]
    caption = (
        "The mean absolute difference in accuracy between our curve in Figure 1 and the authors'."
    )
    return TextTable(["dataset", *map(results.label, methods)], rows, caption)


def table2_vs_paper(results: Results, names: Sequence[str]) -> TextTable:
    """Our mean training times beside the paper's (Table 2), on the data sets `names`."""

    def texts(times: Mapping[str, float]) -> list[str]:
        figures = times["fourier"], times["relu"], times["relu"] / times["fourier"]
        return [_number(x, 3) or NOT_RUN for x in figures]

    rows = []
    for name in names:
        if theirs := printed.TABLE_2.get(name):
            ours = {m: _column(results, name, m, "train_cpu_seconds").mean() for m in theirs}
            is_comparable = all(results.is_as_in_the_paper(name, method) for method in theirs)
            rows.append([name, *texts(ours), *(texts(theirs) if is_comparable else ["", "", ""])])
    header = "dataset fourier relu ratio paper_fourier paper_relu paper_ratio"
    caption = (
        "Seconds of training. Machines differ, so compare the ratios of ReLU's time to Fourier's."
    )
    if not all(row[-1] for row in rows):
        caption += _CHANGED
    words = ["Fourier", "ReLU", "ratio"]
    headings = ["dataset", *words, *(f"paper's {word}" for word in words)]
    return TextTable(headings, rows, caption, csv_header=header.split())


def chosen_points(results: Results) -> TextTable:
    """Tabulate the bandwidth and learning rate at which each data set and method's trials ran.

    Beside them stand the authors' choice, the validation accuracy of both in our grid search, the
    number of fits that diverged in that search, and any axis on which its grid was too narrow.
    """
    rows = []
    for (name, method), trials in results.trials.groupby(["dataset", "method"], sort=False):
        screen = rows_of(results.screen, name, method)
        means = {}
        if len(screen):
            means = grid_point_means(screen).set_index(GRID_POINT)["accuracy"].to_dict()
        row = [name, results.label(method), "grid search" if means else "pin"]
        theirs = authors.CELLS[name][method] if results.is_as_in_the_paper(name, method) else ()
        for point in (tuple(trials[GRID_POINT].iloc[0]), theirs):
            row += [", ".join(f"{x:g}" for x in point), _number(means.get(point, math.nan), 5)]
        diverged = (screen["status"] == "diverged").sum()
        rows.append([*row, str(diverged or ""), ", ".join(rising_edges(screen)) if means else ""])
    header = ["dataset", "method", "chosen by", "log₁₀ γ, log₁₀ rate", "validation accuracy"]
    header += [
        "the authors' choice",
        "its validation accuracy",
        "diverged fits",
        "grid too narrow in",
    ]
    return TextTable(header, rows, "The bandwidth γ and learning rate at which the trials ran.")


def settings(results: Results) -> TextTable:
    """Tabulate every setting of this run that differs from the paper's, and where it applies."""
    config = results.provenance["config"]
    # Maps (setting, our value, the paper's value) to the data sets that have that difference.
    datasets_with: dict[tuple[str, ...], list[str]] = defaultdict(list)
    if set(results.datasets) != set(printed.TABLE_1):
        datasets_with["datasets", _setting(results.datasets), _setting([*printed.TABLE_1])] = []
    if set(results.methods) != set(PAPER_METHODS):
        datasets_with["methods", _setting(results.methods), _setting(PAPER_METHODS)] = []
    for name in results.datasets:
        changes: dict[str, tuple[Any, Any]] = {}
        for method in results.methods:
            if name in printed.TABLE_1:
                changes |= authors.changes(config, name, method)
            if point := (config["pin"] or {}).get(name, {}).get(method):
                changes[f"pin.{method}"] = point, None
        if name not in printed.TABLE_1:  # The paper lacks it, so list all of its settings.
            given = {key: config[key] for key in ("folds", "trials")} | config["training"]
            given |= {key: value for key, value in config["datasets"][name].items() if value}
            for method in (m for m in results.methods if m in config.get("families", ())):
                grids = {key: config["families"][method][key] for key in GRID_POINT}
                given |= {f"families.{method}.{key}": grid for key, grid in grids.items()}
            changes |= {key: (value, None) for key, value in given.items() if value is not None}
        for key, values in changes.items():
            datasets_with[key, *map(_setting, values)].append(name)
    rows = [
        [key, ", ".join(names), ours, theirs]
        for (key, ours, theirs), names in datasets_with.items()
    ]
    caption = (
        "These settings are not the paper's. Results that they affect are not compared with the "
        "paper's numbers or claims."
    )
    return TextTable(["setting", "on", "this run", "the paper"], rows, caption)


def _setting(value: Any) -> str:
    """Format a value from config.yaml, which may be a list or a mapping, for a table."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting(inner)}" for key, inner in value.items() if inner)
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def rising_edges(screen: pd.DataFrame) -> list[str]:
    """Name the hyperparameters whose grid is too narrow, in one data set and method's grid search.

    A grid is too narrow if the best grid point has its smallest or largest value, and accuracy is
    still rising there. Rising means that the 95% interval, over the folds, of the gain from the
    best point at the neighbouring value lies above `_RISING`. `screen` holds rows of screen.csv.
    """
    folds = screen.pivot(index="fold", columns=GRID_POINT, values="accuracy")
    chosen = best(screen, ["method"]).iloc[0]
    axes = []
    for axis in GRID_POINT:
        best_by_value = best(screen, [axis]).sort_values(axis)
        if end := grid_end(chosen[axis], best_by_value[axis]):
            neighbour = best_by_value.iloc[1 if end == "smallest" else -2]
            gains = folds[tuple(chosen[GRID_POINT])] - folds[tuple(neighbour[GRID_POINT])]
            if intervals.mean(gains).low > _RISING:
                axes.append(axis)
    return axes


def warnings(results: Results) -> list[str]:
    """Return a warning message for each grid search whose grid should be widened.

    That is the case if the best bandwidth or learning rate is the smallest or largest one tried,
    and validation accuracy is still rising there.
    """
    return [
        f"The best grid point for {name} with {results.label(method)} features lies on the grid's "
        f"edge in {' and '.join(axes)}, where accuracy is still rising; widen the grid."
        for (name, method), rows in results.screen.groupby(["dataset", "method"], sort=False)
        if (axes := rising_edges(rows))
    ]


def write_own(results: Results, folder: Path) -> None:
    """Write our Table 1 (accuracy) and Table 2 (time) to `folder`, as CSV, Markdown and LaTeX."""
    table1(results).write(folder / "table1", ".csv", ".md", ".tex", "_tabular.tex")
    table2(results).write(folder / "table2", ".csv", ".md", ".tex", "_tabular.tex")


def write(results: Results, folder: Path) -> None:
    """Write our Tables 1 and 2 to `folder`, with their comparisons with the paper's tables."""
    write_own(results, folder)
    table1_vs_paper(results).write(folder / "table1_vs_paper", ".csv", ".md")
    # LaTeX gets the narrower form of the comparison, which fits on a page.
    with_paper(results).write(folder / "table1_vs_paper", "_tabular.tex")
    table2_vs_paper(results, results.datasets).write(
        folder / "table2_vs_paper", ".csv", ".md", "_tabular.tex"
    )


def _layout(results: Results, column: str, caption: str) -> TextTable:
    """Tabulate the mean(standard deviation) of a column of trials.csv, by data set and method."""
    rows = [
        [name, *(summary(_column(results, name, method, column)) for method in results.methods)]
        for name in results.datasets
    ]
    return TextTable(["dataset", *map(results.label, results.methods)], rows, caption)


def _column(results: Results, name: str, method: str, column: str) -> pd.Series:
    return rows_of(results.trials, name, method)[column].astype(float)


def _agreement(entry: TableCell) -> str:
    return NOT_RUN if entry.ours.empty else "yes" if entry.agrees else "no"


def _number(value: float, digits: int) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"
