"""The four claims of the paper's section 6, judged from the results."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from randfeat._experiments.results import Results
from randfeat._reporting import intervals, paper
from randfeat._reporting.grid import Grid
from randfeat._reporting.intervals import Interval, Verdict, all_of
from randfeat._reporting.screen_figures import curves

SIMILAR = 0.03
NEAR_BEST = 0.02
#: Where ReLU's accuracy less Fourier's must lie for each of the paper's words to be right.
REGIONS = {"better": (0, np.inf), "similar": (-SIMILAR, SIMILAR), "worse": (-np.inf, 0)}
_REAL = {"adult", "mnist", "covtype"}
_PAIR = ("relu", "fourier")


@dataclass(frozen=True)
class Claim:
    statement: str
    verdict: Verdict
    #: The evidence in a line.
    basis: str
    #: How it is measured and judged.
    method: str
    evidence: Grid


def judge(results: Results, timing: pd.DataFrame | None) -> list[Claim]:
    return [_accuracy(results), _sensitivity(results), _speed(results), _sparsity(timing)]


def accuracy_gap(results: Results, name: str) -> Interval:
    """ReLU's test accuracy less Fourier's."""
    return intervals.difference(*(results.series(results.trials, name, m).accuracy for m in _PAIR))


def good_decades(screen: pd.DataFrame) -> np.ndarray:
    """For each fold of one set and method, the decades of γ that score near that fold's best."""
    folds = curves(screen)
    if len(folds) < 2:
        return np.array([])
    near = folds >= folds.max() - NEAR_BEST - 1e-9
    return np.gradient(folds.index.to_numpy()) @ near.to_numpy()


def _accuracy(results: Results) -> Claim:
    gaps = {name: accuracy_gap(results, name) for name in paper.RANKINGS}
    verdicts = {name: gaps[name].verdict(*REGIONS[word]) for name, word in paper.RANKINGS.items()}
    rows = [[n, word, gaps[n].text("+.3f"), verdicts[n]] for n, word in paper.RANKINGS.items()]
    return Claim(
        "ReLU is more accurate on adult and MNIST, similar on sine, square and checkboard, "
        "and worse on strips and covtype.",
        all_of(verdicts.values()),
        _by_verdict(verdicts),
        f"The difference in mean test accuracy, with Welch's interval over the trials. Similar "
        f"means within {SIMILAR}. The interval covers the draw of features and the order of "
        "training, not the sample or the screen's choice; the ablation over master seeds does.",
        Grid(["dataset", "the paper: ReLU is", "ReLU − Fourier", "verdict"], rows),
    )


def _sensitivity(results: Results) -> Claim:
    rows, gaps = [], []
    for name in paper.TABLE_1:
        screens = [results.series(results.screen, name, method) for method in _PAIR]
        widths = [np.array([]) if s.empty else good_decades(s) for s in screens]
        gap = intervals.difference(*widths)
        means = [f"{w.mean():.1f}" if len(w) else "" for w in widths]
        rows.append([name, *means, gap.text("+.1f"), gap.verdict(above=0)])
        gaps += [gap.estimate] * bool(np.isfinite(gap.estimate))
    overall = intervals.mean(gaps)
    return Claim(
        "Fourier features are more sensitive to the bandwidth.",
        overall.verdict(above=0) if len(gaps) == len(rows) else "undecided",
        f"Decades of γ by which ReLU's good range is wider: {overall.text('+.1f')}, "
        f"over {len(gaps)} of the {len(rows)} sets.",
        f"A method's good range is the decades of γ that score within {NEAR_BEST} of its best, "
        "counted in each fold at the rates of Figure 1. The grid's ends cut a range short. "
        "The paper makes the claim in general, so the verdict is on the mean difference, with "
        "Student's interval over the sets; a row's own interval is over its folds.",
        Grid(["dataset", "ReLU", "Fourier", "ReLU − Fourier", "verdict"], rows),
    )


