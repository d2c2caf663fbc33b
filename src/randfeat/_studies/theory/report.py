"""The figure of the theorems, and tables of what its panels show."""

from collections.abc import Iterator, Mapping

import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._studies.folder import Exhibit, RunFolder
from randfeat._studies.theory import curves, figure
from randfeat._studies.theory.settings import StudySettings

TITLE = "The theorems"
DRAWINGS = {"theory": lambda run: figure.draw(_tables(run), run.figure_file("theory"))}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    tables = _tables(run)
    yield from ("theory", ends(tables), against_bounds(tables))


def ends(tables: Mapping[str, pd.DataFrame]) -> TextTable:
    """Each curve's ends and slope."""
    models = [model for model in tables["depth"]["model"].unique() if model != "constant"]
    depth = pd.DataFrame({model: curves.depth(tables["depth"], model) for model in models})
    panels = {
        "1a, largest error against N": curves.universality(tables["universality"], "smooth"),
        "1b, largest error against N": curves.universality(tables["universality"], "kinked"),
        "1c, kernel error against N": curves.kernel(tables["kernel"]),
        "2, error against N": curves.maurey(tables["maurey"])[0].add_prefix("dimension "),
        "3a, error against ε": _by_layers(tables["composition"], "l2_error"),
        "3a, the zero network's error": _by_layers(tables["composition"], "target_norm"),
        "4, test MSE against parameters": depth,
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
    """Each measured quantity as a share of its bound."""
    errors, bound = curves.maurey(tables["maurey"])
    composed = (curves.composition(tables["composition"], name) for name in ("l2_error", "bound"))
    shares = {
        "2, error": errors.div(bound, axis=0),
        "3a, error": next(composed) / next(composed),
        **{
            f"3b, {n}": row
            for n, row in curves.composition_claims(tables["composition"]).iterrows()
        },
    }
    for panel, size in (("5a", "n_samples"), ("5b", "n_features")):
        risks, bound = curves.learning_rate(tables["learning_rate"], size)
        shares[f"{panel}, excess risk"] = risks.div(bound, axis=0)
    rows = [[name, f"{values.to_numpy().max():.2g}"] for name, values in shares.items()]
    caption = "Each measured quantity ÷ what the theorem allows, at its worst. Above 1 is a breach."
    return TextTable(["panel", "largest share of the bound"], rows, caption)


def _by_layers(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return curves.composition(table, column).add_suffix(" layers")


def _tables(run: RunFolder) -> dict[str, pd.DataFrame]:
    return {name: run.rows(f"theory/{name}.csv") for name in StudySettings.model_fields}
