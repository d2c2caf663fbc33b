"""The tables and figures of the study `comparison`, and its section of the report."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from randfeat._comparison import drawing, notes
from randfeat._comparison.benchmark import built_in_label
from randfeat._comparison.differences import paired, ranks, with_verdicts
from randfeat._comparison.findings import Findings
from randfeat._comparison.names import OTHER_MAPS
from randfeat._comparison.result import Comparison
from randfeat._files import write_text
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.comparison.plan import TABLES, is_gaussian
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._tidy import write_csv
from randfeat._validation import intervals

TITLE = "Feature maps compared"
#: If a run has no map of the user's, figures bring these to the front: one of each kind.
_FEATURED = ("fourier", "relu", "nystroem")
#: A rank correlation among fewer maps than this says nothing.
_FEWEST_MAPS = 4


def comparison(run: RunFolder) -> Comparison:
    """Load the stored results of the benchmark of feature maps as a `Comparison` object.

    This is the type that `compare_features` returns. The first method is the baseline with which
    each of the others is compared.
    """
    fits, study = _fits(run), run.provenance("comparison")["config"]["comparison"]
    methods, users = list(fits["method"].unique()), _users_methods(run)
    return Comparison(
        fits,
        [(method, methods[0]) for method in methods[1:]],
        {"accuracy": study.get("margin"), "R²": study.get("r2_margin")},
        _labels=_labels(run),
        _featured=tuple(name for name in users or _FEATURED if name in methods),
        _exact=run.rows("comparison_exact.csv"),
        kernel_errors=run.rows("kernel_error.csv"),
    )


def best_maps(result: Comparison) -> pd.DataFrame:
    """Find the best feature map for each metric and number of features, with its lead.

    The best map has the highest mean test score, and its lead is over the second best. Since both
    are picked by their scores, the lead's confidence interval is corrected for all pairs of maps in
    all rows. The column `not_behind` lists the maps for which the interval of the best map's lead
    does not lie wholly above zero.
    """
    fits, rows = result._outcomes, []
    parts = fits.groupby(["metric", "n_components"], sort=False)
    n_intervals = len(parts) * len(list(itertools.combinations(result.labels, 2)))
    for (metric, size), part in parts if len(result.labels) > 1 else ():
        means = part.groupby("method")["score"].mean().sort_values(ascending=False)
        pairs = [(means.index[0], rival) for rival in means.index[1:]]
        gaps = paired(part, pairs, [], 1 - result.confidence, n_intervals)
        close = list(gaps.loc[~(gaps["low"] > 0), "against"])
        entry = {"metric": metric, "n_components": size, "score": means.iloc[0]}
        rows.append(entry | gaps.iloc[0].to_dict() | {"not_behind": close})
    return pd.DataFrame(rows)


def error_and_score(run: RunFolder) -> pd.DataFrame:
    """Measure whether feature maps that approximate the Gaussian kernel better also score higher.

    The result has a row for each data set and number of features. Its column `all` is Spearman's
    correlation, across the built-in maps of that kernel, between the mean test score and minus the
    mean kernel approximation error. The column `cosines` is the same without the Nyström maps.
    """
    keys, users = ["dataset", "n_components", "method"], _users_methods(run)
    scores = _fits(run).groupby(keys, sort=False)["score"].mean()
    errors = run.rows("kernel_error.csv").groupby(keys, sort=False)["frobenius"].mean()
    both = pd.concat([scores, -errors], axis=1, join="inner").reset_index()
    both = both[
        both["method"].isin([m for m in both["method"] if is_gaussian(m) and m not in users])
    ]

    def correlation(maps: pd.DataFrame) -> float:
        if len(maps) < _FEWEST_MAPS:
            return np.nan
        return float(maps["score"].corr(maps["frobenius"], method="spearman"))

    nystroem = ["nystroem", "nystroem_kmeans", "rpcholesky"]
    rows = [
        (*key, correlation(maps), correlation(maps[~maps["method"].isin(nystroem)]))
        for key, maps in both.groupby(keys[:2], sort=False)
    ]
    return pd.DataFrame(rows, columns=[*keys[:2], "all", "cosines"]).dropna(subset="all")


def differences_table(gaps: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    """Tabulate each method's test score minus the first method's, times 100, with its interval.

    `gaps` holds those differences and their confidence intervals, and `labels` maps the methods to
    their display names. The table has a row for each data set and number of features.
    """
    first, *others = labels.values() or [""]
    entries = [
        f"{100 * gap.difference:+z.1f}±{100 * (gap.high - gap.difference):.1f}".replace("-", "−")
        + ("" if gap.verdict == "undecided" else "*")
        for gap in with_verdicts(gaps, None).itertuples()
    ]
    lines = gaps.assign(entry=entries).groupby(["dataset", "n_components"], sort=False)["entry"]
    caption = (
        "Differences in the test score at each set and size, in hundredths. The intervals hold "
        "together at 95% over the whole table, and a star marks those that exclude zero."
    )
    rows = [[name, str(size), *line] for (name, size), line in lines]
    return TextTable(["dataset", "N", *(f"{other} − {first}" for other in others)], rows, caption)


def write_differences(run: RunFolder) -> None:
    rows = run.rows("comparison.csv")
    if rows.empty:
        gaps = paired(rows, [], ["dataset", "n_components"])
        overall, latex = with_verdicts(paired(rows, [], []), None), ""
    else:
        result = comparison(run)
        gaps, overall, latex = result.differences, result.overall, result.to_latex()
    write_csv(run.results / "comparison_overall.csv", overall)
    write_text(run.results / "comparison_overall.tex", latex)
    write_csv(run.results / "comparison_differences.csv", gaps)
    differences_table(gaps, _labels(run)).write(run.results / "comparison_differences", ".tex")


def _drawer(
    name: str, panels: Callable[[Findings], drawing.Panels], table: str = "comparison.csv"
) -> Callable[[RunFolder], None]:
    """Return a function that draws the figure `name` from a run's folder and saves it.

    `panels` builds the figure's panels from the results of the comparison. The figure is blank if
    the results file `table` has no rows.
    """

    def draw(run: RunFolder) -> None:
        if run.rows(table).empty or run.rows("comparison.csv").empty:
            with run.figure_file(name).panels(0, 1, (2.6, 2.1), f"{table} has no rows."):
                return
        drawing.in_file(panels(comparison(run)), run.figure_file(name))

    return draw


DRAWINGS = {
    "differences": write_differences,
    "comparison": _drawer("comparison", drawing.verdicts),
    "comparison_scores": _drawer("comparison_scores", drawing.scores_by_set),
    "comparison_costs": _drawer("comparison_costs", drawing.costs),
    "kernel_error": _drawer("kernel_error", drawing.kernel_errors, "kernel_error.csv"),
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    if run.rows("comparison.csv").empty:
        return
    result = comparison(run)
    fits, labels = result._outcomes, result.labels
    yield from (_design(fits), "comparison_scores")
    yield from (result._scores_as_text(size) for size in fits["n_components"].unique())
    yield from (best_maps_table(result), ranks_table(result), result.table(), "comparison")
    yield from (verdicts_by_size(result), differences_table(result.differences, labels))
    yield from ("comparison_costs", _on_tuning(fits, labels))
    if len(result.kernel_errors):
        yield from ("kernel_error", error_and_score_table(error_and_score(run)))


def _fits(run: RunFolder) -> pd.DataFrame:
    """Read comparison.csv, which has a row for each fit of a feature map, from the run's folder.

    Columns that earlier releases did not write get defaults. The added column `step` is the
    smallest possible change in accuracy, 1 / (test rows), and is 0 for other metrics.
    """
    absent: dict[str, object] = dict.fromkeys(TABLES["comparison.csv"], np.nan)
    absent |= {"groups": np.inf, "draw": 0, "renewed": True, "metric": "accuracy"}
    rows = run.rows("comparison.csv", **absent)
    return rows.assign(step=(rows["metric"] == "accuracy") / rows["test_rows"])


def _users_methods(run: RunFolder) -> list[str]:
    """Return the names of the compared feature maps that the user supplied.

    They are read from the run's provenance file, which stores display labels for those maps only.
    """
    return list(run.provenance("comparison").get("labels", {}))


def _labels(run: RunFolder) -> dict[str, str]:
    users = _users_methods(run)
    return {
        name: built_in_label(name) if name in OTHER_MAPS and name not in users else run.label(name)
        for name in run.rows("comparison.csv")["method"].unique()
    }


def _design(fits: pd.DataFrame) -> TextTable:
    sets = fits.groupby("dataset", sort=False)
    sizes = {"repeat": "nunique", "draw": "nunique", "train_rows": "max", "test_rows": "max"}
    equal = sets["equal_rows"].mean().dropna().map("{:.1%}".format)
    entries = sets.agg(sizes).map("{:,}".format).assign(metric=sets["metric"].first(), equal=equal)
    caption = (
        "Each repeat has its own split, and each draw its own tuning. All methods get the same "
        "splits and the same solver, ridge regression. So these accuracies are not Table 1's."
    )
    header = ["dataset", "repeats", "draws", "training rows", "test rows", "score"]
    rows = list(entries.astype(object).fillna("").itertuples(name=None))
    return TextTable([*header, "test rows that equal a training row"], rows, caption)


def best_maps_table(result: Comparison) -> TextTable:
    labels = result.labels
    rows = [
        [
            *(row.metric, f"{row.n_components:,}", labels[row.method], f"{row.score:.4f}"),
            labels[row.against],
            intervals.Interval(row.difference, row.low, row.high).text("+.4f"),
            ", ".join(labels[name] for name in row.not_behind) or "none",
        ]
        for row in best_maps(result).itertuples()
    ]
    caption = (
        "Which map is best at each N, by its mean score over the sets. The intervals hold together "
        "at 95% over all pairs of maps in all rows, since the best was picked by its score."
    )
    header = ["score", "N", "best map", "its mean", "second", "lead", "not clearly behind"]
    return TextTable(header, rows, caption)


def verdicts_by_size(result: Comparison) -> TextTable:
    gaps = result.by_size.assign(metric=result.by_size.get("metric", result.metric))
    columns = list(dict.fromkeys(zip(gaps["metric"], gaps["n_components"], strict=True)))
    rows = [
        [result.labels[method]]
        + [f"{result.signed(gap.difference)} {gap.verdict}" for gap in of_method.itertuples()]
        for method, of_method in gaps.groupby("method", sort=False)
    ]
    caption = (
        f"The difference from {next(iter(result.labels.values()))} at each N, averaged over the "
        "sets, and its verdict. These hold together at 95% over the methods and sizes."
    )
    return TextTable(["method", *(f"{metric}, N = {n:,}" for metric, n in columns)], rows, caption)


def ranks_table(result: Comparison) -> TextTable:
    by_size = {
        size: ranks(fits, []).set_index("method")["mean_rank"]
        for size, fits in result._outcomes.groupby("n_components")
    }
    rows = [
        [result.labels[row.method], *(f"{each[row.method]:.2f}" for each in by_size.values())]
        + [f"{row.mean_rank:.2f}"]
        + [f"{p:.3f}" if pd.notna(p) else "" for p in (row.p_value, row.p_holm)]
        for row in result.ranks.itertuples()
    ]
    caption = (
        "Mean ranks over the sets, of which 1 is the best: at each N, and by the mean over all N. "
        "Wilcoxon's test against the first method takes the sets as a sample of other sets."
    )
    header = ["method", *(f"N = {size:,}" for size in by_size), "all N"]
    return TextTable([*header, "p", "p after Holm's correction"], rows, caption)


def error_and_score_table(correlations: pd.DataFrame) -> TextTable:
    def entry(row: pd.Series) -> str:
        texts = [f"{value:+z.2f}" for value in row[["all", "cosines"]].dropna()]
        return " / ".join(texts).replace("-", "−")

    means = correlations.groupby("n_components", as_index=False)[["all", "cosines"]].mean()
    table = pd.concat([correlations, means.assign(dataset="mean over the sets")])
    rows = [
        [name, *(entry(row) for _, row in of_set.iterrows())]
        for name, of_set in table.groupby("dataset", sort=False)
    ]
    caption = (
        "Does a lower kernel error go with a higher score? Each entry is Spearman's correlation "
        "among the maps of the Gaussian kernel, and then among those without the Nyström maps. +1 "
        "means that it always does. The error is taken at one bandwidth that all maps share, and "
        "the score at each map's tuned one. With so few maps a single entry is very uncertain."
    )
    return TextTable(["dataset", *(f"N = {n:,}" for n in means["n_components"])], rows, caption)


def _on_tuning(fits: pd.DataFrame, labels: dict[str, str]) -> TextTable:
    rows = []
    for method, of_method in fits.groupby("method", sort=False):
        counts = notes.edge_counts(of_method)
        narrow = [f"{name} ({end})" for end, _, sets in counts for name in sets]
        share, skipped = of_method["edges"].notna().mean(), notes.skipped_counts(of_method)
        rows.append([labels[method], f"{share:.0%}", ", ".join(narrow), "; ".join(skipped)])
    header = ["method", "tunings on an edge", "still improving there, so widen the grid"]
    caption = "How often a tuning ended on an edge of its grid."
    return TextTable([*header, "failed, and skipped"], rows, caption)
