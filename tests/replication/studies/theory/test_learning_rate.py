import math

import numpy as np
import pytest
from scipy.optimize import minimize

from randfeat._core.families import relu
from randfeat._core.features import draw_features
from randfeat._errors import InputError
from randfeat._replication.studies.theory import curves
from randfeat._replication.studies.theory.learning_rate import KnownTarget, measure_learning_rate
from randfeat._replication.studies.theory.minimiser import LOSSES, margin_loss, minimise_risk
from randfeat._replication.studies.theory.network import evaluate
from randfeat._replication.studies.theory.settings import LearningRateSettings
from randfeat.theory import guaranteed_excess_risk, required_sizes

PROBLEM = {"delta": 0.05, "norm": 2, "radius": 3}


def test_the_sizes_are_the_theorems():
    # √(2 ln(1/δ)) = 2 and √(r² + 1) = 1.25.
    sizes = required_sizes(epsilon=0.7, delta=math.exp(-2), norm=3, radius=0.75)
    assert sizes.samples == math.ceil((8 * 3 * 2.25 / 0.7) ** 2)
    assert sizes.features == math.ceil(5 * 9 * 1.5625 / 0.49 * (math.log(9 * 25 / 0.49) + 2))


@pytest.mark.parametrize("epsilon", [0.003, 0.1, 1])
def test_the_guarantee_inverts_the_sizes(epsilon):
    m, n = required_sizes(epsilon=epsilon, **PROBLEM)
    assert guaranteed_excess_risk(samples=m, features=n, **PROBLEM) <= 4 * epsilon
    assert guaranteed_excess_risk(samples=m - 1, features=n, **PROBLEM) > 4 * epsilon
    assert guaranteed_excess_risk(samples=m, features=n - 1, **PROBLEM) > 4 * epsilon


def test_a_huge_epsilon_still_asks_for_one_of_each():
    assert required_sizes(epsilon=1e200, **PROBLEM) == (1, 1)


@pytest.mark.parametrize("name", ["epsilon", "delta", "norm", "radius"])
@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf])
def test_impossible_arguments_are_named(name, value):
    with pytest.raises(InputError, match=name):
        required_sizes(**{"epsilon": 0.1, **PROBLEM, name: value})


@pytest.mark.parametrize(
    ("change", "cause"), [({"delta": 0.5}, "delta"), ({"epsilon": 1e-200}, "too large")]
)
def test_empty_or_overflowing_requests_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        required_sizes(**{"epsilon": 0.1, **PROBLEM, **change})


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("radius", [0.3, 20])
def test_the_minimiser_agrees_with_slsqp(loss, radius):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((30, 3))
    y = np.sign(features[:, 0] + rng.standard_normal(30))
    z = features * y[:, None]
    # One slack for each row's loss makes the hinge a smooth problem.
    floor = (lambda m: 1 - m) if loss == "hinge" else (lambda m: np.log1p(np.exp(-m)))
    reference = minimize(
        lambda v: v[3:].mean(),
        np.r_[np.zeros(3), np.ones(30)],
        method="SLSQP",
        bounds=[(None, None)] * 3 + [(0, None)] * 30,
        constraints={
            "type": "ineq",
            "fun": lambda v: np.r_[v[3:] - floor(z @ v[:3]), radius**2 - v[:3] @ v[:3]],
        },
        tol=1e-11,
    )
    weights, gap = minimise_risk(loss, features, y, radius, 1e-6)
    assert np.linalg.norm(weights) <= radius
    assert -1e-8 <= margin_loss(loss, z @ weights).mean() - reference.fun <= gap + 1e-8
    assert gap <= 1e-6


@pytest.mark.parametrize("n_features", [1, 2, 4])
def test_the_hinge_converges_when_few_margins_are_near_its_corner(n_features):
    target, rng = KnownTarget(dimension=3, radius=5, norm=1), np.random.default_rng(0)
    for _ in range(4):
        x, y = target.sample(rng, 4000)
        features = evaluate(draw_features(relu(0.0), rng, 3, n_features), x)
        assert 0 <= minimise_risk("hinge", features, y, 2, 1e-6).gap <= 1e-6


def test_the_target_has_the_stated_norm():
    target, rng = KnownTarget(dimension=3, radius=5, norm=1), np.random.default_rng(0)
    theta = rng.standard_normal((400_000, 4))
    theta /= np.linalg.norm(theta, axis=1, keepdims=True)
    g = 2 * theta[:, 0]
    x, _ = target.sample(rng, 5)
    assert np.mean(g**2) == pytest.approx(1, abs=0.01)
    integral = np.maximum(0, x @ theta[:, :3].T + theta[:, 3]) @ g / len(g)
    np.testing.assert_allclose(integral, target(x), atol=0.02)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_target_is_the_best_for_its_labels(loss):
    target = KnownTarget(dimension=3, radius=5, norm=1)
    x, y = target.sample(np.random.default_rng(0), 200_000)
    best = target(x)
    assert np.linalg.norm(x, axis=1).max() <= 5
    assert target.excess_risk(loss, x, best) == 0
    for scores in (0.7 * best, 1.3 * best, best + 0.3):
        sampled = np.mean(margin_loss(loss, y * scores) - margin_loss(loss, y * best))
        assert 0 < target.excess_risk(loss, x, scores) == pytest.approx(sampled, abs=0.002)


def test_the_excess_risk_falls_with_both_sizes_and_stays_under_the_bound():
    settings = LearningRateSettings(
        n_samples=(32, 1024),
        n_features=(2, 32),
        trials=4,
        dimension=3,
        radius=5,
        norm=1,
        delta=0.05,
        tolerance=1e-6,
        n_test=1000,
    )
    table = measure_learning_rate(settings, 0)
    assert table["excess_risk"].between(0, table["bound"]).all()
    assert table["weight_norm"].max() == pytest.approx(2, abs=1e-3)
    assert table["duality_gap"].between(0, 1e-6).all()
    for size in ("n_samples", "n_features"):
        risks, _ = curves.learning_rate(table, size)
        assert (risks.apply(curves.slope) < -0.4).all()
