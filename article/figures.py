"""The article's figures at the size at which it prints them, and the README's picture."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from article.values import SETS, benchmark_gaps
from randfeat import RandomReLUFeatures, load_dataset
from randfeat._datasets.registry import GENERATORS
from randfeat._presentation.figures import (
    COLOURS,
    is_leftmost,
    legend_below,
    legend_of_lines,
    series,
)
from randfeat._replication.run import report
from randfeat._replication.studies.comparison.report import comparison
from randfeat._replication.studies.explain.gaps import all_fits, gaps
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.paper import authors
from randfeat._replication.studies.paper.closeness import mean_curve
from randfeat._replication.studies.theory import figure as theory
from randfeat._replication.studies.theory.report import tables_of

#: The colour and marker of each number of features, which darken as it grows.
_SIZES = {
    "64": ("#5BAEDC", "v"),
    "256": ("#2171B5", "^"),
    "1024": ("#08306B", "o"),
    "exact": (COLOURS[1], "s"),
}
_UNITS = {"accuracy": "points of accuracy", "R²": "hundredths of R²"}


def draw(run: RunFolder) -> None:
    report.draw(run, ["solvers"])
    with run.figure_file("bandwidths").panels(7, 4, (1.9, 1.5)) as axes:
        for ax, name in zip(axes, SETS, strict=True):
            _accuracy_by_bandwidth(ax, run, name)
        legend_of_lines(axes, "")
    with run.figure_file("kernels").panels(2, 2, (3.7, 3.0)) as axes:
        _by_size(axes, benchmark_gaps(run), "dataset", "ReLU minus Fourier")
    with run.figure_file("maps").panels(2, 2, (3.7, 3.9)) as axes:
        result = comparison(run)
        labelled = result.by_size.replace({"method": result.labels})
        _by_size(axes, labelled, "method", "the map minus Fourier")
    with run.figure_file("overview").panels(3, 3, (2.5, 1.9)) as axes:
        _features_and_their_sum(*axes[:2])
        _covtype(axes[2], run)
    with run.figure_file("sets").panels(4, 4, (1.9, 1.5)) as axes:
        for ax, name in zip(axes, GENERATORS, strict=True):
            x, y = (part[:1500] for part in load_dataset(name))
            for number, colour in enumerate((COLOURS[4], COLOURS[0])):
                ax.plot(*x[y == number].T, "s", color=colour, markersize=1.6, markeredgewidth=0)
            ax.set(title=name, xticks=[], yticks=[])
            ax.spines[:].set_visible(False)
    with run.figure_file("depth").panels(2, 2, (3.4, 1.9)) as axes:
        targets = {"daniely": "Target after Daniely", "radial": "Target after Eldan and Shamir"}
        for ax, (target, title) in zip(axes, targets.items(), strict=True):
            theory.depth_panel(ax, tables_of(run)["depth"], target, "")
            ax.set(title=title, xlabel="number of weights")
            ax.set_ylabel("mean squared test error" if is_leftmost(ax) else "")
        legend_below(axes[1], *axes[1].get_legend_handles_labels(), fontsize="small")


def _accuracy_by_bandwidth(ax: Axes, run: RunFolder, name: str) -> None:
    for number, method in enumerate(("fourier", "relu")):
        style, label = series(number), run.label(method)
        ours, theirs = mean_curve(run.paper, name, method), authors.curve(name, method)
        assert ours is not None and theirs is not None
        ax.plot(ours, color=style["color"], label=f"{label}, ours")
        style |= {"linestyle": "none", "markerfacecolor": "none", "markersize": 3}
        ax.plot(theirs, label=f"{label}, the authors'", **style)
    ax.set(title=name.replace("mnist", "MNIST"), xlabel=r"$\log_{10}\,\gamma$", ylim=(0.45, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.tick_params(labelleft=is_leftmost(ax))
    ax.set_ylabel("validation accuracy" if is_leftmost(ax) else "")


def _by_size(axes: list[Axes], table: pd.DataFrame, rows: str, what: str) -> None:
    """Plot differences with their intervals, on one scale: a panel for each score.

    There is a row for each value of the column `rows`, and in it a marker for each N.
    """
    table = table.astype({"n_components": str})
    sizes = [size for size in _SIZES if size in set(table["n_components"])]
    for ax, (metric, part) in zip(axes, table.groupby("metric", sort=False), strict=True):
        names = list(part[rows].unique())
        ax.axvline(0, color="black", linewidth=0.8)
        for line in part.itertuples():
            offset = (sizes.index(line.n_components) + 0.5) / len(sizes) - 0.5
            place = names.index(getattr(line, rows)) + 0.75 * offset
            colour, marker = _SIZES[line.n_components]
            label = (
                "exact kernels"
                if line.n_components == "exact"
                else f"N = {int(line.n_components):,}"
            )
            ax.plot([100 * line.low, 100 * line.high], [place] * 2, color=colour, linewidth=1)
            ax.plot(100 * line.difference, place, marker, color=colour, label=label)
        ax.set_yticks(range(len(names)), [name.replace("mnist", "MNIST") for name in names])
        ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=f"{what},\nin {_UNITS[str(metric)]}")
        ax.set_xlim(100 * table["low"].min() - 0.3, 100 * table["high"].max() + 0.3)
        ax.set_title("Classification" if metric == "accuracy" else "Regression")
        ax.grid(False, axis="y")
        for place in range(0, len(names), 2):
            ax.axhspan(place - 0.5, place + 0.5, color="0.96", zorder=0, linewidth=0)
        ax.tick_params(axis="y", length=0)
    legend_of_lines(axes, "")


def _features_and_their_sum(left: Axes, right: Axes) -> None:
    x = np.linspace(-2, 2, 200)[:, None]
    features = RandomReLUFeatures(20, gamma=0.5, random_state=0).fit_transform(x)
    target = np.sin(2.5 * x)
    left.plot(x, features, color=COLOURS[1], linewidth=0.7)
    right.plot(x, target, color="0.7", linewidth=3, label="target")
    right.plot(x, features @ np.linalg.lstsq(features, target)[0], color=COLOURS[1], label="fit")
    right.legend(loc="upper center", ncols=2)
    right.set_ylim(-1.2, 1.7)
    for ax, title in ((left, "Draw 20 ramps at random"), (right, "Train only their weighted sum")):
        ax.set(title=title, xlabel="x", xticks=[], yticks=[])


def _covtype(ax: Axes, run: RunFolder) -> None:
    stages = ["protocol", "preconditioned", "converged"]
    rows = all_fits(run).query("dataset == 'covtype'")
    means = gaps(rows).set_index("stage").loc[stages]
    for number, method in enumerate(("fourier", "relu")):
        style = series(number)
        ax.plot(means[method].to_numpy(), label=run.label(method), **style)
        for place, stage in enumerate(stages):
            own = rows.loc[(rows["stage"] == stage) & (rows["method"] == method), "accuracy"]
            ax.plot([place + 0.12 * number - 0.06] * len(own), own, "_", color=style["color"])
    ax.set_xticks([0, 1, 2], ["paper's\nSGD", "precon-\nditioned", "converged"])
    ax.set(title="Test accuracy on covtype", xlim=(-0.4, 2.4))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="lower right")
