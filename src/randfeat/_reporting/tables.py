"""Tables 1 and 2, alone and beside the paper's."""

from pathlib import Path

import pandas as pd

from randfeat._core.families import FAMILIES
from randfeat._experiments.choice import cell_means, chosen
from randfeat._experiments.formats import CELL
from randfeat._experiments.results import Results
from randfeat._reporting import paper
from randfeat._reporting.grid import Grid

NOT_RUN = "not run"


def label(method: str) -> str:
    return FAMILIES[method].label if method in FAMILIES else method


def summary(values: pd.Series) -> str:
    """mean(standard deviation) as the paper prints it, the deviation with divisor n."""
    if values.empty:
        return NOT_RUN
    if values.isna().any():
        return f"diverged in {values.isna().sum()} of {len(values)}"
    return f"{values.mean():.3f}({values.std(ddof=0):.3f})"


def table1(results: Results) -> Grid:
    return _layout(results, "accuracy", "Test accuracy: mean(standard deviation) over the trials.")


def table2(results: Results) -> Grid:
    caption = "CPU seconds of training, features included: mean(standard deviation)."
    return _layout(results, "train_cpu_seconds", caption)


def with_paper(results: Results) -> Grid:
    """Table 1 with the paper's cell beside each of ours."""
    header = ["dataset"]
    for method in results.methods:
        header += [label(method), "paper", "agrees"]
    rows = []
    for name in results.datasets:
        row = [name]
        for method in results.methods:
            ours, theirs = _column(results, name, method, "accuracy"), _printed(name, method)
            printed = "{:.3f}({:.3f})".format(*theirs) if theirs else ""
            row += [summary(ours), printed, _agreement(ours, theirs)]
        rows.append(row)
    return Grid(header, rows)


def table1_vs_paper(results: Results) -> Grid:
    rows = []
    for name in results.datasets:
        for method in results.methods:
            if theirs := _printed(name, method):
                ours = _column(results, name, method, "accuracy")
                mean = ours.mean(skipna=False)
                figures = [mean, ours.std(ddof=0, skipna=False), *theirs, mean - theirs[0]]
                figures.append(paper.tolerance(theirs[1]))
                agrees = _agreement(ours, theirs)
                rows.append([name, method, *(_number(x, 4) for x in figures), agrees])
    header = "dataset method mean std paper_mean paper_std difference tolerance agrees"
    caption = "A cell agrees if its mean is within 0.01 + 2 × the paper's standard deviation."
    return Grid(header.split(), rows, caption)


def table2_vs_paper(results: Results) -> Grid:
    rows = []
    for name in results.datasets:
        if theirs := paper.TABLE_2.get(name):
            row = [name]
            ours = {m: _column(results, name, m, "train_cpu_seconds").mean() for m in theirs}
            for times in (ours, theirs):
                figures = times["fourier"], times["relu"], times["relu"] / times["fourier"]
                row += [_number(x, 3) or NOT_RUN for x in figures]
            rows.append(row)
    header = "dataset fourier relu ratio paper_fourier paper_relu paper_ratio"
    caption = "Seconds of training. Machines differ, so compare the ratios, ReLU over Fourier."
    return Grid(header.split(), rows, caption)


def cells(results: Results) -> Grid:
    """Where the trials ran."""
    rows = []
    for (name, method), trials in results.trials.groupby(["dataset", "method"], sort=False):
        ours = trials[CELL].iloc[0]
        theirs = _authors_cell(results, name, method)
        how = "pinned" if results.series(results.screen, name, method).empty else "screened"
        pairs = ("{:g}, {:g}".format(*cell) if cell else "" for cell in (tuple(ours), theirs))
        rows.append([name, label(method), how, *pairs])
    return Grid(["dataset", "method", "cell", "log₁₀ γ, log₁₀ rate", "the authors'"], rows)


def misses(results: Results) -> list[str]:
    """For each cell that misses the paper's, what the screen can tell of the reason."""
    said = []
    for name, method, *_, agrees in table1_vs_paper(results).rows:
        if agrees != "no":
            continue
        ours = tuple(results.series(results.trials, name, method)[CELL].iloc[0])
        theirs = _authors_cell(results, name, method)
        means = cell_means(results.series(results.screen, name, method)).set_index(CELL)["accuracy"]
        text = "{} with {} features ran at log₁₀ γ = {:g} and log₁₀ rate = {:g}"
        text = text.format(name, label(method), *ours)
        if ours == theirs:
            text += ", the authors' own cell"
        elif theirs and ours in means.index and theirs in means.index:
            text += ", where the authors chose {:g} and {:g}. ".format(*theirs)
            text += f"Our screen scored the two {means[ours]:.5f} and {means[theirs]:.5f}"
        said.append(text + ".")
    return said


def warnings(results: Results) -> list[str]:
    """A sentence for each chosen cell on the edge of its grid."""
    return [
        f"The best cell of {cell.dataset} with {label(cell.method)} features lies on the grid's "
        f"edge in {cell.edge}; a wider grid may hold a better one."
        for cell in chosen(results.screen).itertuples()
        if cell.edge
    ]


def write_own(results: Results, folder: Path) -> None:
    table1(results).write(folder / "table1", ".csv", ".md", ".tex")
    table2(results).write(folder / "table2", ".csv", ".md", ".tex")


def write(results: Results, folder: Path) -> None:
    """Our tables, and their comparisons with the paper's."""
    write_own(results, folder)
    table1_vs_paper(results).write(folder / "table1_vs_paper", ".csv", ".md")
    table2_vs_paper(results).write(folder / "table2_vs_paper", ".csv", ".md")


def _layout(results: Results, column: str, caption: str) -> Grid:
    rows = [
        [name, *(summary(_column(results, name, method, column)) for method in results.methods)]
        for name in results.datasets
    ]
    return Grid(["dataset", *map(label, results.methods)], rows, caption)


def _column(results: Results, name: str, method: str, column: str) -> pd.Series:
    return results.series(results.trials, name, method)[column].astype(float)


def _authors_cell(results: Results, name: str, method: str) -> tuple[float, ...]:
    preset = results.provenance["config"]["presets"].get("authors", {})
    return tuple(preset.get(name, {}).get(method, ()))


def _printed(name: str, method: str) -> tuple[float, float] | None:
    return paper.TABLE_1.get(name, {}).get(method)


def _agreement(ours: pd.Series, theirs: tuple[float, float] | None) -> str:
    if theirs is None:
        return ""
    if ours.empty:
        return NOT_RUN
    return "yes" if abs(ours.mean(skipna=False) - theirs[0]) <= paper.tolerance(theirs[1]) else "no"


def _number(value: float, digits: int) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"
