"""The intervals and the verdicts: against SciPy, and by seeded simulation."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit

from benchmarks import verdicts as simulated
from randfeat import compare_features
from randfeat._comparison.differences import paired, ranks, signed_rank_test, with_verdicts
from randfeat._validation.intervals import Estimate
from randfeat._validation.splits import Split, given_repeats

AXES = ["dataset", "method", "n_components", "repeat", "draw"]
pytestmark = pytest.mark.filterwarnings("ignore:.*widen the grid")


def rows(scores, overlap=0.0, step=0.0):
    """The table of scores (sets, methods, sizes, repeats, draws)."""
    index = pd.MultiIndex.from_product(map(range, scores.shape), names=AXES)
    known = {"score": scores.ravel(), "overlap": overlap, "step": step, "groups": np.inf}
    return pd.DataFrame(known, index).reset_index()


def table(scores, within=(), risk=0.05, **known):
    return paired(rows(scores, **known), [(m, 0) for m in range(1, scores.shape[1])], within, risk)


def test_an_interval_is_student_s_widened_for_the_table_and_for_shared_rows():
    scores = np.random.default_rng(1).normal(size=(1, 3, 2, 10, 1))
    theirs = stats.ttest_rel(*scores[0, 1::-1, 0, :, 0]).confidence_interval(1 - 0.05 / 4)
    assert tuple(table(scores, ["n_components"]).loc[0, ["low", "high"]]) == pytest.approx(theirs)
    wider = table(scores, ["n_components"], overlap=0.25).eval("high - low")[0]
    assert wider == pytest.approx((theirs.high - theirs.low) * np.sqrt(1 + 10 * 0.25))


def test_the_overall_interval_is_that_of_the_means_over_sizes_and_draws():
    scores = np.random.default_rng(1).normal(size=(1, 3, 2, 10, 3))
    theirs = stats.ttest_rel(*scores[0, 1::-1].mean(axis=(1, 3))).confidence_interval(0.95)
    assert tuple(table(scores, risk=0.1).loc[0, ["low", "high"]]) == pytest.approx(theirs)


def test_two_sets_pool_as_welch_s_test_does():
    scores = np.random.default_rng(1).normal(size=(2, 2, 1, 10, 1))
    scores[1] *= 3
    first, second = np.diff(scores, axis=1).reshape(2, 10)
    theirs = stats.ttest_ind(first / 2, -second / 2, equal_var=False).confidence_interval()
    assert tuple(table(scores).loc[0, ["low", "high"]]) == pytest.approx(theirs)


def test_shared_rows_widen_only_the_splits_part():
    rng = np.random.default_rng(0)
    of_draws = rng.normal(size=(1, 2, 1, 400, 3))
    of_splits = rng.normal(size=(1, 2, 1, 400, 1)).repeat(3, axis=4)

    def widening(scores):
        return (table(scores, overlap=0.01) / table(scores))["detectable"].item()

    assert widening(of_splits) == pytest.approx(np.sqrt(1 + 400 * 0.01))
    assert widening(of_draws) < 1.6


def test_a_lead_of_one_row_in_both_of_two_repeats_is_noise():
    scores = np.array([[0.9, 0.8], [0.925, 0.825]]).reshape(1, 2, 1, 2, 1)
    assert table(scores, step=0.025)["low"].item() < 0


@pytest.mark.parametrize(
    ("low", "high", "margin", "verdict"),
    [
        (0.1, 0.9, 1, "equivalent"),
        (0.1, 0.9, None, "better"),
        (0.1, 1.1, 1, "better"),
        (-1.1, -0.1, 1, "worse"),
        (-1.1, 0.1, 1, "undecided"),
        (np.nan, np.nan, 1, "undecided"),
    ],
)
def test_the_verdict(low, high, margin, verdict):
    gaps = pd.DataFrame({"difference": [(low + high) / 2], "low": low, "high": high})
    assert with_verdicts(gaps, margin)["verdict"].item() == verdict


def test_ranks_need_six_sets_and_have_wilcoxon_s_test_with_holm_s_correction():
    gains = np.arange(1.0, 8)
    scores = np.c_[0 * gains, gains, gains * [1, -1, -1, 1, 1, 1, 1] / 2].reshape(7, 3, 1, 1, 1)
    found = ranks(rows(scores), [(1, 0), (2, 0)])
    assert list(found["mean_rank"]) == pytest.approx([19 / 7, 1, 16 / 7])
    # Of the 128 ways to sign 7 ranks, 1 has a negative sum of 0, and 10 one of at most 5.
    assert list(found["p_value"][1:]) == pytest.approx([2 / 128, 20 / 128])
    assert list(found["p_holm"][1:]) == pytest.approx([4 / 128, 20 / 128])
    assert ranks(rows(scores[:5]), [(1, 0)]).empty


@pytest.mark.parametrize(
    ("splits", "overlap"),
    [
        (KFold(5).split(range(120)), 1 / 4),
        (KFold(10).split(range(120)), 1 / 9),
        (TimeSeriesSplit(5).split(range(120)), 1 / 5),
        (ShuffleSplit(50, test_size=0.5, random_state=0).split(range(120)), 1),
        (((block[:15], block[15:]) for block in np.arange(120).reshape(6, 20)), 0),
    ],
)
def test_a_splitter_s_overlap_comes_from_its_rows(splits, overlap):
    assert given_repeats([Split(*s) for s in splits]).overlap == pytest.approx(overlap, rel=0.03)


def test_three_groups_leave_two_degrees_of_freedom():
    x, groups = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 3
    methods = {"first": simulated.Half(0), "second": simulated.Half(1)}
    result = compare_features(methods, x, x.sum(1), n_components=1, groups=groups, random_state=0)
    first, second = result.scores["score"].to_numpy().reshape(2, -1)
    error = np.std(second - first, ddof=1) * np.sqrt(1 / 10 + 1 / 2)
    reach = result.overall.eval("high - difference").item()
    assert reach == pytest.approx(error * stats.t.ppf(0.975, 2), rel=0.01)


def test_on_normal_scores_the_rates_are_as_promised():
    rng, runs = np.random.default_rng(0), 150

    def draw():
        return rng.normal(size=(3, 2, 1, 10, 3)) + rng.normal(size=(3, 2, 1, 10, 1))

    gaps = pd.concat(table(draw()) for _ in range(runs))

    def share(shift, margin, *verdicts):
        moved = gaps[["difference", "low", "high"]].add(shift, axis=0)
        return with_verdicts(moved, margin)["verdict"].isin(verdicts).mean()

    assert share(0, None, "better", "worse") < 0.09
    assert share(2, 2, "equivalent") < 0.06 < 0.9 < share(0, 2, "equivalent")
    assert share(gaps["detectable"].mean(), None, "better") == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("repeats", [2, 3, 5, 30])
def test_the_detectable_difference_has_a_power_of_four_in_five(repeats):
    noise = np.random.default_rng(0).normal(size=(20_000, repeats))
    detectable = Estimate(0, 1 / repeats, repeats - 1).detectable()
    found = stats.ttest_1samp(noise + detectable, 0, axis=1).pvalue < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    "differences",
    [[1, 2, -3, 4, 5, 6, 7], [0, 0, 1, 1, -1, 2, 3, 3], [0, 0, 0, 1, 2, 2, -2, 5], [0] * 6],
)
def test_wilcoxon_s_p_value_counts_all_assignments_of_signs(differences):
    kept = np.array(differences[differences.count(0) % 2 :])
    signed = stats.rankdata(np.abs(kept)) * np.sign(kept)
    sums = np.array(list(itertools.product([-1, 1], repeat=len(kept)))) @ signed
    expected = np.mean(np.abs(sums) >= abs(signed.sum()))
    assert signed_rank_test(np.array(differences, float)) == pytest.approx(expected)


def test_rounding_errors_break_no_tie_among_ranks():
    first = np.full(8, 0.3)
    exact = ranks(rows(np.c_[first, first].reshape(8, 2, 1, 1, 1)), [(1, 0)])
    rounded = ranks(rows(np.c_[first, [0.1 + 0.2] * 8].reshape(8, 2, 1, 1, 1)), [(1, 0)])
    pd.testing.assert_frame_equal(rounded, exact)
    assert (list(exact["mean_rank"]), exact["p_value"][1]) == ([1.5, 1.5], 1)


def test_a_set_in_large_units_makes_no_ties_on_the_others():
    units = np.array([1e12, 1, 2, 3, 4, 5, 6])
    found = ranks(rows(np.outer(units, [-2, -1]).reshape(7, 2, 1, 1, 1)), [(1, 0)])
    assert list(found["mean_rank"]) == [2, 1]
    assert found["p_value"][1] == pytest.approx(2 / 2**7)


def test_scores_that_were_read_from_a_csv_file_tie_as_the_exact_ones_do():
    """A file holds ten digits of each score. The counts of right rows have no rounding error."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        right = rng.integers(2000, 2900, (8, 1, 1, 3, 1)) + rng.integers(0, 3, (8, 2, 1, 3, 1))
        exact, read = (ranks(rows(s), [(1, 0)]) for s in (3.0 * right, (right / 3000).round(10)))
        pd.testing.assert_frame_equal(read, exact)


