"""The tuned track's summary and figure, from the rows of tuned.csv and tuned_wide.csv."""

import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from randfeat._reporting.grid import Grid
from randfeat._reporting.paper import TABLE_1
from randfeat._reporting.style import figure, series
from randfeat._settings.tuned import OURS, PEERS

LABELS = {
    "fourier": "Fourier",
    "relu": "ReLU",
    "nystroem": "Nystroem + ridge",
    "boosting": "Gradient boosting",
}
SUMMARY = ["dataset", "n_features", "trials", "paper_best", "target", *OURS, *PEERS]
SUMMARY += ["best_method", "ours", "ours_std", "verdict", "beats_nystroem"]
_SETS_A_ROW = 4


def summary(rows: pd.DataFrame | None, targets: Mapping[str, float]) -> pd.DataFrame:
    """One row a set of one study: mean accuracies at its largest N, and "met" or "missed".

    `ours` is the family with the better validation score, whichever did better in the test.
    A set of `targets` that has no rows is "not run".
    """
    records = []
    for name in dict.fromkeys([*targets, *(() if rows is None else rows["dataset"])]):
        record: dict[str, Any] = {"dataset": name, "paper_best": _paper_best(name)}
        record |= {"target": targets.get(name, math.nan), "verdict": "not run"}
        if rows is not None:
            record |= _measured(rows[rows["dataset"] == name], record["target"])
        records.append(record)
    types = {"n_features": "Int64", "trials": "Int64", "beats_nystroem": "boolean"}
    return pd.DataFrame(records, columns=SUMMARY).astype(types)


def table(rows: pd.DataFrame | None, study: Mapping[str, Any], datasets: Collection[str]) -> Grid:
    """The summary as text. `study` is the config's entry, and `datasets` those of the run."""

    def cell(value: float, form: str = ".4f") -> str:
        return "–" if pd.isna(value) else format(value, form)

    targets = {name: own["target"] for name, own in study["datasets"].items() if name in datasets}
    lines = []
    for row in summary(rows, targets).to_dict("records"):
        spread = f"({row['ours_std']:.4f})" if pd.notna(row["trials"]) and row["trials"] > 1 else ""
        lines.append(
            [
                row["dataset"],
                cell(row["n_features"], ","),
                *(cell(row[name], ".3f") for name in ("paper_best", "target")),
                cell(row["ours"]) + spread,
                row["verdict"],
                *(cell(row[method]) for method in LABELS),
            ]
        )
    return Grid(["Set", "N", "Paper's best", "Target", "Ours", "Verdict", *LABELS.values()], lines)


def _measured(rows: pd.DataFrame, target: float) -> dict[str, Any]:
    widest = rows["n_features"].max()
    rows = rows[(rows["n_features"] == widest) | (rows["method"] == "boosting")]
    accuracy = rows.groupby("method")["accuracy"]
    means = accuracy.mean().to_dict()
    if not (ours := [method for method in OURS if method in means]):
        return means
    best = max(ours, key=rows.groupby("method")["validation_score"].max().__getitem__)
    # Rounded, so that a mean equal to the target is not missed by an error in the last bit.
    met = "met" if round(means[best] - target, 9) >= 0 else "missed"
    return means | {
        "n_features": widest,
        "trials": accuracy.size()[best],
        "best_method": best,
        "ours": means[best],
        "ours_std": accuracy.std(ddof=0)[best],
        "verdict": "no target" if math.isnan(target) else met,
        "beats_nystroem": means[best] > means["nystroem"] if "nystroem" in means else None,
    }


def _paper_best(name: str) -> float:
    return max((mean for mean, _ in TABLE_1.get(name, {}).values()), default=math.nan)


def draw(tuned: pd.DataFrame | None, wide: pd.DataFrame | None, stem: Path) -> None:
    """For each set, accuracy against N, and below it accuracy against training time."""
    tables = [rows for rows in (tuned, wide) if rows is not None and len(rows)]
    if not tables:
        with figure(stem, 4, 1) as drawn:
            drawn.text(0.5, 0.5, "The tuned track has not been run.", ha="center")
        return
    rows = pd.concat(tables)
    present = dict.fromkeys(rows["dataset"])
    names = [name for name in dict.fromkeys([*TABLE_1, *present]) if name in present]
    across, bands = min(len(names), _SETS_A_ROW), math.ceil(len(names) / _SETS_A_ROW)
    with figure(stem, max(2.6 * across, 6.5), 4.3 * bands + 0.4) as drawn:
        grid = drawn.subplots(2 * bands, across, squeeze=False)
        for place in range(bands * across):
            band, column = divmod(place, across)
            upper, lower = grid[2 * band : 2 * band + 2, column]
            if place >= len(names):
                upper.remove()
                lower.remove()
                continue
            _draw_set(upper, lower, names[place], rows[rows["dataset"] == names[place]])
            if column == 0:
                upper.set_ylabel("Test accuracy")
                lower.set_ylabel("Test accuracy")
        lines = {line.get_label(): line for axes in drawn.axes for line in axes.lines}
        keys = [label for label in (*LABELS.values(), "Paper's best") if label in lines]
        handles = [lines[key] for key in keys]
        drawn.legend(handles, keys, loc="outside lower center", ncols=len(keys), columnspacing=1)


def _draw_set(by_size: Axes, by_time: Axes, name: str, rows: pd.DataFrame) -> None:
    by_size.set_title(name, parse_math=False)
    for index, (method, label) in enumerate(LABELS.items()):
        own = rows[rows["method"] == method]
        if own.empty:
            continue
        means = own.groupby("n_features")[["accuracy", "train_cpu_seconds"]].mean()
        style = series(index)
        if method == "boosting":  # which has no N
            by_size.axhline(means["accuracy"].mean(), color=style["color"], ls=style["linestyle"])
        else:
            by_size.plot(means.index, means["accuracy"], **style)
        by_time.plot(means["train_cpu_seconds"], means["accuracy"], label=label, **style)
    for axes, label in ((by_size, "Features, N"), (by_time, "Training, CPU seconds")):
        if name in TABLE_1:
            axes.axhline(_paper_best(name), color="0.55", linewidth=0.8, label="Paper's best")
        axes.set(xscale="log", xlabel=label)
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 150 * low else (1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    by_size.set_xticks(sorted(set(rows["n_features"]) - {0}))
