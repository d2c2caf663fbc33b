"""Drawing figures/theory, whose panels show the measured errors beside the paper's bounds."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from randfeat._presentation.figures import FigureFile, blank, series
from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.settings import DEPTH_TARGETS

_BOUND: dict[str, Any] = {"color": "black", "linewidth": 1}
_ZERO: dict[str, Any] = {"color": "0.5", "linewidth": 1, "linestyle": ":"}
_ACTIVATIONS = {"relu": "ReLU", "leaky": "leaky", "linear": "linear"}
_LAWS = {"gaussian": "Gaussian", "spherical": "spherical"}
_MODELS = {
    "random_features": "random ReLU features",
    "one_layer": "one hidden layer",
    "two_layers": "two hidden layers",
    "least_squares": "random features, least squares",
}


def _by_activation_and_law(ax: Axes, errors: pd.DataFrame) -> None:
    for i, (activation, name) in enumerate(_ACTIVATIONS.items()):
        for (law, law_name), dash, fill in zip(
            _LAWS.items(), ("-", ":"), ("full", "none"), strict=True
        ):
            if (activation, law) in errors:
                style = series(i) | {"linestyle": dash, "fillstyle": fill, "markersize": 5}
                ax.loglog(errors[activation, law], label=f"{name}, {law_name}", **style)
    ax.set_xlabel("nodes N")


def _universality(ax: Axes, table: pd.DataFrame, target: str, panel: str) -> None:
    _by_activation_and_law(ax, curves.universality(table, target))
    ax.set(title=f"{panel}. Universality, {target} target", ylabel="largest error on the grid")


def _kernel(ax: Axes, table: pd.DataFrame) -> None:
    errors = curves.kernel(table)
    _by_activation_and_law(ax, errors)
    sizes = errors.index.to_numpy()
    guide = 2 * errors.iloc[0].max() * (sizes / sizes[0]) ** -0.5
    ax.loglog(sizes, guide, color="0.6", linewidth=1, label="slope −½")
    ax.set(title="1c. Monte Carlo kernel", ylabel="largest error ÷ largest value")


def _maurey(ax: Axes, table: pd.DataFrame) -> None:
    errors, bound = curves.maurey(table)
    ax.loglog(bound, label="bound", **_BOUND)
    zero = table.groupby("n_nodes")["target_norm"].min()
    ax.loglog(zero, label="zero network", **_ZERO)
    for i, dimension in enumerate(errors):
        ax.loglog(errors[dimension], label=f"d = {dimension}", **series(i))
    ax.set(title="2. Approximation (Theorem 7)", xlabel="nodes N", ylabel="L² error")


def _composition(ax: Axes, table: pd.DataFrame) -> None:
    errors, bounds = curves.composition(table, "l2_error"), curves.composition(table, "bound")
    for i, n in enumerate(errors):
        ax.loglog(bounds[n], label=f"bound {n}ε", linestyle=series(i)["linestyle"], **_BOUND)
        ax.loglog(errors[n], label=f"{n} layers", **series(i))
    zero = curves.composition(table, "target_norm").min(axis=1)
    ax.loglog(zero, label="zero network", **_ZERO)
    ax.set_xticks(errors.index, [f"{epsilon:g}" for epsilon in errors.index])
    ax.set_xticks([], minor=True)
    ax.set(title="3a. Composition (Theorem 9)", xlabel="ε", ylabel="L² error on the good set")
    ax.set_ylim(bottom=errors.min(axis=None) / 12)


def checks_panel(ax: Axes, tables: dict[str, pd.DataFrame]) -> None:
    """Plot each claim of Theorems 7 and 9 as the ratio of a measured value to its bound.

    `tables` maps each experiment's name to its table of results.
    """
    shares = curves.checks(tables["maurey"], tables["composition"])
    ax.axvline(1, label="bound", **_BOUND)
    for i, (column, label) in enumerate({"network": "the theorem's", "control": "control"}.items()):
        style: dict[str, Any] = series(i) | {"linestyle": "none", "markersize": 6}
        ax.plot(shares[column], range(len(shares)), label=label, **style)
    names = [name.replace(": ", ":\n").replace(" the ", "\nthe ") for name in shares.index]
    ax.set_yticks(range(len(shares)), names)
    ax.set(title="3b. Each check and its control", xlabel="measured ÷ allowed")
    ax.set_xscale("symlog", linthresh=1)
    ax.set_xticks([0, 0.5, 1, 3, 10, 30], ["0", "0.5", "1", "3", "10", "30"])
    ax.set_xticks([], minor=True)
    ax.set_xlim(-0.15, 2 * max(1, shares.max(axis=None)))
    ax.set_ylim(len(shares) - 0.5, -0.5)


def depth_panel(ax: Axes, table: pd.DataFrame, target: str, panel: str) -> None:
    """Plot test error against the number of parameters, for shallow and deep models.

    `table` is depth.csv, `target` names the learnt function, and `panel` is a label such as "4a".
    """
    ax.set(title=f"{panel}. Depth, {DEPTH_TARGETS[target]}", xlabel="parameters", ylabel="test MSE")
    errors = curves.depth(table, target)
    if errors.empty:
        return blank(ax, "not run")
    ax.axhline(errors["constant"].mean(), label="constant predictor", **_BOUND)
    for i, (model, label) in enumerate(_MODELS.items()):
        trials = table[(table["target"] == target) & (table["model"] == model)]
        ax.plot(trials["n_parameters"], trials["test_mse"], ".", color=series(i)["color"], ms=2)
        ax.semilogx(errors[model].dropna(), label=label, **series(i))
    ax.set_ylim(bottom=0)


def _learning_rate(ax: Axes, table: pd.DataFrame, size: str) -> None:
    risks, bound = curves.learning_rate(table, size)
    ax.loglog(bound, label="bound 4ε", **_BOUND)
    for i, loss in enumerate(risks):
        ax.loglog(risks[loss], label=loss, **series(i))
    if size == "n_samples":
        panel, fixed, label = "5a", f"N = {table['n_features'].max():,}", "samples m"
    else:
        panel, fixed, label = "5b", f"m = {table['n_samples'].max():,}", "features N"
    ax.set(title=f"{panel}. Theorem 11 at {fixed}", xlabel=label, ylabel="excess risk")


def draw(tables: dict[str, pd.DataFrame], file: FigureFile) -> None:
    """Draw the figure of the theorems. `tables` maps each experiment's name to its results."""
    with file.panels(10, 3, (3.8, 3.1), narrowest=0.95) as axes:
        axes[1].sharey(axes[0])
        _universality(axes[0], tables["universality"], "smooth", "1a")
        _universality(axes[1], tables["universality"], "kinked", "1b")
        _kernel(axes[2], tables["kernel"])
        _maurey(axes[3], tables["maurey"])
        _composition(axes[4], tables["composition"])
        checks_panel(axes[5], tables)
        depth_panel(axes[6], tables["depth"], "daniely", "4a")
        depth_panel(axes[7], tables["depth"], "radial", "4b")
        _learning_rate(axes[8], tables["learning_rate"], "n_samples")
        _learning_rate(axes[9], tables["learning_rate"], "n_features")
        for ax in axes:
            if ax.lines:
                ax.legend(fontsize="small")
        axes[0].figure.suptitle(
            "The paper's theorems on seeded examples: illustrations, which prove nothing", wrap=True
        )
