"""The four claims of the paper's section 6, judged from the results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from randfeat._presentation import intervals
from randfeat._presentation.intervals import Verdict, all_of
from randfeat._presentation.table import TextTable
from randfeat._studies.paper import printed
from randfeat._studies.paper.differences import NEAR_BEST, accuracy_gap, good_decades
from randfeat._studies.paper.results import Results, rows_of
from randfeat._studies.verdicts.settings import MORE_TRIALS, NO_ZEROS, SHORT_FITS

SIMILAR = 0.03
#: Where ReLU's accuracy less Fourier's must lie for each of the paper's words to be right.
REGIONS = {"better": (0, np.inf), "similar": (-SIMILAR, SIMILAR), "worse": (-np.inf, 0)}
_PAIR = ("relu", "fourier")
_TIMES = ("train_cpu_seconds", "test_cpu_seconds")
_ARMS = ("no zeros", "Fourier")


@dataclass(frozen=True)
class Claim:
    topic: str
    statement: str
    verdict: Verdict
    #: The evidence in a line.
    basis: str
    #: How it is measured and judged.
    method: str
    evidence: TextTable


def judge(
    results: Results, more_trials: pd.DataFrame | None, short_fits: pd.DataFrame | None
) -> list[Claim]:
    trials = pd.concat([results.trials[MORE_TRIALS], more_trials])
    fits = pd.DataFrame(short_fits, columns=SHORT_FITS)
    return [_accuracy(trials), _sensitivity(results), _speed(fits, results), _zeros(fits)]


def _accuracy(trials: pd.DataFrame) -> Claim:
    rows, verdicts = [], {}
    for name, word in printed.RANKINGS.items():
        gap = accuracy_gap(trials, name, *_PAIR)
        verdicts[name] = gap.verdict(*REGIONS[word])
        count = len(rows_of(trials, name, "relu"))
        rows.append([name, word, str(count), gap.text("+.3f"), verdicts[name]])
    return Claim(
        "accuracy",
        "ReLU is more accurate on adult and MNIST, similar on sine, square and checkboard, "
        "and worse on strips and covtype.",
        all_of(verdicts.values()),
        f"{_by_verdict(verdicts)} That is at the cells that this seed's search chose.",
        "The difference in mean test accuracy, with Welch's interval over Table 1's trials and, on "
        f"the synthetic sets, many further ones. Similar means within {SIMILAR}. The interval "
        "covers the draw of features and the order of training, so the verdict is for this seed's "
        "data and chosen cells. The ablations repeat the synthetic sets under other master seeds.",
        TextTable(["dataset", "the paper: ReLU is", "trials", "ReLU − Fourier", "verdict"], rows),
    )


def _sensitivity(results: Results) -> Claim:
    rows, gaps = [], []
    for name in printed.TABLE_1:
        widths = [good_decades(rows_of(results.screen, name, method)) for method in _PAIR]
        gap = intervals.difference(*widths)
        means = [f"{w.mean():.1f}" if len(w) else "" for w in widths]
        rows.append([name, *means, gap.text("+.1f"), gap.verdict(above=0)])
        gaps += [gap.estimate] * bool(np.isfinite(gap.estimate))
    overall = intervals.mean(gaps)
    return Claim(
        "sensitivity to the bandwidth",
        "Fourier features are more sensitive to the bandwidth.",
        overall.verdict(above=0) if len(gaps) == len(rows) else "undecided",
        f"Decades of γ by which ReLU's good range is wider: {overall.text('+.1f')}, "
        f"the mean over {len(gaps)} of the {len(rows)} sets.",
        f"A method's good range is the decades of γ that score within {NEAR_BEST} of its best, "
        "counted in each fold at the rates of Figure 1. The grid's ends cut a range short. "
        "The paper makes the claim in general, so the verdict is on the mean difference, with "
        "Student's interval over the sets; a row's own interval is over its folds.",
        TextTable(["dataset", "ReLU", "Fourier", "ReLU − Fourier", "verdict"], rows),
    )


def _speed(fits: pd.DataFrame, results: Results) -> Claim:
    rows, verdicts = [], {}
    for name in printed.TABLE_1:
        ratios = [intervals.ratio(*_paired(fits, name, "round", c, *_PAIR)) for c in _TIMES]
        verdicts[name] = all_of(ratio.verdict(below=1) for ratio in ratios)
        full = intervals.ratio(*_paired(results.trials, name, "trial", _TIMES[0], *_PAIR))
        overlap = ratios[0].low <= full.high and full.low <= ratios[0].high
        said = "" if np.isnan(full.low + ratios[0].low) else "yes" if overlap else "no"
        texts = [ratio.text(".3f") for ratio in ratios]
        rows.append([name, *texts, verdicts[name], full.text(".3f"), said])
    header = ["dataset", "training", "prediction", "verdict"]
    return Claim(
        "speed",
        "ReLU always trains and predicts faster.",
        all_of(verdicts.values()),
        _by_verdict(verdicts),
        "ReLU's CPU time over Fourier's, in many rounds of short fits on random rows of each set, "
        "run in random order: the geometric mean, with Student's interval on the logarithms. Both "
        "ratios must lie below 1 on every set. The methods differ only in the cost of a cosine, "
        "so the ratios depend on its speed. The last columns set the short fits beside the full "
        "ones of Table 2, which also draw their features and shuffle their rows.",
        TextTable([*header, "training, in Table 2", "the intervals overlap"], rows),
    )


def _zeros(fits: pd.DataFrame) -> Claim:
    def times(column: str, *names: str) -> np.ndarray:
        """(3, rounds): the times of ReLU, Fourier, and ReLU without zeros."""
        return np.hstack([_paired(fits, name, "round", column, *_PAIR, NO_ZEROS) for name in names])

    def slower(column: str, *names: str) -> list[str]:
        relu, fourier, dense = times(column, *names)
        return [intervals.ratio(other, relu).text(".3f") for other in (dense, fourier)]

    rows, sets = [], list(printed.TABLE_1)
    for name in sets:
        shares = [rows_of(fits, name, m)["nonzero_fraction"].mean() for m in ("relu", NO_ZEROS)]
        nonzero = "" if np.isnan(shares[0]) else "{:.2f} → {:.2f}".format(*shares)
        rows.append([name, nonzero, *(text for c in _TIMES for text in slower(c, name))])
    pooled = [times(column, *sets) for column in _TIMES]
    past_midpoint = [intervals.ratio(dense, np.sqrt(a * b)) for a, b, dense in pooled]
    complete = all(times(_TIMES[0], name).size for name in sets)
    dense, fourier = slower(_TIMES[0], *sets)
    arms = [f"{stage}: {arm} ÷ ReLU" for stage in ("training", "prediction") for arm in _ARMS]
    return Claim(
        "the cause of the speed",
        "That is mainly because half of ReLU's features are zero.",
        all_of(ratio.verdict(above=1) for ratio in past_midpoint) if complete else "undecided",
        f"Training time over ReLU's: without zeros {dense}, Fourier {fourier}.",
        "The same short fits, with a third: the same ReLU code, its biases raised until no feature "
        "is zero. If the zeros were the main cause, it would lose more than half of ReLU's lead, "
        "and so take longer than the geometric mean of ReLU and Fourier. Over all the sets' "
        f"rounds, its time over that mean is {past_midpoint[0].text('.3f')} in training and "
        f"{past_midpoint[1].text('.3f')} in prediction; the claim needs both above 1. This judges "
        "dense matrix products, which both the authors' code and ours use.",
        TextTable(["dataset", "non-zero features", *arms], rows),
    )


def _paired(rows: pd.DataFrame, name: str, by: str, column: str, *methods: str) -> np.ndarray:
    """Each method's values on a set, in the rounds or trials that all of them ran."""
    wide = rows[rows["dataset"] == name].pivot(index=by, columns="method", values=column)
    return wide.reindex(columns=list(methods)).dropna().to_numpy(dtype=float).T


def _by_verdict(verdicts: dict[str, Verdict]) -> str:
    parts = [f"Holds on {list(verdicts.values()).count('holds')} of {len(verdicts)} sets"]
    for verdict, words in (("does not hold", "fails on"), ("undecided", "undecided on")):
        if names := [name for name, given in verdicts.items() if given == verdict]:
            parts.append(f"{words} {', '.join(names)}")
    return "; ".join(parts) + "."
