"""What limits a comparison, as its user is told."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from randfeat._comparison.differences import difference
from randfeat._comparison.methods import Method
from randfeat._comparison.resampling import Repeated
from randfeat._comparison.samples import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._core.design import Rows
from randfeat._validation.outliers import isolated_outliers, listed_values, outlying_targets_message


def about(name: str, sentences: list[str]) -> list[str]:
    """Those sentences, after the name of their set if it has one."""
    return [f"{name}: {sentence}" if name else sentence for sentence in sentences]


def on_outliers(data: ComparedRows) -> list[str]:
    """Name the inputs, and the numeric targets, that lie far from all others of their column."""
    sentences = []
    rows, columns = isolated_outliers(data.problem.rows)
    if len(rows):
        values = listed_values(data.x, rows, columns, data.names or range(data.x.shape[1]))
        sentences.append(
            f"X has outliers: {values}. Their rows are fitted and scored like all others, after "
            "any clipping that `standardize` does. If they are errors, correct them."
        )
    targets = Rows.of(data.y[:, None])
    if not data.n_classes and (said := outlying_targets_message(targets, "remove their rows")):
        sentences.append(said)
    return sentences


def on_set(repeated: Repeated, outcomes: pd.DataFrame, scoring: Scoring) -> list[str]:
    """`outcomes` are those of this set."""
    data, notes = repeated.data, []
    is_undefined = (
        (outcomes["score"].isna() & (outcomes["unscored"] == "")).groupby(outcomes["repeat"]).any()
    )
    if data.in_time:
        notes.append(
            f"The repeats test on {len(is_undefined)} successive blocks of time. Those are not "
            "independent, so the intervals are approximate."
        )
    elif len(repeated.splits) > 2 and all(a.max() < b.min() for a, b in repeated.splits):
        notes.append(
            "Every split tests on rows after its training rows. If they are in order of time, "
            "pass times: the tuning then respects it, and the intervals are only approximate."
        )
    if data.groups is None and (count := len(data) - len(np.unique(data.units))):
        notes.append(f"Rows that equal another ({count:,}) never train for a test of it.")
    for method, own in outcomes[outcomes["unscored"] != ""].groupby("method", sort=False):
        notes.append(
            f"The scorer rejected the test predictions of {method} in {len(own)} of its fits: "
            f"{own['unscored'].iloc[0].rstrip('.')}. The differences leave those repeats out, "
            "which flatters that method, so prefer a scorer that takes any prediction."
        )
    if is_undefined.any():
        notes.append(
            f"{scoring.name} is undefined in {is_undefined.sum()} of {len(is_undefined)} repeats, "
            "as it is where the test targets are all equal. The differences leave those out."
        )
    # Some scores, such as a correlation, are undefined for a constant prediction.
    has_both_scores = np.isfinite(outcomes["score"] - outcomes["baseline"])
    if has_both_scores.any() and not _beats_baseline(outcomes):
        top = outcomes.groupby(["method", "n_components"])["score"].mean().max()
        constant = "the commonest class" if scoring.has_classes else "the mean"
        note = (
            f"No method beats {constant} beyond the noise of the repeats: always predicting it "
            f"scores {outcomes['baseline'].mean():.4g}, and the best method {top:.4g}."
        )
        if scoring.has_classes and scoring.given is None:
            note += " If a class is rare, try scoring='roc_auc'."
        notes.append(note)
    return about(repeated.name, notes)


def _beats_baseline(outcomes: pd.DataFrame) -> bool:
    for _, own in outcomes.groupby(["method", "n_components"]):
        both = [own.assign(method="own"), own.assign(method="baseline", score=own["baseline"])]
        if difference(pd.concat(both), "own", "baseline").interval().low > 0:
            return True
    return False


def on_draws(outcomes: pd.DataFrame) -> list[str]:
    """Warn of each method whose features stay the same when it is given another seed."""
    return [
        f"{method} gives the same features under every random_state, so its intervals leave out "
        "the draw. If it is random, its verdict may be the luck of that one draw: let it take its "
        "seed from a parameter named random_state."
        for method in outcomes.loc[~outcomes["renewed"], "method"].unique()
    ]


def on_effort(methods: Sequence[Method], data: ComparedRows) -> list[str]:
    counts = {method.name: len(method.candidates(data[:2])) for method in methods}
    if len(set(counts.values())) == 1:
        return []
    listed = ", ".join(f"{name} {count}" for name, count in counts.items())
    return [f"The grids differ in their number of settings: {listed}."]


def on_tuning(outcomes: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """Sentences on the edges and the failures of each grid, and whether each calls for action."""
    for method, own in outcomes.groupby("method", sort=False):
        for end, count, narrow in edge_counts(own):
            said = f"{method} chose the {end} of its grid in {count} of {len(own)} tunings"
            where = f" on {', '.join(narrow)}" * any(narrow)
            advice = f", and still improves there{where}: widen the grid, if the parameter allows"
            yield said + advice * bool(narrow) + ".", bool(narrow)
        for point, count in skipped_counts(own).items():
            yield (
                f"{method} failed, and was skipped, in {count} of {len(own)} tunings at {point}.",
                True,
            )


def edge_counts(outcomes: pd.DataFrame) -> Iterator[tuple[str, int, list[str]]]:
    """For one method, each end of its grid that was chosen, and by how many tunings.

    With it come the sets that need a wider grid, since at some size most tunings still improved.
    """
    chosen, rising = (_listed(outcomes[name], ",") for name in ("edges", "rising"))
    for end in sorted({end for ends in chosen for end in ends if end}):
        improves = pd.Series([end in ends for ends in rising], outcomes.index)
        shares = improves.groupby(
            [outcomes["dataset"], outcomes["n_components"]], sort=False
        ).mean()
        narrow = dict.fromkeys(name for name, _ in shares.index[shares > 0.5])
        yield end, sum(end in ends for ends in chosen), list(narrow)


def skipped_counts(outcomes: pd.DataFrame) -> dict[str, int]:
    """For one method, each point of its grid that failed, with its error, and how often."""
    points = _listed(outcomes["skipped"], " | ").explode()
    return dict(points[points != ""].value_counts(sort=False))


def _listed(cells: pd.Series, separator: str) -> pd.Series:
    return cells.astype("string").fillna("").str.split(separator, regex=False)
