"""The tuned track's summary, as the report shows it."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from randfeat._reporting.grid import Grid
from randfeat._reporting.tuned import LABELS, summary


def table(rows: pd.DataFrame, settings: Mapping[str, Any], datasets: Collection[str]) -> Grid:
    """`settings` is the study's key of the config, and `datasets` are the sets of the run."""
    targets = {n: own["target"] for n, own in settings["datasets"].items() if n in datasets}
    measured = summary(rows, targets)
    methods = [method for method in LABELS if measured[method].notna().any()]
    body = [
        [
            row["dataset"],
            _text(row["n_features"], ","),
            *(_text(row[column], ".3f") for column in ("paper_best", "target")),
            _text(row["ours"], ".4f"),
            row["verdict"],
            *(_text(row[method], ".4f") for method in methods),
        ]
        for row in measured.to_dict("records")
    ]
    header = ["dataset", "N", "paper's best", "target", "ours", "", *map(LABELS.get, methods)]
    return Grid(list(map(str, header)), body)


def _text(value: Any, form: str) -> str:
    return "" if pd.isna(value) else format(value, form)
