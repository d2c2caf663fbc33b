"""The tuning and the exact machine, against scikit-learn."""

import numpy as np
import pytest
from randfeat._comparison.repeats import run_repeat, validate
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import KernelCenterer

from randfeat._comparison.methods import ExactKernel
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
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
    # A prediction beyond the targets' range counts as its end.
    assert np.isclose(errors * DATA.y.var(), theirs.cv_results_[:, 4], atol=1e-3).sum() >= 197


def test_groups_are_left_out_a_fold_at_a_time():
    groups = np.arange(200) % 4
    found = validate(FEATURES, ComparedRows(X, DATA.y, 0, groups), R2)
    theirs = cross_val_predict(Ridge(found.alpha), FEATURES, DATA.y, cv=PredefinedSplit(groups))
    squares = (theirs.clip(DATA.y.min(), DATA.y.max()) - DATA.y) ** 2
    np.testing.assert_allclose(np.sort(found.errors) * DATA.y.var(), np.sort(squares), atol=1e-4)


@pytest.mark.parametrize("search_rows", [None, 80])
@pytest.mark.parametrize("gamma", [0.001, 0.3])  # the first kernel matrix is of low rank
def test_the_exact_machine_is_kernel_ridge_regression(gamma, search_rows):
    machine = ExactKernel("exact", FAMILIES["fourier"], ({"gamma": gamma},))
    train, test = DATA[:150], DATA[150:]
    outcome = run_repeat(machine, 0, train, test, 0, R2, search_rows)
    kernel, level = RBF((2 * gamma) ** -0.5), train.y.mean()
    centred = KernelCenterer().fit(kernel(train.x)).transform
    theirs = KernelRidge(outcome.settings["ridge_alpha"], kernel="precomputed")
    theirs.fit(centred(kernel(train.x)), train.y - level)
    predicted = level + theirs.predict(centred(kernel(test.x, train.x)))
    assert outcome.score == pytest.approx(r2_score(test.y, predicted), abs=1e-5)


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
