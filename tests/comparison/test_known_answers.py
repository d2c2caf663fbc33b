"""The tuning, the intervals and the kernels, against closed forms, scikit-learn and placebos."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import KernelCenterer

from randfeat import compare_features
from randfeat._comparison.differences import excludes_zero, paired
from randfeat._comparison.kernels import kernel_errors
from randfeat._comparison.methods import ExactKernel, as_method
from randfeat._comparison.repeats import run_repeat, validate
from randfeat._comparison.samples import Resampling, Sample
from randfeat._core.families import FAMILIES
from randfeat._validation.search import edges

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3))
DATA = Sample(X, np.sin(2 * X[:, 0]) + X[:, 1] + 0.3 * RNG.normal(size=200), 0)
FEATURES = np.cos(X @ RNG.normal(size=(3, 40)) + 1)


def test_the_validation_error_is_that_of_leaving_each_row_out():
    found = validate(FEATURES, DATA)
    alpha, errors = found.alpha, found.errors
    near = alpha * 10 ** np.arange(-2, 2.1, 0.5)
    theirs = RidgeCV(near, store_cv_results=True).fit(FEATURES, DATA.y)
    assert theirs.alpha_ == pytest.approx(alpha)
    # A prediction beyond the targets' range counts as its end.
    assert np.isclose(errors * DATA.y.var(), theirs.cv_results_[:, 4], atol=1e-3).sum() >= 197


def test_groups_are_left_out_a_fold_at_a_time():
    groups = np.arange(200) % 4
    found = validate(FEATURES, Sample(X, DATA.y, 0, groups))
    theirs = cross_val_predict(Ridge(found.alpha), FEATURES, DATA.y, cv=PredefinedSplit(groups))
    squares = (theirs.clip(DATA.y.min(), DATA.y.max()) - DATA.y) ** 2
    np.testing.assert_allclose(np.sort(found.errors) * DATA.y.var(), np.sort(squares), atol=1e-4)


@pytest.mark.parametrize("search_rows", [None, 80])
@pytest.mark.parametrize("gamma", [0.001, 0.3])  # the first kernel matrix is of low rank
def test_the_exact_machine_is_kernel_ridge_regression(gamma, search_rows):
    machine = ExactKernel("exact", FAMILIES["fourier"], ({"gamma": gamma},))
    train, test = DATA[:150], DATA[150:]
    outcome = run_repeat(machine, 0, 0, train, test, 0, search_rows)
    kernel, level = RBF((2 * gamma) ** -0.5), train.y.mean()
    centred = KernelCenterer().fit(kernel(train.x)).transform
    theirs = KernelRidge(outcome.settings["ridge_alpha"], kernel="precomputed")
    theirs.fit(centred(kernel(train.x)), train.y - level)
    predicted = level + theirs.predict(centred(kernel(test.x, train.x)))
    assert outcome.score == pytest.approx(r2_score(test.y, predicted), abs=1e-5)


def mean_errors(name, sizes, repeats):
    method = as_method(name, name)
    found = [list(kernel_errors(method, sizes, r, DATA[:140], X[140:], 0)) for r in range(repeats)]
    return np.sqrt(np.mean(np.square(found), axis=0)).T


@pytest.mark.parametrize("name", ["fourier", "relu", "matern"])
def test_the_kernel_error_falls_as_the_root_of_n(name):
    sizes, _, *norms = mean_errors(name, [16, 256, 4096], 20)
    for errors in norms:
        assert np.polyfit(np.log(sizes), np.log(errors), 1)[0] == pytest.approx(-0.5, abs=0.06)


def test_the_frobenius_error_of_fourier_features_is_its_closed_form():
    _, (gamma,), (frobenius,), _ = mean_errors("fourier", [50], 150)
    k = RBF((2 * gamma) ** -0.5)(X[140:])
    expected = np.sum(1 + k**4 / 2 - k**2) / 50 / np.sum(k**2)
    assert frobenius**2 == pytest.approx(expected, rel=0.08)
    assert mean_errors("nystroem", [50], 3)[2] < frobenius / 5


def table(scores, overlap=0.0, step=0.0):
    """The differences from method 0, of scores (methods, sizes, repeats)."""
    index = pd.MultiIndex.from_product(map(range, scores.shape), names=["method", "n", "repeat"])
    rows = pd.DataFrame({"score": scores.ravel(), "overlap": overlap, "step": step}, index)
    return paired(rows.reset_index(), [(m, 0) for m in range(1, len(scores))], ["n"])


def test_an_interval_is_student_s_widened_for_the_table_and_for_shared_rows():
    scores = np.random.default_rng(1).normal(size=(3, 2, 10))
    theirs = stats.ttest_rel(scores[1, 0], scores[0, 0]).confidence_interval(1 - 0.05 / 4)
    assert tuple(table(scores).loc[0, ["low", "high"]]) == pytest.approx(tuple(theirs))
    overlap = Resampling(10, 0).splits(DATA).overlap
    assert overlap == pytest.approx(40 / 160)
    wider = table(scores, overlap).eval("high - low")[0]
    assert wider == pytest.approx((theirs.high - theirs.low) * np.sqrt(1 + 10 * overlap))


def test_the_detectable_difference_is_found_four_times_in_five():
    gaps = np.random.default_rng(2).normal(size=(4000, 10))
    unit = stats.zscore(gaps[0], ddof=1)
    detectable = table(np.array([[0 * unit], [unit]]))["detectable"].item()
    found = stats.ttest_1samp(gaps + detectable, 0, axis=1).pvalue < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.025)


def test_a_lead_of_one_row_in_both_of_two_repeats_is_noise():
    assert not excludes_zero(table(np.array([[[0.9, 0.8]], [[0.925, 0.825]]]), step=0.025)).any()


@pytest.mark.parametrize(
    ("gain", "noise", "rising"), [(0.02, 0.01, True), (0.02, 1, False), (0.001, 0, False)]
)
def test_only_a_clear_gain_at_an_edge_counts_as_rising(gain, noise, rising):
    grid = [{"gamma": gamma, "kind": "rbf", "flag": gamma > 1} for gamma in (3, 1, 2)]
    errors = [np.ones(100) - gain + noise * np.resize([-1, 1], 100), np.full(100, 2), np.ones(100)]
    assert edges(grid, errors, 0) == {"largest gamma": rising}
    assert edges(grid, errors, 2) == {}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*widen the grid")
def test_copies_of_one_method_seldom_differ():
    copies = dict.fromkeys("abc", ("fourier", {"gamma": [0.1, 1]}))
    # Repeats that share no row get no widening, so this is where the intervals are narrowest.
    options = {"n_components": [20, 40], "repeats": 4, "max_rows": 50}
    tables = [compare_features(copies, X, DATA.y, random_state=s, **options) for s in range(60)]
    assert sum(excludes_zero(result.differences).any() for result in tables) <= 6  # 3 ± 1.7


class Column(TransformerMixin, BaseEstimator):
    def __init__(self, number):
        self.number = number

    def fit(self, x, y=None):
        return self

    def transform(self, x):
        return x[:, [self.number]]


@pytest.mark.slow
def test_methods_that_are_equal_in_the_population_seldom_differ_on_a_sample():
    ours = naive = 0
    for seed in range(60):
        x = np.random.default_rng(seed).normal(size=(200, 2))
        methods, y = {"first": Column(0), "second": Column(1)}, x.sum(axis=1) > 0
        result = compare_features(methods, x, y, n_components=1, random_state=seed)
        ours += excludes_zero(result.differences).item()
        naive += stats.ttest_rel(*result.scores["score"].to_numpy().reshape(2, -1)).pvalue < 0.05
    assert ours <= 6
    assert naive > 6


def test_three_groups_leave_two_degrees_of_freedom():
    groups, methods = np.arange(200) % 3, {"first": Column(0), "second": Column(1)}
    result = compare_features(methods, X, DATA.y, n_components=1, groups=groups, random_state=0)
    first, second = result.scores["score"].to_numpy().reshape(2, -1)
    error = np.std(second - first, ddof=1) * np.sqrt(1 / 10 + 1 / 2)
    reach = result.differences.eval("high - difference").item()
    assert reach == pytest.approx(error * stats.t.ppf(0.975, 2), rel=0.01)
