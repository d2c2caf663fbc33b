import numpy as np
import pytest

from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.network import evaluate
from randfeat._replication.studies.theory.settings import KernelSettings, UniversalitySettings
from randfeat._replication.studies.theory.universality import (
    LAWS,
    draw_nodes,
    exact_kernel,
    fit_outer,
    measure_kernel,
    measure_universality,
    square_grid,
)


@pytest.fixture(scope="module")
def errors():
    settings = UniversalitySettings(
        n_nodes=(8, 64, 512), trials=1, leak=0.1, fit_grid=41, test_grid=61, ridge=1e-10
    )
    return measure_universality(settings, 0)


@pytest.mark.parametrize("target", ["smooth", "kinked"])
def test_nodes_that_bend_drive_the_largest_error_down(errors, target):
    bent = curves.universality(errors, target)[["relu", "leaky"]]
    assert bent.shape == (3, 4)
    assert (bent.diff().iloc[1:] < 0).all(axis=None)
    assert bent.loc[512].max() < 0.1


@pytest.mark.parametrize(("target", "best_affine"), [("smooth", 1), ("kinked", 0.5)])
def test_the_linear_control_fails_at_every_size(errors, target, best_affine):
    assert curves.universality(errors, target)["linear"].min(axis=None) >= best_affine


def test_the_fit_solves_the_normal_equations():
    rng, x = np.random.default_rng(0), square_grid(9)
    nodes, y = draw_nodes("gaussian", rng, 2, 12, 0.1), rng.standard_normal((81, 2))
    z = x @ nodes.weights + nodes.biases
    phi = np.maximum(z, 0.1 * z) / np.sqrt(12)
    expected = np.linalg.solve(phi.T @ phi / 81 + 0.01 * np.eye(12), phi.T @ y / 81)
    np.testing.assert_allclose(fit_outer(nodes, x, y, 0.01), expected, atol=1e-5)


def test_the_exact_kernel_at_a_right_angle():
    x = np.array([[1.0], [-1.0]])
    expected = np.array([[1, 1 / np.pi], [1 / np.pi, 1]])
    np.testing.assert_allclose(exact_kernel("gaussian", x, 0), expected)
    np.testing.assert_allclose(exact_kernel("spherical", x, 0), expected / 2)
    np.testing.assert_allclose(exact_kernel("gaussian", x, 1), 2 * np.eye(2))


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("leak", [0, 0.3])
def test_many_nodes_give_the_exact_kernel(law, leak):
    x = square_grid(3)
    features = evaluate(draw_nodes(law, np.random.default_rng(0), 2, 400_000, leak), x)
    exact = exact_kernel(law, x, leak)
    np.testing.assert_allclose(features @ features.T, exact, atol=0.015 * exact.max())


def test_the_kernel_converges_as_the_root_of_n():
    table = measure_kernel(KernelSettings(n_nodes=(16, 256, 4096), trials=30, leak=0.1, grid=4), 0)
    np.testing.assert_allclose(curves.kernel(table).apply(curves.slope), [-0.5] * 4, atol=0.07)
