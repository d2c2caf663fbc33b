"""What a comparison gives back, and how it reads."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from randfeat._comparison.differences import excludes_zero

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORES = ["method", "n_components", "repeat", "score", "seconds", "settings"]
COVERAGE = (
    "The intervals hold together at 95%, and cover the split, the draw and the tuning. "
    "A difference of the detectable size would be found 4 times in 5."
)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The result of `compare_features`.

    Attributes
    ----------
    scores : DataFrame
        A row for each `method`, `n_components` and `repeat`: the test `score`, the CPU `seconds`
        with the tuning, and the chosen `settings`. An R² that is undefined is NaN.
    differences : DataFrame
        For each `method` and `n_components`, its mean score less that of `against`: the
        `difference`, its interval from `low` to `high`, and the least that was `detectable`.
    metric : "accuracy" or "R²"
    notes : list of str
        What limits the comparison, such as a best value on the edge of a grid.
    """

    scores: pd.DataFrame
    differences: pd.DataFrame
    metric: str
    notes: list[str]

    def plot(self) -> "Figure":
        """A new pyplot figure of the mean scores, beside the differences with their intervals."""
        from matplotlib import pyplot

        from randfeat._comparison.drawing import legend, scores_and_differences

        figure, (left, right) = pyplot.subplots(1, 2, figsize=(8, 3.6), layout="constrained")
        labels = {name: name for name in self.scores["method"]}
        scores_and_differences(left, right, self.scores, self.differences, labels, self.metric)
        legend(left, labels, "Means, and differences with 95% intervals")
        return figure

    def __repr__(self) -> str:
        parts = (f"{title}\n{table.to_string(index=False)}" for title, table in self._tables())
        return "\n\n".join([*parts, "\n".join(self._remarks())]).strip()

    def _repr_html_(self) -> str:
        parts = [f"<p>{title}</p>{table.to_html(index=False)}" for title, table in self._tables()]
        return "".join(parts + [f"<p>{html.escape(remark)}</p>" for remark in self._remarks()])

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        means = self.scores.pivot_table("score", "method", "n_components", sort=False, dropna=False)
        means = means.map("{:.4f}".format).add_prefix("N=").rename_axis(columns=None)
        repeats = self.scores.dropna(subset="score")["repeat"].nunique()
        yield f"Mean test {self.metric} over {repeats} repeats", means.reset_index()
        if len(gaps := self.differences):
            signed = {
                name: gaps[name].map("{:+.4f}".format) for name in ("difference", "low", "high")
            }
            better = gaps["method"].where(gaps["difference"] > 0, gaps["against"])
            shown = gaps.assign(
                **signed,
                detectable=gaps["detectable"].map("{:.4f}".format),
                better=better.where(excludes_zero(gaps), "undecided"),
            )
            yield "Differences", shown

    def _remarks(self) -> list[str]:
        return [COVERAGE] * bool(len(self.differences)) + self.notes


def edge_notes(outcomes: pd.DataFrame, label: str) -> Iterator[tuple[str, bool]]:
    """A sentence for each of `edge_counts`, and whether it advises a wider grid."""
    for end, count, widen in edge_counts(outcomes):
        said = f"{label} chose the {end} of its grid in {count} of {len(outcomes)} tunings"
        yield said + (", and still improves there: widen the grid." if widen else "."), widen


def edge_counts(outcomes: pd.DataFrame) -> Iterator[tuple[str, int, bool]]:
    """For one method on one set, each end of its grid that was chosen, and by how many tunings.

    With it comes whether to widen the grid: whether, at some size, most repeats still improved.
    """
    chosen, rising = (
        outcomes[name].astype("string").fillna("").str.split(",") for name in ("edges", "rising")
    )
    for end in sorted({end for ends in chosen for end in ends if end}):
        count = sum(end in ends for ends in chosen)
        improves = pd.Series([end in ends for ends in rising], outcomes.index)
        widen = bool(improves.groupby(outcomes["n_components"]).mean().max() > 0.5)
        yield end, count, widen
