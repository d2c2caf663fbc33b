"""Paired differences between the stages and between the methods, from the rows of explain.csv.

The intervals of one set and method hold together at 95%.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from randfeat._comparison.differences import excludes_zero, paired


class StageNames(NamedTuple):
    #: For an axis or a column.
    short: str
    #: The change that leads to the stage, as the end of a sentence.
    change: str


STAGES = {
    "sgd": StageNames("SGD", ""),
    "radius": StageNames("minimised", "the loss minimised"),
    "free": StageNames("bound tuned", "the bound on the weights tuned"),
    "ridge": StageNames("squared loss", "the squared loss"),
    "wide": StageNames("more features", "more features"),
    "exact": StageNames("exact kernel", "the exact kernel"),
}
_KEY = ["dataset", "method", "stage"]
_Pairs = Callable[[Sequence[str]], list[tuple[str, str]]]


def gains(rows: pd.DataFrame) -> pd.DataFrame:
    """Each stage's accuracy less that of the stage before."""
    return _between_stages(rows, lambda stages: [(b, a) for a, b in itertools.pairwise(stages)])


def gains_over_sgd(rows: pd.DataFrame) -> pd.DataFrame:
    """Each later stage's accuracy less that of SGD."""
    return _between_stages(rows, lambda stages: [(stage, "sgd") for stage in stages[1:]])


def gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's accuracy less the first method's, at each stage that both have."""
    return _between_stages(_less_first(rows), lambda stages: [(stage, "zero") for stage in stages])


def causes(rows: pd.DataFrame) -> pd.DataFrame:
    """Where two methods differ after SGD, and by at most half of that in the end, the main cause.

    That is the stage that narrows the gap most, not counting what a later stage opens again. Both
    the gap and that stage's change of it must have an interval without zero. The columns are
    `dataset`, `method`, `stage`, and the mean gaps after `sgd`, and `before` and `after` the stage.
    """
    changes = gains(_less_first(rows))
    changed = {tuple(key) for key in changes.loc[excludes_zero(changes), _KEY].to_numpy()}
    found = []
    for key, own in gaps(rows).groupby(_KEY[:2], sort=False):
        means = own.set_index("stage")["difference"]
        widest_from_here = means.abs()[::-1].cummax()[::-1]
        stage = widest_from_here.diff().idxmin()
        is_halved = abs(means.iloc[-1]) <= abs(means["sgd"]) / 2
        if excludes_zero(own).iloc[0] and is_halved and (*key, stage) in changed:
            found.append((*key, stage, means["sgd"], means.shift()[stage], means[stage]))
    return pd.DataFrame(found, columns=[*_KEY, "sgd", "before", "after"])


def _less_first(rows: pd.DataFrame) -> pd.DataFrame:
    is_first, keys = rows["method"] == rows["method"].iloc[0], ["dataset", "stage", "repeat"]
    both = rows[~is_first].merge(rows.loc[is_first, [*keys, "accuracy"]], on=keys)
    return both.assign(accuracy=both["accuracy_x"] - both["accuracy_y"])


def _between_stages(rows: pd.DataFrame, pairs: _Pairs) -> pd.DataFrame:
    """For each set and method, the differences of those pairs of its stages. "zero" scores 0."""
    tables = []
    for (_, method), own in rows.groupby(_KEY[:2], sort=False):
        scores = own.assign(method=own["stage"], score=own["accuracy"], step=1 / own["test_rows"])
        zero = scores[scores["stage"] == "sgd"].assign(method="zero", score=0.0)
        table = paired(pd.concat([scores, zero]), pairs(list(own["stage"].unique())), ["dataset"])
        tables.append(table.assign(stage=table["method"], method=method))
    columns = [*_KEY, "difference", "low", "high"]
    return (
        pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
    )
