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
        "Test accuracy with a converged solver, suitable scaling, and features drawn with an eye "
        "on the data. No inner weight is trained by gradient. Our N features are selected from "
        "`pool` "
        'times as many candidates. Every choice, also that of the family for the column "Ours", is '
        "made on training data alone. The peers are scikit-learn's. Each method is tuned once, on "
        "one split, so these figures show what it reached and do not rank the methods."
    ),
    "tuned_wide": "The same with more features.",
}
#: The settings that decide a set's rows.
_OF_THE_DATA = {"points", "cells", "test_fraction", "max_rows", "source", "file", "idx"}
_PAPER = "Paper's best"


def table(rows: pd.DataFrame, papers: Mapping[str, float]) -> TextTable:
    """For each set, the mean accuracies at its largest N, beside any best accuracy of the paper's.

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
        lines.append(
            [name, f"{widest:,}", f"{papers[name]:.3f}" if name in papers else "", ours, *cells]
        )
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
        'One fit of `features="auto"` each. The times include all tuning. Besides the number of '
        "features, that chooses a bandwidth for each column, by gradient descent."
    )
    return TextTable(header, lines, caption)


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    for study, caption in _CAPTIONS.items():
        if (rows := run.table(f"{study}.csv")) is not None:
            own, means = run.provenance(study)["config"][study], table(rows, _papers_best(run))
            header = [*means.header, "pool", "boosting's most rounds"]
            lines = []
            for line in means.rows:
                settings = own["datasets"][line[0]]
                rounds = own["boosting_rounds"] if "boosting" in settings["methods"] else ""
                lines.append([*line, str(settings["pool"]), str(rounds)])
            yield TextTable(header, lines, caption)
    if (rows := run.table("tuned.csv")) is not None and len(rows):
        yield from (auto_table(rows), "tuned")


def draw(run: RunFolder) -> None:
    """For each set, accuracy against N, and beside it accuracy against training time."""
    rows = pd.concat(run.table(f"{study}.csv") for study in _CAPTIONS)
    rows = rows[rows["method"] != AUTO]
    sets, labels = list(rows.groupby("dataset", sort=False)), _labels(rows)
    file, empty = run.figure_file("tuned"), "None of the tuned track's sets was run."
    with file.panels(2 * len(sets), 4, (2.6, 2.1), empty, in_twos=True) as axes:
        for (name, own), by_size, by_time in zip(sets, axes[::2], axes[1::2], strict=True):
            _draw_set(by_size, by_time, name, own, labels, _papers_best(run).get(name))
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
        if papers_best:
            ax.axhline(papers_best, color="0.55", linewidth=0.8, label=_PAPER)
        ax.set_title(name, parse_math=False)
        ax.set_xlabel(text)
        log_ticks(ax)
    by_size.set_ylabel("test accuracy")
    by_size.set_xticks(sorted(set(rows["n_features"]) - {0}))


def _labels(rows: pd.DataFrame) -> dict[str, str]:
    known = {name: label(name) for name in FAMILIES} | PEERS
    return {method: text for method, text in known.items() if method in set(rows["method"])}


def _papers_best(run: RunFolder) -> dict[str, float]:
    """The paper's better accuracy on each set that is here as the paper had it."""
    study = next(study for study in _CAPTIONS if study in run.studies)
    config = run.provenance(study)["config"]
    return {
        name: max(mean for mean, _ in cells.values())
        for name, cells in TABLE_1.items()
        if _OF_THE_DATA.isdisjoint(authors.changes(config, name, "relu"))
    }
