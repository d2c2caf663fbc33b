"""A comparison's figures. `labels` maps each method to its label, in the order of the series."""

import math
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import style as styles
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from randfeat import _escape
from randfeat._comparison.differences import verdict_text
from randfeat._presentation.figures import (
    STYLE,
    FigureFile,
    blank,
    caption_below,
    is_leftmost,
    legend_below,
    log_ticks,
    series,
)
from randfeat._validation import intervals

if TYPE_CHECKING:
    from randfeat._comparison.result import Comparison

_MARGIN_GREY = "0.85"
#: So many letters of a name fit across a panel.
_LETTERS = 26


class Panels(NamedTuple):
    """A figure that is yet to be drawn: so many panels, each of that size in inches."""

    n_panels: int
    columns: int
    size: tuple[float, float]
    draw: Callable[[Sequence[Axes]], None]


def on_screen(panels: Panels) -> Figure:
    from matplotlib import pyplot

    count, columns, (width, height), draw = panels
    rows = math.ceil(count / columns)
    with styles.context(STYLE):
        size = 1.15 * max(2, columns) * width, 1.15 * rows * height + 0.7
        figure = pyplot.figure(figsize=size, layout="constrained")
        draw([figure.add_subplot(rows, columns, i + 1) for i in range(count)])
    return figure


def in_file(panels: Panels, file: FigureFile) -> None:
    with file.panels(*panels[:3]) as axes:
        panels.draw(axes)


def verdicts(result: "Comparison") -> Panels:
    """A forest plot for each method over several sets, or the scores and differences on one."""
    if not len(result.overall):
        return Panels(1, 1, (3.4, 2.8), lambda axes: _scores(axes[0], result, titled=True))
    n_sets = len(result.by_set) // len(result.overall)
    if n_sets == 1:
        return Panels(2, 2, (3.4, 2.8), lambda axes: _one_set(axes[0], axes[1], result))
    count = len(result.overall)
    columns = math.ceil(count / math.ceil(count / 4))
    return Panels(count, columns, (2.7, 1.2 + 0.19 * n_sets), lambda axes: _forests(axes, result))


def costs(result: "Comparison") -> Panels:
    """The mean scores against N, and against the seconds to fit a map and apply it."""

    def draw(axes: Sequence[Axes]) -> None:
        rows = result.costs.eval("seconds = 1000 * (fit_seconds + transform_seconds)")
        for ax, place in zip(axes, ("n_components", "seconds"), strict=True):
            mean_curves(ax, rows, result.labels, "score", place=place)
            ax.set_ylabel(f"mean test {_escape.plot(result.metric)}")
        size_axis(axes[0], rows["n_components"])
        if (rows["seconds"] > 0).any():
            log_ticks(axes[1])
            axes[1].set_xlabel("CPU milliseconds to fit and transform")
        else:
            blank(axes[1], "No times were recorded.")
        legend(axes[0], result.labels, result.scope.partition(" The intervals")[0])

    return Panels(2, 2, (3.4, 2.8), draw)


def _forests(axes: Sequence[Axes], result: "Comparison") -> None:
    """In black alone: a row for each set, and the pooled difference below."""
    for ax, gap in zip(axes, result.overall.itertuples(), strict=True):
        sets = result.by_set.query("method == @gap.method and against == @gap.against")
        places, last = np.arange(len(sets)), len(sets) + 0.5
        _zero_and_margin(ax, result.margin)
        ax.hlines(places, sets["low"], sets["high"], color="0.35", linewidth=1)
        ax.plot(sets["difference"], places, "o", color="0.35")
        ax.axhline(len(sets) - 0.25, color="0.6", linewidth=0.6)
        corners = [gap.low, gap.difference, gap.high, gap.difference]
        ax.fill(corners, last + np.array([0, 0.42, 0, -0.42]), color="black", zorder=3)
        names = [*map(_escape.plot, sets["dataset"]), "all sets"]
        ax.set_yticks([*places, last], names if is_leftmost(ax) else [])
        ax.set_ylim(last + 0.75, -0.6)
        if ax is not axes[0]:
            ax.sharex(axes[0])
        ax.set_title(_judged(result, gap), fontweight="bold")
        _difference_axis(ax, result, result.labels[gap.against])
    axes[0].autoscale(axis="x")
    caption_below(
        axes[0], _escape.plot(result.scope) + " That margin is shaded." * bool(result.margin)
    )


