"""The ablations' tables."""

import pandas as pd

from randfeat._reporting import intervals, paper
from randfeat._reporting.claims import REGIONS
from randfeat._reporting.grid import Grid
from randfeat._reporting.tables import label, summary


def variants(rows: pd.DataFrame) -> Grid:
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
    return Grid(["method", "variant", *names], body)


def seeds(rows: pd.DataFrame) -> Grid:
    """How Table 1's rows, and the paper's word on each, fare under other master seeds."""
    body = []
    for name, trials in rows.groupby("dataset", sort=False):
        means = trials.groupby(["seed", "method"])["accuracy"].mean(skipna=False).unstack()
        if name not in paper.RANKINGS or not {"relu", "fourier"} <= set(means):
            continue
        word, gaps = paper.RANKINGS[name], means["relu"] - means["fourier"]
        gap = intervals.mean(gaps)
        agreeing = [
            (means[method] - mean).abs().le(paper.tolerance(deviation)).sum()
            for method, (mean, deviation) in paper.TABLE_1[name].items()
        ]
        body.append(
            [
                name,
                summary(means["fourier"]),
                summary(means["relu"]),
                f"{agreeing[0]} and {agreeing[1]} of {len(means)}",
                gap.text("+.3f"),
                f"{word}: {gap.verdict(*REGIONS[word])}",
                f"{gaps.between(*REGIONS[word], inclusive='neither').sum()} of {len(means)}",
            ]
        )
    header = ["dataset", "Fourier", "ReLU", "seeds that agree with Table 1", "ReLU − Fourier"]
    return Grid([*header, "the paper's word", "seeds that bear it out"], body)
