"""The tables of a finished comparison. `Comparison` adds their text and figures to these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from randfeat._comparison.differences import Pairs, mean_score, paired, ranks, with_verdicts

_SECONDS = ["fit_seconds", "transform_seconds", "tuning_seconds"]
#: The columns of the table of fits that hold a reference's score, and what tables call each.
_REFERENCES = {"baseline": "constant", "linear": "linear model"}
#: What the exact machine of a built-in family's kernel is called.
_KERNEL_NAMES = {"fourier": "Gaussian", "relu": "arc-cosine"}


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """The scores of all fits of a comparison, and the tables that are computed from them."""

    #: A row for each tuned fit, with the columns of `fits.OUTCOMES`.
    _outcomes: pd.DataFrame
    #: The (method, against) pairs whose differences are judged.
    _pairs: Pairs
    #: One margin for all scores, or one for each score's name.
    margin: float | Mapping[str, float | None] | None = None
    confidence: float = 0.95
    notes: list[str] = field(default_factory=list)
    #: What tables and figures call a method, if not by its name.
    _labels: Mapping[str, str] = field(default_factory=dict)
    #: Whether the repeats are successive blocks of time, which are not independent.
    _is_approximate: bool = False
    #: The methods that figures bring to the front when there are many.
    _featured: tuple[str, ...] = ()
    #: The number of pairs for which the intervals are corrected, if not all of them.
    _n_corrected: int | None = None
    #: The scores of exact kernel machines, with the columns dataset, method, repeat and score.
    _exact: pd.DataFrame = field(default_factory=pd.DataFrame)
    kernel_errors: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics used: one, or "accuracy" and "R²" if tasks are mixed."""
        return list(self._outcomes["metric"].unique())

    @property
    def metric(self) -> str:
        return listed(self.metrics)

    @property
    def labels(self) -> dict[str, str]:
        """A dict from each compared method's name to the label that tables and figures show."""
        return {name: self._labels.get(name, name) for name in self._outcomes["method"].unique()}

    @cached_property
    def overall(self) -> pd.DataFrame:
        return self._judged([])

    @cached_property
    def by_size(self) -> pd.DataFrame:
        return self._judged(["n_components"])

    @cached_property
    def by_set(self) -> pd.DataFrame:
        return self._with_dataset_first(self._judged(["dataset"]))

    @cached_property
    def differences(self) -> pd.DataFrame:
        gaps = self._paired(["dataset", "n_components"])
        return self._with_dataset_first(self._without_lone_metric(gaps))

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return ranks(self._outcomes, self._pairs)

    @cached_property
    def scores(self) -> pd.DataFrame:
        draw = ["draw"] if self._outcomes["draw"].any() else []
        columns = ["method", "n_components", "repeat", *draw, "score", "seconds", "settings"]
        return self._with_dataset_first(self._outcomes[["dataset", *columns, "width"]])

    @cached_property
    def costs(self) -> pd.DataFrame:
        fits = self._outcomes.groupby(["dataset", "method", "n_components"], sort=False)
        return self._with_dataset_first(fits[["score", *_SECONDS]].mean().reset_index())

    @cached_property
    def means(self) -> pd.DataFrame:
        return self._with_dataset_first(self._means)

    @cached_property
    def references(self) -> pd.DataFrame:
        return self._with_dataset_first(self._references)

    def score_table(self, n_components: int | None = None) -> pd.DataFrame:
        """Each data set's and method's mean test score, with its interval, at one size.

        There is a row for each data set. The columns are ("score", method), ("low", method) and
        ("high", method). The size `n_components` is the largest by default.
        """
        at_size = self._means[self._means["n_components"] == self._size(n_components)]
        values = ["score", "low", "high"]
        table = at_size.pivot(index="dataset", columns="method", values=values)
        columns = pd.MultiIndex.from_product([values, self.labels], names=[None, "method"])
        return table.reindex(index=at_size["dataset"].unique(), columns=columns)

    @property
    def scope(self) -> str:
        return f"{self._setting} {self._coverage}"

    def margin_of(self, metric: str) -> float | None:
        """Return the largest difference in `metric` at which two methods count as equivalent.

        The result is None if the user set no such margin for that metric.
        """
        return self.margin.get(metric) if isinstance(self.margin, Mapping) else self.margin

    @property
    def _setting(self) -> str:
        """A caption sentence that states the data sets, training sizes and numbers of features."""
        rows, sets = self._outcomes, [name for name in self._outcomes["dataset"].unique() if name]
        where = f"these {len(sets)} sets" if len(sets) > 1 else "this set"
        if sets:
            where += f" ({', '.join(sets)})"
        n_rows = " to ".join(f"{n:,}" for n in sorted({*rows["train_rows"].agg(["min", "max"])}))
        sizes = listed(f"{size:,}" for size in rows["n_components"].unique())
        return f"This applies to {where}, with {n_rows} training rows and N = {sizes}."

    @property
    def _coverage(self) -> str:
        """Caption text that states the intervals' confidence level and the randomness they cover.

        If the user set a margin within which two methods count as equivalent, the text gives that
        too.
        """
        level = f"{100 * self.confidence:g}%"
        if self._is_approximate:
            level = f"about {level}"
        together = "the methods" if self._n_corrected is None else "your maps, for each rival,"
        if len(self.metrics) > 1:
            level += " for each score"
        covered = "the split, the draw and the tuning"
        if fixed := [self.labels[name] for name in self._not_renewed]:
            covered = (
                f"the split and the tuning. They leave out any draw of {listed(fixed)}, "
                "which no random_state renews"
            )
        text = f"The intervals hold together over {together} at {level}, and cover {covered}."
        margins = [
            f"±{margin:g} in {metric}" if len(self.metrics) > 1 else f"±{margin:g}"
            for metric in self.metrics
            if (margin := self.margin_of(metric))
        ]
        return f"{text} Equivalent means within {listed(margins)}." if margins else text

    @property
    def _not_renewed(self) -> list[str]:
        return list(self._outcomes.loc[~self._outcomes["renewed"], "method"].unique())

    @cached_property
    def _means(self) -> pd.DataFrame:
        """Each method's mean score and interval, for each data set and number of features."""
        keys = ["dataset", "method", "n_components"]
        rows = [
            (*key, *mean_score(fits).interval(1 - self.confidence))
            for key, fits in self._outcomes.groupby(keys, sort=False)
        ]
        return pd.DataFrame(rows, columns=[*keys, "score", "low", "high"])

    @cached_property
    def _references(self) -> pd.DataFrame:
        """The mean scores of the baselines, such as the linear model, on each data set."""
        repeats = self._outcomes.drop_duplicates(["dataset", "repeat"]).assign(draw=0)
        parts = {name: repeats.assign(score=repeats[key]) for key, name in _REFERENCES.items()}
        for method, exact in self._exact.groupby("method", sort=False) if len(self._exact) else ():
            kernel = _KERNEL_NAMES.get(method, self._labels.get(method, method))
            scores = exact[["dataset", "repeat", "score"]]
            parts[f"exact {kernel} kernel"] = repeats.drop(columns="score").merge(scores)
        rows = [
            (dataset, name, *mean_score(fits).interval(1 - self.confidence))
            for dataset in repeats["dataset"].unique()
            for name, part in parts.items()
            if len(fits := part[part["dataset"] == dataset].dropna(subset="score"))
        ]
        return pd.DataFrame(rows, columns=["dataset", "reference", "score", "low", "high"])

    def _size(self, n_components: int | None) -> int:
        """Return `n_components` after checking that it is a number of features that was compared.

        For None, the result is the largest number that was compared.
        """
        sizes = sorted(self._outcomes["n_components"].unique().tolist())
        if n_components is not None and n_components not in sizes:
            raise ValueError(f"n_components must be one of {sizes}, not {n_components!r}.")
        return int(n_components or sizes[-1])

    def _paired(self, within: list[str]) -> pd.DataFrame:
        """Tabulate the score difference of each pair of methods, with its confidence interval.

        There is a row for each value of the columns `within`, and the rest is averaged over.
        """
        n_parts = len(self._outcomes.drop_duplicates(within)) if within else 1
        n_intervals = n_parts * (self._n_corrected or len(self._pairs))
        significance = 1 - self.confidence
        return paired(self._outcomes, self._pairs, ["metric", *within], significance, n_intervals)

    def _judged(self, within: list[str]) -> pd.DataFrame:
        """Tabulate the score difference of each pair of methods, with an interval and a verdict.

        The verdict is "better", "worse", "equivalent" or "undecided". Each value of the columns
        `within`, such as ["dataset"], gets its own rows. If a method's features do not change with
        its seed, a column `caveat` marks the verdicts that involve it.
        """
        gaps = self._paired(within)
        judged = [
            with_verdicts(gaps[gaps["metric"] == metric], self.margin_of(metric))
            for metric in self.metrics
        ]
        gaps = pd.concat(judged).sort_index()
        is_affected = gaps[["method", "against"]].isin(self._not_renewed).any(axis=1)
        if is_affected.any():
            gaps["caveat"] = is_affected.map({True: "for one draw only", False: ""})
        return self._without_lone_metric(gaps)

    def _without_lone_metric(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if len(self.metrics) > 1 else table.drop(columns="metric")

    def _with_dataset_first(self, table: pd.DataFrame) -> pd.DataFrame:
        """Move the column `dataset` to the front, or drop it if the user gave one plain X and y."""
        first = ["dataset"] if any(self._outcomes["dataset"]) else []
        return table[[*first, *table.columns.drop("dataset")]]


def listed(words: Iterable[str]) -> str:
    """Join `words` into an English list, such as "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
