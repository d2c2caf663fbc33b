"""The ablations' section of the report."""

from collections.abc import Callable, Iterator

import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.ablations.variants import BASELINE
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper.tables import summary
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval

TITLE = "Ablations"
_LIBRARIES = {"scipy": "SciPy", "tensorflow": "TensorFlow"}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    yield variants(run.rows("ablations.csv"), run.label)
    yield timing(run.rows("timing.csv"), run.label)
    if (rows := run.table("sparse.csv")) is not None:
        yield sparse_products(rows)


def variants(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """Accuracy by variant and method. A star marks a change from the protocol beyond the noise."""
    names = list(rows["dataset"].unique())
    accuracy = dict(
        iter(rows.set_index("trial").groupby(["variant", "method", "dataset"])["accuracy"])
    )

    def cell(variant: str, method: str, name: str) -> str:
        if (ours := accuracy.get((variant, method, name))) is None:
            return ""
        # Trials with one number share their random draws, so they are compared in pairs.
        change = intervals.mean((ours - accuracy.get((BASELINE, method, name), ours)).dropna())
        return summary(ours) + ("*" if change.low > 0 or change.high < 0 else "")

    order = {name: i for i, name in enumerate(dict.fromkeys([BASELINE, *rows["variant"]]))}
    pairs = sorted({key[:2] for key in accuracy}, key=lambda pair: (pair[1], order[pair[0]]))
    body = [[label(m), v, *(cell(v, m, name) for name in names)] for v, m in pairs]
    caption = (
        "Test accuracy when one choice of the protocol changes. The sets under `screened` are "
        "screened anew for each variant, and the others keep the protocol's cell. A star marks a "
        "difference from the protocol whose interval, over paired trials, excludes zero; part of "
        "it may be the screen's luck. An empty cell is a variant that does not touch that set."
    )
    return TextTable(["method", "variant", *names], body, caption)


def timing(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """The time and accuracy of full fits with each activation."""
    columns = ("nonzero_fraction", "train_cpu_seconds", "accuracy")
    body = [
        [name, label(method), *(summary(trials[column]) for column in columns)]
        for (name, method), trials in rows.groupby(["dataset", "method"], sort=False)
    ]
    header = ["dataset", "activation", "non-zero features", "CPU seconds", "accuracy"]
    caption = "Full fits with activations that have no zeros, at ReLU's cell and timed in turns."
    return TextTable(header, body, caption)


def sparse_ratios(rows: pd.DataFrame) -> dict[tuple[str, float], tuple[Interval, str]]:
    """For each set and share of zeros: the faster sparse fit's time ÷ the dense, and its name."""
    found = {}
    for key, own in rows.groupby(["dataset", "zeros"], sort=False):
        seconds = own.pivot(index="round", columns="product", values="train_cpu_seconds")
        ratios = [(intervals.ratio(seconds[p], seconds["dense"]), n) for p, n in _LIBRARIES.items()]
        found[key] = min(ratios)
    return found


def sparse_products(rows: pd.DataFrame) -> TextTable:
    cells = {key: f"{r.text('.2f')}, {name}" for key, (r, name) in sparse_ratios(rows).items()}
    names = list(rows["dataset"].unique())
    body = [[f"{100 * z:g}%", *(cells[name, z] for name in names)] for z in rows["zeros"].unique()]
    caption = (
        "The time of a fit that skips ReLU's zeros, over that of the dense fit, with an interval "
        "over the rounds. It takes the faster of two sparse products, and includes the conversion. "
        "The biases are moved to give each share of zeros; ReLU's own is 50%."
    )
    return TextTable(["zeros", *names], body, caption)
