"""The regressor's posterior, against its closed form and scikit-learn's Gaussian process."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from randfeat import RandomFeaturesClassifier
from randfeat import RandomFeaturesRegressor as Regressor
from randfeat._core.design import block_height

RNG = np.random.default_rng(0)
X, NEW = RNG.uniform(-2, 2, (80, 2)), RNG.uniform(-3, 3, (25, 2))
Y = np.c_[np.sin(X[:, 0]) + 5, 30 * X[:, 1] ** 2] + RNG.normal(size=(80, 2)) * [0.1, 8]
COUNTS = RNG.integers(0, 4, 80)
FIXED = {"gamma": 0.5, "alpha": 0.03, "uncertainty": True, "random_state": 0}


def closed_form(model, x, y):
    """The mean, the functions' covariance over σ², and σ², with the intercept as a column."""
    seen, new = (np.c_[model.compute_features(rows), np.ones(len(rows))] for rows in (x, NEW))
    prior = np.diag([model.alpha_] * model.n_components + [0])
    inverse = np.linalg.inv(seen.T @ seen + prior)
    hat = seen @ inverse @ seen.T
    noise = np.sum((y - hat @ y) ** 2, axis=0) / (len(y) - np.trace(hat))
    return new @ inverse @ seen.T @ y, new @ inverse @ new.T, noise


@pytest.mark.parametrize("size", [20, 300], ids=["more rows", "more features"])
@pytest.mark.parametrize("family", ["fourier", "relu", "step"])
def test_weights_are_counts_in_the_closed_form(family, size):
    model = Regressor(family, n_components=size, **FIXED).fit(X, Y, sample_weight=COUNTS)
    mean, covariance, noise = closed_form(model, X.repeat(COUNTS, 0), Y.repeat(COUNTS, 0))
    ours, std = model.predict(NEW, return_std=True)
    np.testing.assert_allclose(ours, mean, atol=2e-3)
    np.testing.assert_allclose(model.noise_variance_, noise, rtol=1e-4)
    np.testing.assert_allclose(std**2, np.outer(1 + np.diag(covariance), noise), rtol=1e-4)


@pytest.mark.parametrize("size", [20, 150])
def test_drawn_functions_have_the_posterior_s_covariance_and_no_noise(size):
    model = Regressor("fourier", n_components=size, **FIXED).fit(X, Y)
    mean, covariance, noise = closed_form(model, X, Y)
    drawn = model.sample_y(NEW, 10_000)
    assert drawn.shape == (25, 2, 10_000)
    for target in range(2):
        unit = np.sqrt(np.diag(covariance) * noise[target])
        assert np.abs((drawn[:, target].mean(axis=1) - mean[:, target]) / unit).max() < 0.05
        error = np.cov(drawn[:, target]) - covariance * noise[target]
        assert np.abs(error / np.outer(unit, unit)).max() < 0.06
    np.testing.assert_allclose(model.sample_y(NEW[:3], 5), model.sample_y(NEW, 5)[:3])


def test_fourier_features_approach_the_gaussian_process():
    errors = []
    for size in (50, 50_000):
        model = Regressor("fourier", n_components=size, **FIXED).fit(X, Y[:, 0])
        (noise,) = model.noise_variance_
        kernel = ConstantKernel(noise / 0.03) * RBF(1.0) + ConstantKernel(1e5)  # RBF(1): gamma = ½
        process = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(X, Y[:, 0])
        exact_mean, exact_std = process.predict(NEW, return_std=True)
        mean, std = model.predict(NEW, return_std=True)
        exact_std = np.sqrt(exact_std**2 + noise)
        errors.append(np.abs([(mean - exact_mean) / exact_std, std / exact_std - 1]).max(axis=1))
    assert (errors[1] < [0.05, 0.02]).all()
    assert (errors[0] > 5 * errors[1]).all()


def test_tuned_intervals_hold_their_share_in_a_pipeline():
    x = RNG.uniform(0, 50, (3400, 2))
    y = np.sin(x[:, 0] / 8) + 0.2 * RNG.normal(size=3400)
    model = Regressor("fourier", n_components=100, uncertainty=True, random_state=0)
    pipeline = make_pipeline(StandardScaler(), model).fit(x[:400], y[:400])
    mean, std = pipeline.predict(x[400:], return_std=True)
    assert np.mean(np.abs(y[400:] - mean) < 1.96 * std) == pytest.approx(0.95, abs=0.025)


def test_the_flag_changes_no_prediction_and_costs_nothing_when_off():
    with_it = Regressor(n_components=60, **FIXED).fit(X, Y[:, 0])
    loaded = pickle.loads(pickle.dumps(with_it))
    without = with_it.set_params(uncertainty=False).fit(X, Y[:, 0])
    mean, std = loaded.predict(NEW, return_std=True)
    np.testing.assert_array_equal(mean, without.predict(NEW))
    np.testing.assert_allclose(loaded.predict(sparse.csr_array(NEW), return_std=True)[1], std)
    assert loaded.sample_y(NEW, 3).shape == (25, 3)
    assert len(pickle.dumps(without)) < 8 * 60**2 / 4
    for ask in (lambda: without.predict(NEW, return_std=True), lambda: without.sample_y(NEW)):
        with pytest.raises(ValueError, match="uncertainty=True"):
            ask()


@pytest.mark.parametrize(
    ("options", "weight", "message"),
    [
        ({"features": "auto"}, 1, "conformal prediction"),
        ({"solver": "sgd"}, 1, "conformal prediction"),
        ({"alpha": 0}, 1, "alpha above 0"),
        ({"gamma": 1}, 1 / 80, "number of observations"),
    ],
)
def test_what_has_no_posterior_is_refused(options, weight, message):
    with pytest.raises(ValueError, match=message):
        Regressor(n_components=20, uncertainty=True, **options).fit(X, Y, sample_weight=weight)


def test_deviations_take_one_more_block_than_predictions():
    model = Regressor(n_components=80, **FIXED).fit(X, Y[:, 0])
    rows, peaks = np.zeros((4 * block_height(80), 2)), []
    for return_std in (False, True):
        tracemalloc.start()
        model.predict(rows, return_std=return_std)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] <= peaks[0] + 8 * 80 * block_height(80)


def test_the_public_features_give_the_model_s_scores():
    x = 1000 + 50 * X
    regressor = Regressor(n_components=30, random_state=0).fit(x, Y)
    classifier = RandomFeaturesClassifier("fourier", n_components=30, random_state=0)
    classifier.fit(x, np.digitize(X[:, 0], [-1, 1]))
    for model, scores in (
        (regressor, regressor.predict),
        (classifier, classifier.decision_function),
    ):
        features = model.compute_features(x)
        np.testing.assert_allclose(features @ model.coef_.T + model.intercept_, scores(x))
    z = (x - classifier.center_) / classifier.scale_ @ classifier.random_weights_
    expected = np.sqrt(2 / 30) * np.cos(z + classifier.random_offset_)
    np.testing.assert_allclose(features, expected, atol=1e-6)
    with pytest.raises(ValueError, match="name a family"):
        Regressor("auto", n_components=20).fit(x, Y).compute_features(x)
