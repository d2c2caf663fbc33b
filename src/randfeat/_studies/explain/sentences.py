"""What the stages let the report conclude."""

from collections.abc import Iterator

import pandas as pd

from randfeat import _escape
from randfeat._comparison.differences import excludes_zero
from randfeat._presentation import intervals
from randfeat._presentation.prose import listed, points
from randfeat._studies.comparison.sentences import tally
from randfeat._studies.explain import effects
from randfeat._studies.explain.effects import STAGES
from randfeat._studies.folder import RunFolder

#: What is said of a gap that halves on the way to each stage.
_NARROWS = {
    "free": "narrows once the loss is minimised and its bound tuned",
    "wide": "outlasts a converged solver, but narrows with more features and the squared loss",
    "exact": "outlasts a converged solver, but narrows with the exact kernel and the squared loss",
}


def table_1_means(run: RunFolder) -> pd.Series:
    """The mean accuracy of each set and method."""
    return run.paper.trials.groupby(["dataset", "method"])["accuracy"].mean()


def on_the_kernels(run: RunFolder) -> Iterator[str]:
    """What is left of Table 1's gaps without SGD and without the limit on N."""
    if (rows := run.rows("explain.csv")).empty:
        return
    table_1, first, gaps = table_1_means(run).unstack(), rows["method"].iloc[0], effects.gaps(rows)
    for method, own in gaps[gaps["stage"] == "exact"].groupby("method", sort=False):
        in_table_1 = (table_1[method] - table_1[first]).reindex(own["dataset"])
        yield (
            f"In Table 1, {_label(run, method)} scores {_span(in_table_1)} points against "
            f"{_label(run, first)}. With exact kernels, on subsets, it scores "
            f"{_span(own['difference'])}. It is then {tally(own)}, by 95% intervals that cover "
            "the search."
        )


def _span(differences: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(points, (differences.min(), differences.max()))))


def on_the_gaps(run: RunFolder) -> Iterator[str]:
    """What becomes of each of Table 1's gaps in the stages, or that they cannot tell."""
    if (rows := run.rows("explain.csv")).empty:
        return
    first, narrowings = rows["method"].iloc[0], effects.narrowings(rows)
    for method, gaps in effects.gaps(rows).groupby("method", sort=False):
        signs = {name: _sign_in_table_1(run, name, method, first) for name in gaps["dataset"]}
        subject = f"Table 1's gap between {_label(run, method)} and {_label(run, first)}"
        for fate in _fates(gaps, narrowings[narrowings["method"] == method], signs):
            yield f"{subject} {fate}."
            subject = "It"


def _fates(gaps: pd.DataFrame, narrowings: pd.DataFrame, signs: dict[str, int]) -> Iterator[str]:
    """Only a gap of the same sign as Table 1's says anything about that one."""
    narrowed = narrowings[narrowings["before"] * narrowings["dataset"].map(signs) > 0]
    for stage, own in narrowed.groupby("stage", sort=False):
        changes = own["before"].map(points) + " to " + own["after"].map(points)
        yield f"{_NARROWS[stage]}, on {_with_figures(own['dataset'], 'from ' + changes)}"

    last = gaps.groupby("dataset", sort=False).tail(1)
    kept = last[excludes_zero(last) & (last["difference"] * last["dataset"].map(signs) > 0)]
    for stage, own in kept.groupby("stage", sort=False):
        figures = _with_figures(own["dataset"], own["difference"].map(points))
        yield f"is still there with {STAGES[stage].change} on {figures}"

    explained = {*narrowed["dataset"], *kept["dataset"]}
    if names := [name for name, sign in signs.items() if sign and name not in explained]:
        yield f"is not explained by these subsets on {listed(map(_escape.markdown, names))}"


def _with_figures(sets: pd.Series, figures: pd.Series) -> str:
    pairs = zip(map(_escape.markdown, sets), figures, strict=True)
    return listed(f"{name} ({figure} points)" for name, figure in pairs)


def _sign_in_table_1(run: RunFolder, name: str, method: str, first: str) -> int:
    """Whether a method's trials are above the first one's (1) or below (−1), beyond their noise."""
    trials = run.paper.trials[run.paper.trials["dataset"] == name].dropna(subset="accuracy")
    ours, theirs = (trials.loc[trials["method"] == each, "accuracy"] for each in (method, first))
    gap = intervals.difference(ours, theirs)
    return int(gap.low > 0) - int(gap.high < 0)


def on_the_gains(run: RunFolder) -> Iterator[str]:
    """The change that gains most on a set, if it is the same for all methods and they pass SGD."""
    if (rows := run.rows("explain.csv")).empty:
        return
    gains = effects.gains(rows).assign(over_sgd=effects.gains_over_sgd(rows)["low"])
    largest = gains.loc[gains.groupby(["dataset", "method"], sort=False)["difference"].idxmax()]
    shared = largest.groupby("dataset").filter(
        lambda own: own["stage"].nunique() == 1 and (own[["low", "over_sgd"]] > 0).all(axis=None)
    )
    clauses = [
        f"{STAGES[stage].change} on {listed(map(_escape.markdown, own['dataset'].unique()))} "
        f"(up to {points(own['difference'].max())} points)"
        for stage, own in shared.groupby("stage", sort=False)
    ]
    if not clauses:
        return
    yield f"For each method, the largest mean gain came with {'; and with '.join(clauses)}."
    exact = effects.gaps(rows).query("stage == 'exact'")
    if (reach := exact[["low", "high"]].abs().max(axis=None)) < shared["low"].max():
        first = _label(run, rows["method"].iloc[0])
        yield (
            "The kernel matters less: no interval puts an exact kernel more than "
            f"{100 * reach:.1f} points from that of {first}."
        )


def _label(run: RunFolder, method: str) -> str:
    return _escape.markdown(run.label(method))
