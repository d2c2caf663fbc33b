import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import j0

from randfeat._core.sgd import shuffled_batches
from randfeat._replication.studies.theory.depth import (
    count_parameters,
    daniely_sample,
    initial_parameters,
    matching_width,
    mean_squared_error,
    measure_depth,
    radial_sample,
    shallow_variation,
    solve_outer,
    train,
)
from randfeat._replication.studies.theory.settings import DepthSettings


def test_the_sample_is_danielys_function_on_two_circles():
    x, y = daniely_sample(np.random.default_rng(0), 100_000)
    np.testing.assert_allclose(np.linalg.norm(x.reshape(-1, 2), axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(y, np.sin(8 * np.pi * (x[:, :2] * x[:, 2:]).sum(1)), atol=1e-4)
    assert y.var() == pytest.approx((1 - j0(16 * np.pi)) / 2, abs=0.005)


def test_the_radial_sample_has_the_squared_transform_of_a_ball_for_its_density():
    x, y = radial_sample(np.random.default_rng(0), 100_000)
    lengths, radius = np.linalg.norm(x, axis=1), (2 / np.pi**2) ** 0.25
    np.testing.assert_allclose(y, np.sin(8 * np.pi * lengths), atol=1e-4)

    def density(t):  # a slice of the ball at s has a volume in proportion to (R² − s²)^(3/2)
        slices = quad(lambda s: (radius**2 - s**2) ** 1.5 * np.cos(2 * np.pi * t * s), 0, radius)
        return slices[0] ** 2 * t**3

    masses = np.array([quad(density, start, start + 0.25)[0] for start in np.arange(2, 4, 0.25)])
    shares = np.histogram(lengths, 8, (1, 2))[0] / len(x)
    np.testing.assert_allclose(shares, masses / masses.sum(), atol=0.005)


@pytest.mark.parametrize("width", [20, 80, 320, 1280, 5120])
def test_the_networks_have_equal_parameter_counts(width):
    rng, deep = np.random.default_rng(0), [matching_width(width)] * 2
    one, two = (sum(p.size for p in initial_parameters(rng, w)) for w in ([width], deep))
    assert (one, two) == (count_parameters([width]), count_parameters(deep))
    assert one == 6 * width + 1
    assert two == pytest.approx(one, rel=0.03)


@pytest.mark.parametrize("outer_only", [False, True])
def test_training_is_adam_with_a_falling_rate(outer_only):
    rng = np.random.default_rng(0)
    x, y = daniely_sample(rng, 60)
    start, batches = initial_parameters(rng, [5]), shuffled_batches(rng, 60, 20, 3)
    values, means, squares = [p.astype(float) for p in start], [0] * 4, [0] * 4
    for t, rows in enumerate(batches, start=1):
        weights, biases, outer, intercept = values
        hidden = np.maximum(0, x[rows] @ weights + biases)
        residual = 2 * (hidden @ outer + intercept - y[rows]) / 20
        back = np.outer(residual, outer) * (hidden > 0)
        gradients = [x[rows].T @ back, back.sum(0), residual @ hidden, residual.sum()]
        for k in range(2 if outer_only else 0, 4):
            means[k] = 0.9 * means[k] + 0.1 * gradients[k]
            squares[k] = 0.999 * squares[k] + 0.001 * gradients[k] ** 2
            size = 0.05 * (1 - (t - 1) / 9) * np.sqrt(1 - 0.999**t) / (1 - 0.9**t)
            values[k] = values[k] - size * means[k] / (np.sqrt(squares[k]) + 1e-8)
    trained = train(start, x, y, batches, 0.05, outer_only=outer_only)
    for actual, expected in zip(trained, values, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-4)
    assert np.array_equal(trained[0], start[0]) == outer_only


def test_least_squares_recovers_a_sum_of_its_own_nodes():
    rng = np.random.default_rng(0)
    start, (x, _) = initial_parameters(rng, [3]), daniely_sample(rng, 5000)
    start[:2] = 0.8 * np.eye(4, 3), np.full(3, 0.6)  # unit nodes that all bend on the circles
    y = np.maximum(0, x @ start[0] + start[1]) @ [1, -2, 3]
    solved = solve_outer(start, x, y, 1e-12)
    np.testing.assert_allclose(solved[2], [1, -2, 3], atol=1e-4)
    assert shallow_variation(solved) == pytest.approx(6, abs=1e-3)
    assert mean_squared_error(solved, x, y + 2) == pytest.approx(4, abs=1e-3)


def test_two_hidden_layers_beat_one_of_the_same_size():
    settings = DepthSettings(
        widths=(20, 320),
        trials=1,
        n_train=20_000,
        n_test=5000,
        epochs=100,
        batch_size=100,
        rate=0.003,
        n_least_squares=5000,
        ridge=1e-10,
    )
    best = measure_depth(settings, 0, "daniely", 0).groupby("model")["test_mse"].min()
    assert best["constant"] == pytest.approx(0.46, abs=0.02)
    assert best["two_layers"] < 0.75 * best.drop("two_layers").min()
