"""The ablations' section of the report."""

from collections.abc import Callable, Collection, Iterator

import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._protocol.settings import PAPER_METHODS
from randfeat._studies.ablations.variants import BASELINE
from randfeat._studies.folder import Exhibit, RunFolder
from randfeat._studies.paper import authors, printed
from randfeat._studies.paper.tables import summary
from randfeat._studies.verdicts.claims import REGIONS
from randfeat._validation import intervals

TITLE = "Ablations"


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    config, by_seed = run.provenance("ablations")["config"], run.rows("seeds.csv")
    unchanged = [
        name
        for name in printed.TABLE_1
        if not any(authors.changes(config, name, method) for method in PAPER_METHODS)
    ]
    yield variants(run.rows("ablations.csv"), run.label)
    yield seeds(by_seed, run.label)
    yield seeds_against_the_paper(by_seed, unchanged)
    yield timing(run.rows("timing.csv"), run.label)


def variants(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """Accuracy by variant and method. A star marks a change from the protocol beyond the noise."""
    names = list(rows["dataset"].unique())
    accuracy = dict(
        iter(rows.set_index("trial").groupby(["variant", "method", "dataset"])["accuracy"])
    )

    def cell(variant: str, method: str, name: str) -> str:
        if (ours := accuracy.get((variant, method, name))) is None:
            return ""
        # Trials with one number share their random draws, so they are compared in pairs.
        change = intervals.mean((ours - accuracy.get((BASELINE, method, name), ours)).dropna())
        return summary(ours) + ("*" if change.low > 0 or change.high < 0 else "")

    order = {name: i for i, name in enumerate(dict.fromkeys([BASELINE, *rows["variant"]]))}
    pairs = sorted({key[:2] for key in accuracy}, key=lambda pair: (pair[1], order[pair[0]]))
    body = [[label(m), v, *(cell(v, m, name) for name in names)] for v, m in pairs]
    caption = (
        "Test accuracy when one choice of the protocol changes. The sets under `screened` are "
        "screened anew for each variant, and the others keep the protocol's cell. A star marks a "
        "difference from the protocol whose interval, over paired trials, excludes zero; part of "
        "it may be the screen's luck. An empty cell is a variant that does not touch that set."
    )
    return TextTable(["method", "variant", *names], body, caption)


def _means_by_seed(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each set, the mean accuracy by seed and method."""
    for name, trials in rows.groupby("dataset", sort=False):
        by_seed = trials.groupby(["seed", "method"])["accuracy"]
        yield str(name), by_seed.agg(lambda values: values.mean(skipna=False)).unstack()


def seeds(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    methods = rows["method"].unique()
    body = [
        [name, str(len(means)), *(summary(means[method]) for method in methods)]
        for name, means in _means_by_seed(rows)
    ]
    caption = (
        "Table 1 under other master seeds, each with its own data, screen and trials: the "
        "mean(standard deviation) over seeds of a seed's mean accuracy."
    )
    return TextTable(["dataset", "seeds", *map(label, methods)], body, caption)


def seeds_against_the_paper(rows: pd.DataFrame, names: Collection[str]) -> TextTable:
    """How Table 1's rows of those sets, and the paper's word on each, fare under other seeds."""
    body, bearing_out = [], {}
    for name, means in _means_by_seed(rows):
        if name not in names or not set(PAPER_METHODS) <= set(means):
            continue
        word, gaps = printed.RANKINGS[name], means["relu"] - means["fourier"]
        bearing_out[name] = gaps.between(*REGIONS[word], inclusive="neither")
        agreeing = [
            _count((means[method] - mean).abs() <= printed.tolerance(deviation))
            for method, (mean, deviation) in printed.TABLE_1[name].items()
        ]
        gap = intervals.mean(gaps)
        verdict = f"{word}: {gap.verdict(*REGIONS[word])}"
        body.append([name, *agreeing, gap.text("+.3f"), verdict, _count(bearing_out[name])])
    if len(body) > 1:
        body.append(["all at once", "", "", "", "", _count(pd.DataFrame(bearing_out).all(axis=1))])
    header = ["dataset", "Fourier agrees", "ReLU agrees", "ReLU − Fourier", "the paper's word"]
    caption = "Under how many of those seeds a cell agrees with Table 1, and claim 1 is borne out."
    return TextTable([*header, "seeds that bear it out"], body, caption)


def _count(holds: pd.Series) -> str:
    return f"{holds.sum()} of {len(holds)}"


def timing(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """The time and accuracy of full fits with each activation."""
    columns = ("nonzero_fraction", "train_cpu_seconds", "accuracy")
    body = [
        [name, label(method), *(summary(trials[column]) for column in columns)]
        for (name, method), trials in rows.groupby(["dataset", "method"], sort=False)
    ]
    header = ["dataset", "activation", "non-zero features", "CPU seconds", "accuracy"]
    caption = "Full fits with activations that have no zeros, at ReLU's cell and timed in turns."
    return TextTable(header, body, caption)
