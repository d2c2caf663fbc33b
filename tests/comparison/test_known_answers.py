"""The tuning and the exact machine, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import KernelCenterer

from randfeat._comparison.exact import exact_fit, fit_kernel_ridge
from randfeat._comparison.methods import FamilyMethod
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._comparison.tuning import tuned_fit, validate
from randfeat._core.families import FAMILIES
from randfeat._validation.search import edges

R2 = Scoring(has_classes=False)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3))
DATA = ComparedRows(X, np.sin(2 * X[:, 0]) + X[:, 1] + 0.3 * RNG.normal(size=200), 0)
FEATURES = np.cos(X @ RNG.normal(size=(3, 40)) + 1)


def test_the_validation_error_is_that_of_leaving_each_row_out():
    found = validate(FEATURES, DATA, R2)
    alpha, errors = found.alpha, found.errors
    near = alpha * 10 ** np.arange(-2, 2.1, 0.5)
    theirs = RidgeCV(near, store_cv_results=True).fit(FEATURES, DATA.y)
    assert theirs.alpha_ == pytest.approx(alpha)
    np.testing.assert_allclose(errors * DATA.y.var(), theirs.cv_results_[:, 4], atol=1e-3)


def test_groups_are_left_out_a_fold_at_a_time():
    groups = np.arange(200) % 4
    found = validate(FEATURES, ComparedRows(X, DATA.y, 0, groups), R2)
    theirs = cross_val_predict(Ridge(found.alpha), FEATURES, DATA.y, cv=PredefinedSplit(groups))
    squares = (theirs - DATA.y) ** 2
    np.testing.assert_allclose(np.sort(found.errors) * DATA.y.var(), np.sort(squares), atol=1e-4)


@pytest.mark.parametrize("search_rows", [150, 80])
@pytest.mark.parametrize("gamma", [0.001, 0.3])  # the first kernel matrix is of low rank
def test_the_exact_machine_is_kernel_ridge_regression(gamma, search_rows):
    machine = FamilyMethod("exact", FAMILIES["fourier"], ({"gamma": gamma},))
    train, test = DATA[:150], DATA[150:]
    outcome = exact_fit(machine, train, test, R2, search_rows)
    kernel, level = RBF((2 * gamma) ** -0.5), train.y.mean()
    centred = KernelCenterer().fit(kernel(train.x)).transform
    theirs = KernelRidge(outcome.settings["ridge_alpha"], kernel="precomputed")
    theirs.fit(centred(kernel(train.x)), train.y - level)
    predicted = level + theirs.predict(centred(kernel(test.x, train.x)))
    assert outcome.score == pytest.approx(r2_score(test.y, predicted), abs=1e-5)


def test_the_exact_machine_s_errors_are_those_of_leaving_each_weighted_row_out():
    """A huge constant in the kernel stands for an intercept without a penalty."""
    weights, matrix, y = np.arange(30) % 3 + 1.0, RBF(1.5)(X[:30]), DATA.y[:30]
    problem = replace(DATA[:30].problem, weights=weights)
    residuals = fit_kernel_ridge(matrix, problem, 0.1).residuals[:, 0]
    for row in range(30):
        others = np.delete(np.arange(30), row)
        theirs = KernelRidge(0.1, kernel="precomputed")
        theirs.fit(1e6 + matrix[np.ix_(others, others)], y[others], weights[others])
        assert y[row] - theirs.predict(1e6 + matrix[[row]][:, others]) == pytest.approx(
            residuals[row], abs=1e-4
        )


@pytest.mark.parametrize("family", ["fourier", "relu"])
def test_the_exact_machine_s_climb_ends_near_the_best_of_all_settings(family):
    method, problem = FamilyMethod("exact", FAMILIES[family]), DATA.problem

    def error(gamma, alpha):
        matrix = method.kernel(DATA, {"gamma": gamma})(X, X)
        return np.mean(fit_kernel_ridge(matrix, problem, alpha).residuals ** 2)

    grid = [(s["gamma"], a) for s in method.all_settings(DATA) for a in np.logspace(-6, 2, 17)]
    chosen = exact_fit(method, DATA, DATA[:9], R2, 60).settings
    assert error(*chosen.values()) < 1.05 * min(error(*each) for each in grid)


@pytest.mark.parametrize("size", [30, 150])
@pytest.mark.parametrize("frequency", [0.3, 2, 25])
def test_the_climb_finds_the_bandwidth_that_the_whole_grid_does(size, frequency):
    """At the highest frequency, the middle of the grid learns nothing."""
    rows = ComparedRows(X[:, :1], np.sin(frequency * X[:, 0]) + 0.1 * X[:, 1], 0)
    climbing = FamilyMethod("fourier", FAMILIES["fourier"])
    whole = replace(climbing, grid=tuple(climbing.all_settings(rows)))
    climbed, best = (tuned_fit(each, size, rows, rows, 0, R2) for each in (climbing, whole))
    assert climbed.score == pytest.approx(best.score, abs=0.005)


@pytest.mark.parametrize(
    ("gain", "noise", "rising"), [(0.02, 0.01, True), (0.02, 1, False), (0.001, 0, False)]
)
def test_only_a_clear_gain_at_an_edge_counts_as_rising(gain, noise, rising):
    grid = [{"gamma": gamma, "kind": "rbf", "flag": True} for gamma in (3, 1, 2)]
    errors = [np.ones(100) - gain + noise * np.resize([-1, 1], 100), np.full(100, 2), np.ones(100)]
    assert edges(grid, errors, 0) == {"largest gamma": rising}
    assert edges(grid, errors, 2) == {}


def test_another_kernel_s_grid_hides_no_edge():
    grid = [{"kernel": "rbf", "gamma": 1}, {"kernel": "rbf", "gamma": 2}]
    grid += [{"kernel": "poly", "gamma": 9}, {"kernel": "rbf", "gamma": 9, "degree": 2}]
    assert edges(grid, [np.full(9, error) for error in (2, 1, 3, 3)], 1) == {"largest gamma": True}
