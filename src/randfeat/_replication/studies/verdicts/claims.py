"""The four claims of the paper's section 6, judged from the results.

The evidence has a row for each set that ran. Only those with the paper's settings get a verdict.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.paper import printed
from randfeat._replication.studies.paper.differences import NEAR_BEST, accuracy_gap, good_decades
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._replication.studies.seeds.runs import run_means
from randfeat._replication.studies.verdicts.settings import MORE_TRIALS, NO_ZEROS, SHORT_FITS
from randfeat._validation import intervals
from randfeat._validation.intervals import Interval, Verdict, all_of

_PAIR = ("relu", "fourier")
_TIMES = ("train_cpu_seconds", "test_cpu_seconds")
_ARMS = ("no zeros", "Fourier")


@dataclass(frozen=True)
class Claim:
    statement: str
    verdict: Verdict
    #: What the verdict rests on, in a line.
    basis: str
    #: Its caption says how the claim is measured and judged.
    evidence: TextTable
    #: Any limit on what the verdict applies to. It is shown wherever the verdict is.
    scope: str = ""


def judge(
    results: Results,
    more_trials: pd.DataFrame | None,
    short_fits: pd.DataFrame | None,
    runs: pd.DataFrame | None = None,
) -> list[Claim]:
    """With `runs`, the rows of `seeds`, claim 1 rests on those."""
    trials = pd.concat([results.trials[MORE_TRIALS], more_trials])
    fits, judged = pd.DataFrame(short_fits, columns=SHORT_FITS), results.sets_as_in_the_paper
    return [
        _accuracy(trials, runs, judged),
        _sensitivity(results.screen, judged),
        _speed(fits, results.trials, judged),
        _zeros(fits, judged),
    ]


def on_the_papers_word(gap: Interval, name: str) -> Verdict:
    """Whether ReLU's accuracy less Fourier's on a set lies where the paper's word puts it."""
    margin = printed.similar_within(name)
    regions = {
        "better": (margin, np.inf),
        "similar": (-margin, margin),
        "worse": (-np.inf, -margin),
    }
    return gap.verdict(*regions[printed.RANKINGS[name]])


def _accuracy(trials: pd.DataFrame, runs: pd.DataFrame | None, judged: Sequence[str]) -> Claim:
    rows, verdicts = [], {}
    for name in _with_both(trials if runs is None else runs):
        if runs is None:
            gap, count = accuracy_gap(trials, name, *_PAIR), len(rows_of(trials, name, "relu"))
        else:
            gaps = run_means(runs, name)["gap"].dropna()
            gap, count = intervals.mean(gaps), len(gaps)
        said = ["", ""]
        if name in judged:
            said = [printed.RANKINGS[name], f"±{printed.similar_within(name):.3f}"]
            verdicts[name] = on_the_papers_word(gap, name)
        rows.append([name, *said, str(count), gap.text("+.4f"), verdicts.get(name, "")])
    if runs is None:
        unit, covered = "trials", "At this run's cells only"
        method = (
            "Welch's interval over Table 1's trials and, on the synthetic sets, many further ones. "
            "It covers the draw of features and the order of training, so it speaks for this "
            "seed's data and chosen cells only. The target `seeds` covers the search too."
        )
    else:
        unit, covered = "runs", "Over whole runs"
        method = "Student's interval over whole runs, each with its own seed, search and trials."
    header = ["dataset", "the paper: ReLU is", "similar within", unit, "ReLU − Fourier", "verdict"]
    caption = (
        "**Claim 1, accuracy.** Similar means a gap within the sum of the paper's two printed "
        "deviations, and better or worse one beyond it. On the paper's own means that rule gives "
        f"all seven of its words. The difference in mean test accuracy has {method}"
    )
    verdict, sets = _on_every_set(verdicts)
    return Claim(
        "ReLU is more accurate on adult and MNIST, similar on sine, square and checkboard, "
        "and worse on strips and covtype.",
        verdict,
        f"{covered}, {sets}",
        TextTable(header, rows, caption),
        "judged on one grid search only" if runs is None else "",
    )


def sensitivity_gaps(screen: pd.DataFrame, names: Sequence[str]) -> tuple[Interval, Interval]:
    """ReLU's good decades less Fourier's, over those sets: on Figure 1's axis, and on equation 3's.

    Equation 3's γ is the square root of ours for ReLU alone, which halves its decades.
    """
    widths = [[good_decades(rows_of(screen, name, m)).mean() for m in _PAIR] for name in names]
    relu, fourier = np.reshape(widths, (-1, 2)).T
    return intervals.mean(relu - fourier), intervals.mean(relu / 2 - fourier)


def _sensitivity(screen: pd.DataFrame, judged: Sequence[str]) -> Claim:
    rows, counted = [], []
    for name in _with_both(screen):
        widths = [good_decades(rows_of(screen, name, method)) for method in _PAIR]
        if np.isfinite((gap := intervals.difference(*widths)).estimate):
            verdict = gap.verdict(above=0) if name in judged else ""
            rows.append([name, *(f"{w.mean():.1f}" for w in widths), gap.text("+.1f"), verdict])
            counted += [name] * (name in judged)
    overall, by_equation_3 = sensitivity_gaps(screen, counted)
    caption = (
        "**Claim 2, sensitivity to the bandwidth.** A method's good range is the decades of γ that "
        f"score within {NEAR_BEST} of its best, counted in each fold at the rates of Figure 1. The "
        "grid's ends cut a range short. A row's interval is over its folds. The claim is a general "
        "one, so it is judged on the mean difference, with Student's interval over the sets. "
        "γ is that of Figure 1's axis, which stretches x alike for both methods. Equation 3's γ "
        "would halve ReLU's decades, and leave Fourier's as they are."
    )
    return Claim(
        "Fourier features are more sensitive to the bandwidth.",
        overall.verdict(above=0) if len(counted) == len(printed.TABLE_1) else "undecided",
        f"ReLU's good range less Fourier's, in decades of γ: {overall.text('+.1f')}; "
        f"with equation 3's γ: {by_equation_3.text('+.1f')}; "
        f"sets: {len(counted)} of {len(printed.TABLE_1)}",
        TextTable(["dataset", "ReLU", "Fourier", "ReLU − Fourier", "verdict"], rows, caption),
    )


