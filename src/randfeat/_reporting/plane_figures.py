"""The sets that lie in the plane: Figure 2, and the decision boundaries learnt on them."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from randfeat import _escape
from randfeat._datasets.registry import GENERATORS, load
from randfeat._experiments.boundaries import unpack
from randfeat._experiments.results import Results
from randfeat._reporting.panels import panels
from randfeat._reporting.tables import label

#: Light and dark, so that the classes differ in grey too.
_CLASSES = ("#F0B849", "#00507D")
_POINTS = 4000
_NONE = "This run has no set in the plane."


def figure2(results: Results, stem: Path) -> None:
    """The points are generated anew from the run's seed."""
    config = results.provenance["config"]
    names = [n for n in results.datasets if n in GENERATORS and config["datasets"][n]["points"]]
    with panels(stem, len(names), 4, (2.5, 2.6), _NONE) as axes:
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


def boundaries(results: Results, stem: Path) -> None:
    drawn = results.trials.dropna(subset="boundary")
    names = list(drawn["dataset"].unique())
    pairs = [(name, method) for method in results.methods for name in names]
    with panels(stem, len(pairs), len(names), (2.4, 2.3), _NONE) as axes:
        for ax, (name, method) in zip(axes, pairs, strict=True):
            ax.set_title(f"{_escape.plot(name)}, {label(method)}")
            _votes(ax, [unpack(text) for text in results.series(drawn, name, method)["boundary"]])
        if axes:
            caption = "share of trials that predict class 1"
            axes[0].figure.colorbar(axes[0].images[0], ax=axes, label=caption, shrink=0.8)


def _votes(ax: Axes, predictions: list[np.ndarray]) -> None:
    colours = LinearSegmentedColormap.from_list("classes", _CLASSES)
    ax.imshow(np.mean(predictions, axis=0), origin="lower", cmap=colours, vmin=0, vmax=1)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
