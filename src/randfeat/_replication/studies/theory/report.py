"""The report's section on the theorems: their figure, and tables of what its panels show."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.theory import curves, figure
from randfeat._replication.studies.theory.settings import DEPTH_TARGETS, TheorySettings

TITLE = "The theorems"
DRAWINGS = {"theory": lambda run: figure.draw(tables_of(run), run.figure_file("theory"))}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    tables = tables_of(run)
    yield from ("theory", ends(tables), against_bounds(tables))


def ends(tables: Mapping[str, pd.DataFrame]) -> TextTable:
    """Tabulate the first and last point and the log-log slope of each curve in the theory figure.

    `tables` maps each experiment's name to its table of results.
    """
    depth = {
        target: curves.depth(tables["depth"], target).drop(columns="constant", errors="ignore")
        for target in DEPTH_TARGETS
    }
    panels = {
        "1a, largest error against N": curves.universality(tables["universality"], "smooth"),
        "1b, largest error against N": curves.universality(tables["universality"], "kinked"),
        "1c, kernel error against N": curves.kernel(tables["kernel"]),
        "2, error against N": curves.maurey(tables["maurey"])[0].add_prefix("dimension "),
        "3a, error against ε": _by_layers(tables["composition"], "l2_error"),
        "3a, the zero network's error": _by_layers(tables["composition"], "target_norm"),
        "4a, test MSE against parameters": depth["daniely"],
        "4b, test MSE against parameters": depth["radial"],
        "5a, excess risk against m": curves.learning_rate(tables["learning_rate"], "n_samples")[0],
        "5b, excess risk against N": curves.learning_rate(tables["learning_rate"], "n_features")[0],
    }
    rows = []
    for panel, table in panels.items():
        for name, column in table.items():
            curve = column.dropna().sort_index()
            first, last = (f"{curve.iloc[i]:.3g} at {curve.index[i]:,g}" for i in (0, -1))
            slope = f"{curves.slope(curve):z.2f}" if (curve > 0).all() else ""
            label = ", ".join(name) if isinstance(name, tuple) else str(name)
            rows.append([panel, label.replace("_", " "), first, last, slope.replace("-", "−")])
    caption = "The ends of each curve, and its least-squares slope on logarithmic axes."
    return TextTable(["panel", "curve", "first", "last", "slope"], rows, caption)


def against_bounds(tables: Mapping[str, pd.DataFrame]) -> TextTable:
    """Tabulate each claim of Theorems 7 and 9 as the ratio of a measured value to its bound.

    `tables` maps each experiment's name to its table of results.
    """
    shares = curves.checks(tables["maurey"], tables["composition"])
    entries = shares.map("{:.2f}".format, na_action="ignore").astype(object).fillna("")
    header = ["check", "the theorem's network, at most", "the control, at least", "zero network"]
    caption = (
        "Each measured quantity ÷ what the theorem allows. Above 1 is a breach. The control is "
        "the zero network for Theorem 7. Theorem 9's has a first layer 2,500 times too narrow."
    )
    return TextTable(header, list(entries.itertuples(name=None)), caption)


def _by_layers(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return curves.composition(table, column).add_suffix(" layers")


def tables_of(run: RunFolder) -> dict[str, pd.DataFrame]:
    """Read the table of each theory experiment from a run's folder, keyed by the experiment's name.

    Columns that runs of older versions lack are filled in: measurements with NaN, and the depth
    experiment's target with "daniely", which was the only one.
    """
    controls = [f"control_{name}" for name in ("l2_error", "good_mass", "frobenius")]
    absent: dict[str, dict[str, object]] = {
        "maurey": {"target_norm": math.nan},
        "composition": dict.fromkeys(controls, math.nan),
        "depth": {"target": "daniely"},
    }
    return {
        name: run.rows(f"theory/{name}.csv", **absent.get(name, {}))
        for name in TheorySettings.model_fields
    }
