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


def narrowings(rows: pd.DataFrame) -> pd.DataFrame:
    """Where the gap between two methods halves: from SGD to "free", or from there to the end.

    The gap before, and its change, must both have an interval without zero, and no later stage of
    those three may open it again. `stage` is the one after the change, and `before` and `after`
    are the mean gaps.
    """
    changes = _between_stages(_less_first(rows), _legs)
    all_gaps = gaps(rows).set_index(_KEY)
    means, is_clear = all_gaps["difference"].to_dict(), excludes_zero(all_gaps).to_dict()
    found = []
    for key, own in changes.groupby(_KEY[:2], sort=False):
        last = means[*key, own["stage"].iloc[-1]]
        for stage, start in own.loc[excludes_zero(own), ["stage", "against"]].to_numpy():
            before, after = means[*key, start], means[*key, stage]
            if is_clear[*key, start] and max(abs(after), abs(last)) <= abs(before) / 2:
                found.append((*key, stage, before, after))
    return pd.DataFrame(found, columns=[*_KEY, "before", "after"])


def _legs(stages: Sequence[str]) -> list[tuple[str, str]]:
    """What the solver changes, and what the number of features does, as pairs (after, before)."""
    return [("free", "sgd")] + [(stages[-1], "free")] * (stages[-1] != "free")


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
    columns = [*_KEY, "against", "difference", "low", "high"]
    return (
        pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
    )