def _speed(results: Results) -> Claim:
    rows, verdicts = [], {}
    for name in paper.TABLE_1:
        trials = results.trials[results.trials["dataset"] == name]
        ratios = [
            intervals.ratio(*_paired(trials, column, *_PAIR))
            for column in ("train_cpu_seconds", "test_cpu_seconds")
        ]
        verdicts[name] = all_of(ratio.verdict(below=1) for ratio in ratios)
        rows.append([name, *(ratio.text(".2f") for ratio in ratios), verdicts[name]])
    return Claim(
        "ReLU always trains and predicts faster.",
        all_of(verdicts.values()),
        _by_verdict(verdicts),
        "ReLU's CPU time over Fourier's in trials run back to back: the geometric mean, with "
        "Student's interval on the logarithms. Both ratios must lie below 1 on every set. "
        "The methods differ only in the cost of a cosine, so the ratios depend on its speed.",
        Grid(["dataset", "training", "prediction", "verdict"], rows),
    )


def _sparsity(timing: pd.DataFrame | None) -> Claim:
    rows, timed = [], {}
    for name, trials in [] if timing is None else timing.groupby("dataset", sort=False):
        dense = [method for method in trials["method"].unique() if method not in _PAIR]
        relu, fourier, *others = _paired(trials, "train_cpu_seconds", *_PAIR, *dense)
        if not (dense and len(relu)):
            continue
        timed[name] = relu, fourier, np.exp(np.mean(np.log(others), axis=0))
        nonzero = trials.groupby("method")["nonzero_fraction"].mean()
        for method, other in zip(dense, others, strict=True):
            slower = (intervals.ratio(times, relu).text(".2f") for times in (other, fourier))
            rows.append([name, method, f"{nonzero['relu']:.2f} → {nonzero[method]:.2f}", *slower])
    relu, fourier, other = np.hstack([np.empty((3, 0)), *timed.values()])
    past_midpoint = intervals.ratio(other, np.sqrt(relu * fourier))
    basis = (
        f"An activation without zeros takes {intervals.ratio(other, relu).text('.2f')} times "
        f"ReLU's time, and Fourier {intervals.ratio(fourier, relu).text('.2f')}. Against the "
        f"midpoint of ReLU and Fourier, where the claim needs more than 1, that is "
        f"{past_midpoint.text('.2f')}."
    )
    header = ["dataset", "activation", "non-zero", "its time ÷ ReLU's", "Fourier's ÷ ReLU's"]
    return Claim(
        "That is mainly because half of ReLU's features are zero.",
        past_midpoint.verdict(above=1) if set(timed) >= _REAL else "undecided",
        basis if timed else "This needs the timing study of `snakemake ablations`.",
        "Leaky ReLU and the absolute value are as cheap to compute as ReLU but have no zeros. If "
        "the zeros were the main cause, these two would lose more than half of ReLU's lead in "
        "training time, and so take longer than the geometric mean of ReLU and Fourier. The "
        "interval is Student's, on the logarithms, over the trials of the three real sets. This "
        "judges dense matrix products, which both the authors' code and ours use.",
        Grid(header, rows),
    )


def _paired(trials: pd.DataFrame, column: str, *methods: str) -> list[np.ndarray]:
    """Each method's values, in the trials that all of them ran."""
    wide = trials.pivot(index="trial", columns="method", values=column)
    wide = wide.reindex(columns=list(methods)).dropna()
    return [wide[method].to_numpy(dtype=float) for method in methods]


def _by_verdict(verdicts: dict[str, Verdict]) -> str:
    def names(verdict: Verdict) -> Iterable[str]:
        return (name for name, given in verdicts.items() if given == verdict)

    counts = Counter(verdicts.values())
    parts = [f"Holds on {counts['holds']} of {len(verdicts)} sets"]
    parts += [f"fails on {', '.join(names('does not hold'))}"] * bool(counts["does not hold"])
    parts += [f"undecided on {', '.join(names('undecided'))}"] * bool(counts["undecided"])
    return "; ".join(parts) + "."