def _one_set(left: Axes, right: Axes, result: "Comparison") -> None:
    """The scores, beside a row for each method's difference from the first pair's reference."""
    _scores(left, result)
    against = result.overall["against"].iloc[0]
    gaps = result.overall[result.overall["against"] == against]
    _zero_and_margin(right, result.margin)
    right.hlines(range(len(gaps)), gaps["low"], gaps["high"], color="black")
    right.plot(gaps["difference"], range(len(gaps)), "D", color="black")
    right.set_yticks(range(len(gaps)), [_judged(result, g) for g in gaps.itertuples()])
    right.set_ylim(len(gaps) - 0.4, -0.6)
    _difference_axis(right, result, result.labels[against])
    legend(left, result.labels, result.scope + " That margin is shaded." * bool(result.margin))


def _judged(result: "Comparison", gap: Any) -> str:
    text = f"{result.labels[gap.method]}: {verdict_text(gap)}"
    return textwrap.fill(_escape.plot(text), _LETTERS)


def _zero_and_margin(ax: Axes, margin: float | None) -> None:
    ax.axvline(0, color="black", linewidth=0.7, zorder=1)
    if margin:
        ax.axvspan(-margin, margin, color=_MARGIN_GREY, linewidth=0, zorder=0)


def _difference_axis(ax: Axes, result: "Comparison", against: str) -> None:
    ax.set_xlabel(textwrap.fill(_escape.plot(f"{result.metric} less {against}'s"), _LETTERS + 6))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(False, axis="x")


def _scores(ax: Axes, result: "Comparison", *, titled: bool = False) -> None:
    scores, labels = result.scores, result.labels
    ax.set_ylabel(f"test {_escape.plot(result.metric)}")
    if scores["n_components"].nunique() > 1:
        mean_curves(ax, scores, labels, "score")
        size_axis(ax, scores["n_components"])
    else:  # alone, the means would fill the axis however close they were
        by_method = scores.groupby(["method", "repeat"])["score"].mean().unstack().loc[list(labels)]
        ax.plot(by_method.to_numpy(), color="0.8", linewidth=0.6)
        for number, mean in enumerate(by_method.mean(axis=1)):
            ax.plot(number, mean, markersize=6, **series(number))
        ax.set(xticks=[], xlim=(-0.5, len(labels) - 0.5), xlabel="each repeat, and the mean")
    if titled:
        legend(ax, labels, result.scope.partition(" The intervals")[0])


def mean_curves(
    ax: Axes,
    rows: pd.DataFrame,
    labels: Mapping[str, str],
    value: str,
    size: str = "n_components",
    *,
    place: str | None = None,
    bands: bool = False,
) -> None:
    """Each method's mean `value` at each `size`, against that size or the mean of `place`.

    `bands` are Student's 95% intervals, which take the rows of a size to be independent.
    """
    for number, (method, label) in enumerate(labels.items()):
        groups = [group for _, group in rows[rows["method"] == method].groupby(size)]
        if not groups:
            continue
        places, style = [group[place or size].mean() for group in groups], series(number)
        means = (intervals.mean(group[value].dropna()) for group in groups)
        mean, low, high = zip(*means, strict=True)
        if bands:
            ax.fill_between(places, low, high, color=style["color"], alpha=0.18, linewidth=0)
        ax.plot(places, mean, label=_escape.plot(label), **style)


def size_axis(ax: Axes, sizes: pd.Series) -> None:
    """A logarithmic axis with a tick at each number of features."""
    ticks = sorted(set(sizes))
    ax.set(xscale="log", xlabel="features, N", xlim=(ticks[0] / 1.3, ticks[-1] * 1.3))
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
    ax.set_xticks([], minor=True)


def legend(ax: Axes, labels: Mapping[str, str], title: str, only: Collection[str] = ()) -> None:
    """The methods, or `only` some, below the panels among which `ax` stands."""
    shown = [method for method in labels if method in (only or labels)]
    handles = [Line2D([], [], **series(list(labels).index(method))) for method in shown]
    texts = [_escape.plot(labels[method]) for method in shown]
    legend_below(ax, handles, texts, _escape.plot(title), frameon=False)
