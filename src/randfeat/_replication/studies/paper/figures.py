"""Draw the paper's two figures, heat maps of the grid search, and the decision boundaries."""

import itertools
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from randfeat import _escape
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import GENERATORS, load
from randfeat._presentation.figures import (
    FigureFile,
    blank,
    is_leftmost,
    legend_below,
    legend_of_lines,
    series,
)
from randfeat._replication.protocol.boundaries import unpack
from randfeat._replication.protocol.choice import best, curves, grid_point_means
from randfeat._replication.studies.paper import authors
from randfeat._replication.studies.paper.closeness import curve_distances, mean_curve
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._replication.studies.paper.tables import NOT_RUN

_GAMMA = r"$\log_{10}\,\gamma$"
#: The colours of the two classes: light and dark, so that they differ in greyscale too.
_CLASSES = ("#F0B849", "#00507D")
#: The number of points in a panel of Figure 2, a round number that bounds the file's size.
_POINTS = 4000
#: The number of histogram bins along each axis, from which the true class boundary is traced.
_BINS = 88
_NONE = "This run has no two-dimensional data set."


def figure1(results: Results, file: FigureFile) -> None:
    """Draw the paper's Figure 1: validation accuracy against the bandwidth, for each data set."""
    with file.panels(len(results.datasets), 4, (2.5, 2.3), narrowest=0.6) as axes:
        for ax, name in zip(axes, results.datasets, strict=True):
            _label_axes(ax, name)
            for number, method in enumerate(results.methods):
                if not (rows := rows_of(results.screen, name, method)).empty:
                    _curve(ax, curves(rows), _escape.plot(results.label(method)), number)
            if not ax.lines:
                blank(ax, _why_not_searched(results, name))
        legend_of_lines(axes, "Line: mean at the best rate\nBand: range over the folds")


def figure1_vs_paper(results: Results, file: FigureFile) -> None:
    """Draw our curves of accuracy against bandwidth as lines, and the authors' as open markers."""
    pairs = curve_distances(results)
    names = list(dict.fromkeys(name for name, _ in pairs))
    empty = "This run has no grid search with the paper's settings."
    with file.panels(len(names), 4, (2.5, 2.3), empty, narrowest=0.6) as axes:
        for name, method in pairs:
            ax, style = axes[names.index(name)], series(results.methods.index(method))
            _label_axes(ax, name)
            label, marks = results.label(method), {"linestyle": "none", "markerfacecolor": "none"}
            ours, theirs = mean_curve(results, name, method), authors.curve(name, method)
            assert ours is not None and theirs is not None
            ax.plot(ours, label=f"{label}, ours", color=style["color"], ls=style["linestyle"])
            ax.plot(theirs, label=f"{label}, the authors'", markersize=4.5, **{**style, **marks})
        legend_of_lines(axes, "Accuracy at the best rate")


def _label_axes(ax: Axes, name: str) -> None:
    ax.set(title=_escape.plot(name), xlabel=_GAMMA)
    ax.set_ylabel("validation accuracy" if is_leftmost(ax) else "")


def heatmaps(results: Results, file: FigureFile) -> None:
    """Draw validation accuracy by bandwidth and learning rate, for each data set and method."""
    pairs = list(itertools.product(results.datasets, results.methods))
    columns = len(results.methods) if len(results.methods) > 2 else 4
    with file.panels(len(pairs), columns, (2.6, 2.1), in_pairs=len(results.methods) == 2) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(_escape.plot(f"{name}, {results.label(method)}"))
            rows = rows_of(results.screen, name, method)
            if rows.empty:
                blank(ax, _why_not_searched(results, name))
            else:
                # All methods on a data set share one colour scale.
                all_methods = results.screen[results.screen["dataset"] == name]
                accuracies = grid_point_means(all_methods)["accuracy"]
                _heatmap(ax, rows, accuracies.min(), accuracies.max())