class Column(TransformerMixin, BaseEstimator):
    def __init__(self, number):
        self.number = number

    def fit(self, x, y=None):
        return self

    def transform(self, x):
        return x[:, [self.number]]


@pytest.mark.slow
def test_equal_methods_seldom_get_a_winner_where_the_naive_t_test_often_names_one():
    """A winner is due in 3 of 60 runs. The t-test ignores that the repeats share their rows."""
    ours = naive = 0
    for seed in range(60):
        x = np.random.default_rng(seed).normal(size=(200, 2))
        methods, y = {"first": Column(0), "second": Column(1)}, x.sum(axis=1) > 0
        result = compare_features(methods, x, y, n_components=1, random_state=seed)
        ours += result.overall["verdict"].item() != "undecided"
        naive += stats.ttest_rel(*result.scores["score"].to_numpy().reshape(2, -1)).pvalue < 0.05
    assert ours <= 6 < naive


@pytest.mark.slow
@pytest.mark.parametrize("design", simulated.DESIGNS)
def test_whole_comparisons_seldom_name_a_winner_among_equals(design):
    """A winner is due in 1.5 of 30 runs, and 5 or more would have a chance of under 2%."""
    counts = simulated.counts(design, runs=30, repeats=5)
    assert counts["a copy wins or loses"] <= 4
    assert counts["an equal wins or loses"] <= 4
    assert counts["a gap at the margin is equivalent"] <= 4
    assert counts["a detectable gap is found"] >= 19
