"""The feature maps against their exact kernels."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from randfeat._core import outputs
from randfeat._core.backend import traced
from randfeat._core.features import METHODS, draw_features

X = np.random.default_rng(0).normal(scale=0.6, size=(60, 4)).astype(np.float32)
N = 160_000


def gaussian(gamma):
    return 0.5 * np.exp(-gamma * cdist(X, X, "sqeuclidean") / 2)


def arc_cosine(gamma):
    u = np.c_[X, np.full(len(X), gamma**-0.5)]
    lengths = np.outer(*[np.linalg.norm(u, axis=1)] * 2)
    angle = np.arccos(np.clip(u @ u.T / lengths, -1, 1))
    return lengths * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi * u.shape[1])


@pytest.mark.parametrize("gamma", [0.2, 1, 5])
@pytest.mark.parametrize(("method", "kernel"), [("fourier", gaussian), ("relu", arc_cosine)])
def test_features_approach_the_exact_kernel(method, kernel, gamma):
    phi = draw_features(method, np.random.default_rng(1), 4, N, gamma=gamma)(X).numpy()
    exact = kernel(gamma)
    # In units of the Monte Carlo error, which is of the order of the kernel's size over √N.
    unit = exact.max() / np.sqrt(N)
    error = (phi @ phi.T - exact) / unit
    assert abs(error.mean()) < 2
    assert np.abs(error).mean() < 2
    assert np.abs(error).max() < 6
    assert np.abs(phi @ phi.T - kernel(2 * gamma)).max() > 6 * unit  # these bounds see a factor 2


@pytest.mark.parametrize("leak", [0, 0.1, -1])
def test_relu_is_the_formula(leak):
    features = draw_features("relu", np.random.default_rng(0), 4, 50, gamma=4, leak=leak)
    nodes = np.vstack([features.weights, features.biases])
    np.testing.assert_allclose(np.linalg.norm(nodes, axis=0), 1, rtol=1e-6)
    z = X @ features.weights + features.biases / 2
    expected = np.where(z > 0, z, leak * z) / np.sqrt(50)
    np.testing.assert_allclose(outputs.transform(features, X), expected, atol=1e-6)
    np.testing.assert_allclose(outputs.activate(features, features.project(X)), expected, atol=1e-6)


def test_fourier_is_the_formula():
    features = draw_features("fourier", np.random.default_rng(0), 4, 500, gamma=4)
    assert 0 <= features.biases.min() < 0.1 < 3 < features.biases.max() < np.pi
    expected = np.cos(2 * X @ features.weights + features.biases) / np.sqrt(500)
    np.testing.assert_allclose(outputs.transform(features, X), expected, atol=1e-6)
    np.testing.assert_allclose(outputs.activate(features, features.project(X)), expected, atol=1e-6)


@pytest.mark.parametrize("reach", [1, 10, 1e4])
def test_the_compiled_cosine_is_as_exact_as_its_argument(reach):
    z = np.linspace(-reach, reach, 100_001, dtype=np.float32)
    ours = traced(xla=True)(METHODS["fourier"].for_xla)(z, 0)
    error = np.abs(ours - np.cos(z.astype(float)))
    assert np.all(error <= 2 * np.finfo(np.float32).eps * np.maximum(np.abs(z), 1.5))


def test_blocks_give_what_one_product_gives():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(700, 4)).astype(np.float32), rng.normal(size=(3, 9000))
    features = draw_features("relu", rng, 4, 9000)
    phi = np.maximum(x @ features.weights + features.biases, 0) / np.sqrt(9000)
    blocks = list(outputs.feature_blocks(features, x))
    assert len(blocks) == 3
    np.testing.assert_allclose(outputs.stored(blocks, 700, 9000), phi, atol=1e-6)
    np.testing.assert_allclose(outputs.scores(features, x, weights), phi @ weights.T, atol=1e-4)
