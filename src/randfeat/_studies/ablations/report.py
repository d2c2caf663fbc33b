"""The ablations' section of the report."""

from collections.abc import Callable, Iterator

import pandas as pd

from randfeat._presentation import intervals
from randfeat._presentation.prose import listed
from randfeat._presentation.table import TextTable
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import printed
from randfeat._studies.paper.tables import summary
from randfeat._studies.verdicts.claims import REGIONS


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
        change = intervals.mean((ours - accuracy.get(("protocol", method, name), ours)).dropna())
        return summary(ours) + ("*" if change.low > 0 or change.high < 0 else "")

    order = {name: i for i, name in enumerate(dict.fromkeys(["protocol", *rows["variant"]]))}
    pairs = sorted({key[:2] for key in accuracy}, key=lambda pair: (pair[1], order[pair[0]]))
    body = [[label(m), v, *(cell(v, m, name) for name in names)] for v, m in pairs]
    return TextTable(["method", "variant", *names], body)


def _means_by_seed(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each of the paper's sets with both its methods: mean accuracy by seed and method."""
    for name, trials in rows.groupby("dataset", sort=False):
        by_seed = trials.groupby(["seed", "method"])["accuracy"]
        means = by_seed.agg(lambda values: values.mean(skipna=False)).unstack()
        if name in printed.RANKINGS and {"relu", "fourier"} <= set(means):
            yield str(name), means


def _bearing_out(name: str, means: pd.DataFrame) -> pd.Series:
    """For each seed, whether the gap is what the paper says."""
    gaps, region = means["relu"] - means["fourier"], REGIONS[printed.RANKINGS[name]]
    return gaps.between(*region, inclusive="neither")


def findings(run: RunFolder) -> list[str]:
    sets = _means_by_seed(run.rows("seeds.csv"))
    holds = pd.DataFrame({name: _bearing_out(name, means) for name, means in sets})
    if run.paper.changes or holds.all(axis=None):
        return []
    where = listed(f"{count} on {name}" for name, count in holds.sum().items())
    return [
        f"The paper's ranking depends on the master seed. Of {len(holds)} seeds, those that bear "
        f"it out number {where}. On all of these sets at once, {holds.all(axis=1).sum()} do."
    ]


def seeds(rows: pd.DataFrame) -> TextTable:
    """How Table 1's rows, and the paper's word on each, fare under other master seeds."""
    body = []
    for name, means in _means_by_seed(rows):
        word, gap = printed.RANKINGS[name], intervals.mean(means["relu"] - means["fourier"])
        agreeing = [
            (means[method] - mean).abs().le(printed.tolerance(deviation)).sum()
            for method, (mean, deviation) in printed.TABLE_1[name].items()
        ]
        body.append(
            [
                name,
                summary(means["fourier"]),
                summary(means["relu"]),
                f"{agreeing[0]} and {agreeing[1]} of {len(means)}",
                gap.text("+.3f"),
                f"{word}: {gap.verdict(*REGIONS[word])}",
                f"{_bearing_out(name, means).sum()} of {len(means)}",
            ]
        )
    header = ["dataset", "Fourier", "ReLU", "seeds that agree with Table 1", "ReLU − Fourier"]
    return TextTable([*header, "the paper's word", "seeds that bear it out"], body)


def timing(rows: pd.DataFrame, label: Callable[[str], str]) -> TextTable:
    """The time and accuracy of full fits with each activation."""
    columns = ("nonzero_fraction", "train_cpu_seconds", "accuracy")
    body = [
        [name, label(method), *(summary(trials[column]) for column in columns)]
        for (name, method), trials in rows.groupby(["dataset", "method"], sort=False)
    ]
    header = ["dataset", "activation", "non-zero features", "CPU seconds", "accuracy"]
    return TextTable(header, body)


def section(run: RunFolder) -> str:
    return f"""\
## Ablations

Test accuracy when one choice of the protocol changes. The synthetic sets are screened anew for
each variant, while a real set keeps the protocol's cell. A star marks a difference from the
protocol whose interval, over paired trials, excludes zero. On a synthetic set, part of it may be
the screen's luck in choosing a cell. An empty cell is a variant that does not touch that set.

{variants(run.rows("ablations.csv"), run.label).markdown()}
### Other master seeds

The synthetic rows of Table 1, each time from new points, a new screen and new trials. The figures
are the mean(standard deviation) over seeds of a seed's mean accuracy. Claim 1 is judged for one
seed, and this shows how far it carries to others.

{seeds(run.rows("seeds.csv")).markdown()}
### Activations without zeros

Full fits at ReLU's cell, timed in turns with ReLU and Fourier features.

{timing(run.rows("timing.csv"), run.label).markdown()}"""
