"""The studies' figures at the size at which the article prints them, and three more."""

import numpy as np
from matplotlib.axes import Axes

from randfeat import RandomReLUFeatures, load_dataset
from randfeat._datasets.registry import GENERATORS
from randfeat._presentation.figures import COLOURS, legend_below, series
from randfeat._replication.run import report
from randfeat._replication.studies.explain.gaps import gaps
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.theory import figure as theory
from randfeat._replication.studies.theory.report import tables_of


def draw(run: RunFolder) -> None:
    report.draw(run, ["figure1_vs_paper", "seeds", "spectra", "explain", "comparison"])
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
    with run.figure_file("theorems").panels(3, 3, (2.5, 2.5)) as axes:
        tables = tables_of(run)
        theory.checks_panel(axes[0], tables)
        theory.depth_panel(axes[1], tables["depth"], "daniely", "")
        theory.depth_panel(axes[2], tables["depth"], "radial", "")
        titles = ("Checks: ● network, ■ control", "Daniely's target", "Radial target")
        for ax, title in zip(axes, titles, strict=True):
            ax.set_title(title)
        handles, labels = axes[1].get_legend_handles_labels()
        legend_below(axes[1], handles, labels, fontsize="small")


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
    stages = ["protocol", "preconditioned"]
    rows = run.rows("explain.csv").query("dataset == 'covtype'")
    means = gaps(rows).set_index("stage").loc[stages]
    for number, method in enumerate(("fourier", "relu")):
        style = series(number)
        ax.plot(means[method].to_numpy(), label=run.label(method), **style)
        for place, stage in enumerate(stages):
            own = rows.loc[(rows["stage"] == stage) & (rows["method"] == method), "accuracy"]
            ax.plot([place + 0.12 * number - 0.06] * len(own), own, "_", color=style["color"])
    ax.set_xticks([0, 1], ["the paper's SGD", "preconditioned"])
    ax.set(title="Test accuracy on covtype", xlim=(-0.4, 1.4))
    ax.legend(loc="lower right")
