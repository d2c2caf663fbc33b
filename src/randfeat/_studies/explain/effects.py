"""Paired differences between the stages and between the methods, from the rows of explain.csv.

The intervals of one set and method hold together at 95%.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from randfeat._comparison.differences import excludes_zero, paired
from randfeat._presentation import intervals

#: Each stage's name on an axis or over a column.
STAGES = {
    "sgd": "SGD",
    "radius": "minimised",
    "free": "bound tuned",
    "wide": "more features",
    "exact": "exact kernel",
}
#: What the solver changes, what more features then do, and what infinitely many do: (to, from).
_LEGS = [("free", "sgd"), ("wide", "free"), ("exact", "free")]
_KEY = ["dataset", "method", "stage"]
_Pairs = Callable[[Sequence[str]], list[tuple[str, str]]]


def mean_accuracy(repeats: pd.DataFrame) -> intervals.Interval:
    """That of one stage, with a 95% interval of its own that allows for shared rows."""
    mean, _, high = intervals.mean(repeats["accuracy"])
    reach = (high - mean) * (1 + len(repeats) * repeats["overlap"].mean()) ** 0.5
    return intervals.Interval(mean, mean - reach, mean + reach)


def gains(rows: pd.DataFrame) -> pd.DataFrame:
    """Each stage's accuracy less that of the stage before."""
    return _between_stages(rows, lambda stages: [(b, a) for a, b in itertools.pairwise(stages)])


def leg_gains(rows: pd.DataFrame) -> pd.DataFrame:
    """The gain of each leg, from the stage `against` to `stage`."""
    return _between_stages(rows, lambda stages: [leg for leg in _LEGS if leg[0] in stages])


def gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's accuracy less the first method's, at each stage that both have."""
    return _between_stages(_less_first(rows), lambda stages: [(stage, "zero") for stage in stages])


def fates(rows: pd.DataFrame, table_1: Mapping[tuple[str, str], float]) -> pd.DataFrame:
    """What the stages make of each gap in `table_1`, whose keys are a set and a method."""
    all_gaps, changes = gaps(rows), leg_gains(_less_first(rows))
    found = []
    for key, gap in table_1.items():
        own, legs = (t[(t[_KEY[:2]] == list(key)).all(axis=1)] for t in (all_gaps, changes))
        found.append((*key, gap, *_fate(gap, own, legs)))
    return pd.DataFrame(found, columns=[*_KEY[:2], "table_1", "fate", "stage", "before", "after"])


def _fate(gap: float, stages: pd.DataFrame, legs: pd.DataFrame) -> tuple[str, str, float, float]:
    """One gap's fate, the stage that decides it, and the gaps before and after that stage.

    A stage shows the gap if its own is at least half as large, and has an interval without zero.
    The gap `stays` if the last stage shows it. Else it `narrows` in the first leg that starts where
    it shows, and that halves it for good by a change beyond the noise. Else it is `open`.
    """
    means, last = stages.set_index("stage")["difference"], stages["stage"].iloc[-1]
    shows = set(stages.loc[excludes_zero(stages) & (stages["difference"] / gap >= 0.5), "stage"])
    if last in shows:
        return "stays", last, means[last], means[last]
    for stage, start in legs.loc[excludes_zero(legs), ["stage", "against"]].to_numpy():
        if start in shows and means[[stage, last]].abs().max() <= abs(means[start]) / 2:
            return "narrows", stage, means[start], means[stage]
    return "open", "", 0.0, 0.0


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
