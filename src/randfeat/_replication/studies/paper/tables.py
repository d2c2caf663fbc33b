"""Tables 1 and 2, alone and beside the paper's."""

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

NOT_RUN = "not run"
NOT_COMPARED = "not compared"
_CHANGED = " The paper's values are left out where this run does not have the paper's settings."
AGREEMENT = (
    "A cell agrees if its mean is within 0.01 + 2 × the paper's standard deviation. That catches a "
    "broken run, but is too loose to tell the methods apart; the target `seeds` has a sharper test."
)
#: A smaller gain in accuracy over the last step of a grid counts as a plateau.
_RISING = 0.002


def summary(values: pd.Series) -> str:
    """mean(standard deviation) as the paper prints it, the deviation with divisor n."""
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
    """Table 1, with the paper's entry beside each of ours that has the paper's settings."""
    theirs = {cell[:2]: cell for cell in comparable_cells(results)}
    header, rows, compared = ["dataset"], [], {method for _, method in theirs}
    for method in results.methods:
        header += [results.label(method), *["paper", "agrees"] * (method in compared)]
    for name in results.datasets:
        row = [name]
        for method in results.methods:
            row.append(summary(_column(results, name, method, "accuracy")))
            if cell := theirs.get((name, method)):
                row += [f"{cell.mean:.3f}({cell.deviation:.3f})", _agreement(cell)]
            elif method in compared:
                row += ["", ""]
        rows.append(row)
    return TextTable(header, rows)


def table1_vs_paper(results: Results) -> TextTable:
    rows = []
    for cell in table_cells(results):
        ours = cell.ours.mean(skipna=False), cell.ours.std(ddof=0, skipna=False)
        row = [*cell[:2], *(_number(x, 4) for x in ours)]
        if results.is_as_in_the_paper(cell.dataset, cell.method):
            gap, *bounds = cell.difference
            row += [_number(x, 4) for x in (cell.mean, cell.deviation, gap, cell.tolerance)]
            row += [_agreement(cell), *(_number(x, 4) for x in bounds)]
        else:
            row += ["", "", "", "", NOT_RUN if cell.ours.empty else NOT_COMPARED, "", ""]
        rows.append(row)
    header = "dataset method mean std paper_mean paper_std difference tolerance agrees low high"
    caption = (
        f"{AGREEMENT} The "
        "difference has a 95% interval from low to high, over our trials and the paper's."
    )
    if len(comparable_cells(results)) < len(rows):
        caption += _CHANGED
    headings = ["dataset", "method", "mean", "deviation", "paper's mean", "paper's deviation"]
    return TextTable([*headings, *header.split()[6:]], rows, caption, csv_header=header.split())


def differences_from_paper(results: Results, cells: Sequence[TableCell]) -> TextTable:
    """How tight each cell is."""
    rows = [
        [c.dataset, results.label(c.method), c.difference.text("+.3f"), f"±{c.tolerance:.3f}"]
        for c in cells
    ]
    caption = (
        "Where the paper's trials vary much, that rule allows much. So here is each difference "
        "with Welch's interval. It covers our trials and the paper's ten, but neither side's "
        "search or sample of data, so an interval without zero need not mean a fault."
    )
    return TextTable(["dataset", "method", "ours − the paper's", "allowed"], rows, caption)


def distances_from_authors(results: Results) -> TextTable:
    apart = curve_distances(results)
    methods = [m for m in PAPER_METHODS if any(m == method for _, method in apart)]
    rows = [
        [name, *(_number(apart.get((name, method), math.nan), 3) for method in methods)]
        for name in dict.fromkeys(name for name, _ in apart)
    ]
    caption = "The mean distance in accuracy between our curve and the authors'."
    return TextTable(["dataset", *map(results.label, methods)], rows, caption)


def table2_vs_paper(results: Results, names: Sequence[str]) -> TextTable:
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
    caption = "Seconds of training. Machines differ, so compare the ratios, ReLU over Fourier."
    if not all(row[-1] for row in rows):
        caption += _CHANGED
    words = ["Fourier", "ReLU", "ratio"]
    headings = ["dataset", *words, *(f"paper's {word}" for word in words)]
    return TextTable(headings, rows, caption, csv_header=header.split())


def cells(results: Results) -> TextTable:
    """Where the trials ran, and what the screen says of that cell and of the authors'."""
    rows = []
    for (name, method), trials in results.trials.groupby(["dataset", "method"], sort=False):
        screen, is_papers = rows_of(results.screen, name, method), results.is_as_in_the_paper
        means = (
            grid_point_means(screen).set_index(GRID_POINT)["accuracy"].to_dict()
            if len(screen)
            else {}
        )
        row = [name, results.label(method), "screened" if means else "pinned"]
        theirs = authors.CELLS[name][method] if is_papers(name, method) else ()
        for cell in (tuple(trials[GRID_POINT].iloc[0]), theirs):
            row += [", ".join(f"{x:g}" for x in cell), _number(means.get(cell, math.nan), 5)]
        diverged = (screen["status"] == "diverged").sum()
        rows.append([*row, str(diverged or ""), ", ".join(rising_edges(screen)) if means else ""])
    header = ["dataset", "method", "cell", "log₁₀ γ, log₁₀ rate", "validation accuracy"]
    header += [
        "the authors' cell",
        "its validation accuracy",
        "diverged fits",
        "grid too narrow in",
    ]
    return TextTable(header, rows, "The cell at which the trials ran.")


