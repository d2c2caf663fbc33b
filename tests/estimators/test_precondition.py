"""Preconditioned SGD in the estimators, against NumPy and against converged solvers."""

import pickle

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from randfeat import RandomFeaturesClassifier as Classifier
from randfeat import RandomFeaturesRegressor as Regressor

X = np.random.default_rng(0).uniform(-2, 2, (3000, 2))
Y = np.sin(2 * X[:, 0]) * np.cos(X[:, 1])
SGD = {"solver": "sgd", "gamma": 0.5, "n_components": 50, "random_state": 0}


def test_a_step_is_the_gradient_times_the_inverse_second_moments():
    x, y = X[:150], Y[:150]  # one batch, of exactly 3N rows
    model = Regressor("fourier", precondition=True, learning_rate=0.6, **SGD).partial_fit(x, y)
    phi = model.compute_features(x)
    moments = phi.T @ phi / 150
    inverse = np.linalg.inv(moments + 1e-6 * np.trace(moments) * np.eye(50))
    inverse *= np.trace(moments) / np.trace(inverse @ moments)
    step = 0.6 / 2 * inverse @ phi.T @ (y - y.mean()) / 150  # the paper's rate is twice ours
    np.testing.assert_allclose(model.predict(x), phi @ step + y.mean(), atol=2e-4)


def test_it_comes_near_to_least_squares_where_plain_sgd_does_not():
    plain, model = (Regressor(precondition=flag, **SGD).fit(X, Y) for flag in (False, True))
    phi = model.compute_features(X)
    least = 1 - LinearRegression().fit(phi, Y).score(phi, Y)
    assert 1 - model.score(X, Y) < 1.5 * least
    assert 1 - plain.score(X, Y) > 3 * least


def test_it_helps_a_classifier_in_a_stream_that_is_pickled_on_the_way():
    labels, errors = np.digitize(Y, [-0.3, 0.3]), []
    for flag in (False, True):
        model = Classifier(precondition=flag, **SGD).partial_fit(X[:1000], labels[:1000], [0, 1, 2])
        model = pickle.loads(pickle.dumps(model))
        for rows in np.tile(np.arange(3000), 3).reshape(-1, 100):  # later batches may be small
            model.partial_fit(X[rows], labels[rows])
        errors.append(1 - model.score(X, labels))
    assert errors[1] < 0.7 * errors[0]


def test_a_fit_to_few_rows_predicts_sensibly_between_them():
    noisy = Y[:60] + 0.2 * np.random.default_rng(1).normal(size=60)
    model = Regressor("fourier", precondition=True, **SGD).fit(X[:60], noisy)
    assert model.score(X, Y) > 0.7


def test_too_few_rows_for_a_stream_and_other_solvers_are_refused():
    model = Regressor(precondition=True, **SGD)
    with pytest.raises(ValueError, match=r"at least 150 rows.* has 149"):
        model.partial_fit(X[:150], Y[:150], sample_weight=np.arange(150) > 0)
    with pytest.raises(ValueError, match="at least 150 rows"):
        Classifier(precondition=True, **SGD).partial_fit(X[:149], Y[:149] > 0, [False, True])
    with pytest.raises(ValueError, match='needs solver="sgd"'):
        Classifier(precondition=True).fit(X, Y > 0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_scikit_learns_checks_fail_only_where_they_stream_a_few_rows(kind):
    results = check_estimator(kind(precondition=True, **SGD | {"gamma": 0.05}), on_fail=None)
    failed = {row["check_name"]: row["exception"] for row in results if row["status"] == "failed"}
    assert all("first batch of partial_fit" in str(error) for error in failed.values()), failed
    # With few enough features for those batches, these checks pass too.
    few = check_estimator(kind(precondition=True, **SGD | {"n_components": 3}), on_fail=None)
    assert set(failed) <= {row["check_name"] for row in few if row["status"] == "passed"}
