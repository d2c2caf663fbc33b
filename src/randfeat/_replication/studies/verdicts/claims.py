"""Judge the four claims of the paper's section 6 from a run's results.

The claims compare ReLU with Fourier features in (1) accuracy, (2) sensitivity to the bandwidth and
(3) speed, and (4) attribute ReLU's speed to its zeros. A claim holds if a 95% confidence interval
lies wholly where the claim says, does not hold if the interval lies wholly outside, and is
otherwise undecided. Each table of evidence has a row for each data set that ran, but only the data
sets that ran with the paper's settings get a verdict.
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
#: What the table of claim 4 compares with ReLU, as its headings name them.
_RIVALS = ("no zeros", "Fourier")


@dataclass(frozen=True)
class Claim:
    """One claim of the paper, with our verdict on it and the evidence for that verdict."""

    statement: str
    verdict: Verdict
    #: A one-line summary of the evidence.
    basis: str
    #: A table whose caption says how the claim is measured and judged.
    evidence: TextTable
    #: Any limit on what the verdict applies to. It is shown wherever the verdict is.
    scope: str = ""


def judge(
    results: Results,
    more_trials: pd.DataFrame | None,
    short_fits: pd.DataFrame | None,
    runs: pd.DataFrame | None = None,
) -> list[Claim]:
    """Judge the paper's four claims about ReLU and Fourier features, in the paper's order.

    `results` is the main experiment. `more_trials` holds additional trials for claim 1 (accuracy),
    and `short_fits` the timings for claims 3 and 4 (speed); either is None if it was not run.
    `runs` is the table seeds.csv, which repeats the whole experiment under several seeds. If it is
    given, claim 1 is judged on it instead of on the trials of a single run.
    """
    trials = pd.concat([results.trials[MORE_TRIALS], more_trials])
    fits, judged = pd.DataFrame(short_fits, columns=SHORT_FITS), results.sets_as_in_the_paper
    return [
        _accuracy(trials, runs, judged),
        _sensitivity(results.screen, judged),
        _speed(fits, results.trials, judged),
        _zeros(fits, judged),
    ]


def on_the_papers_word(gap: Interval, name: str) -> Verdict:
    """Judge whether a measured gap supports the paper's ranking on the data set `name`.

    `gap` is a confidence interval for ReLU's accuracy minus Fourier's. The paper calls ReLU
    "better", "similar" or "worse" on each data set. We take these words to mean a gap above, within
    or below ± the sum of the two standard deviations that the paper prints.
    """
    margin = printed.similar_within(name)
    regions = {
        "better": (margin, np.inf),
        "similar": (-margin, margin),
        "worse": (-np.inf, -margin),
    }
    return gap.verdict(*regions[printed.RANKINGS[name]])


def _accuracy(trials: pd.DataFrame, runs: pd.DataFrame | None, judged: Sequence[str]) -> Claim:
    """Judge claim 1: on each data set, ReLU's accuracy ranks against Fourier's as the paper says.

    The gap is estimated from `runs` (whole experiments under several seeds) if they are given, and
    otherwise from the `trials` of one run. Only the data sets in `judged` get a verdict.
    """
    rows, verdicts = [], {}
    for name in _with_both(trials if runs is None else runs):
        if runs is None:
            gap, count = accuracy_gap(trials, name, *_PAIR), len(rows_of(trials, name, "relu"))
        else:
            gaps = run_means(runs, name)["gap"].dropna()
            gap, count = intervals.mean(gaps), len(gaps)
        papers_claim = ["", ""]
        if name in judged:
            papers_claim = [printed.RANKINGS[name], f"±{printed.similar_within(name):.3f}"]
            verdicts[name] = on_the_papers_word(gap, name)
        rows.append([name, *papers_claim, str(count), gap.text("+.4f"), verdicts.get(name, "")])
    if runs is None:
        unit, scope = "trials", "At this run's hyperparameters only"
        method = (
            "Welch's interval over Table 1's trials and, on the synthetic data sets, many "
            "further trials. The interval accounts for the random features and the order of "
            "training, so it applies only to this seed's data and chosen hyperparameters. Run "
            "the target `seeds` to account for the grid search too."
        )
    else:
        unit, scope = "runs", "Over whole runs"
        method = (
            "Student's interval over whole runs, each with its own seed, grid search and trials."
        )
    header = ["dataset", "the paper: ReLU is", "similar within", unit, "ReLU − Fourier", "verdict"]
    caption = (
        "**Claim 1, accuracy.** We count ReLU as similar to Fourier if the gap between their "
        "accuracies is within the sum of the two standard deviations that the paper prints, and "
        "as better or worse if it is beyond that. Applied to the paper's own means, this rule "
        "gives the paper's ranking on all seven data sets. The difference in mean test accuracy "
        f"has {method}"
    )
    verdict, sets = _on_every_set(verdicts)
    return Claim(
        "ReLU is more accurate on adult and MNIST, similar on sine, square and checkboard, "
        "and worse on strips and covtype.",
        verdict,
        f"{scope}, {sets}",
        TextTable(header, rows, caption),
        "judged on one grid search only" if runs is None else "",
    )


def sensitivity_gaps(screen: pd.DataFrame, names: Sequence[str]) -> tuple[Interval, Interval]:
    """Estimate how much wider ReLU's range of good bandwidths is than Fourier's.

    A range's width is the number of decades (powers of ten) of γ that score near the method's best
    in `screen`, the results of the grid search. Returns two confidence intervals for the mean
    difference over the data sets `names`. The first uses γ as on the axis of the paper's Figure 1.
    The second uses the γ of the paper's equation 3, which for ReLU alone is the square root of the
    first, and so halves ReLU's width.
    """
    widths = [[good_decades(rows_of(screen, name, m)).mean() for m in _PAIR] for name in names]
    relu, fourier = np.reshape(widths, (-1, 2)).T
    return intervals.mean(relu - fourier), intervals.mean(relu / 2 - fourier)


def _sensitivity(screen: pd.DataFrame, judged: Sequence[str]) -> Claim:
    """Judge claim 2: Fourier features are more sensitive to the bandwidth than ReLU features.

    `screen` holds the results of the grid search. Only the data sets in `judged` count towards the
    verdict.
    """
    rows, counted = [], []
    for name in _with_both(screen):
        widths = [good_decades(rows_of(screen, name, method)) for method in _PAIR]
        if np.isfinite((gap := intervals.difference(*widths)).estimate):
            verdict = gap.verdict(above=0) if name in judged else ""
            rows.append([name, *(f"{w.mean():.1f}" for w in widths), gap.text("+.1f"), verdict])
            if name in judged:
                counted.append(name)
    overall, by_equation_3 = sensitivity_gaps(screen, counted)
    caption = (
        "**Claim 2, sensitivity to the bandwidth.** A method's good range is the number of "
        f"decades (powers of ten) of γ at which its accuracy is within {NEAR_BEST} of its best. "
        "It is counted in each fold, at the learning rates of Figure 1, and the ends of the grid "
        "can cut it short. Each row's interval is over the folds. The claim is a general one, so "
        "it is judged on the mean difference, with Student's interval over the data sets. γ is "
        "that of Figure 1's axis, which scales the inputs alike for both methods. The γ of the "
        "paper's equation 3 would halve ReLU's range, and leave Fourier's as it is."
    )
    return Claim(
        "Fourier features are more sensitive to the bandwidth.",
        overall.verdict(above=0) if len(counted) == len(printed.TABLE_1) else "undecided",
        f"ReLU's good range minus Fourier's, in decades of γ: {overall.text('+.1f')}; "
        f"with equation 3's γ: {by_equation_3.text('+.1f')}; "
        f"data sets: {len(counted)} of {len(printed.TABLE_1)}",
        TextTable(["dataset", "ReLU", "Fourier", "ReLU − Fourier", "verdict"], rows, caption),
    )


def _speed(fits: pd.DataFrame, trials: pd.DataFrame, judged: Sequence[str]) -> Claim:
    """Judge claim 3: ReLU features train and predict faster than Fourier features everywhere.

    The verdict rests on `fits`, the many short timed fits, on the data sets in `judged`. The times
    of the full-size `trials` are shown beside them as a check.
    """
    rows, verdicts = [], {}
    for name in _with_both(fits):
        ratios = [intervals.ratio(*paired_times(fits, name, "round", c, *_PAIR)) for c in _TIMES]
        if name in judged:
            verdicts[name] = all_of(ratio.verdict(below=1) for ratio in ratios)
        full = intervals.ratio(*paired_times(trials, name, "trial", _TIMES[0], *_PAIR))
        short = ratios[0]
        if np.isnan(full.low + short.low):
            overlap = ""
        elif short.low <= full.high and full.low <= short.high:
            overlap = "yes"
        else:
            overlap = "no"
        texts = [ratio.text(".3f") for ratio in ratios]
        rows.append([name, *texts, verdicts.get(name, ""), full.text(".3f"), overlap])
    header = ["dataset", "training", "prediction", "verdict"]
    caption = (
        "**Claim 3, speed.** ReLU's CPU time divided by Fourier's, in many rounds of short fits "
        "on random rows of each data set, run in random order. Each entry is the geometric mean, "
        "with Student's interval on the logarithms. The claim needs both ratios to be below 1 on "
        "every data set. The methods differ only in the cost of a cosine, so the ratios depend "
        "on how fast the machine computes one. The last two columns compare the short fits with "
        "the full fits of Table 2, whose times also include drawing the features and shuffling "
        "the rows."
    )
    return Claim(
        "ReLU always trains and predicts faster.",
        *_on_every_set(verdicts),
        TextTable([*header, "training, in Table 2", "the intervals overlap"], rows, caption),
    )


def _zeros(fits: pd.DataFrame, judged: Sequence[str]) -> Claim:
    """Judge claim 4: ReLU is faster than Fourier mainly because half of its features are zero.

    `fits` holds short timed fits of ReLU, of Fourier, and of ReLU with biases so large that no
    feature is zero. If the zeros were the main cause, the third would take longer than the
    geometric mean of the first two. The verdict pools the rounds of the data sets in `judged`.
    """

    def times(column: str, *names: str) -> np.ndarray:
        """Return the times of ReLU, Fourier and ReLU without zeros, as an array (3, repetitions).

        `column` selects training or prediction time. The repetitions of the timing on all the data
        sets `names` are put side by side.
        """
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
    headings = [
        f"{stage}: {rival} ÷ ReLU" for stage in ("training", "prediction") for rival in _RIVALS
    ]
    caption = (
        "**Claim 4, the cause of the speed.** The short fits of claim 3 have a third method: the "
        "same ReLU code, with its biases raised until no feature is zero. If the zeros were the "
        "main cause of ReLU's speed, this method would lose more than half of ReLU's lead, and "
        "so take longer than the geometric mean of ReLU and Fourier. The claim needs that to "
        "hold over the rounds of all data sets together, in training and in prediction. This "
        "judges dense matrix products, which both the authors' code and ours use. The target "
        "`ablations` times sparse products."
    )
    return Claim(
        "That is mainly because half of ReLU's features are zero.",
        all_of(ratio.verdict(above=1) for ratio in past_midpoint) if complete else "undecided",
        "Time without zeros ÷ the geometric mean of ReLU and Fourier. "
        "Training: {}; prediction: {}".format(*(ratio.text(".3f") for ratio in past_midpoint)),
        TextTable(["dataset", "non-zero features", *headings], rows, caption),
    )


def _with_both(rows: pd.DataFrame) -> list[str]:
    """The names of the paper's data sets for which `rows` has both ReLU and Fourier results."""
    return [name for name in printed.TABLE_1 if all(len(rows_of(rows, name, m)) for m in _PAIR)]


def paired_times(rows: pd.DataFrame, name: str, by: str, column: str, *methods: str) -> np.ndarray:
    """Return several methods' times on the data set `name`, as an array (methods, repetitions).

    `rows` is a table of timed fits, and `column` is its column of times. `by` is the column that
    numbers the repetitions of the timing, "round" or "trial". A repetition is left out unless all
    of `methods` have a time in it.
    """
    wide = rows[rows["dataset"] == name].pivot(index=by, columns="method", values=column)
    return wide.reindex(columns=list(methods)).dropna().to_numpy(dtype=float).T


def _on_every_set(verdicts: Mapping[str, Verdict]) -> tuple[Verdict, str]:
    """Combine the verdicts on single data sets into one on all of the paper's data sets.

    A data set that `verdicts` lacks counts as undecided. Also returns a line of text that lists the
    data sets by their verdict.
    """
    sets: dict[str, list[str]] = {}
    for name in printed.TABLE_1:
        sets.setdefault(verdicts.get(name, "missing or changed"), []).append(name)
    overall = all_of(verdicts.get(name, "undecided") for name in printed.TABLE_1)
    return overall, "; ".join(f"{word}: {', '.join(names)}" for word, names in sets.items())
