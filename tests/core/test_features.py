"""The feature maps against their exact kernels."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import Matern

from randfeat._core.backend import traced
from randfeat._core.design import Rows, design
from randfeat._core.families import FAMILIES, relu
from randfeat._core.features import draw_features

X = np.random.default_rng(0).normal(scale=0.6, size=(60, 4)).astype(np.float32)
N = 160_000


def gaussian(gamma):
    return 0.5 * np.exp(-gamma * cdist(X, X, "sqeuclidean") / 2)


def laplace(gamma):
    return 0.5 * np.exp(-np.sqrt(gamma) * cdist(X, X, "cityblock"))


def lengths_and_angles(gamma):
    u = np.c_[X, np.full(len(X), gamma**-0.5)]
    lengths = np.outer(*[np.linalg.norm(u, axis=1)] * 2)
    return lengths, np.arccos(np.clip(u @ u.T / lengths, -1, 1))


def arc_cosine_0(gamma):
    return (np.pi - lengths_and_angles(gamma)[1]) / (2 * np.pi)


def arc_cosine_1(gamma):
    lengths, angle = lengths_and_angles(gamma)
    return lengths * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi * (4 + 1))


def matern(nu):
    return lambda gamma: 0.5 * Matern(gamma**-0.5, nu=nu)(X)


KERNELS = {
    "fourier": gaussian,
    "relu": arc_cosine_1,
    "orthogonal": gaussian,
    "cosine_sine": gaussian,
    "sobol": gaussian,
    "sorf": gaussian,
    "matern12": matern(0.5),
    "matern": matern(1.5),
    "matern52": matern(2.5),
    "laplace": laplace,
    "step": arc_cosine_0,
}


@pytest.mark.parametrize("gamma", [0.2, 5])
@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "sorf"])  # it is biased
def test_features_approach_the_exact_kernel(name, gamma):
    phi = draw_features(FAMILIES[name], np.random.default_rng(1), 4, N).at(gamma)(X).numpy()
    kernel = KERNELS[name]
    exact = kernel(gamma)
    # In units of the Monte Carlo error, which is of the order of the kernel's size over √N.
    unit = exact.max() / np.sqrt(N)
    error = (phi @ phi.T - exact) / unit
    assert abs(error.mean()) < 2
    assert np.abs(error).mean() < 2
    assert np.abs(error).max() < 6
    assert np.abs(phi @ phi.T - kernel(2 * gamma)).max() > 6 * unit  # these bounds see a factor 2


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_s_own_kernel_is_the_exact_one(name):
    ours = FAMILIES[name].kernel(X[:7], X, 0.3)
    np.testing.assert_allclose(ours, KERNELS[name](0.3)[:7], atol=1e-7)


@pytest.mark.parametrize("leak", [0.3, -1])
def test_the_kernel_of_a_leaky_relu(leak):
    phi = draw_features(relu(leak), np.random.default_rng(1), 4, N).at(2)(X).numpy()
    np.testing.assert_allclose(phi @ phi.T, relu(leak).kernel(X, X, 2), atol=0.01)


def estimates(name, n_features, ends):
    """Many draws' estimates of exp(−‖x − x′‖²/2), between the first of the rows and each other."""
    rng, found = np.random.default_rng(0), []
    for _ in range(300 if name == "sobol" else 4000):
        weights, biases = FAMILIES[name].draw(rng, 2, n_features)
        phi = np.cos(ends @ weights + biases)
        found.append(2 * phi[1:] @ phi[0] / n_features)
    return np.array(found)


ENDS = np.array([[0.3, 0.2], [0.8, 0.2], [0.3, 1.2], [2.3, 0.2]])
K = np.exp(-(np.array([0.5, 1, 2]) ** 2) / 2)


@pytest.mark.parametrize(
    ("name", "variance"), [("fourier", 1 + K**4 / 2 - K**2), ("cosine_sine", 1 + K**4 - 2 * K**2)]
)
def test_the_variance_is_sutherland_and_schneider_s(name, variance):
    np.testing.assert_allclose(estimates(name, 16, ENDS).var(axis=0), variance / 16, rtol=0.1)


def test_an_odd_number_of_cosines_and_sines_is_unbiased():
    np.testing.assert_allclose(estimates("cosine_sine", 3, ENDS).mean(axis=0), K, atol=0.03)


def test_sobol_points_have_less_variance_than_random_ones():
    assert all(estimates("sobol", 256, ENDS).var(axis=0) < (1 + K**4 / 2 - K**2) / 256 / 2)


@pytest.mark.parametrize("leak", [0, 0.1, -1])
def test_relu_is_the_formula(leak):
    features = draw_features(relu(leak), np.random.default_rng(0), 4, 50).at(4)
    nodes = np.vstack([features.weights, features.biases])
    np.testing.assert_allclose(np.linalg.norm(nodes, axis=0), 1, rtol=1e-6)
    z = X @ features.weights + features.biases / 2
    expected = np.where(z > 0, z, leak * z) / np.sqrt(50)
    np.testing.assert_allclose(features(X), expected, atol=1e-6)
    np.testing.assert_allclose(features.activate(features.project(X)), expected, atol=1e-6)


def test_fourier_is_the_formula():
    features = draw_features(FAMILIES["fourier"], np.random.default_rng(0), 4, 500).at(4)
    assert 0 <= features.biases.min() < 0.1 < 3 < features.biases.max() < np.pi
    expected = np.cos(2 * X @ features.weights + features.biases) / np.sqrt(500)
    np.testing.assert_allclose(features(X), expected, atol=1e-6)
    np.testing.assert_allclose(features.activate(features.project(X)), expected, atol=1e-6)


@pytest.mark.parametrize(("n_inputs", "n_features"), [(6, 15), (6, 4)])
def test_orthogonal_frequencies_are_at_right_angles_in_each_block(n_inputs, n_features):
    weights, _ = FAMILIES["orthogonal"].draw(np.random.default_rng(0), n_inputs, 2 * n_features)
    weights, of_sines = weights[:, ::2], weights[:, 1::2]
    assert weights.shape == (n_inputs, n_features) and np.array_equal(weights, of_sines)
    for start in range(0, n_features, n_inputs):
        products = weights[:, start : start + n_inputs].T @ weights[:, start : start + n_inputs]
        np.testing.assert_allclose(products, np.diag(products.diagonal()), atol=1e-12)


@pytest.mark.parametrize("reach", [1, 10, 1e4])
def test_the_compiled_cosine_is_as_exact_as_its_argument(reach):
    z = np.linspace(-reach, reach, 100_001, dtype=np.float32)
    ours = traced(xla=True)(FAMILIES["fourier"]._compiled_activation)(z)
    error = np.abs(ours - np.cos(z.astype(float)))
    assert np.all(error <= 2 * np.finfo(np.float32).eps * np.maximum(np.abs(z), 1.5))


def test_blocks_give_what_one_product_gives():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(700, 4)).astype(np.float32), rng.normal(size=(3, 9000))
    features = draw_features(FAMILIES["relu"], rng, 4, 9000)
    phi = np.maximum(x @ features.weights + features.biases, 0) / np.sqrt(9000)
    matrix = design(features, Rows.of(x))
    assert len(list(matrix.blocks())) == 3
    np.testing.assert_allclose(matrix.tensor(), phi, atol=1e-6)
    np.testing.assert_allclose(matrix.times(weights.T), phi @ weights.T, atol=1e-4)
