"""Choosing the best grid point from the results of the grid search.

A grid point is a bandwidth γ with a learning rate. The argument `screen` is always a table like
screen.csv, with one accuracy for each data set, method, grid point and cross-validation fold.
"""

import pandas as pd

from randfeat._errors import InputError
from randfeat._replication.protocol.settings import GRID_POINT, GridPoint
from randfeat._validation.grids import grid_end

_SERIES = ["dataset", "method"]


def grid_point_means(screen: pd.DataFrame) -> pd.DataFrame:
    """Average the grid search's accuracies, `screen`, over the cross-validation folds.

    The result has one row for each data set, method and grid point (bandwidth and learning rate).
    Its accuracy is NaN if training diverged in any fold.
    """
    folds = screen.groupby([*_SERIES, *GRID_POINT])["accuracy"]
    means = folds.mean().where(folds.count() == folds.size())
    # Rounded, so that floating-point error in the sum does not break a tie between grid points.
    return means.round(12).reset_index()


def best(screen: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Find the grid point with the highest mean accuracy in each group of grid search results.

    `screen` holds the accuracy of every fold at every grid point, and `by` names the columns that
    define the groups. Grid points that diverged rank last. Ties go to the smaller bandwidth γ, and
    then to the smaller learning rate.
    """
    ranked = grid_point_means(screen).sort_values("accuracy", ascending=False, kind="stable")
    return ranked.drop_duplicates(by).sort_index()


def curves(screen: pd.DataFrame) -> pd.DataFrame:
    """Tabulate accuracy by bandwidth γ (rows) and fold (columns), at each γ's best learning rate.

    `screen` holds the grid search's results for one data set and one method. A bandwidth at which
    every learning rate diverged gets a row of NaN.
    """
    rates = best(screen, ["log10_gamma"]).dropna()[GRID_POINT]
    folds = screen.merge(rates).pivot(index="log10_gamma", columns="fold", values="accuracy")
    return folds.reindex(sorted(set(screen["log10_gamma"])))


def edge_gain(screen: pd.DataFrame) -> float:
    """How much more accurate the best grid point is than the best one off the grid's edges.

    `screen` holds the grid search's results for one data set and one method. A gain within the
    noise of validation means that the accuracy has levelled off, so a wider grid would not help.
    """
    means = grid_point_means(screen)
    ends = means[GRID_POINT].apply(lambda axis: axis.map(lambda value: grid_end(value, axis)))
    inner = means[ends.isna().all(axis=1)]
    return float(means["accuracy"].max() - inner["accuracy"].max())


def choose(screen: pd.DataFrame) -> dict[str, GridPoint]:
    """Map each method to the (log10_gamma, log10_rate) with the best cross-validated accuracy.

    `screen` holds the grid search's results for one data set. Raises `InputError` if training
    diverged at every grid point of some method.
    """
    chosen = {}
    for row in best(screen, _SERIES).itertuples():
        if pd.isna(row.accuracy):
            raise InputError(
                f"Training on {row.dataset} with {row.method} features diverged at every grid "
                "point. Try smaller learning rates: lower log10_rate in the config."
            )
        chosen[row.method] = (row.log10_gamma, row.log10_rate)
    return chosen