def settings(results: Results) -> TextTable:
    """Every setting that differs from the paper's."""
    config = results.provenance["config"]
    sets: dict[tuple[str, ...], list[str]] = defaultdict(list)
    if set(results.datasets) != set(printed.TABLE_1):
        sets["datasets", _setting(results.datasets), _setting([*printed.TABLE_1])] = []
    if set(results.methods) != set(PAPER_METHODS):
        sets["methods", _setting(results.methods), _setting(PAPER_METHODS)] = []
    for name in results.datasets:
        changes: dict[str, tuple[Any, Any]] = {}
        for method in results.methods:
            if name in printed.TABLE_1:
                changes |= authors.changes(config, name, method)
            if cell := (config["pin"] or {}).get(name, {}).get(method):
                changes[f"pin.{method}"] = cell, None
        if name not in printed.TABLE_1:  # all that the config says of it
            given = {key: config[key] for key in ("folds", "trials")} | config["training"]
            given |= {key: value for key, value in config["datasets"][name].items() if value}
            for method in (m for m in results.methods if m in config.get("families", ())):
                grids = {key: config["families"][method][key] for key in GRID_POINT}
                given |= {f"families.{method}.{key}": grid for key, grid in grids.items()}
            changes |= {key: (value, None) for key, value in given.items() if value is not None}
        for key, values in changes.items():
            sets[key, *map(_setting, values)].append(name)
    rows = [[key, ", ".join(names), ours, theirs] for (key, ours, theirs), names in sets.items()]
    caption = (
        "These settings are not the paper's. A set and method that they change is held against no "
        "number or claim of the paper's."
    )
    return TextTable(["setting", "on", "this run", "the paper"], rows, caption)


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting(inner)}" for key, inner in value.items() if inner)
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def rising_edges(screen: pd.DataFrame) -> list[str]:
    """For one set and method: the axes that end at the best cell, with accuracy still rising.

    That takes a gain over the last step whose interval, over the folds, lies above a plateau's.
    """
    folds = screen.pivot(index="fold", columns=GRID_POINT, values="accuracy")
    chosen, axes = best(screen, ["method"]).iloc[0], []
    for axis in GRID_POINT:
        profile = best(screen, [axis]).sort_values(axis)
        cells = list(profile[GRID_POINT].itertuples(index=False, name=None))
        for end, inner in (cells[:2], cells[:-3:-1]) if len(cells) > 1 else ():
            gain = intervals.mean(folds[end] - folds[inner])
            if end == tuple(chosen[GRID_POINT]) and gain.low > _RISING:
                axes.append(axis)
    return axes


def warnings(results: Results) -> list[str]:
    """A sentence for each best cell on an edge of its grid where accuracy is still rising."""
    return [
        f"The best cell of {name} with {results.label(method)} features lies on the grid's edge "
        f"in {' and '.join(axes)}, where accuracy is still rising; widen the grid."
        for (name, method), rows in results.screen.groupby(["dataset", "method"], sort=False)
        if (axes := rising_edges(rows))
    ]


def write_own(results: Results, folder: Path) -> None:
    table1(results).write(folder / "table1", ".csv", ".md", ".tex", "_tabular.tex")
    table2(results).write(folder / "table2", ".csv", ".md", ".tex", "_tabular.tex")


def write(results: Results, folder: Path) -> None:
    """Our tables, and their comparisons with the paper's."""
    write_own(results, folder)
    table1_vs_paper(results).write(folder / "table1_vs_paper", ".csv", ".md")
    with_paper(results).write(folder / "table1_vs_paper", "_tabular.tex")  # it fits on a page
    table2_vs_paper(results, results.datasets).write(
        folder / "table2_vs_paper", ".csv", ".md", "_tabular.tex"
    )


def _layout(results: Results, column: str, caption: str) -> TextTable:
    rows = [
        [name, *(summary(_column(results, name, method, column)) for method in results.methods)]
        for name in results.datasets
    ]
    return TextTable(["dataset", *map(results.label, results.methods)], rows, caption)


def _column(results: Results, name: str, method: str, column: str) -> pd.Series:
    return rows_of(results.trials, name, method)[column].astype(float)


def _agreement(cell: TableCell) -> str:
    return NOT_RUN if cell.ours.empty else "yes" if cell.agrees else "no"


def _number(value: float, digits: int) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"
