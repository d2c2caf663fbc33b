"""The paper's two figures, the whole screen as heat maps, and the decision boundaries."""

import itertools
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from randfeat import _escape
from randfeat._datasets.registry import GENERATORS, load
from randfeat._presentation.figures import FigureFile, blank, grid_shape, series
from randfeat._studies.paper.boundaries import unpack
from randfeat._studies.paper.choice import best, cell_means, curves
from randfeat._studies.paper.results import Results, rows_of
from randfeat._studies.paper.tables import NOT_RUN

_GAMMA = r"$\log_{10}\,\gamma$"
#: Light and dark, so that the classes differ in grey too.
_CLASSES = ("#F0B849", "#00507D")
_POINTS = 4000
_NONE = "This run has no set in the plane."


def figure1(results: Results, file: FigureFile) -> None:
    with file.panels(len(results.datasets), 4, (2.5, 2.3)) as axes:
        for index, (ax, name) in enumerate(zip(axes, results.datasets, strict=True)):
            ax.set(title=_escape.plot(name), xlabel=_GAMMA)
            ax.set_ylabel("validation accuracy" if index % grid_shape(ax)[1] == 0 else "")
            for number, method in enumerate(results.methods):
                if not (rows := rows_of(results.screen, name, method)).empty:
                    _curve(ax, curves(rows), _escape.plot(results.label(method)), number)
            if not ax.lines:
                blank(ax, _why_unscreened(results, name))
        _legend(axes)


def heatmaps(results: Results, file: FigureFile) -> None:
    pairs = list(itertools.product(results.datasets, results.methods))
    columns = len(results.methods) if len(results.methods) > 2 else 4
    with file.panels(len(pairs), columns, (2.6, 2.1), in_twos=len(results.methods) == 2) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(_escape.plot(f"{name}, {results.label(method)}"))
            rows = rows_of(results.screen, name, method)
            if rows.empty:
                blank(ax, _why_unscreened(results, name))
            else:
                both = cell_means(results.screen[results.screen["dataset"] == name])["accuracy"]
                _heatmap(ax, rows, both.min(), both.max())


def _curve(ax: Axes, folds: pd.DataFrame, name: str, number: int) -> None:
    style, low, high = series(number), folds.min(axis=1), folds.max(axis=1)
    ax.fill_between(folds.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
    ax.plot(folds.mean(axis=1), label=name, **style)


def _legend(axes: list[Axes]) -> None:
    """Put the legend in the last free place among the panels, or else below them."""
    lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
    if not lines:
        return
    figure, (rows, columns) = axes[0].figure, grid_shape(axes[0])
    entries, title = (
        (lines.values(), lines),
        "Line: mean at the best rate\nBand: range over the folds",
    )
    if len(axes) < rows * columns:
        free = figure.add_subplot(rows, columns, (len(axes) + 1, rows * columns))
        free.set_axis_off()
        free.legend(*entries, title=title, loc="center").set_in_layout(False)
    else:
        figure.legend(*entries, title=title, loc="outside lower center", ncols=min(len(lines), 4))


def _why_unscreened(results: Results, name: str) -> str:
    return NOT_RUN if name in results.provenance["not_run"] else "pinned, not screened"


def _heatmap(ax: Axes, rows: pd.DataFrame, low: float, high: float) -> None:
    means = cell_means(rows).pivot(index="log10_rate", columns="log10_gamma", values="accuracy")
    colours = mpl.colormaps["viridis"].with_extremes(bad="0.85")
    ax.grid(False)
    mesh = ax.pcolormesh(
        means.columns, means.index, means, cmap=colours, vmin=low, vmax=high, shading="nearest"
    )
    top = best(rows, ["method"])
    ax.plot(top["log10_gamma"], top["log10_rate"], "kx", markersize=6, markeredgewidth=1.5)
    ax.set(xlabel=_GAMMA, ylabel=r"$\log_{10}$ rate")
    ax.figure.colorbar(mesh, ax=ax, pad=0.02)


def figure2(results: Results, file: FigureFile) -> None:
    """The points are generated anew from the run's seed."""
    config = results.provenance["config"]
    names = [n for n in results.datasets if n in GENERATORS and config["datasets"][n]["points"]]
    with file.panels(len(names), 4, (2.5, 2.6), _NONE, in_twos=True) as axes:
        for ax, name in zip(axes, names, strict=True):
            own = config["datasets"][name]
            options: dict[str, Any] = {key: own[key] for key in ("points", "cells") if own[key]}
            data = load(name, config["seed"], **options)
            x, y = data.x_train[:_POINTS], data.y_train[:_POINTS]
            for number, colour in enumerate(_CLASSES):
                across, up = x[y == number, :2].T
                ax.scatter(across, up, s=3, c=colour, lw=0, label=f"class {number}")
            ax.set(title=name, xlabel="$x_1$", ylabel="$x_2$")
            ax.grid(False)
        if axes:
            entries = axes[0].get_legend_handles_labels()
            axes[0].figure.legend(*entries, loc="outside lower center", ncols=2, markerscale=4)


def boundaries(results: Results, file: FigureFile) -> None:
    drawn = results.trials.dropna(subset="boundary")
    names = list(drawn["dataset"].unique())
    pairs = [(name, method) for method in results.methods for name in names]
    with file.panels(len(pairs), len(names), (2.4, 2.3), _NONE, narrowest=0.45) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(_escape.plot(f"{name}, {results.label(method)}"))
            _votes(ax, [unpack(text) for text in rows_of(drawn, name, method)["boundary"]])
        if axes:
            caption = "share of trials that predict class 1"
            axes[0].figure.colorbar(axes[0].images[0], ax=axes, label=caption, shrink=0.8)


def _votes(ax: Axes, predictions: list[np.ndarray]) -> None:
    colours = LinearSegmentedColormap.from_list("classes", _CLASSES)
    ax.imshow(np.mean(predictions, axis=0), origin="lower", cmap=colours, vmin=0, vmax=1)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
