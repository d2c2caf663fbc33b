"""The report's tables of the ablations: accuracy by variant, and two timing experiments."""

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
    """Tabulate test accuracy for each method and variant of the protocol, by data set.

    `rows` is the table ablations.csv, and `label` gives a method's display name. A star marks an
    accuracy that differs significantly from the unchanged protocol's.
    """
    names = list(rows["dataset"].unique())
    accuracy = dict(
        iter(rows.set_index("trial").groupby(["variant", "method", "dataset"])["accuracy"])
    )

    def entry(variant: str, method: str, name: str) -> str:
        if (ours := accuracy.get((variant, method, name))) is None:
            return ""
        # Trials with the same number share their random draws, so they are compared in pairs.
        change = intervals.mean((ours - accuracy.get((BASELINE, method, name), ours)).dropna())
        return summary(ours) + ("*" if change.low > 0 or change.high < 0 else "")

    order = {name: i for i, name in enumerate(dict.fromkeys([BASELINE, *rows["variant"]]))}
    pairs = sorted({key[:2] for key in accuracy}, key=lambda pair: (pair[1], order[pair[0]]))
    body = [[label(m), v, *(entry(v, m, name) for name in names)] for v, m in pairs]
    caption = (
        "Test accuracy when one choice of the protocol changes. The data sets under "
        "`ablations.screened` get a new grid search for each variant, and the others keep the "
        "hyperparameters of Table 1. A star marks a difference from the unchanged protocol whose "
        "interval, over paired trials, excludes zero; part of it may be luck in the grid search. "
        "An entry is empty if the variant does not affect that data set."
    )
    return TextTable(["method", "variant", *names], body, caption)


def timing(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """Tabulate the training time and accuracy of each activation, from the table timing.csv."""
    columns = ("nonzero_fraction", "train_cpu_seconds", "accuracy")
    body = [
        [name, label(method), *(summary(trials[column]) for column in columns)]
        for (name, method), trials in rows.groupby(["dataset", "method"], sort=False)
    ]
    header = ["dataset", "activation", "non-zero features", "CPU seconds", "accuracy"]
    caption = (
        "Full fits with ReLU and with activations that have no zeros, timed in turns. The "
        "variants of ReLU use the hyperparameters that were chosen for ReLU."
    )
    return TextTable(header, body, caption)


def sparse_ratios(rows: pd.DataFrame) -> dict[tuple[str, float], tuple[Interval, str]]:
    """Compare the training time with sparse matrix products to the time with dense ones.

    `rows` is the table sparse.csv. For each (data set, share of zero features), the result holds an
    interval for sparse time ÷ dense time with the faster of SciPy and TensorFlow, and that
    library's name.
    """
    found = {}
    for key, fits in rows.groupby(["dataset", "zeros"], sort=False):
        seconds = fits.pivot(index="round", columns="product", values="train_cpu_seconds")
        ratios = [(intervals.ratio(seconds[p], seconds["dense"]), n) for p, n in _LIBRARIES.items()]
        found[key] = min(ratios)
    return found


def sparse_products(rows: pd.DataFrame) -> TextTable:
    entries = {key: f"{r.text('.2f')}, {name}" for key, (r, name) in sparse_ratios(rows).items()}
    names = list(rows["dataset"].unique())
    body = [
        [f"{100 * z:g}%", *(entries[name, z] for name in names)] for z in rows["zeros"].unique()
    ]
    caption = (
        "The time of a fit that skips ReLU's zeros, divided by the time of the dense fit, with "
        "an interval over the rounds. Each entry uses the faster of two libraries' sparse "
        "products, and includes converting the features to a sparse matrix. The biases are "
        "shifted to give each share of zeros; without a shift it is 50%."
    )
    return TextTable(["zeros", *names], body, caption)
