import numpy as np
import pytest

from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.composition import (
    Prescription,
    class_constant,
    compare_layers,
    fold,
    frobenius_norm,
    measure_composition,
    prescribe,
    sample_layers,
)
from randfeat._replication.studies.theory.network import Network, uniform_in_ball
from randfeat._replication.studies.theory.settings import CompositionSettings


def test_the_prescription_follows_theorem_13():
    prescription = Prescription(constants=(2, 3, 4), radius=1, epsilon=0.5, slack=1)
    assert [prescription.width(i) for i in range(3)] == [24**2 * 20, 12**2 * 20, 4**2 * 20]
    assert [prescription.error_bound(i) for i in range(3)] == pytest.approx([0.5 / 12, 1 / 4, 1.5])
    masses = [1, 1 - 0.25 / 144, 1 - 0.25 * (1 / 144 + 4 / 16)]
    assert [prescription.mass_bound(i) for i in range(3)] == pytest.approx(masses)
    # These widths need no rounding, so the bound is the printed one.
    assert prescription.frobenius_bound(1, n_outputs=7) == pytest.approx(np.sqrt(7))


def test_rounding_the_widths_up_moves_the_frobenius_bound():
    prescription = Prescription(constants=(2, 1), radius=1, epsilon=2, slack=1)
    assert (prescription.width(0), prescription.width(1)) == (5, 2)
    assert prescription.frobenius_bound(1, n_outputs=3) == pytest.approx(2 * np.sqrt(3 * 2 / 5))


@pytest.mark.parametrize(("n_inputs", "n_outputs"), [(1, 1), (2, 1), (2, 2), (3, 2), (6, 6)])
@pytest.mark.parametrize("radius", [0.2, 1, 5])
def test_a_fold_maps_the_ball_into_itself(n_inputs, n_outputs, radius):
    rng = np.random.default_rng(0)
    function = fold(rng, n_inputs, n_outputs, radius)
    x = uniform_in_ball(rng, 2000, n_inputs, radius)
    x = np.concatenate([x, 0 * x[:1], radius * x / np.linalg.norm(x, axis=1, keepdims=True)])
    assert np.linalg.norm(function(x), axis=1).max() <= radius
    expected = np.sqrt(n_outputs) * (2 + radius / (n_outputs + 1))
    assert class_constant(function) == pytest.approx(expected)


def test_the_layers_are_a_plain_network_with_the_reported_matrix():
    rng = np.random.default_rng(0)
    functions = [fold(rng, 3, 2, 1), fold(rng, 2, 2, 1)]
    prescription = prescribe(functions, radius=1, epsilon=2, mass=0.6)
    first, second = sample_layers(functions, prescription, rng)
    assert (len(first.inner), len(second.inner)) == (
        2 * prescription.width(0),
        2 * prescription.width(1),
    )
    matrix, x = second.inner[:, :-1] @ first.outer.T, uniform_in_ball(rng, 10, 3, 1)
    hidden = np.maximum(0, x @ first.inner[:, :-1].T + first.inner[:, -1])
    output = np.maximum(0, hidden @ matrix.T + second.inner[:, -1]) @ second.outer
    np.testing.assert_allclose(second(first(x)), output, atol=1e-5)
    assert frobenius_norm(first, second) == pytest.approx(np.linalg.norm(matrix))


def test_an_input_leaves_the_good_set_after_the_layer_that_strays():
    relu = Network(np.array([[1.0, 0.0]]), np.array([[1.0]]))
    doubled = relu._replace(outer=np.array([[2.0]]))
    x = np.array([[0.25], [1.0]])
    first, second = compare_layers([relu, relu], [doubled, doubled], 0.5, x)
    assert first[:2] == pytest.approx((np.sqrt((0.25**2 + 1) / 2), 1))
    assert second == pytest.approx((0.75 / np.sqrt(2), 0.5, 0.25 / np.sqrt(2)))


@pytest.fixture(scope="module")
def table():
    settings = CompositionSettings(
        dimensions=((3, 2, 1), (2, 2, 1, 1)),
        epsilons=(0.1, 0.8),
        mass_bound=0.6,
        trials=12,
        radius=1,
        n_points=200,
    )
    return measure_composition(settings, 0)


def test_every_claim_holds_after_every_layer_and_fails_for_the_control(table):
    claims = curves.composition_claims(table)
    assert list(claims) == [2, 3]
    assert (claims < 1).all(axis=None)
    assert (curves.composition_claims(table, "control_") > 1).all(axis=None)
    np.testing.assert_allclose(curves.composition(table, "mass_bound"), 0.6)


def test_the_error_falls_with_epsilon_far_below_the_zero_network(table):
    errors = curves.composition(table, "l2_error")
    np.testing.assert_allclose(errors.apply(curves.slope), [1, 1], atol=0.35)
    assert (errors.loc[0.1] < curves.composition(table, "target_norm").loc[0.1] / 3).all()
