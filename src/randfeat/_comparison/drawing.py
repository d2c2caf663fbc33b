"""The figures of a comparison, for pyplot or for the workflow's files.

Each public function that takes `Findings` returns `Panels`, a figure that is yet to be drawn. An
argument `labels` maps each method to its label, in the order of the series.
"""

import math
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import style as styles
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullFormatter

from randfeat import _escape
from randfeat._comparison.differences import verdict_text
from randfeat._comparison.findings import Findings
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

_MARGIN_GREY = "0.85"
#: The number of letters that fit across a panel.
_LETTERS = 26
#: With more methods than this, colours no longer tell them apart, so most are drawn in grey.
_MOST_COLOURED = 6
#: The markers of the grey methods, and the lines of the references.
_GREY_MARKERS = "x+1234v^<>sdph*"
_REFERENCE_DASHES = (":", "--", "-.", (0, (8, 2, 1, 2, 1, 2)))
#: Where the axis of kernel errors ends. A map that is exact would flatten all other curves.
_LEAST_ERROR = 1e-5


class Panels(NamedTuple):
    """A figure that is yet to be drawn: its panels, their size in inches, and what fills them."""

    n_panels: int
    columns: int
    size: tuple[float, float]
    draw: Callable[[Sequence[Axes]], None]


def in_pyplot(panels: Panels) -> Figure:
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


def verdicts(result: Findings) -> Panels:
    """Prepare a figure of the score differences between methods, with intervals and verdicts.

    With over six pairs of methods, or with two metrics, each pair gets one row. Otherwise, several
    data sets give a forest plot for each pair, and a single data set gives a panel of scores beside
    a panel of differences. With only one method, the figure shows just its scores.
    """
    if not len(result.overall):
        return Panels(1, 1, (3.4, 2.8), lambda axes: _scores(axes[0], result, titled=True))
    if len(result.overall) > _MOST_COLOURED or len(result.metrics) > 1:
        count = len(result.metrics)
        height = 1.6 + 0.2 * len(result.overall) / count
        return Panels(count, count, (4.2, height), lambda axes: _all_pairs(axes, result))
    n_sets = len(result.by_set) // len(result.overall)
    if n_sets == 1:
        return Panels(2, 2, (3.4, 2.8), lambda axes: _one_set(axes[0], axes[1], result))
    count = len(result.overall)
    columns = math.ceil(count / math.ceil(count / 4))
    return Panels(count, columns, (2.7, 1.2 + 0.19 * n_sets), lambda axes: _forests(axes, result))


def scores_by_set(result: Findings) -> Panels:
    """Prepare a figure of mean test score against number of features, a panel per data set.

    Shaded bands show confidence intervals, and horizontal lines show baselines such as a linear
    model.
    """
    means, looks = result._means, _looks(result)
    metrics = dict(result._outcomes[["dataset", "metric"]].drop_duplicates().to_numpy())
    references = result._references[result._references["reference"] != "constant"]
    lines: dict[str, dict[str, Any]] = {
        name: {"color": "black", "linewidth": 0.9, "linestyle": dashes}
        for name, dashes in zip(references["reference"].unique(), cycle(_REFERENCE_DASHES))
    }

    def draw(axes: Sequence[Axes]) -> None:
        for ax, (dataset, metric) in zip(axes, metrics.items(), strict=True):
            for method, rows in means[means["dataset"] == dataset].groupby("method", sort=False):
                look, sizes = looks[method], rows["n_components"]
                ax.plot(sizes, rows["score"], **look)
                if look["zorder"] > 2 and len(rows) > 1:
                    shade = {"color": look["color"], "alpha": 0.2, "linewidth": 0}
                    ax.fill_between(sizes, rows["low"], rows["high"], **shade)
                elif look["zorder"] > 2:
                    ax.vlines(sizes, rows["low"], rows["high"], color=look["color"])
            for row in references[references["dataset"] == dataset].itertuples():
                ax.axhline(row.score, **lines[row.reference])
            size_axis(ax, means["n_components"])
            ax.set(title=_escape.plot(dataset), ylabel=f"test {_escape.plot(metric)}")
        level = f"Each band is a {100 * result.confidence:g}% interval."
        _legend(axes[0], result, f"{result._setting} {level}", lines)

    return Panels(len(metrics), min(4, len(metrics)), (2.7, 2.7), draw)


