"""From the screen's rows to the cell that goes to the trials."""

import pandas as pd

from randfeat._errors import InputError
from randfeat._experiments.formats import CELL
from randfeat._settings.protocol import Cell

_SERIES = ["dataset", "method"]


def cell_means(screen: pd.DataFrame) -> pd.DataFrame:
    """Each cell's mean accuracy over the folds; NaN if any fold diverged."""
    means = screen.groupby([*_SERIES, *CELL])["accuracy"].mean(skipna=False)
    # Rounded, so that cells that tie are not told apart by the order of a sum.
    return means.round(12).reset_index()


def best(screen: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The best cell of each group. Diverged cells rank last; ties go to the smaller γ and rate."""
    ranked = cell_means(screen).sort_values("accuracy", ascending=False, kind="stable")
    return ranked.drop_duplicates(by).sort_index()


def chosen(screen: pd.DataFrame) -> pd.DataFrame:
    """The best cell of each set and method, and in `edge` the axes at whose end it lies."""
    cells = best(screen, _SERIES)
    grids = screen.groupby(_SERIES)[CELL].agg(["min", "max"])

    def edge(cell: pd.Series) -> str:
        grid = grids.loc[cell["dataset"], cell["method"]]
        ends = {axis: set(grid[axis]) for axis in CELL}
        return " and ".join(a for a in CELL if len(ends[a]) == 2 and cell[a] in ends[a])

    return cells.assign(edge=[edge(cell) for _, cell in cells.iterrows()])


def choose(screen: pd.DataFrame) -> dict[str, Cell]:
    """Each method's cell, from the screen of one data set."""
    cells = {}
    for cell in best(screen, _SERIES).itertuples():
        if pd.isna(cell.accuracy):
            raise InputError(
                f"Every cell of {cell.dataset} with {cell.method} features diverged: "
                "lower log10_rate."
            )
        cells[cell.method] = (cell.log10_gamma, cell.log10_rate)
    return cells
