"""The notes of a comparison: sentences that tell its user what limits the results."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from randfeat._comparison.differences import difference
from randfeat._comparison.methods import Method
from randfeat._comparison.resampling import RepeatedSet
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.transformers import TransformerMethod
from randfeat._core.design import Rows
from randfeat._validation.duplicates import equal_rows_message
from randfeat._validation.outliers import isolated_outliers, listed_values, outlying_targets_message


def about(name: str, sentences: list[str]) -> list[str]:
    """Put the `name` of a data set before each of the sentences on it, unless it has no name."""
    return [f"{name}: {sentence}" if name else sentence for sentence in sentences]


def on_outliers(data: ComparedRows) -> list[str]:
    """Return warnings that list the outliers in a data set's X and, for regression, in its y.

    An outlier here is over ten times as far from its column's median as the ordinary values are.
    """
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


def on_set(repeated: RepeatedSet, outcomes: pd.DataFrame, has_scorer: bool) -> list[str]:
    """Return sentences that warn the user of what limits the results on one data set.

    They cover splits in order of time, duplicate rows, undefined scores, and baselines that no
    method beats. `repeated` is the data set with its train/test splits, `outcomes` has a row for
    each fitted model, and `has_scorer` says whether the user chose the metric.
    """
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
        notes.append(
            f"{count:,} rows duplicate another row. No repeat trains on a duplicate of a test row."
        )
    for method, own in outcomes[outcomes["unscored"] != ""].groupby("method", sort=False):
        notes.append(
            f"The scorer rejected the test predictions of {method} in {len(own)} of its fits: "
            f"{own['unscored'].iloc[0].rstrip('.')}. The differences leave those repeats out, "
            "which flatters that method, so prefer a scorer that takes any prediction."
        )
    if is_undefined.any():
        notes.append(
            f"{outcomes['metric'].iloc[0]} is undefined in {is_undefined.sum()} of "
            f"{len(is_undefined)} repeats, as it is where the test targets are all equal. The "
            "differences leave those out."
        )
    if equal_rows := equal_rows_message(outcomes["equal_rows"].mean()):
        notes.append(equal_rows)
    notes += on_references(outcomes, has_classes=bool(data.n_classes), has_scorer=has_scorer)
    return about(repeated.name, notes)


def on_references(outcomes: pd.DataFrame, *, has_classes: bool, has_scorer: bool) -> list[str]:
    """Return warnings if no method beats a constant prediction, or a linear model, on a data set.

    `outcomes` has a row for each fitted model. To beat a baseline, the 95% interval of the score
    difference must lie above zero. For classification (`has_classes`) where the user chose no
    metric (`has_scorer` is false), the warning suggests ROC AUC.
    """
    if outcomes["score"].isna().all():
        return []
    top = outcomes.groupby(["method", "n_components"])["score"].mean().max()
    notes = []
    if not _any_method_beats(outcomes, "baseline"):
        constant = "the commonest class" if has_classes else "the mean"
        notes.append(
            f"No method beats {constant} beyond the noise of the repeats: always predicting it "
            f"scores {outcomes['baseline'].mean():.4g}, and the best method {top:.4g}."
        )
        if has_classes and not has_scorer:
            notes[-1] += " If a class is rare, try scoring='roc_auc'."
    if not _any_method_beats(outcomes, "linear"):
        notes.append(
            "No method beats a linear model beyond the noise of the repeats: that scores "
            f"{outcomes['linear'].mean():.4g}, and the best method {top:.4g}. So these data say "
            "little about nonlinear features, unless more rows or features change that."
        )
    return notes


def _any_method_beats(outcomes: pd.DataFrame, column: str) -> bool:
    """Whether any method, at any number of features, beats a baseline by a 95% interval.

    `outcomes` is the table of fits, and its `column` holds the baseline's score on each split.
    """
    if outcomes[column].isna().all():  # as a correlation is for a constant prediction
        return True
    for _, fits in outcomes.groupby(["method", "n_components"]):
        both = [fits.assign(method="map"), fits.assign(method="reference", score=fits[column])]
        if difference(pd.concat(both), "map", "reference").interval().low > 0:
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


def on_default_grids(methods: Sequence[Method]) -> list[str]:
    """Say which of the user's transformers were given the default grid of bandwidths."""
    return [
        f"{method.name} has no grid and its gamma is at its default, so it was tuned over the "
        "bandwidths of the built-in maps. Pass it as (transformer, {}) to use it as it is."
        for method in methods
        if isinstance(method, TransformerMethod) and method.grid is None and not method.is_built_in
    ]


def on_grids(methods: Sequence[Method], data: ComparedRows) -> list[str]:
    """Return notes for the user on the hyperparameter grids over which `methods` are tuned.

    The notes name each user's transformer that got the default grid of bandwidths, and say if some
    methods have more settings to try than others. `data` serves only to build the default grid.
    """
    notes = on_default_grids(methods)
    counts = {method.name: len(method.all_settings(data[:2])) for method in methods}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} {count}" for name, count in counts.items())
        notes.append(f"The grids differ in their number of settings: {listed}.")
    return notes


def on_widths(outcomes: pd.DataFrame) -> list[str]:
    """Write a note on each method that gave under 90% of the features that it was asked for."""
    widths = outcomes.groupby(["method", "n_components"], sort=False)["width"].mean().reset_index()
    # An odd feature or two, as when features come in pairs, is not worth a note.
    narrow = widths[widths["width"] < 0.9 * widths["n_components"]]
    return [
        f"{row.method} gave {row.width:,.0f} features on average where N was {row.n_components:,}."
        for row in narrow.drop_duplicates("method", keep="last").itertuples()
    ]


def on_tuning(outcomes: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """Yield (sentence, is_warning) for each problem that arose in tuning the hyperparameters.

    `outcomes` has a row for each fitted model. A sentence reports either a setting that raised an
    error, or a best value at the edge of its grid. `is_warning` is true for an error, and for an
    edge at which the validation error was still falling.
    """
    for method, fits in outcomes.groupby("method", sort=False):
        for end, count, sets in edge_counts(fits):
            said = f"{method} chose the {end} of its grid in {count} of {len(fits)} tunings"
            if sets:
                where = f" on {', '.join(sets)}" if any(sets) else ""
                said += (
                    f", and still improves there{where}: widen the grid, if the parameter allows"
                )
            yield f"{said}.", bool(sets)
        for point, count in skipped_counts(fits).items():
            yield (
                f"{method} failed, and was skipped, in {count} of {len(fits)} tunings at {point}.",
                True,
            )


def edge_counts(outcomes: pd.DataFrame) -> Iterator[tuple[str, int, list[str]]]:
    """Count how often tuning chose a value at an edge of one method's hyperparameter grid.

    `outcomes` has a row for each of the method's fits. Each item yielded has an edge such as
    "largest gamma", the number of fits that chose it, and the data sets that need a wider grid.
    Those are the sets where, at some number of features, over half of the fits were still improving
    at that edge.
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
    """Count how many of one method's fits, `outcomes`, skipped each failing hyperparameter setting.

    Each key of the result is a text that gives the setting and the error that it raised.
    """
    points = _listed(outcomes["skipped"], " | ").explode()
    return dict(points[points != ""].value_counts(sort=False))


def _listed(texts: pd.Series, separator: str) -> pd.Series:
    return texts.astype("string").fillna("").str.split(separator, regex=False)
