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
    "free": StageNames("radius freed", "the radius freed"),
    "ridge": StageNames("squared loss", "the squared loss"),
    "wide": StageNames("more features", "more features"),
    "exact": StageNames("exact kernel", "the exact kernel"),
}
_KEY = ["dataset", "method", "stage"]
_Pairs = Callable[[Sequence[str]], list[tuple[str, str]]]


def gains(rows: pd.DataFrame) -> pd.DataFrame:
    """Each stage's accuracy less that of the stage before."""
    return _between_stages(rows, lambda stages: [(b, a) for a, b in itertools.pairwise(stages)])


def gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's accuracy less the first method's, at each stage that both have."""
    return _between_stages(_less_first(rows), lambda stages: [(stage, "zero") for stage in stages])


def causes(rows: pd.DataFrame) -> pd.DataFrame:
    """Where two methods differ after SGD, the stage from which on at most half of that is left.

    A gap counts only if its interval excludes zero, and so does its change since SGD. The columns
    are `dataset`, `method`, `stage`, and the mean gaps `before` and `after`.
    """
    changes = _between_stages(_less_first(rows), lambda stages: [(s, "sgd") for s in stages[1:]])
    changed = {tuple(key) for key in changes.loc[excludes_zero(changes), _KEY].to_numpy()}
    found = []
    for key, own in gaps(rows).groupby(_KEY[:2], sort=False):
        means = own.set_index("stage")["difference"]
        if excludes_zero(own).iloc[0]:
            stays_halved = (means / means["sgd"] <= 0.5)[::-1].cummin()[::-1]
            if stays_halved.any() and (*key, stage := stays_halved.idxmax()) in changed:
                found.append((*key, stage, means["sgd"], means[stage]))
    return pd.DataFrame(found, columns=[*_KEY, "before", "after"])


def _less_first(rows: pd.DataFrame) -> pd.DataFrame:
    is_first, keys = rows["method"] == rows["method"].iloc[0], ["dataset", "stage", "repeat"]
    both = rows[~is_first].merge(rows.loc[is_first, [*keys, "accuracy"]], on=keys)
    return both.assign(accuracy=both["accuracy_x"] - both["accuracy_y"])


def _between_stages(rows: pd.DataFrame, pairs: _Pairs) -> pd.DataFrame:
    """For each set and method, the differences of those pairs of its stages, or of a stage and 0."""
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
