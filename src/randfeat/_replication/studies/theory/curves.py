"""Summaries over trials of the theory experiments' tables, for the figure and the report.

Most functions take the table of the experiment that they are named after, and return a frame with
one curve in each column.
"""

import numpy as np
import pandas as pd


def rms(values: pd.Series) -> float:
    """Return the root mean square of `values`.

    Errors are averaged over trials in this way because the paper bounds the mean squared error.
    """
    return float(np.sqrt(np.mean(values**2)))


def slope(curve: pd.Series) -> float:
    """The least-squares slope of a curve against its index, on logarithmic axes."""
    return float(np.polyfit(np.log(curve.index.to_numpy()), np.log(curve.to_numpy()), 1)[0])


def universality(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Return the median over trials of the largest error in fitting the function named `target`.

    `table` is universality.csv. The result has a row for each number of nodes, and a column for
    each pair of an activation and a distribution of the inner weights.
    """
    rows = table[table["target"] == target]
    return rows.pivot_table("max_error", "n_nodes", ["activation", "weights"], "median", sort=False)


def kernel(table: pd.DataFrame) -> pd.DataFrame:
    """Return the root mean square over trials of the Monte Carlo kernel's largest relative error.

    `table` is kernel.csv. The result has a row for each number of nodes, and a column for each pair
    of an activation and a distribution of the inner weights.
    """
    columns = ["activation", "weights"]
    return table.pivot_table("relative_error", "n_nodes", columns, rms, sort=False)


def maurey(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Return the error of approximating a ReLU network by sampled hidden units, and its bound.

    `table` is maurey.csv, and the bound is that of the paper's Theorem 7. Both results are indexed
    by the number of sampled units. The errors are root mean squares over trials, with a column for
    each input dimension.
    """
    errors = table.pivot_table("l2_error", "n_nodes", "dimension", rms)
    return errors, table.groupby("n_nodes")["bound"].min()


def composition(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Summarise a measurement of the deep networks that approximate compositions of functions.

    `table` is composition.csv, and `column` names the measurement, such as "l2_error". The result
    is its root mean square over trials after the last layer, with a row for each error tolerance ε
    and a column for each number of layers.
    """
    last = table[table["layer"] == table["n_layers"]]
    return last.pivot_table(column, "epsilon", "n_layers", rms)


def composition_claims(table: pd.DataFrame, of: str = "") -> pd.DataFrame:
    """Return the worst ratio of a measured value to its bound, for each claim of Theorem 9.

    That theorem of the paper is about a deep network that approximates a composition of functions.
    It bounds the error, the fraction of inputs at which an earlier layer is inaccurate, and the
    Frobenius norms of the weight matrices. The first two are averaged over trials, while the third
    must hold in every trial.

    `table` is composition.csv. The result has a row for each claim and a column for each number of
    layers, and takes the worst over all tolerances ε and layers. `of` is a prefix of column names:
    "control_" selects a network that is deliberately too narrow to meet the bounds.
    """
    lost = (1 - table[f"{of}good_mass"]) / (1 - table["mass_bound"])
    table = table.assign(
        error=table[f"{of}l2_error"] / table["bound"],
        lost=lost.where(table["layer"] > 1),
        matrix=table[f"{of}frobenius"] / table["frobenius_bound"],
    )
    cases = table.groupby(["n_layers", "epsilon", "layer"])
    claims = {
        "error": cases["error"].agg(rms),
        "mass outside the good set": cases["lost"].mean(),
        "Frobenius norm": cases["matrix"].max(),
    }
    return pd.DataFrame(claims).groupby("n_layers").max().T


def checks(maurey_rows: pd.DataFrame, composed: pd.DataFrame) -> pd.DataFrame:
    """Return the ratio of a measured value to its bound, for each claim of Theorems 7 and 9.

    `maurey_rows` is maurey.csv and `composed` is composition.csv. A ratio above 1 breaches the
    bound. The column "network" has the largest ratio of the theorem's construction. The columns
    "control" and "zero network" have the smallest ratios of models that ought to breach the bound.
    """
    errors, bound = maurey(maurey_rows)
    zero = (maurey_rows["target_norm"] / maurey_rows["bound"]).min()
    shares = {"Theorem 7: error": (errors.div(bound, axis=0).max(axis=None), zero, zero)}
    last = composed[composed["layer"] == composed["n_layers"]]
    network, control = (composition_claims(composed, of) for of in ("", "control_"))
    for name in network.index:
        zero = (last["target_norm"] / last["bound"]).min() if name == "error" else np.nan
        shares[f"Theorem 9: {name}"] = network.loc[name].max(), control.loc[name].min(), zero
    return pd.DataFrame(shares, index=["network", "control", "zero network"]).T


def depth(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Return the mean test error on the function named `target`, from depth.csv in `table`.

    The result has a row for each number of parameters, and a column for each model.
    """
    rows = table[table["target"] == target]
    return rows.pivot_table("test_mse", "n_parameters", "model", sort=False).sort_index()


def learning_rate(table: pd.DataFrame, size: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return the mean excess risk under each loss, and Theorem 11's bound, against one size.

    `table` is learning_rate.csv. `size` is "n_samples" or "n_features" and indexes both results,
    while the other of the two is held at its largest value.
    """
    other = "n_features" if size == "n_samples" else "n_samples"
    rows = table[table[other] == table[other].max()]
    return rows.pivot_table("excess_risk", size, "loss"), rows.groupby(size)["bound"].min()