def kernel_errors(result: Findings) -> Panels:
    """Prepare a figure of kernel approximation error against the number of features.

    Each data set gets a panel and each feature map a curve. The error is ‖ΦΦᵀ − K‖ / ‖K‖ in the
    Frobenius norm, for the features Φ and the exact kernel matrix K.
    """
    errors, looks = result.kernel_errors, _looks(result)
    sets = errors["dataset"].unique()

    def draw(axes: Sequence[Axes]) -> None:
        for ax, dataset in zip(axes, sets, strict=True):
            rows = errors[errors["dataset"] == dataset]
            means = rows.pivot_table("frobenius", "n_components", "method")
            for method in means:
                ax.plot(means.index, means[method], **looks[method])
            size_axis(ax, rows["n_components"])
            ax.set(title=_escape.plot(dataset), ylabel="kernel error", yscale="log")
            ax.yaxis.set_minor_formatter(NullFormatter())
            least = max(means.min(axis=None), _LEAST_ERROR)
            ax.set_ylim(10 ** np.floor(np.log10(least)), 1.4 * max(means.max(axis=None), least))
        title = "The mean error of each map's own kernel matrix, relative to its Frobenius norm"
        _legend(axes[0], result, title, only=set(errors["method"]))

    return Panels(len(sets), min(4, len(sets)), (2.7, 2.7), draw)


def costs(result: Findings) -> Panels:
    """Prepare a figure of each method's mean test score against what the method costs.

    The left panel measures cost by the number of features, and the right one by the CPU time to fit
    the feature map and transform the data.
    """
    fits = result._outcomes.eval("milliseconds = 1000 * (fit_seconds + transform_seconds)")
    looks = _looks(result)

    def draw(axes: Sequence[Axes]) -> None:
        for left, right, metric in zip(axes[::2], axes[1::2], result.metrics, strict=True):
            rows = fits[fits["metric"] == metric]
            for method, of_method in rows.groupby("method", sort=False):
                means = of_method.groupby("n_components")[["score", "milliseconds"]].mean()
                left.plot(means.index, means["score"], **looks[method])
                right.plot(means["milliseconds"], means["score"], **looks[method])
            for ax in (left, right):
                ax.set_ylabel(f"mean test {_escape.plot(metric)}")
            size_axis(left, rows["n_components"])
            if (rows["milliseconds"] > 0).any():
                log_ticks(right)
                right.set_xlabel("CPU milliseconds to fit and transform")
            else:
                blank(right, "No times were recorded.")
        _legend(axes[0], result, result._setting)

    return Panels(2 * len(result.metrics), 2, (3.4, 2.8), draw)


def _looks(result: Findings) -> dict[str, dict[str, Any]]:
    """Return each method's colour, marker and line style, as keyword arguments of `Axes.plot`.

    With more than six methods, only the user's own get a colour, or the first two if all are built
    in. The rest are grey.
    """
    methods = list(result.labels)
    front = methods if len(methods) <= _MOST_COLOURED else list(result._featured or methods[:2])
    grey = {"color": "0.55", "linewidth": 0.6, "markerfacecolor": "none", "zorder": 2}
    grey |= {"markersize": 4, "markeredgewidth": 0.7}
    markers = cycle(_GREY_MARKERS)
    return {
        method: series(front.index(method)) | {"zorder": 3}
        if method in front
        else grey | {"marker": next(markers)}
        for method in methods
    }


def _all_pairs(axes: Sequence[Axes], result: Findings) -> None:
    """Draw each pair of methods' mean difference and verdict, with a panel for each metric."""
    overall, labels = result.overall, result.labels
    for ax, metric in zip(axes, result.metrics, strict=True):
        gaps = overall[overall["metric"] == metric] if "metric" in overall else overall
        places, rivals = range(len(gaps)), gaps["against"].unique()
        _zero_and_margin(ax, result.margin_of(metric))
        ax.hlines(places, gaps["low"], gaps["high"], color="black", linewidth=1)
        ax.plot(gaps["difference"], places, "o", color="black")
        names = gaps["method"].map(labels)
        if len(rivals) > 1:
            names += " − " + gaps["against"].map(labels)
        texts = [
            f"{name}: {verdict_text(gap)}"
            for name, gap in zip(names, gaps.itertuples(), strict=True)
        ]
        ax.set_yticks(places, map(_escape.plot, texts))
        ax.set_ylim(len(gaps) - 0.4, -0.6)
        less = f"{metric} less {labels[rivals[0]]}'s"
        _difference_axis(ax, less if len(rivals) == 1 else f"difference in {metric}")
        ax.xaxis.set_major_locator(MaxNLocator(3))  # the long labels leave the panel narrow
    caption_below(axes[0], _escape.plot(_scope_with_shade(result)))


def _scope_with_shade(result: Findings) -> str:
    has_margin = any(map(result.margin_of, result.metrics))
    return f"{result.scope} That margin is shaded." if has_margin else result.scope


def _forests(axes: Sequence[Axes], result: Findings) -> None:
    """Draw a forest plot of the score differences for each pair of methods, one in each panel.

    Each data set gets a row with its difference and confidence interval. A diamond below them shows
    the mean over all data sets.
    """
    for ax, gap in zip(axes, result.overall.itertuples(), strict=True):
        sets = result.by_set.query("method == @gap.method and against == @gap.against")
        places, last = np.arange(len(sets)), len(sets) + 0.5
        _zero_and_margin(ax, result.margin_of(result.metric))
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
        _difference_axis(ax, f"{result.metric} less {result.labels[gap.against]}'s")
    axes[0].autoscale(axis="x")
    caption_below(axes[0], _escape.plot(_scope_with_shade(result)))