def _speed(fits: pd.DataFrame, trials: pd.DataFrame, judged: Sequence[str]) -> Claim:
    rows, verdicts = [], {}
    for name in _with_both(fits):
        ratios = [intervals.ratio(*paired_times(fits, name, "round", c, *_PAIR)) for c in _TIMES]
        if name in judged:
            verdicts[name] = all_of(ratio.verdict(below=1) for ratio in ratios)
        full = intervals.ratio(*paired_times(trials, name, "trial", _TIMES[0], *_PAIR))
        overlap = ratios[0].low <= full.high and full.low <= ratios[0].high
        said = "" if np.isnan(full.low + ratios[0].low) else "yes" if overlap else "no"
        texts = [ratio.text(".3f") for ratio in ratios]
        rows.append([name, *texts, verdicts.get(name, ""), full.text(".3f"), said])
    header = ["dataset", "training", "prediction", "verdict"]
    caption = (
        "**Claim 3, speed.** ReLU's CPU time over Fourier's, in many rounds of short fits on "
        "random rows of each set, run in random order: the geometric mean, with Student's interval "
        "on the logarithms. The claim needs both ratios below 1 on every set. The methods differ "
        "only in the cost of a cosine, so the ratios depend on its speed. The last columns set the "
        "short fits beside the full ones of Table 2, which also draw their features and shuffle "
        "their rows."
    )
    return Claim(
        "ReLU always trains and predicts faster.",
        *_on_every_set(verdicts),
        TextTable([*header, "training, in Table 2", "the intervals overlap"], rows, caption),
    )


def _zeros(fits: pd.DataFrame, judged: Sequence[str]) -> Claim:
    def times(column: str, *names: str) -> np.ndarray:
        """(3, rounds): the times of ReLU, Fourier, and ReLU without zeros."""
        rounds = [paired_times(fits, name, "round", column, *_PAIR, NO_ZEROS) for name in names]
        return np.hstack([np.empty((3, 0)), *rounds])

    rows = []
    for name in _with_both(fits):
        shares = [rows_of(fits, name, m)["nonzero_fraction"].mean() for m in ("relu", NO_ZEROS)]
        rows.append([name, "{:.2f} → {:.2f}".format(*shares)])
        for relu, fourier, dense in (times(column, name) for column in _TIMES):
            rows[-1] += [intervals.ratio(other, relu).text(".3f") for other in (dense, fourier)]
    pooled = [times(column, *judged) for column in _TIMES]
    past_midpoint = [intervals.ratio(dense, np.sqrt(a * b)) for a, b, dense in pooled]
    complete = set(printed.TABLE_1) <= set(judged) & set(fits["dataset"])
    arms = [f"{stage}: {arm} ÷ ReLU" for stage in ("training", "prediction") for arm in _ARMS]
    caption = (
        "**Claim 4, the cause of the speed.** The same short fits, with a third: the same ReLU "
        "code, its biases raised until no feature is zero. If the zeros were the main cause, it "
        "would lose more than half of ReLU's lead, and so take longer than the geometric mean of "
        "ReLU and Fourier. The claim needs that over all the sets' rounds, in training and in "
        "prediction. This judges dense matrix products, which both the authors' code and ours "
        "use. The target `ablations` times sparse ones."
    )
    return Claim(
        "That is mainly because half of ReLU's features are zero.",
        all_of(ratio.verdict(above=1) for ratio in past_midpoint) if complete else "undecided",
        "Time without zeros ÷ the geometric mean of ReLU and Fourier. "
        "Training: {}; prediction: {}".format(*(ratio.text(".3f") for ratio in past_midpoint)),
        TextTable(["dataset", "non-zero features", *arms], rows, caption),
    )


def _with_both(rows: pd.DataFrame) -> list[str]:
    """The paper's sets on which both of its methods have rows."""
    return [name for name in printed.TABLE_1 if all(len(rows_of(rows, name, m)) for m in _PAIR)]


def paired_times(rows: pd.DataFrame, name: str, by: str, column: str, *methods: str) -> np.ndarray:
    """Each method's values on a set, in the rounds or trials that all of them ran."""
    wide = rows[rows["dataset"] == name].pivot(index=by, columns="method", values=column)
    return wide.reindex(columns=list(methods)).dropna().to_numpy(dtype=float).T


def _on_every_set(verdicts: Mapping[str, Verdict]) -> tuple[Verdict, str]:
    """The verdict on a claim about all of the paper's sets, and the sets under each verdict."""
    sets: dict[str, list[str]] = {}
    for name in printed.TABLE_1:
        sets.setdefault(verdicts.get(name, "missing or changed"), []).append(name)
    overall = all_of(verdicts.get(name, "undecided") for name in printed.TABLE_1)
    return overall, "; ".join(f"{word}: {', '.join(names)}" for word, names in sets.items())
