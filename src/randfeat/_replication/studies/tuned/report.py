"""The tuned track's figure and its section of the report."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.axes import Axes

from randfeat._core.families import FAMILIES
from randfeat._presentation.figures import legend_below, log_ticks, series
from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper import authors
from randfeat._replication.studies.paper.printed import TABLE_1
from randfeat._replication.studies.paper.results import label
from randfeat._replication.studies.tuned.settings import AUTO, PEERS

TITLE = "The tuned track"
_CAPTIONS = {
    "tuned": (
        "Test accuracy with a converged solver, suitable scaling, and features whose "
        "distribution is adapted to the data. No inner weight is trained by gradient descent. "
        "Each family chose the sampler that stands beside its accuracy, and its N features are "
        'selected from `pool` times as many candidates. The column "Ours" '
        "repeats whichever of our feature families had the better validation score. That choice, "
        "like every other, is made on training data alone. The baselines are scikit-learn's. "
        "Each method is tuned once, on one split, so these figures show what it reached and do "
        "not rank the methods."
    ),
    "tuned_wide": "Test accuracy of the tuned methods with more features than the paper used.",
}
#: The keys of config.yaml that change a data set's rows, and not only how a model is trained.
_DATA_SETTINGS = {"points", "cells", "test_fraction", "max_rows", "source", "file", "idx"}
_PAPER = "Paper's best"


def table(rows: pd.DataFrame, papers: Mapping[str, float]) -> TextTable:
    """Tabulate each method's mean test accuracy by data set, at the largest number of features.

    `rows` is the table tuned.csv, and `papers` maps a data set's name to the best accuracy that the
    paper reports on it. The column "Ours" shows the feature family with the better validation
    score, even if another did better on the test part.
    """
    rows = rows[rows["method"] != AUTO]
    labels, lines = _labels(rows), []
    for name, fits in rows.groupby("dataset", sort=False):
        widest = fits["n_features"].max()
        fits = fits[(fits["n_features"] == widest) | (fits["method"] == "boosting")]
        ours = "–"
        if (scores := fits["validation_score"]).notna().any():
            chosen = fits.loc[fits["method"] == fits.loc[scores.idxmax(), "method"], "accuracy"]
            ours = f"{chosen.mean():.4f}"
            if len(chosen) > 1:
                ours += f"({chosen.std(ddof=0):.4f})"
        means = fits.groupby("method")["accuracy"].mean()
        samplers = fits.groupby("method")["settings"].first().str.extract(r"sampling=(\w+)")[0]
        texts = means.map("{:.4f}".format) + (", " + samplers).fillna("")
        entries = (texts.get(method, "–") for method in labels)
        lines.append(
            [name, f"{widest:,}", f"{papers[name]:.3f}" if name in papers else "", ours, *entries]
        )
    return TextTable(["Data set", "N", _PAPER, "Ours", *labels.values()], lines)


def auto_table(rows: pd.DataFrame) -> TextTable:
    """Tabulate the accuracy and time of `features="auto"` beside those of gradient boosting."""
    lines = []
    for auto in rows[rows["method"] == AUTO].itertuples():
        boosting = rows[(rows["dataset"] == auto.dataset) & (rows["method"] == "boosting")]
        line = [auto.dataset, f"{auto.n_features:,}"]
        for fit in (auto, *boosting.itertuples()):
            line += [f"{fit.accuracy:.4f}", f"{fit.train_cpu_seconds + fit.tune_cpu_seconds:.0f}"]
        lines.append(line + ["–"] * (6 - len(line)))
    header = [
        "Data set",
        "Features",
        "Accuracy",
        "CPU seconds",
        "Boosting's accuracy",
        "Its seconds",
    ]
    caption = (
        'One fit of `features="auto"` on each data set. The times include all tuning. This '
        "estimator chooses its number of features and, by gradient descent, a bandwidth for each "
        "column."
    )
    return TextTable(header, lines, caption)


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    for study, caption in _CAPTIONS.items():
        if (rows := run.table(f"{study}.csv")) is not None:
            track, means = run.provenance(study)["config"][study], table(rows, _papers_best(run))
            header = [*means.header, "pool", "boosting's most rounds"]
            lines = []
            for line in means.rows:
                settings = track["datasets"][line[0]]
                rounds = track["boosting_rounds"] if "boosting" in settings["methods"] else ""
                lines.append([*line, str(settings["pool"]), str(rounds)])
            yield TextTable(header, lines, caption)
    if (rows := run.table("tuned.csv")) is not None and len(rows):
        yield from (auto_table(rows), "tuned")


def draw(run: RunFolder) -> None:
    """Plot test accuracy against the number of features and against training time, by data set."""
    rows = pd.concat(run.table(f"{study}.csv") for study in _CAPTIONS)
    rows = rows[rows["method"] != AUTO]
    sets, labels = list(rows.groupby("dataset", sort=False)), _labels(rows)
    file, empty = run.figure_file("tuned"), "None of the tuned track's data sets was run."
    with file.panels(2 * len(sets), 4, (2.6, 2.1), empty, in_pairs=True) as axes:
        for (name, fits), by_size, by_time in zip(sets, axes[::2], axes[1::2], strict=True):
            _draw_set(by_size, by_time, name, fits, labels, _papers_best(run).get(name))
        if axes:
            lines = {str(line.get_label()): line for ax in axes for line in ax.lines}
            keys = [key for key in (*labels.values(), _PAPER) if key in lines]
            legend_below(axes[0], (lines[key] for key in keys), keys)


DRAWINGS = {"tuned": draw}


def _draw_set(
    by_size: Axes,
    by_time: Axes,
    name: str,
    rows: pd.DataFrame,
    labels: dict[str, str],
    papers_best: float | None,
) -> None:
    """Draw the two panels of the data set `name`: accuracy by number of features, and by time.

    `labels` maps each method to its name in the legend. `papers_best` is the paper's best accuracy
    on the data set, which is drawn as a horizontal line.
    """
    for index, (method, text) in enumerate(labels.items()):
        fits = rows[rows["method"] == method]
        if fits.empty:
            continue
        means = fits.groupby("n_features")[["accuracy", "train_cpu_seconds"]].mean()
        style = series(index)
        if method == "boosting":  # It has no number of features, so it is a horizontal line.
            by_size.axhline(means["accuracy"].mean(), color=style["color"], ls=style["linestyle"])
        else:
            by_size.plot(means.index, means["accuracy"], **style)
        by_time.plot(means["train_cpu_seconds"], means["accuracy"], label=text, **style)
    for ax, text in ((by_size, "features, N"), (by_time, "training, CPU seconds")):
        if papers_best:
            ax.axhline(papers_best, color="0.55", linewidth=0.8, label=_PAPER)
        ax.set_title(name, parse_math=False)
        ax.set_xlabel(text)
        log_ticks(ax)
    by_size.set_ylabel("test accuracy")
    by_size.set_xticks(sorted(set(rows["n_features"]) - {0}))


def _labels(rows: pd.DataFrame) -> dict[str, str]:
    """Map each method that occurs in `rows` to its display name, in the order to show them."""
    known = {name: label(name) for name in FAMILIES} | PEERS
    return {method: text for method, text in known.items() if method in set(rows["method"])}


def _papers_best(run: RunFolder) -> dict[str, float]:
    """Map each data set to the higher of the paper's two accuracies, ReLU's and Fourier's.

    A data set is left out if this run changed its rows, as by another source file or test fraction.
    """
    study = next(study for study in _CAPTIONS if study in run.studies)
    config = run.provenance(study)["config"]
    return {
        name: max(mean for mean, _ in entries.values())
        for name, entries in TABLE_1.items()
        if _DATA_SETTINGS.isdisjoint(authors.changes(config, name, "relu"))
    }
