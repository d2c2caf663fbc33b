"""What the comparison lets the report say. Its intervals cover the split, draw and search."""

from collections.abc import Iterator

import pandas as pd

from randfeat import _escape
from randfeat._comparison.differences import excludes_zero
from randfeat._presentation.prose import listed, points


def on_the_features(gaps: pd.DataFrame, labels: dict[str, str], method: str) -> Iterator[str]:
    """Where a method is ahead of the first one, and where behind."""
    if (own := gaps[gaps["method"] == method]).empty:
        return
    first, second = (_escape.markdown(labels[name]) for name in (method, own["against"].iloc[0]))
    yield (
        f"The comparison has a search in each repeat and a solver that converges. Of its "
        f"{len(own)} pairs of a set and an N, {first} is {tally(own)} against {second}, by "
        "intervals that hold together at 95%."
    )


def on_the_choice(gaps: pd.DataFrame, labels: dict[str, str]) -> Iterator[str]:
    """The methods that are sometimes ahead of the first one and never behind it."""
    for (method, against), own in gaps.groupby(["method", "against"], sort=False):
        if (own["low"] > 0).any() and not (own["high"] < 0).any():
            first, second = (_escape.markdown(labels[name]) for name in (method, against))
            yield (
                f"Consider {first}, which is ahead of {second} in {sum(own['low'] > 0)} of the "
                f"comparison's {len(own)} cases and behind in none."
            )


def tally(gaps: pd.DataFrame) -> str:
    """As in "ahead in 1 (sine) and behind in none", by the intervals that exclude zero."""
    parts = []
    for word, rows in (("ahead", gaps[gaps["low"] > 0]), ("behind", gaps[gaps["high"] < 0])):
        sets = [_escape.markdown(name) for name in rows["dataset"].unique()]
        parts.append(f"{word} in {len(rows)} ({listed(sets)})" if sets else f"{word} in none")
    return " and ".join(parts)


def in_points(gaps: pd.DataFrame) -> list[str]:
    """Each difference with its interval, as in "−1.5±0.9*". A star marks one that excludes zero."""
    rows = zip(gaps["difference"], gaps["high"], excludes_zero(gaps), strict=True)
    return [f"{points(mean)}±{100 * (high - mean):.1f}" + "*" * star for mean, high, star in rows]
