"""Tables 1 and 2, alone and beside the paper's."""

import math
from pathlib import Path

import pandas as pd

from randfeat import _escape
from randfeat._presentation import intervals
from randfeat._presentation.table import TextTable
from randfeat._studies.paper import printed
from randfeat._studies.paper.choice import best, cell_means
from randfeat._studies.paper.closeness import TableCell, curve_distances, table_cells
from randfeat._studies.paper.results import Results, rows_of
from randfeat._studies.paper.settings import CELL, PAPER_METHODS

NOT_RUN = "not run"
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
    """Table 1 with the paper's cell beside each of ours."""
    header = ["dataset"]
    for method in results.methods:
        header += [results.label(method), *["paper", "agrees"] * (method in PAPER_METHODS)]
    rows, theirs = [], {cell[:2]: cell for cell in table_cells(results)}
    for name in results.datasets:
        row = [name]
        for method in results.methods:
            row.append(summary(_column(results, name, method, "accuracy")))
            if cell := theirs.get((name, method)):
                row += [f"{cell.mean:.3f}({cell.deviation:.3f})", _agreement(cell)]
            elif method in PAPER_METHODS:
                row += ["", ""]
        rows.append(row)
    return TextTable(header, rows)


def table1_vs_paper(results: Results) -> TextTable:
    rows = []
    for cell in table_cells(results):
        ours = cell.ours.mean(skipna=False), cell.ours.std(ddof=0, skipna=False)
        gap, *bounds = cell.difference
        texts = [_number(x, 4) for x in (*ours, cell.mean, cell.deviation, gap, cell.tolerance)]
        rows.append([*cell[:2], *texts, _agreement(cell), *(_number(x, 4) for x in bounds)])
    header = "dataset method mean std paper_mean paper_std difference tolerance agrees low high"
    caption = (
        "A cell agrees if its mean is within 0.01 + 2 × the paper's standard deviation. The "
        "difference has a 95% interval from low to high, over our trials and the paper's."
    )
    headings = ["dataset", "method", "mean", "deviation", "paper's mean", "paper's deviation"]
    return TextTable([*headings, *header.split()[6:]], rows, caption, csv_header=header.split())


def differences_from_paper(results: Results) -> TextTable:
    """How tight each cell is."""
    rows = [
        [c.dataset, results.label(c.method), c.difference.text("+.3f"), f"±{c.tolerance:.3f}"]
        for c in table_cells(results)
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


def agreement(results: Results) -> str:
    """How many cells agree with the paper's, as in "13 of 14"."""
    agreeing = [cell.agrees for cell in table_cells(results) if len(cell.ours)]
    return f"{sum(agreeing)} of {len(agreeing)}"


def table2_vs_paper(results: Results) -> TextTable:
    rows = []
    for name in results.datasets:
        if theirs := printed.TABLE_2.get(name):
            row = [name]
            ours = {m: _column(results, name, m, "train_cpu_seconds").mean() for m in theirs}
            for times in (ours, theirs):
                figures = times["fourier"], times["relu"], times["relu"] / times["fourier"]
                row += [_number(x, 3) or NOT_RUN for x in figures]
            rows.append(row)
    header = "dataset fourier relu ratio paper_fourier paper_relu paper_ratio"
    caption = "Seconds of training. Machines differ, so compare the ratios, ReLU over Fourier."
    words = ["Fourier", "ReLU", "ratio"]
    headings = ["dataset", *words, *(f"paper's {word}" for word in words)]
    return TextTable(headings, rows, caption, csv_header=header.split())


def cells(results: Results) -> TextTable:
    """Where the trials ran."""
    rows = []
    for (name, method), trials in results.trials.groupby(["dataset", "method"], sort=False):
        ours = trials[CELL].iloc[0]
        theirs = _authors_cell(results, name, method)
        how = "pinned" if rows_of(results.screen, name, method).empty else "screened"
        pairs = ("{:g}, {:g}".format(*cell) if cell else "" for cell in (tuple(ours), theirs))
        rows.append([name, results.label(method), how, *pairs])
    return TextTable(["dataset", "method", "cell", "log₁₀ γ, log₁₀ rate", "the authors'"], rows)


def misses(results: Results) -> list[str]:
    """For each cell that misses the paper's under its protocol, what the screen tells of why."""
    said = []
    for cell in table_cells(results):
        name, method = cell[:2]
        if _agreement(cell) != "no" or name in results.changes:
            continue
        ours = tuple(rows_of(results.trials, name, method)[CELL].iloc[0])
        theirs = _authors_cell(results, name, method)
        means = cell_means(rows_of(results.screen, name, method)).set_index(CELL)["accuracy"]
        text = "{} with {} features ran at log₁₀ γ = {:g} and log₁₀ rate = {:g}"
        text = text.format(_escape.markdown(name), results.label(method), *ours)
        if ours == theirs:
            text += ", the authors' own cell"
        elif theirs and ours in means.index and theirs in means.index:
            text += ", where the authors chose {:g} and {:g}. ".format(*theirs)
            text += f"Our screen scored the two {means[ours]:.5f} and {means[theirs]:.5f}"
        said.append(text + ".")
    return said


def rising_edges(screen: pd.DataFrame) -> list[str]:
    """For one set and method: the axes that end at the best cell, with accuracy still rising.

    That takes a gain over the last step whose interval, over the folds, lies above a plateau's.
    """
    folds = screen.pivot(index="fold", columns=CELL, values="accuracy")
    chosen, axes = best(screen, ["method"]).iloc[0], []
    for axis in CELL:
        profile = best(screen, [axis]).sort_values(axis)
        cells = list(profile[CELL].itertuples(index=False, name=None))
        for end, inner in (cells[:2], cells[:-3:-1]) if len(cells) > 1 else ():
            gain = intervals.mean(folds[end] - folds[inner])
            if end == tuple(chosen[CELL]) and gain.low > _RISING:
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
    with_paper(results).write(folder / "table1_vs_paper", "_tabular.tex")  # which fits on a page
    table2_vs_paper(results).write(folder / "table2_vs_paper", ".csv", ".md", "_tabular.tex")


def _layout(results: Results, column: str, caption: str) -> TextTable:
    rows = [
        [name, *(summary(_column(results, name, method, column)) for method in results.methods)]
        for name in results.datasets
    ]
    return TextTable(["dataset", *map(results.label, results.methods)], rows, caption)


def _column(results: Results, name: str, method: str, column: str) -> pd.Series:
    return rows_of(results.trials, name, method)[column].astype(float)


def _authors_cell(results: Results, name: str, method: str) -> tuple[float, ...]:
    preset = results.provenance["config"]["presets"].get("authors", {})
    return tuple(preset.get(name, {}).get(method, ()))


def _agreement(cell: TableCell) -> str:
    return NOT_RUN if cell.ours.empty else "yes" if cell.agrees else "no"


def _number(value: float, digits: int) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"
