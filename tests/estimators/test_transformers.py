"""The transformers against the exact kernels and scikit-learn's RBFSampler."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel

from randfeat import RandomFourierFeatures, RandomReLUFeatures

X = np.random.default_rng(0).normal(size=(40, 5)) / 2
N = 50_000


def gram(transformer):
    features = transformer.fit_transform(X)
    return features @ features.T


def arc_cosine(gamma, sign=1):
    """E[2 · relu(w·u) · relu(sign · w·u′)] for w uniform on the sphere."""
    u = np.hstack([X, np.full((len(X), 1), (2 * gamma) ** -0.5)])
    norms = np.outer(*2 * [np.linalg.norm(u, axis=1)])
    angle = np.arccos(np.clip(sign * u @ u.T / norms, -1, 1))
    return norms * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (np.pi * u.shape[1])


def assert_approximates(estimate, exact):
    error = (estimate - exact) / np.diag(exact).mean()
    assert abs(error.mean()) < 0.01
    assert np.abs(error).mean() < 0.012
    assert np.abs(error).max() < 0.08


@pytest.mark.parametrize("gamma", [0.1, 0.5, 3.0])
def test_fourier_features_give_the_gaussian_kernel_as_rbfsampler_does(gamma):
    ours = gram(RandomFourierFeatures(N, gamma=gamma, random_state=0))
    assert_approximates(ours, rbf_kernel(X, gamma=gamma))
    assert_approximates(ours, gram(RBFSampler(gamma=gamma, n_components=N, random_state=0)))


@pytest.mark.parametrize("gamma", [0.1, 0.5, 3.0])
@pytest.mark.parametrize("leak", [0, 0.2, -1])
def test_relu_features_give_the_arc_cosine_kernel(gamma, leak):
    # A leaky ReLU is relu(z) − leak · relu(−z).
    exact = (1 + leak**2) * arc_cosine(gamma) - 2 * leak * arc_cosine(gamma, -1)
    assert_approximates(gram(RandomReLUFeatures(N, gamma=gamma, leak=leak, random_state=0)), exact)


def test_rbfsampler_computes_the_same_features_from_our_weights():
    ours = RandomFourierFeatures(30, gamma="scale", random_state=0).fit(X)
    theirs = RBFSampler(n_components=30, gamma="scale").fit(X)
    theirs.random_weights_, theirs.random_offset_ = ours.random_weights_, ours.random_offset_
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-7)
    assert ours.gamma_ == pytest.approx(1 / (5 * X.var()))


@pytest.mark.parametrize("density", [0.005, 0.5])
@pytest.mark.parametrize("kind", [RandomFourierFeatures, RandomReLUFeatures])
def test_sparse_input_gives_the_features_of_dense_input(kind, density):
    x = sparse.random_array((300, 200), density=density, format="csc", random_state=0)
    transformer = kind(20, gamma="scale", random_state=0)
    expected = transformer.fit_transform(x.toarray())
    np.testing.assert_allclose(transformer.fit_transform(x), expected, atol=1e-6)


def test_data_frames_come_out_with_named_columns():
    frame = pd.DataFrame(X, columns=list("abcde"), index=range(100, 140))
    out = RandomReLUFeatures(2, random_state=0).set_output(transform="pandas").fit_transform(frame)
    assert list(out.columns) == ["randomrelufeatures0", "randomrelufeatures1"]
    assert out.index.equals(frame.index)
