"""The screen, drawn: Figure 1 and the heat maps."""

import itertools
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes

from randfeat import _escape
from randfeat._experiments.choice import best, cell_means
from randfeat._experiments.formats import CELL
from randfeat._experiments.results import Results
from randfeat._reporting.panels import blank, panels, why_unscreened
from randfeat._reporting.style import series
from randfeat._reporting.tables import label

_GAMMA = r"$\log_{10}\,\gamma$"


def curves(screen: pd.DataFrame) -> pd.DataFrame:
    """For one set and method: accuracy by γ (rows) and fold (columns), at each γ's best rate."""
    rates = best(screen, ["log10_gamma"]).dropna()[CELL]
    folds = screen.merge(rates).pivot(index="log10_gamma", columns="fold", values="accuracy")
    return folds.reindex(sorted(set(screen["log10_gamma"])))


def figure1(results: Results, stem: Path) -> None:
    with panels(stem, len(results.datasets), 4, (2.5, 2.3)) as axes:
        for index, (ax, name) in enumerate(zip(axes, results.datasets, strict=True)):
            ax.set(title=_escape.plot(name), xlabel=_GAMMA)
            ax.set_ylabel("cross-validated accuracy" if index % 4 == 0 else "")
            for number, method in enumerate(results.methods):
                if not (rows := results.series(results.screen, name, method)).empty:
                    _curve(ax, curves(rows), label(method), number)
            if not ax.lines:
                blank(ax, why_unscreened(results, name))
        _legend(axes)


def heatmaps(results: Results, stem: Path) -> None:
    pairs = list(itertools.product(results.datasets, results.methods))
    with panels(stem, len(pairs), 4, (2.6, 2.1)) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(f"{_escape.plot(name)}, {label(method)}")
            rows = results.series(results.screen, name, method)
            if rows.empty:
                blank(ax, why_unscreened(results, name))
            else:
                both = cell_means(results.screen[results.screen["dataset"] == name])["accuracy"]
                _heatmap(ax, rows, both.min(), both.max())


def _curve(ax: Axes, folds: pd.DataFrame, name: str, number: int) -> None:
    style, low, high = series(number), folds.min(axis=1), folds.max(axis=1)
    ax.fill_between(folds.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
    ax.plot(folds.mean(axis=1), label=name, **style)


def _legend(axes: list[Axes]) -> None:
    """In the free corner if the panels leave one, and else below them."""
    lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
    corner = len(axes) > 4 and len(axes) % 4
    if lines:
        axes[0].figure.legend(
            lines.values(),
            lines,
            title="Line: mean at the best rate\nBand: range over the folds",
            loc="center" if corner else "outside lower center",
            bbox_to_anchor=(0.89, 0.56 / (len(axes) // 4 + 1)) if corner else None,
            ncols=1 if corner else len(lines),
        )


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
