"""The tuned track's figure and its section of the report."""

import math

import pandas as pd
from matplotlib.axes import Axes

from randfeat._core.families import FAMILIES
from randfeat._presentation.figures import legend_below, log_ticks, series
from randfeat._presentation.table import TextTable
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper.printed import TABLE_1
from randfeat._studies.paper.results import label
from randfeat._studies.tuned.settings import AUTO, PEERS

_TABLES = {"tuned.csv": "At the paper's N", "tuned_wide.csv": "With more features"}
_PAPER = "Paper's best"


def table(rows: pd.DataFrame) -> TextTable:
    """For each set, the mean accuracies at its largest N.

    "Ours" is the family with the better validation score, whichever did better in the test.
    """
    rows = rows[rows["method"] != AUTO]
    labels, lines = _labels(rows), []
    for name, own in rows.groupby("dataset", sort=False):
        widest = own["n_features"].max()
        own = own[(own["n_features"] == widest) | (own["method"] == "boosting")]
        ours = "–"
        if (scores := own["validation_score"]).notna().any():
            chosen = own.loc[own["method"] == own.loc[scores.idxmax(), "method"], "accuracy"]
            ours = f"{chosen.mean():.4f}" + f"({chosen.std(ddof=0):.4f})" * (len(chosen) > 1)
        means = own.groupby("method")["accuracy"].mean()
        cells = (f"{means[method]:.4f}" if method in means else "–" for method in labels)
        lines.append([name, f"{widest:,}", f"{_paper_best(name):.3f}", ours, *cells])
    return TextTable(["Set", "N", _PAPER, "Ours", *labels.values()], lines)


def auto_table(rows: pd.DataFrame) -> TextTable:
    """The fits of `features="auto"`, each beside boosting's on the same set."""
    lines = []
    for auto in rows[rows["method"] == AUTO].itertuples():
        boosting = rows[(rows["dataset"] == auto.dataset) & (rows["method"] == "boosting")]
        line = [auto.dataset, f"{auto.n_features:,}"]
        for fit in (auto, *boosting.itertuples()):
            line += [f"{fit.accuracy:.4f}", f"{fit.train_cpu_seconds + fit.tune_cpu_seconds:.0f}"]
        lines.append(line + ["–"] * (6 - len(line)))
    header = ["Set", "Features", "Accuracy", "CPU seconds", "Boosting's accuracy", "Its seconds"]
    caption = (
        "One fit each. The times include all tuning. Besides the number of features, that chooses "
        "a bandwidth for each column, by gradient descent."
    )
    return TextTable(header, lines, caption)


def _effort(run: RunFolder, table: str) -> str:
    """What "N features" hides, and what the peer was allowed."""
    study = table.removesuffix(".csv")
    config = run.provenance(study)["config"][study]
    sets = [own for own in config["datasets"].values() if own["methods"]]
    said = []
    if (pool := max((own["pool"] for own in sets), default=1)) > 1:
        said.append(f"Our N features are selected from up to {pool} times as many candidates.")
    if any("boosting" in own["methods"] for own in sets):
        said.append(f"Boosting is capped at {config['boosting_rounds']} rounds.")
    return " ".join(said) + "\n\n" * bool(said)


def section(run: RunFolder) -> str:
    tables = "".join(
        f"### {heading}\n\n{_effort(run, name)}{table(rows).markdown()}\n"
        for name, heading in _TABLES.items()
        if (rows := run.table(name)) is not None
    )
    if (rows := run.table("tuned.csv")) is not None and (auto := auto_table(rows)).rows:
        tables += f'### With `features="auto"`, at any N\n\n{auto.markdown()}\n'
    description = "Test accuracy against the number of features and against training time"
    return f"""\
## Beyond the replication: a tuned track

What random features reach with a converged solver, suitable scaling, and features drawn with an
eye on the data. No inner weight is trained by gradient. Every choice, also that of the family for
the column "Ours", is made on training data alone. The peers are scikit-learn's. Each method is
tuned once, on one split, so these figures show what it reached and do not rank the methods. The
target `comparison` does that for feature maps.

{tables}{run.image("tuned", description) if "tuned" in run.studies else ""}
"""


def draw(run: RunFolder) -> None:
    """For each set, accuracy against N, and beside it accuracy against training time."""
    rows = pd.concat(run.table(name) for name in _TABLES)
    rows = rows[rows["method"] != AUTO]
    sets, labels = list(rows.groupby("dataset", sort=False)), _labels(rows)
    file, empty = run.figure_file("tuned"), "None of the tuned track's sets was run."
    with file.panels(2 * len(sets), 4, (2.6, 2.1), empty, in_twos=True) as axes:
        for (name, own), by_size, by_time in zip(sets, axes[::2], axes[1::2], strict=True):
            _draw_set(by_size, by_time, name, own, labels)
        if axes:
            lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
            keys = [key for key in (*labels.values(), _PAPER) if key in lines]
            legend_below(axes[0], (lines[key] for key in keys), keys)


DRAWINGS = {"tuned": draw}


def _draw_set(
    by_size: Axes, by_time: Axes, name: str, rows: pd.DataFrame, labels: dict[str, str]
) -> None:
    for index, (method, text) in enumerate(labels.items()):
        own = rows[rows["method"] == method]
        if own.empty:
            continue
        means = own.groupby("n_features")[["accuracy", "train_cpu_seconds"]].mean()
        style = series(index)
        if method == "boosting":  # which has no N
            by_size.axhline(means["accuracy"].mean(), color=style["color"], ls=style["linestyle"])
        else:
            by_size.plot(means.index, means["accuracy"], **style)
        by_time.plot(means["train_cpu_seconds"], means["accuracy"], label=text, **style)
    for ax, text in ((by_size, "features, N"), (by_time, "training, CPU seconds")):
        if name in TABLE_1:
            ax.axhline(_paper_best(name), color="0.55", linewidth=0.8, label=_PAPER)
        ax.set_title(name, parse_math=False)
        ax.set_xlabel(text)
        log_ticks(ax)
    by_size.set_ylabel("test accuracy")
    by_size.set_xticks(sorted(set(rows["n_features"]) - {0}))


def _labels(rows: pd.DataFrame) -> dict[str, str]:
    known = {name: label(name) for name in FAMILIES} | PEERS
    return {method: text for method, text in known.items() if method in set(rows["method"])}


def _paper_best(name: str) -> float:
    return max((mean for mean, _ in TABLE_1.get(name, {}).values()), default=math.nan)
