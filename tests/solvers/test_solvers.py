"""The blocked solvers against scikit-learn and plain NumPy."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

from randfeat import (
    RandomFeaturesClassifier,
    RandomFeaturesRegressor,
    RandomFourierFeatures,
    RandomReLUFeatures,
)
from randfeat._core.design import Design, Rows
from randfeat._core.families import FAMILIES
from randfeat._solvers.lbfgs import Point, minimise
from randfeat._solvers.logistic import fit_logistic, sampled_moments
from randfeat._solvers.moments import moments
from randfeat._solvers.pairs import draw_between
from randfeat._solvers.ridge import RidgePath, cholesky
from randfeat._solvers.selection import forward

TRANSFORMERS = {"relu": RandomReLUFeatures, "fourier": RandomFourierFeatures}


def sample(n, n_classes=3):
    """Inputs, a noisy response, its quantile classes, and weights."""
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, 4))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.3 * rng.normal(size=n)
    return x, y, y.argsort().argsort() * n_classes // n, rng.uniform(0.2, 3, n)


def features_of(x, family, n_components):
    return TRANSFORMERS[family](n_components, gamma=0.3, random_state=0).fit_transform(x)


# More features than rows; float64 products; float32 products in several blocks and panels.
@pytest.mark.parametrize(("n", "width"), [(60, 200), (500, 50), (9000, 600)])
@pytest.mark.parametrize("family", TRANSFORMERS)
def test_the_regressor_is_ridge_on_the_transformers_features(family, n, width):
    x, y, _, w = sample(n)
    y = np.column_stack([y + 1e6, -y])
    ours = RandomFeaturesRegressor(family, n_components=width, gamma=0.3, alpha=0.1, random_state=0)
    phi = features_of(x, family, width)
    theirs = Ridge(alpha=0.1).fit(phi, y, w)
    np.testing.assert_allclose(ours.fit(x, y, w).predict(x), theirs.predict(phi), rtol=0, atol=5e-4)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_ridge_solver_is_ridgeclassifier(n_classes):
    x, _, labels, w = sample(300, n_classes)
    shared = {"alpha": 0.5, "class_weight": {0: 4}}
    ours = RandomFeaturesClassifier(
        n_components=40, gamma=0.3, solver="ridge", random_state=0, **shared
    ).fit(x, labels, w)
    phi = features_of(x, "relu", 40)
    theirs = RidgeClassifier(**shared).fit(phi, labels, w)
    np.testing.assert_allclose(ours.decision_function(x), theirs.decision_function(phi), atol=1e-5)


# More features than rows; one Hessian block; a block a class, sampled; a start from a sample.
@pytest.mark.parametrize(
    ("n", "width", "n_classes"),
    [(50, 80, 3), (400, 60, 2), (600, 40, 14), (5000, 30, 3), (51_000, 10, 2)],
)
def test_the_logistic_solver_is_logisticregression(n, width, n_classes):
    x, _, labels, w = sample(n, n_classes)
    ours = RandomFeaturesClassifier(
        n_components=width, gamma=0.3, alpha=0.01, tol=1e-9, class_weight="balanced", random_state=0
    ).fit(x, labels, w)
    phi = features_of(x, "relu", width)
    balanced = dict(enumerate(w.sum() / n_classes / np.bincount(labels, w)))
    theirs = LogisticRegression(C=100, solver="newton-cg", tol=1e-10, class_weight=balanced)
    expected = theirs.fit(phi, labels, w).predict_proba(phi)
    np.testing.assert_allclose(ours.predict_proba(x), expected, atol=3e-3)
    assert ours.n_iter_ < 80


def test_logistic_without_a_penalty_is_refused():
    with pytest.raises(ValueError, match="alpha above 0"):
        RandomFeaturesClassifier(alpha=0).fit(np.eye(4), [0, 1, 0, 1])


def test_a_solver_that_is_cut_short_warns():
    x, _, labels, _ = sample(200)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        RandomFeaturesClassifier(n_components=30, gamma=1, alpha=1e-3, max_iter=1).fit(x, labels)


def test_sgd_takes_the_papers_steps_at_the_papers_rate():
    x, _, labels, _ = sample(100, 2)
    model = RandomFeaturesClassifier(
        n_components=20, gamma=0.3, solver="sgd", learning_rate=3.0, random_state=0
    ).partial_fit(x, labels, classes=[0, 1])
    phi, signs = features_of(x, "relu", 20) / np.sqrt(2), 2 * labels - 1
    weights = model.coef_[0] * np.sqrt(2)
    weights += 3.0 * (signs * (signs * (phi @ weights) < 1)) @ phi / len(x)
    model.partial_fit(x, labels)
    np.testing.assert_allclose(model.decision_function(x), phi @ weights, atol=1e-5)


@pytest.mark.parametrize(("n", "width"), [(20, 30), (20, 12), (40, 5)])
def test_the_path_gives_the_residuals_of_refitting_without_each_row(n, width):
    x, y, _, w = sample(n)
    phi = features_of(x, "relu", width).astype(np.float32)
    residuals = RidgePath(phi, y[:, None], w).residuals(np.array([1.0, 1e-3]))
    for alpha, ours in zip([1.0, 1e-3], residuals, strict=True):
        for row in range(n):
            rest = np.arange(n) != row
            refit = Ridge(alpha).fit(phi[rest].astype(float), y[rest], w[rest])
            assert ours[row, 0] == pytest.approx(y[row] - refit.predict(phi[[row]])[0], abs=1e-3)


def test_float32_moments_survive_a_mean_that_dwarfs_the_spread():
    rng = np.random.default_rng(0)
    matrix, w = (1000 + rng.normal(size=(5000, 520))).astype(np.float32), rng.uniform(1, 2, 5000)
    expected = np.cov(matrix.T.astype(float), aweights=w, ddof=0)
    np.testing.assert_allclose(moments(Design.of(matrix), w).gram / w.sum(), expected, atol=1e-5)


def test_sampled_moments_estimate_the_whole_under_skewed_weights():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(20_000, 3)).astype(np.float32)
    w = np.exp(2 * matrix[:, 0])
    sampled = sampled_moments(Design.of(matrix), w, 2000)
    assert sampled.total == pytest.approx(w.sum(), rel=0.01)
    np.testing.assert_allclose(sampled.gram / w.sum(), np.cov(matrix.T, aweights=w), atol=0.08)


def test_cholesky_copes_with_eigenvalues_rounded_below_zero():
    gram = np.ones((3, 3)) - 1e-9 * np.eye(3)
    factor = cholesky(gram, 0)
    np.testing.assert_allclose(factor @ factor.T, gram, atol=1e-7)


def test_forward_selection_matches_trying_every_column():
    x, y, _, _ = sample(80)
    phi, chosen = features_of(x, "relu", 25), []

    def loss(columns):
        fit = Ridge(0.1, fit_intercept=False).fit(phi[:, columns], y)
        return np.sum((y - fit.predict(phi[:, columns])) ** 2) + 0.1 * np.sum(fit.coef_**2)

    for _ in range(5):
        chosen.append(min(set(range(25)) - set(chosen), key=lambda c: loss([*chosen, c])))
    assert forward(phi.T @ phi, phi.T @ y[:, None], 0.1, 5).tolist() == chosen


def test_a_pair_feature_bends_between_rows_of_different_classes():
    x = np.repeat([[0.0, 0.0], [3.0, 4.0]], 10, axis=0)
    arguments = Rows.of(x), np.repeat([[0.0], [1.0]], 10, axis=0), np.ones(20), 300
    weights, biases = draw_between(FAMILIES["relu"], np.random.default_rng(0), *arguments)
    np.testing.assert_allclose(np.abs(weights.T), np.tile([0.6, 0.8], (300, 1)), atol=1e-6)
    assert ((x[0] @ weights + biases) * (x[-1] @ weights + biases) < 0).all()
    thin, _ = draw_between(FAMILIES["relu"], np.random.default_rng(0), *arguments, thinned=1)
    # The count is ⌊3^u⌋, which is 1 with probability log 2 / log 3.
    assert np.mean(np.count_nonzero(thin, axis=0) == 1) == pytest.approx(0.63, abs=0.08)


def test_renewing_the_preconditioner_does_not_end_the_search_early():
    """The least value is 1, and the preconditioner knows nothing of the flat directions."""
    curvatures = np.geomspace(1e-4, 1, 40)

    def evaluate(x):
        return Point(1 + 0.5 * curvatures @ x**2, curvatures * x, lambda: np.copy)

    found = minimise(evaluate, 0.1 / np.sqrt(curvatures), tol=1e-5, max_iter=1000)
    assert found.converged
    assert evaluate(found.x).loss == pytest.approx(1, abs=1e-3)


def test_given_the_covariance_the_solver_reaches_newton_s_optimum_with_two_confused_classes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 3)).astype(np.float32)
    y = np.where(x[:, 0] ** 2 + x[:, 1] > 2, 2, rng.integers(2, size=6000))
    phi = RandomReLUFeatures(n_components=60, random_state=0).fit_transform(x)
    targets, alpha = np.eye(3)[y], 1e-4
    exact = LogisticRegression(C=1 / alpha, solver="newton-cholesky", tol=1e-10, max_iter=500)
    exact.fit(phi.astype(float), y)
    given = Design.of(phi), targets, np.ones(6000), alpha
    ours = fit_logistic(*given, tol=1e-6, covariance=np.cov(phi.T))[0]

    def objective(coef, intercept):
        log_chances = log_softmax(phi @ coef + intercept, axis=1)
        return 0.5 * alpha * np.sum(coef**2) - np.sum(targets * log_chances)

    assert objective(*ours) == pytest.approx(objective(exact.coef_.T, exact.intercept_), rel=1e-4)
