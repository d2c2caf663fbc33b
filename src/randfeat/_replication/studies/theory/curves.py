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


def composition_claims(table: pd.DataFrame, of: str = "") -> pd.DataFrame:
    """Measured ÷ allowed at its worst over ε and layers: claim × number of layers.

    The error and the lost mass are averaged over trials, and the norm must hold in every trial.
    With `of` as "control_", it is measured on the control.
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
    """For each check, measured ÷ allowed.

    It is the largest for the theorem's network, and the least for the control and the zero network.
    """
    errors, bound = maurey(maurey_rows)
    zero = (maurey_rows["target_norm"] / maurey_rows["bound"]).min()
    shares = {"Theorem 7: error": (errors.div(bound, axis=0).max(axis=None), zero, zero)}
    last = composed[composed["layer"] == composed["n_layers"]]
    own, control = (composition_claims(composed, of) for of in ("", "control_"))
    for name in own.index:
        zero = (last["target_norm"] / last["bound"]).min() if name == "error" else np.nan
        shares[f"Theorem 9: {name}"] = own.loc[name].max(), control.loc[name].min(), zero
    return pd.DataFrame(shares, index=["network", "control", "zero network"]).T


def depth(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Mean test error: number of parameters × model."""
    rows = table[table["target"] == target]
    return rows.pivot_table("test_mse", "n_parameters", "model", sort=False).sort_index()


def learning_rate(table: pd.DataFrame, size: str) -> tuple[pd.DataFrame, pd.Series]:
    """Mean excess risk, size × loss, and the bound, with the other size at its largest."""
    other = "n_features" if size == "n_samples" else "n_samples"
    rows = table[table[other] == table[other].max()]
    return rows.pivot_table("excess_risk", size, "loss"), rows.groupby(size)["bound"].min()