def _one_set(left: Axes, right: Axes, result: Findings) -> None:
    """Draw the methods' scores on the left and their differences from the baseline beside it."""
    _scores(left, result)
    against = result.overall["against"].iloc[0]
    gaps = result.overall[result.overall["against"] == against]
    _zero_and_margin(right, result.margin_of(result.metric))
    right.hlines(range(len(gaps)), gaps["low"], gaps["high"], color="black")
    right.plot(gaps["difference"], range(len(gaps)), "D", color="black")
    right.set_yticks(range(len(gaps)), [_judged(result, g) for g in gaps.itertuples()])
    right.set_ylim(len(gaps) - 0.4, -0.6)
    _difference_axis(right, f"{result.metric} less {result.labels[against]}'s")
    _legend(left, result, _scope_with_shade(result))


def _judged(result: Findings, gap: Any) -> str:
    text = f"{result.labels[gap.method]}: {verdict_text(gap)}"
    return textwrap.fill(_escape.plot(text), _LETTERS)


def _zero_and_margin(ax: Axes, margin: float | None) -> None:
    ax.axvline(0, color="black", linewidth=0.7, zorder=1)
    if margin:
        ax.axvspan(-margin, margin, color=_MARGIN_GREY, linewidth=0, zorder=0)


def _difference_axis(ax: Axes, label: str) -> None:
    ax.set_xlabel(textwrap.fill(_escape.plot(label), _LETTERS + 6))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(False, axis="x")


def _scores(ax: Axes, result: Findings, *, titled: bool = False) -> None:
    """Plot each method's mean test score against the number of features, in the panel `ax`.

    If only one number of features was compared, the panel shows the methods side by side instead,
    with a grey line for each train/test split. `titled` adds a legend with a caption.
    """
    scores, labels, looks = result.scores, result.labels, _looks(result)
    ax.set_ylabel(f"test {_escape.plot(result.metric)}")
    if scores["n_components"].nunique() > 1:
        means = scores.pivot_table("score", "n_components", "method", dropna=False)
        for method in labels:
            ax.plot(means.index, means[method], label=_escape.plot(labels[method]), **looks[method])
        size_axis(ax, scores["n_components"])
    else:  # alone, the means would fill the axis however close they were
        by_method = scores.groupby(["method", "repeat"])["score"].mean().unstack().loc[list(labels)]
        ax.plot(by_method.to_numpy(), color="0.8", linewidth=0.6)
        for number, (method, mean) in enumerate(by_method.mean(axis=1).items()):
            ax.plot(number, mean, **looks[method])[0].set_markersize(6)
        ax.set(xticks=[], xlim=(-0.5, len(labels) - 0.5), xlabel="each repeat, and the mean")
    if titled:
        _legend(ax, result, result._setting)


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
    """Plot a curve for each method: the mean of the column `value` against the column `size`.

    `rows` is a table of results, and `labels` maps each method in it to its legend entry. If
    `place` names a column, such as a time, that column's mean at each size is the x coordinate
    instead. `bands` adds Student's 95% intervals, which assume that the rows are independent.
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
    """Make the x axis of `ax` logarithmic, with a tick at each number of features in `sizes`."""
    ticks = sorted(set(sizes))
    ax.set(xscale="log", xlabel="features, N", xlim=(ticks[0] / 1.3, ticks[-1] * 1.3))
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
    ax.set_xticks([], minor=True)


def _legend(
    ax: Axes,
    result: Findings,
    title: str,
    lines: Mapping[str, dict[str, Any]] | None = None,
    only: Collection[str] | None = None,
) -> None:
    """Add a legend of the compared methods, headed `title`, below the figure that holds `ax`.

    `only` limits it to some methods. `lines` maps the label of each extra entry, such as a
    baseline, to its line style.
    """
    looks = _looks(result)
    shown = [method for method in result.labels if only is None or method in only]
    entries = [(result.labels[method], looks[method]) for method in shown] + [
        *(lines or {}).items()
    ]
    handles = [Line2D([], [], **look) for _, look in entries]
    texts = [_escape.plot(label) for label, _ in entries]
    legend_below(ax, handles, texts, _escape.plot(title), frameon=False)


def legend(ax: Axes, labels: Mapping[str, str], title: str, only: Collection[str] = ()) -> None:
    """Draw a legend of the methods below the figure of `ax`. `only` limits it to some of them."""
    shown = [method for method in labels if method in (only or labels)]
    handles = [Line2D([], [], **series(list(labels).index(method))) for method in shown]
    texts = [_escape.plot(labels[method]) for method in shown]
    legend_below(ax, handles, texts, _escape.plot(title), frameon=False)
