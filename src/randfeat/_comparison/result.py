"""What a comparison gives back, and how it reads."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from randfeat._comparison.differences import Pairs, paired, ranks, verdict_text, with_verdicts
from randfeat._presentation.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SECONDS = ["fit_seconds", "transform_seconds", "tuning_seconds"]
#: A difference that needs more decimals than this is easier to read with an exponent.
_MOST_DECIMALS = 8


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The result of `compare_features`.

    Attributes
    ----------
    overall : DataFrame
        For each `method`, its score less that of `against`, averaged over the sizes and sets: the
        `difference`, its interval from `low` to `high`, the least that was `detectable`, and the
        `verdict`: "equivalent", "better", "worse" or "undecided". If a method's features do not
        change with its seed, a further column `caveat` says so beside each verdict that it affects.
    by_set : DataFrame
        The same for each `dataset`. These intervals hold together over all the sets.
    differences : DataFrame
        The same for each set and `n_components`, without a verdict.
    ranks : DataFrame
        From six sets: each method's `mean_rank`, and Wilcoxon's `p_value` and `p_holm`.
    scores : DataFrame
        A row for each tuned fit: `method`, `n_components`, `repeat`, the test `score`, the CPU
        `seconds` with the tuning, and the chosen `settings`. A score that is undefined is NaN.
    costs : DataFrame
        Each method's mean `score` at each size, beside its mean `fit_seconds`, `transform_seconds`
        and `tuning_seconds`.
    metric : str
        The score's name.
    scope : str
        What the results speak of, and what their intervals cover.
    notes : list of str
        What limits the comparison, such as a best value on the edge of a grid.

    With `datasets` the tables but `overall` and `ranks` have a column `dataset`. With several
    draws `scores` has a column `draw`.
    """

    #: The table of `bench.measure`.
    _outcomes: pd.DataFrame
    _pairs: Pairs
    metric: str
    margin: float | None = None
    confidence: float = 0.95
    notes: list[str] = field(default_factory=list)
    #: What tables and figures call a method, if not by its name.
    _labels: Mapping[str, str] = field(default_factory=dict)
    _is_approximate: bool = False

    @cached_property
    def overall(self) -> pd.DataFrame:
        return self._judged([])

    @cached_property
    def by_set(self) -> pd.DataFrame:
        return self._with_sets(self._judged(["dataset"]))

    @cached_property
    def differences(self) -> pd.DataFrame:
        within = ["dataset", "n_components"]
        return self._with_sets(paired(self._outcomes, self._pairs, within, 1 - self.confidence))

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return ranks(self._outcomes, self._pairs)

    @cached_property
    def scores(self) -> pd.DataFrame:
        draw = ["draw"] if self._outcomes["draw"].any() else []
        columns = ["method", "n_components", "repeat", *draw, "score", "seconds", "settings"]
        return self._with_sets(self._outcomes[["dataset", *columns]])

    @cached_property
    def costs(self) -> pd.DataFrame:
        cells = self._outcomes.groupby(["dataset", "method", "n_components"], sort=False)
        return self._with_sets(cells[["score", *_SECONDS]].mean().reset_index())

    @property
    def labels(self) -> dict[str, str]:
        """Each method's name in tables and figures."""
        return {name: self._labels.get(name, name) for name in self._outcomes["method"].unique()}

    @property
    def scope(self) -> str:
        rows, sets = self._outcomes, [name for name in self._outcomes["dataset"].unique() if name]
        where = f"these {len(sets)} sets" if len(sets) > 1 else "this set"
        named = f" ({', '.join(sets)})" * bool(sets)
        n_rows = " to ".join(f"{n:,}" for n in sorted({*rows["train_rows"].agg(["min", "max"])}))
        sizes = _listed(f"{size:,}" for size in rows["n_components"].unique())
        fixed = [self.labels[name] for name in rows.loc[~rows["renewed"], "method"].unique()]
        covered = "the split, the draw and the tuning"
        if fixed:
            covered = (
                f"the split and the tuning. They leave out any draw of {_listed(fixed)}, "
                "which no random_state renews"
            )
        margin = f" Equivalent means within ±{self.margin:g}." if self.margin else ""
        return (
            f"This speaks of {where}{named}, with {n_rows} training rows and N = {sizes}. "
            f"The intervals hold together over the methods at {'about ' * self._is_approximate}"
            f"{100 * self.confidence:g}%, and cover {covered}.{margin}"
        )

    def to_latex(self) -> str:
        """`overall` as a table for a paper, with `scope` in its caption. It needs booktabs."""
        return self.table().latex_float(booktabs=True)

    def table(self) -> TextTable:
        """`overall` as text, with the mean ranks where there are any."""
        rank, rows = dict(zip(self.ranks["method"], self.ranks["mean_rank"], strict=True)), []
        for gap in self.overall.itertuples():
            difference, low, high = map(self.signed, (gap.difference, gap.low, gap.high))
            names = [self.labels[gap.method], self.labels[gap.against]]
            ranked = [f"{rank[gap.method]:.2f} against {rank[gap.against]:.2f}"] if rank else []
            rows.append([*names, difference, f"{low} to {high}", verdict_text(gap), *ranked])
        header = ["method", "against", "difference", "interval", "verdict"] + ["mean rank"] * bool(
            rank
        )
        return TextTable(header, rows, f"Mean differences in test {self.metric}. {self.scope}")

    def signed(self, value: float) -> str:
        """A difference, with four decimals, or more if the intervals are narrower.

        Where a difference has no interval, its own size decides.
        """
        narrowest = self.overall["detectable"].fillna(self.overall["difference"].abs()).min()
        decimals = max(4, 1 - math.floor(math.log10(narrowest))) if narrowest > 0 else 4
        form = f"+z.{decimals}f" if decimals <= _MOST_DECIMALS else "+z.2e"
        return "n/a" if math.isnan(value) else format(value, form).replace("-", "−")

    def plot(self) -> "Figure":
        """A new pyplot figure of the differences.

        With several sets it is a forest plot. With one, the mean scores stand beside them.
        """
        from randfeat._comparison import drawing

        return drawing.on_screen(drawing.verdicts(self))

    def plot_costs(self) -> "Figure":
        """A new pyplot figure of the mean scores against N, and against the maps' seconds."""
        from randfeat._comparison import drawing

        return drawing.on_screen(drawing.costs(self))

    def __repr__(self) -> str:
        parts = (f"{title}\n{table.to_string(index=False)}" for title, table in self._tables())
        return "\n\n".join([*parts, "\n".join(self._remarks())]).strip()

    def _repr_html_(self) -> str:
        parts = [
            f"<p>{html.escape(t)}</p>{table.to_html(index=False)}" for t, table in self._tables()
        ]
        return "".join(parts + [f"<p>{html.escape(remark)}</p>" for remark in self._remarks()])

    def _judged(self, within: list[str]) -> pd.DataFrame:
        gaps = paired(self._outcomes, self._pairs, within, 1 - self.confidence)
        gaps = with_verdicts(gaps, self.margin)
        fixed = self._outcomes.loc[~self._outcomes["renewed"], "method"].unique()
        is_affected = gaps[["method", "against"]].isin(fixed).any(axis=1)
        if is_affected.any():
            gaps["caveat"] = is_affected.map({True: "for one draw only", False: ""})
        return gaps

    def _with_sets(self, table: pd.DataFrame) -> pd.DataFrame:
        """With `dataset` first, or without it for an X and y, which have no name."""
        first = ["dataset"] if any(self._outcomes["dataset"]) else []
        return table[[*first, *table.columns.drop("dataset")]]

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        def shown(gaps: pd.DataFrame) -> pd.DataFrame:
            signed = {name: gaps[name].map(self.signed) for name in ("difference", "low", "high")}
            detectable = gaps["detectable"].map(self.signed).str.lstrip("+")
            return gaps.assign(**signed, detectable=detectable)

        rows = self._outcomes
        means = self.costs.pivot_table("score", "method", "n_components", sort=False, dropna=False)
        means = means.map("{:#.4g}".format).add_prefix("N=").rename_axis(columns=None)
        repeats = rows.dropna(subset="score")["repeat"].nunique()
        yield f"Mean test {self.metric} over {repeats} repeats", means.reset_index()
        if rows["dataset"].nunique() == 1 and rows["n_components"].nunique() > 1 and self._pairs:
            yield "Differences at each size", shown(self.differences)
        if len(self.ranks):
            ranked = self.ranks.round(3).astype(object).fillna("")
            yield "Ranks over the sets, and Wilcoxon's test", ranked
        if self._pairs:
            yield "Overall", shown(self.overall)

    def _remarks(self) -> list[str]:
        power = "A difference of the detectable size would be found 4 times in 5."
        return [self.scope, power] * bool(self._pairs) + self.notes


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
