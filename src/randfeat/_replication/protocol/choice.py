"""From the screen's rows to the cell that goes to the trials."""

import pandas as pd

from randfeat._errors import InputError
from randfeat._replication.protocol.settings import GRID_POINT, GridPoint

_SERIES = ["dataset", "method"]


def grid_point_means(screen: pd.DataFrame) -> pd.DataFrame:
    """Each cell's mean accuracy over the folds; NaN if any fold diverged."""
    folds = screen.groupby([*_SERIES, *GRID_POINT])["accuracy"]
    means = folds.mean().where(folds.count() == folds.size())
    # Rounded, so that cells that tie are not told apart by the order of a sum.
    return means.round(12).reset_index()


def best(screen: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The best cell of each group. Diverged cells rank last; ties go to the smaller γ and rate."""
    ranked = grid_point_means(screen).sort_values("accuracy", ascending=False, kind="stable")
    return ranked.drop_duplicates(by).sort_index()


def curves(screen: pd.DataFrame) -> pd.DataFrame:
    """For one set and method: accuracy by γ (rows) and fold (columns), at each γ's best rate."""
    rates = best(screen, ["log10_gamma"]).dropna()[GRID_POINT]
    folds = screen.merge(rates).pivot(index="log10_gamma", columns="fold", values="accuracy")
    return folds.reindex(sorted(set(screen["log10_gamma"])))


def choose(screen: pd.DataFrame) -> dict[str, GridPoint]:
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
