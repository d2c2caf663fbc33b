"""What the stages let the report conclude."""

import itertools
from collections.abc import Iterator
from typing import Any

import pandas as pd

from randfeat import _escape
from randfeat._comparison.differences import excludes_zero
from randfeat._presentation import intervals
from randfeat._presentation.prose import listed, points
from randfeat._studies.comparison.sentences import tally
from randfeat._studies.explain import effects
from randfeat._studies.folder import RunFolder

#: What a stage has that SGD lacks, as the end of a sentence.
_WITH = {
    "free": "with the loss minimised and its bound tuned",
    "wide": "with more features",
    "exact": "with the exact kernels",
}


def on_the_kernels(run: RunFolder) -> Iterator[str]:
    """What is left of Table 1's gaps without SGD and without the limit on N."""
    if (rows := run.rows("explain.csv")).empty:
        return
    first, gaps, table_1 = first_label(run, rows), effects.gaps(rows), _gaps_in_table_1(run, rows)
    for method, own in gaps[gaps["stage"] == "exact"].groupby("method", sort=False):
        clear = [gap for (_, each), gap in table_1.items() if each == method]
        label = _label(run, method)
        before = (
            f"Where its gaps are clear, Table 1 has {label} at {_span(pd.Series(clear))} points "
            f"against {first}."
            if clear
            else f"Table 1 shows no clear gap between {label} and {first}."
        )
        yield (
            f"{before} With exact kernels, on subsets, {label} is at {_span(own['difference'])}: "
            f"{tally(own)}. A set's intervals cover the search, and hold together at 95%."
        )


def _span(differences: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(points, (differences.min(), differences.max()))))


def on_the_gaps(run: RunFolder) -> Iterator[str]:
    """What becomes of each of Table 1's gaps in the stages, or that they cannot tell."""
    if (rows := run.rows("explain.csv")).empty:
        return
    all_fates = effects.fates(rows, _gaps_in_table_1(run, rows))
    for method, fates in all_fates.groupby("method", sort=False):
        gap = f"Table 1's gap between {_label(run, method)} and {first_label(run, rows)}"
        for case in fates[fates["fate"] != "open"].itertuples():
            name, size = _escape.markdown(case.dataset), points(case.table_1)
            yield f"On {name}, {gap} ({size} points) {_what_it_does(case)}."
            gap = "the gap"
        if names := list(fates.loc[fates["fate"] == "open", "dataset"].map(_escape.markdown)):
            yield f"On {listed(names)}, these subsets do not explain {gap}."


def _what_it_does(case: Any) -> str:
    """The end of a sentence on a row of `effects.fates`."""
    before, after, stage = points(case.before), points(case.after), _WITH[case.stage]
    if case.fate == "stays":
        return f"is still there {stage} ({after})"
    start = (
        "recurs with SGD on the subset" if case.stage == "free" else "outlasts a converged solver"
    )
    return f"{start} ({before}), and narrows {stage} ({after})"


def _gaps_in_table_1(run: RunFolder, rows: pd.DataFrame) -> dict[tuple[str, str], float]:
    """Each method's trials less the first one's, on the sets where that exceeds their noise."""
    trials = run.paper.trials.dropna(subset="accuracy")
    first, *others = rows["method"].unique()
    gaps = {}
    for name, method in itertools.product(rows["dataset"].unique(), others):
        own = trials[trials["dataset"] == name]
        ours, theirs = (own.loc[own["method"] == each, "accuracy"] for each in (method, first))
        gap = intervals.difference(ours, theirs)
        if gap.low > 0 or gap.high < 0:
            gaps[name, method] = gap.estimate
    return gaps


def on_the_sweep(run: RunFolder) -> Iterator[str]:
    """The two cases in which the sweep's SGD falls furthest short of the solver, at the same N."""
    if (sweep := run.table("sweep.csv")) is None:
        return
    key, rows = ["dataset", "method", "n_features"], run.rows("explain.csv")
    sweep = sweep[sweep["train_rows"] == sweep.groupby("dataset")["train_rows"].transform("max")]
    by_sgd, cases = sweep.groupby(key)["accuracy"].mean().to_dict(), []
    for case, own in rows[rows["stage"] == "wide"].groupby(key):
        solved = effects.mean_accuracy(own)
        if solved.low > by_sgd.get(case, 1):
            cases.append((solved.estimate - by_sgd[case], solved.estimate, case))
    clauses = [
        f"{_label(run, method)} on {_escape.markdown(name)} at N = {size:,} "
        f"({by_sgd[name, method, size]:.3f} against {accuracy:.3f})"
        for _, accuracy, (name, method, size) in sorted(cases, reverse=True)[:2]
    ]
    if clauses:
        yield (
            "After its one search, the sweep's SGD falls short of what as many features reach on a "
            f"subset with a converged solver, most of all for {listed(clauses)}."
        )


def on_the_gains(run: RunFolder) -> Iterator[str]:
    """The sets on which every method gains from the solver, and then from more features."""
    if (rows := run.rows("explain.csv")).empty:
        return
    gains = effects.leg_gains(rows)
    for stage, advice in (("free", "Solve to convergence"), ("wide", "Add features")):
        by_set = gains[gains["stage"] == stage].groupby("dataset", sort=False)
        if len(shared := by_set.filter(lambda own: (own["low"] > 0).all())):
            yield (
                f"{advice}: {'with a converged solver, ' * (stage == 'wide')}every method gains by "
                f"it on {listed(map(_escape.markdown, shared['dataset'].unique()))} "
                f"({_span(shared['difference'])} points)."
            )


def on_the_choice(run: RunFolder) -> Iterator[str]:
    """Which of two methods to take at the protocol's N, if all clear gaps point one way."""
    if (rows := run.rows("explain.csv")).empty:
        return
    gaps = effects.gaps(rows)
    for method, own in gaps[gaps["stage"] == "free"].groupby("method", sort=False):
        clear = own[excludes_zero(own)]
        if (leads := clear["difference"] > 0).nunique() == 1:
            names = [first_label(run, rows), _label(run, method)]
            better, worse = names[::-1] if leads.all() else names
            yield (
                f"On these subsets, at the protocol's N and with a converged solver, {better} is "
                f"ahead of {worse} on {listed(map(_escape.markdown, clear['dataset']))}, and "
                "behind on none."
            )


def first_label(run: RunFolder, rows: pd.DataFrame) -> str:
    """That of the method against which the others are measured."""
    return _label(run, rows["method"].iloc[0])


def _label(run: RunFolder, method: str) -> str:
    return _escape.markdown(run.label(method))
