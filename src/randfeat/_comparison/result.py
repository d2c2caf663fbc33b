"""`Comparison`, the result that users get: the tables of `Findings` as text, LaTeX and figures."""

import html
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import pandas as pd

from randfeat._comparison.differences import verdict_text
from randfeat._comparison.findings import Findings
from randfeat._presentation.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: A difference that needs more decimals than this is easier to read with an exponent.
_MOST_DECIMALS = 8


class Comparison(Findings):
    """The result of `compare_features` or `benchmark`. Print it for a summary.

    Attributes
    ----------
    overall : DataFrame
        For each `method`, its score less that of `against`, averaged over the sizes and sets: the
        `difference`, its interval from `low` to `high`, the least that was `detectable`, and the
        `verdict`: "equivalent", "better", "worse" or "undecided". If a method's features do not
        change with its seed, a further column `caveat` says so beside each verdict that it affects.
    by_size, by_set : DataFrame
        The same for each `n_components`, and for each `dataset`. The intervals of such a table hold
        together over all its sizes or sets.
    differences : DataFrame
        The same for each set and `n_components`, without a verdict.
    means : DataFrame
        Each method's mean `score` at each size, with an interval of its own from `low` to `high`.
        Methods share their splits, so judge their differences by the tables above, not by these.
    references : DataFrame
        The same for each `reference`: a constant prediction, a linear model and, in the benchmark,
        the exact kernel machines. They take no part in the verdicts.
    ranks : DataFrame
        From six sets: each method's `mean_rank`, and Wilcoxon's `p_value` and `p_holm`.
    scores : DataFrame
        A row for each tuned fit: `method`, `n_components`, `repeat`, the test `score`, the CPU
        `seconds` with the tuning, the chosen `settings`, and the `width`, which is the number of
        features that the map gave. A score that is undefined is NaN.
    costs : DataFrame
        Each method's mean `score` at each size, beside its mean `fit_seconds`, `transform_seconds`
        and `tuning_seconds`. The benchmark's stored maps have no seconds.
    kernel_errors : DataFrame
        In the benchmark, the table of `kernel_error` for each set and each map that has a kernel.
    metric : str
        The score's name.
    scope : str
        To what the results apply, and what their intervals cover.
    notes : list of str
        What limits the comparison, such as a best value on the edge of a grid.

    With several sets, the tables that are not averaged over them have a column `dataset`. With
    several draws `scores` has a column `draw`. Accuracy and R² are never averaged together: if both
    occur, each table of differences has a column `metric`.
    """

    def to_latex(
        self,
        table: Literal["overall", "by_size", "scores"] = "overall",
        n_components: int | None = None,
    ) -> str:
        """A table for a paper, with its caption. It needs the LaTeX package booktabs.

        "overall" and "by_size" have the verdicts. "scores" has each method's mean score on each
        data set with its interval, at `n_components` features or else the most that were compared.
        """
        if table not in ("overall", "by_size", "scores"):
            raise ValueError(f"table must be 'overall', 'by_size' or 'scores', not {table!r}.")
        text = self._scores_as_text(n_components) if table == "scores" else self.table(table)
        return text.latex_float(booktabs=True)

    def table(self, name: str = "overall") -> TextTable:
        """Format the score differences between methods, with intervals and verdicts, as a table.

        `name` is "overall" for one row per pair of methods, or "by_size" for one row per pair and
        number of features.
        """
        gaps: pd.DataFrame = getattr(self, name)
        columns = {"method": gaps["method"].map(self.labels)}
        columns["against"] = gaps["against"].map(self.labels)
        if "metric" in gaps:
            columns["score"] = gaps["metric"]
        if "n_components" in gaps:
            columns["N"] = gaps["n_components"].map("{:,}".format)
        columns["difference"] = gaps["difference"].map(self.signed)
        columns["interval"] = [
            f"{self.signed(gap.low)} to {self.signed(gap.high)}" for gap in gaps.itertuples()
        ]
        columns["verdict"] = [verdict_text(gap) for gap in gaps.itertuples()]
        if len(self.ranks) and name == "overall":
            rank = dict(zip(self.ranks["method"], self.ranks["mean_rank"], strict=True))
            columns["mean rank"] = [
                f"{rank[gap.method]:.2f} against {rank[gap.against]:.2f}"
                for gap in gaps.itertuples()
            ]
        rows = list(zip(*columns.values(), strict=True))
        caption = f"Mean differences in test {self.metric}. {self.scope}"
        return TextTable(list(columns), rows, caption)

    def signed(self, value: float) -> str:
        """Format the score difference `value` with its sign, as in "+0.0123", or "n/a" for NaN.

        It gets four decimals, or more if the smallest difference that this comparison can detect
        needs them to show two digits. Beyond eight decimals, scientific notation is used.
        """
        narrowest = self.overall["detectable"].fillna(self.overall["difference"].abs()).min()
        decimals = max(4, 1 - math.floor(math.log10(narrowest))) if narrowest > 0 else 4
        form = f"+z.{decimals}f" if decimals <= _MOST_DECIMALS else "+z.2e"
        return "n/a" if math.isnan(value) else format(value, form).replace("-", "−")

    def plot(self) -> "Figure":
        """A new pyplot figure of the differences between the methods, with their intervals."""
        from randfeat._comparison import drawing

        return drawing.in_pyplot(drawing.verdicts(self))

    def plot_scores(self) -> "Figure":
        """Return a new pyplot figure of test score against number of features on each data set.

        Horizontal lines show the baselines, such as a linear model.
        """
        from randfeat._comparison import drawing

        return drawing.in_pyplot(drawing.scores_by_set(self))

    def plot_kernel_error(self) -> "Figure":
        """Return a new pyplot figure of kernel approximation error against number of features.

        Each data set gets a panel. Only a result of `benchmark` holds these errors.
        """
        from randfeat._comparison import drawing

        if self.kernel_errors.empty:
            raise ValueError(
                "This result has no kernel errors. `benchmark` measures them, and on your own data "
                "`kernel_error` does."
            )
        return drawing.in_pyplot(drawing.kernel_errors(self))

    def plot_costs(self) -> "Figure":
        """Return a new pyplot figure of mean test score against number of features and CPU time."""
        from randfeat._comparison import drawing

        return drawing.in_pyplot(drawing.costs(self))

    def __repr__(self) -> str:
        parts = (f"{title}\n{table.to_string(index=False)}" for title, table in self._tables())
        return "\n\n".join([*parts, "\n".join(self._remarks())]).strip()

    def _repr_html_(self) -> str:
        parts = [
            f"<p>{html.escape(t)}</p>{table.to_html(index=False)}" for t, table in self._tables()
        ]
        return "".join(parts + [f"<p>{html.escape(remark)}</p>" for remark in self._remarks()])

    def _scores_as_text(self, n_components: int | None) -> TextTable:
        """Tabulate the mean test score of each method and baseline on each data set.

        The scores are those with `n_components` features, or with the most that were compared if it
        is None. Each comes with its confidence interval, as in "0.842 ± 0.003".
        """
        size, means = self._size(n_components), self._means
        methods = means[means["n_components"] == size]
        named = methods.assign(name=methods["method"].map(self.labels))
        references = self._references.rename(columns={"reference": "name"})
        sets, rows = list(means["dataset"].unique()), []
        largest = means["score"].abs().groupby(means["dataset"]).max()
        for table, key in ((named, "method"), (references, "name")):
            for _, entries in table.groupby(key, sort=False):
                texts = {
                    entry.dataset: _with_interval(entry.score, entry.high, largest[entry.dataset])
                    for entry in entries.itertuples()
                }
                rows.append([entries["name"].iloc[0], *(texts.get(name, "") for name in sets)])
        caption = (
            f"Mean test {self.metric} at N = {size:,}. Each entry has its own "
            f"{100 * self.confidence:g}% interval, which covers the split, the draw and the tuning."
        )
        return TextTable(["method", *(name or self.metric for name in sets)], rows, caption)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield (title, table) for each summary table that is shown when this result is printed."""

        def shown(gaps: pd.DataFrame) -> pd.DataFrame:
            signed = {name: gaps[name].map(self.signed) for name in ("difference", "low", "high")}
            detectable = gaps["detectable"].map(self.signed).str.lstrip("+")
            return gaps.assign(**signed, detectable=detectable)

        for metric, fits in self._outcomes.groupby("metric", sort=False):
            means = self._means[self._means["dataset"].isin(fits["dataset"])]
            means = means.pivot_table("score", "method", "n_components", sort=False, dropna=False)
            means = means.map("{:#.4g}".format).add_prefix("N=").rename_axis(columns=None)
            repeats = fits.dropna(subset="score")["repeat"].nunique()
            yield f"Mean test {metric} over {repeats} repeats", means.reset_index()
        references = self._references.pivot_table("score", "reference", "dataset", sort=False)
        references = references.map("{:#.4g}".format).rename(columns={"": self.metric})
        yield "For reference", references.rename_axis(columns=None).reset_index()
        if self._outcomes["n_components"].nunique() > 1 and self._pairs:
            keys = [key for key in ("method", "against", "metric") if key in self.by_size]
            texts = [
                f"{self.signed(gap.difference)} {gap.verdict}" for gap in self.by_size.itertuples()
            ]
            wide = self.by_size.assign(text=texts).pivot_table(
                "text", keys, "n_components", aggfunc="first", sort=False
            )
            wide = wide.add_prefix("N=").rename_axis(columns=None)
            yield "Differences at each size", wide.reset_index()
        if len(self.ranks):
            ranked = self.ranks.round(3).astype(object).fillna("")
            yield "Ranks over the sets, and Wilcoxon's test", ranked
        if self._pairs:
            yield "Overall", shown(self.overall)

    def _remarks(self) -> list[str]:
        power = "A difference of the detectable size would be found 4 times in 5."
        return [self.scope, power, *self.notes] if self._pairs else self.notes


def _with_interval(score: float, high: float, largest: float) -> str:
    """Format a score whose symmetric interval ends at `high`, as in "0.842 ± 0.003".

    If even the `largest` score in its column is tiny, scientific notation is used.
    """
    form = ".3f" if largest >= 0.01 or abs(high - score) >= 5e-4 else ".2e"
    text = format(score, f"z{form}")
    return (text if math.isnan(high) else f"{text} ± {high - score:{form}}").replace("-", "−")