def _curve(ax: Axes, folds: pd.DataFrame, name: str, number: int) -> None:
    """Plot mean validation accuracy against bandwidth, with a band for its range over the folds.

    `folds` has a row for each bandwidth and a column for each cross-validation fold. `name` is the
    line's label in the legend, and `number` selects its colour and style.
    """
    style, low, high = series(number), folds.min(axis=1), folds.max(axis=1)
    ax.fill_between(folds.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
    ax.plot(folds.mean(axis=1), label=name, **style)


def _why_not_searched(results: Results, name: str) -> str:
    return NOT_RUN if name in results.provenance["not_run"] else "pinned, no grid search"


def _heatmap(ax: Axes, rows: pd.DataFrame, low: float, high: float) -> None:
    """Draw one grid search as a heat map, whose colours span the accuracies `low` to `high`."""
    means = grid_point_means(rows).pivot(
        index="log10_rate", columns="log10_gamma", values="accuracy"
    )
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
    """Draw the paper's Figure 2: a scatter plot of each synthetic data set, coloured by class.

    The points are not stored with the results, so they are generated again from the run's seed.
    """
    names = generated_sets(results)
    with file.panels(len(names), 4, (2.5, 2.6), _NONE, in_pairs=True) as axes:
        for ax, name in zip(axes, names, strict=True):
            data = _generated(results, name)
            x, y = data.x_train[:_POINTS], data.y_train[:_POINTS]
            for number, colour in enumerate(_CLASSES):
                across, up = x[y == number, :2].T
                ax.scatter(across, up, s=3, c=colour, lw=0, label=f"class {number}")
            ax.set(title=name, xlabel="$x_1$", ylabel="$x_2$")
            ax.grid(False)
        if axes:
            legend_below(axes[0], *axes[0].get_legend_handles_labels(), markerscale=4)


def generated_sets(results: Results) -> list[str]:
    """The names of the run's synthetic data sets."""
    settings = results.provenance["config"]["datasets"]
    return [name for name in results.datasets if name in GENERATORS and settings[name]["points"]]


def _generated(results: Results, name: str, **changes: int) -> Dataset:
    """Generate the run's synthetic data set `name` again. `changes` override its options."""
    config = results.provenance["config"]
    settings = config["datasets"][name]
    options: dict[str, Any] = {key: settings[key] for key in ("points", "cells") if settings[key]}
    options.update(changes)
    return load(name, config["seed"], **options)


def boundaries(results: Results, file: FigureFile) -> None:
    """Draw which class the trials predict across the plane, for each two-dimensional data set."""
    drawn = results.trials.dropna(subset="boundary")
    names = list(drawn["dataset"].unique())
    pairs = [(name, method) for method in results.methods for name in names]
    with file.panels(len(pairs), len(names), (2.4, 2.3), _NONE, narrowest=0.45) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(_escape.plot(f"{name}, {results.label(method)}"))
            _votes(ax, [unpack(text) for text in rows_of(drawn, name, method)["boundary"]])
            if name in generated_sets(results):
                _true_boundary(ax, _generated(results, name, points=300_000))
        if axes:
            caption = "share of trials that predict class 1"
            axes[0].figure.colorbar(axes[0].images[0], ax=axes, label=caption, shrink=0.8)


def _votes(ax: Axes, predictions: list[np.ndarray]) -> None:
    """Colour each point of the input plane by the fraction of trained models that predict class 1.

    `predictions` has one array for each model, with its predicted class (0 or 1) at each pixel.
    """
    colours = LinearSegmentedColormap.from_list("classes", _CLASSES)
    ax.imshow(
        np.mean(predictions, axis=0),
        origin="lower",
        extent=(0, 1, 0, 1),
        cmap=colours,
        vmin=0,
        vmax=1,
    )
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def _true_boundary(ax: Axes, data: Dataset) -> None:
    """Draw the true boundary between the two classes of a large two-dimensional sample.

    The points are counted in small square bins, and the line runs where the share of class 1
    crosses one half.
    """
    x = (data.x_train - data.x_train.min(axis=0)) / np.ptp(data.x_train, axis=0)
    counts = np.histogramdd(x, _BINS)[0].T
    ones = np.histogramdd(x, _BINS, weights=data.y_train)[0].T
    centres, shares = (np.arange(_BINS) + 0.5) / _BINS, ones / np.maximum(counts, 1)
    for colour, width in (("white", 1.8), ("black", 0.7)):  # to show on both classes
        ax.contour(centres, centres, shares, [0.5], colors=colour, linewidths=width)
