"""The theory tables reduced over trials, for both the figure and the report's tables."""

import numpy as np
import pandas as pd


def rms(values: pd.Series) -> float:
    """The root mean square, which is what the sampling arguments bound."""
    return float(np.sqrt(np.mean(values**2)))


def slope(curve: pd.Series) -> float:
    """The least-squares slope of a curve against its index, on logarithmic axes."""
    return float(np.polyfit(np.log(curve.index.to_numpy()), np.log(curve.to_numpy()), 1)[0])


def universality(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Median largest error: N × (activation, weights)."""
    rows = table[table["target"] == target]
    return rows.pivot_table("max_error", "n_nodes", ["activation", "weights"], "median", sort=False)


def kernel(table: pd.DataFrame) -> pd.DataFrame:
    """Root mean square of the largest relative error: N × (activation, weights)."""
    columns = ["activation", "weights"]
    return table.pivot_table("relative_error", "n_nodes", columns, rms, sort=False)


def maurey(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Root mean square error, N × dimension, and the bound at each N."""
    errors = table.pivot_table("l2_error", "n_nodes", "dimension", rms)
    return errors, table.groupby("n_nodes")["bound"].min()


def composition(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Root mean square of a column after the last layer: ε × number of layers."""
    last = table[table["layer"] == table["n_layers"]]
    return last.pivot_table(column, "epsilon", "n_layers", rms)


def composition_claims(table: pd.DataFrame) -> pd.DataFrame:
    """Measured ÷ allowed at its worst over ε and layers: claim × number of layers.

    The error and the lost mass are averaged over trials. The rest must hold in every trial.
    """
    table = table.assign(
        error=table["l2_error"] / table["bound"],
        lost=((1 - table["good_mass"]) / (1 - table["mass_bound"])).where(table["layer"] > 1),
        outer=table["max_outer"] / table["outer_bound"],
        matrix=table["frobenius"] / table["frobenius_bound"],
    )
    cases = table.groupby(["n_layers", "epsilon", "layer"])
    claims = {
        "error": cases["error"].agg(rms),
        "mass outside the good set": cases["lost"].mean(),
        "Frobenius norm": cases["matrix"].max(),
        "outer weight": cases["outer"].max(),
        "inner weights' length": cases["max_inner_norm"].max(),
        "bias": cases["max_bias"].max(),
    }
    return pd.DataFrame(claims).groupby("n_layers").max().T


def depth(table: pd.DataFrame, model: str) -> pd.Series:
    """Mean test error against the number of parameters."""
    return table[table["model"] == model].groupby("n_parameters")["test_mse"].mean()


def learning_rate(table: pd.DataFrame, size: str) -> tuple[pd.DataFrame, pd.Series]:
    """Mean excess risk, size × loss, and the bound, with the other size at its largest."""
    other = "n_features" if size == "n_samples" else "n_samples"
    rows = table[table[other] == table[other].max()]
    return rows.pivot_table("excess_risk", size, "loss"), rows.groupby(size)["bound"].min()
