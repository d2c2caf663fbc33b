import numpy as np
import pytest

from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.approximation import (
    error_bound,
    measure_maurey,
    random_measure,
    sample_network,
    variation,
)
from randfeat._replication.studies.theory.network import Network, l2_norm, uniform_in_ball
from randfeat._replication.studies.theory.settings import MaureySettings

#: 2σ(3x + 4) − σ(−2x), whose C̃ is 2·5 + 1·2.
MEASURE = Network(np.array([[3.0, 4.0], [-2.0, 0.0]]), np.array([[2.0], [-1.0]]))


def test_a_measure_has_its_closed_form():
    np.testing.assert_allclose(MEASURE(np.array([[-2.0], [-1.0], [1.0]])), [[-4], [0], [14]])
    assert variation(MEASURE) == [12]
    assert error_bound(12, 0.75, 25) == pytest.approx(3)


@pytest.mark.parametrize("dimension", [2, 10, 100])
def test_nodes_have_unit_length_and_weights_differ_only_in_sign(dimension):
    rng = np.random.default_rng(0)
    measure = random_measure(rng, np.ones(dimension), 30)
    network = sample_network(measure._replace(outer=3 * measure.outer), 200, rng)
    assert network.inner.shape == (200, dimension + 1)
    np.testing.assert_allclose(np.linalg.norm(network.inner, axis=1), 1)
    np.testing.assert_allclose(np.unique(network.outer), [-3 / 200, 3 / 200])


def test_the_mean_square_error_is_the_variance_of_one_node_over_n():
    rng, x = np.random.default_rng(0), np.array([[-1.0]])
    # At −1 a draw is 12 · 1/5 with probability 10/12, and otherwise −12: its mean is 0.
    variance = 10 / 12 * 2.4**2 + 2 / 12 * 12**2
    values = np.array([sample_network(MEASURE, 8, rng)(x).item() for _ in range(1500)])
    assert abs(values.mean()) < 4 * np.sqrt(variance / 8 / 1500)
    assert np.mean(values**2) == pytest.approx(variance / 8, rel=0.12)


def test_an_output_that_is_zero_gets_zero_weights():
    measure = MEASURE._replace(outer=np.array([[2.0, 0.0], [-1.0, 0.0]]))
    network = sample_network(measure, 5, np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(network.inner, axis=1), np.ones(10))
    np.testing.assert_allclose(np.abs(network.outer).sum(axis=0), [12, 0])


def test_merging_equal_nodes_keeps_the_function():
    rng = np.random.default_rng(0)
    measure = Network(rng.standard_normal((6, 4)), rng.standard_normal((6, 2)))
    network, x = sample_network(measure, 500, rng), rng.standard_normal((20, 3))
    expected = np.maximum(0, x @ network.inner[:, :-1].T + network.inner[:, -1]) @ network.outer
    assert len(network.merged().inner) == 6
    np.testing.assert_allclose(network.merged()(x), expected, atol=1e-5)


def test_points_fill_the_ball_evenly():
    x = uniform_in_ball(np.random.default_rng(0), 20_000, 3, 2)
    assert np.linalg.norm(x, axis=1).max() <= 2
    assert l2_norm(x) == pytest.approx(2 * np.sqrt(3 / 5), rel=0.01)


def test_the_error_stays_under_the_bound_and_falls_as_the_root_of_n():
    settings = MaureySettings(
        dimensions=(2, 10, 100),
        n_nodes=(4, 64, 1024),
        trials=60,
        n_atoms=64,
        radius=1,
        n_points=100,
    )
    table = measure_maurey(settings, 0)
    assert list(table) == ["dimension", "n_nodes", "trial", "l2_error", "bound", "target_norm"]
    assert (table["target_norm"] > table["bound"]).all()
    errors, bound = curves.maurey(table)
    np.testing.assert_allclose(bound, np.sqrt(2 / np.array([4, 64, 1024])))
    assert errors.lt(bound, axis=0).all(axis=None)
    assert errors.gt(bound / 3, axis=0).all(axis=None)
    np.testing.assert_allclose(errors.apply(curves.slope), [-0.5] * 3, atol=0.05)
