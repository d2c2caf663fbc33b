"""The solver against a few lines of NumPy."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from randfeat._core import sgd
from randfeat._core.design import Rows
from randfeat._core.families import FAMILIES
from randfeat._core.features import draw_features
from randfeat._core.losses import decode, encode
from randfeat._core.preconditioner import preconditioner, second_moments

ROWS, N = 130, 24


def problem(n_classes, method="fourier"):
    rng = np.random.default_rng(n_classes)
    x = rng.normal(size=(ROWS, 3)).astype(np.float32)
    labels = (x[:, :1] > np.linspace(-1, 1, n_classes + 1)[1:-1]).sum(axis=1)
    loss, targets = encode(labels, n_classes)
    start = rng.choice([-1.0, 1.0], (targets.shape[1], N))
    batches = sgd.shuffled_batches(rng, ROWS, 20, 3)
    return draw_features(FAMILIES[method], rng, 3, N), x, targets, start, batches, loss


def numpy_sgd(phi, targets, start, rate, batches, radius, constraint, precondition=1.0):
    w = start.T.copy()
    for rows in batches:
        p, y = phi[rows], targets[rows]
        slope = -y * (y * (p @ w) < 1) if y.shape[1] == 1 else softmax(p @ w, axis=1) - y
        w -= rate * np.dot(precondition, p.T @ slope) / len(rows)
        size = np.linalg.norm(w) if constraint == "norm" else np.abs(w).max(axis=0)
        w *= np.minimum(1, radius / size)
    return w.T


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(("radius", "constraint"), [(1000, "norm"), (3, "norm"), (0.9, "max")])
@pytest.mark.parametrize(
    ("cache_bytes", "xla"), [(10**6, False), (10**6, True), (0, False), (0, True)]
)
def test_steps_match_numpy(n_classes, radius, constraint, cache_bytes, xla):
    features, x, targets, start, batches, loss = problem(n_classes)
    rates, descent = np.array([0.1, 3.0]), sgd.Descent(loss, radius, constraint, xla)
    ours = sgd.train(
        features, Rows.of(x), targets, start, rates, batches, descent, cache_bytes=cache_bytes
    )
    phi = np.cos(x @ features.weights + features.biases) / np.sqrt(N)
    for weights, rate in zip(ours, rates, strict=True):
        expected = numpy_sgd(phi, targets, start, rate, batches, radius, constraint)
        np.testing.assert_allclose(weights, expected, atol=2e-5)
    if constraint == "norm" and radius == 3:
        assert np.linalg.norm(ours[1]) == pytest.approx(3)  # the projection did bind


@pytest.mark.parametrize("xla", [False, True])
@pytest.mark.parametrize("density", [1, 0.01])
def test_streaming_in_several_slabs_of_sparse_rows(monkeypatch, xla, density):
    features, x, targets, start, batches, loss = problem(4, "relu")
    x[int(density * ROWS) :] = 0
    rest = targets, start, np.array([1.0]), batches, sgd.Descent(loss, 5, xla=xla)
    kept = sgd.train(features, Rows.of(x), *rest, cache_bytes=10**6)
    monkeypatch.setattr(sgd, "SLAB_STEPS", 4)  # of 18, so the last slab is short
    streamed = sgd.train(features, Rows.of(sparse.csr_array(x)), *rest, cache_bytes=0)
    np.testing.assert_allclose(streamed, kept, atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("xla", [False, True])
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30])
def test_a_diverging_model_spoils_no_other(n_classes, xla, poison):
    features, x, targets, start, batches, loss = problem(n_classes)

    def train(*rates):
        rest = np.array(rates), batches, sgd.Descent(loss, 1000, xla=xla)
        return sgd.train(features, Rows.of(x), targets, start, *rest, cache_bytes=10**6)

    slow, poisoned, fast = train(0.1, poison, 3)
    assert not np.isfinite(poisoned).any()
    np.testing.assert_allclose(slow, train(0.1)[0], atol=1e-5)
    np.testing.assert_allclose(fast, train(3)[0], atol=1e-5)


def numpy_preconditioner(phi):
    moments = phi.T.astype(float) @ phi / len(phi)
    inverse = np.linalg.inv(moments + 1e-6 * np.trace(moments) * np.eye(len(moments)))
    return inverse * np.trace(moments) / np.trace(inverse @ moments)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("method", ["fourier", "relu", "step"])
@pytest.mark.parametrize(("cache_bytes", "xla"), [(10**6, True), (0, False)])
def test_preconditioned_steps_match_numpy(n_classes, method, cache_bytes, xla):
    features, x, targets, start, batches, loss = problem(n_classes, method)
    phi, rest = features(x).numpy(), (np.array([1.0]), batches, sgd.Descent(loss, 5, xla=xla))
    p = preconditioner(second_moments(phi.__getitem__, np.arange(ROWS)))
    (ours,) = sgd.train(
        features, Rows.of(x), targets, start, *rest, cache_bytes=cache_bytes, preconditioner=p
    )
    expected = numpy_sgd(phi, targets, start, 1, batches, 5, "norm", numpy_preconditioner(phi))
    # By their scores, since rounding decides how features that are equal share a weight.
    np.testing.assert_allclose(ours @ phi.T, expected @ phi.T, atol=1e-3)
    assert np.abs(ours - numpy_sgd(phi, targets, start, 1, batches, 5, "norm")).max() > 0.05


def test_the_preconditioner_flattens_the_spectrum_whatever_is_dead_or_collinear():
    live = np.random.default_rng(0).normal(size=(5000, 4)) * [10, 3, 1, 1]
    phi = np.c_[live, live[:, :2], np.zeros((5000, 3))].astype(np.float32)
    moments = second_moments(phi.__getitem__, np.arange(5000))
    flattened = np.sort(np.linalg.eigvals(preconditioner(moments) @ moments.numpy()).real)
    total = np.mean(np.sum(phi**2, axis=1))
    np.testing.assert_allclose(flattened / total, [0] * 5 + [1 / 4] * 4, atol=0.02)
    np.testing.assert_array_equal(preconditioner(0 * moments), np.eye(9))


def test_each_epoch_is_a_new_order_without_its_partial_batch():
    epochs = sgd.shuffled_batches(np.random.default_rng(0), 130, 20, 3).reshape(3, 120)
    assert [len(set(epoch)) for epoch in epochs] == [120] * 3
    assert len({tuple(sorted(epoch)) for epoch in epochs}) == 3


@pytest.mark.parametrize(("n_classes", "loss", "width"), [(2, "hinge", 1), (3, "softmax", 3)])
def test_labels_survive_encoding(n_classes, loss, width):
    labels = np.arange(6) % n_classes
    name, targets = encode(labels, n_classes)
    assert (name, targets.shape) == (loss, (6, width))
    assert list(decode(targets)) == list(labels)
