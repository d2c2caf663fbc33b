"""The panels of a comparison's figures. `labels` maps each method to its label, in series order."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from randfeat import _escape
from randfeat._presentation.figures import legend_below, series
from randfeat._validation import intervals


def mean_curves(
    ax: Axes,
    rows: pd.DataFrame,
    labels: Mapping[str, str],
    value: str,
    size: str = "n_components",
    *,
    bands: bool = False,
) -> None:
    """Each method's mean `value` against `size`.

    `bands` are Student's 95% intervals, which take the rows of a size to be independent.
    """
    for number, (method, label) in enumerate(labels.items()):
        groups = [group for _, group in rows[rows["method"] == method].groupby(size)]
        if not groups:
            continue
        places, style = [group[size].mean() for group in groups], series(number)
        mean, low, high = zip(*(intervals.mean(group[value]) for group in groups), strict=True)
        if bands:
            ax.fill_between(places, low, high, color=style["color"], alpha=0.18, linewidth=0)
        ax.plot(places, mean, label=_escape.plot(label), **style)


def _each_repeat(ax: Axes, scores: pd.DataFrame, labels: Mapping[str, str]) -> None:
    """The scores at one size. Alone, their means would fill the axis however close they were."""
    by_method = scores.pivot(index="method", columns="repeat", values="score").loc[list(labels)]
    ax.plot(by_method.to_numpy(), color="0.8", linewidth=0.6)
    for number, (label, mean) in enumerate(
        zip(labels.values(), by_method.mean(axis=1), strict=True)
    ):
        ax.plot(number, mean, label=_escape.plot(label), markersize=6, **series(number))
    ax.set(xticks=[], xlim=(-0.5, len(labels) - 0.5), xlabel="each repeat, and the mean")


def size_axis(ax: Axes, sizes: pd.Series) -> None:
    """A logarithmic axis with a tick at each number of features."""
    ticks = sorted(set(sizes))
    ax.set(xscale="log", xlabel="features, N", xlim=(ticks[0] / 1.3, ticks[-1] * 1.3))
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
    ax.set_xticks([], minor=True)


def difference_bars(ax: Axes, differences: pd.DataFrame, labels: Mapping[str, str]) -> None:
    """Each method's differences from one other, side by side at each size, with their intervals."""
    sizes = sorted(set(differences["n_components"]))
    shown = [method for method in labels if method in set(differences["method"])]
    shifts = (np.arange(len(shown)) - (len(shown) - 1) / 2) * 0.7 / max(3, len(shown))
    for method, shift in zip(shown, shifts, strict=True):
        own = differences[differences["method"] == method]
        places = np.searchsorted(sizes, own["n_components"]) + shift
        style = series(list(labels).index(method))
        style.update(linestyle="none", elinewidth=1)
        ax.errorbar(places, own["difference"], own["high"] - own["difference"], **style)
    ax.axhline(0, color="0.4", linewidth=0.8, zorder=1)
    ax.set(xlabel="features, N", xlim=(-0.5, len(sizes) - 0.5))
    ax.set_xticks(range(len(sizes)), [str(size) for size in sizes])
    ax.grid(False, axis="x")
    ax.set_ylabel(f"less {_escape.plot(labels[differences['against'].iloc[0]])}")


def legend(ax: Axes, labels: Mapping[str, str], title: str, only: Collection[str] = ()) -> None:
    """The methods, or `only` some, below the panels among which `ax` stands."""
    shown = [method for method in labels if method in (only or labels)]
    handles = [Line2D([], [], **series(list(labels).index(method))) for method in shown]
    texts = [_escape.plot(labels[method]) for method in shown]
    legend_below(ax, handles, texts, title, frameon=False)


def scores_and_differences(
    left: Axes,
    right: Axes,
    scores: pd.DataFrame,
    differences: pd.DataFrame,
    labels: Mapping[str, str],
    metric: str,
) -> None:
    if scores["n_components"].nunique() > 1:
        mean_curves(left, scores, labels, "score")
        size_axis(left, scores["n_components"])
    else:
        _each_repeat(left, scores, labels)
    left.set_ylabel(f"test {metric}")
    if differences.empty:
        right.set_visible(False)
    else:
        difference_bars(right, differences, labels)
