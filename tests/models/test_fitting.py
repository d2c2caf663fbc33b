"""The estimator that a table gets, and the scale on which its target is learnt."""

from types import SimpleNamespace

import numpy as np
import pytest

from randfeat._models import fitting
from randfeat._models.scale import TargetScale, log_target

rng = np.random.default_rng(0)
X = rng.normal(size=(400, 2))
LOGS = 1.5 * X[:, 0] + X[:, 1]
SKEWED = np.exp(LOGS + rng.normal(0, 0.2, 400))


def test_auto_takes_a_given_alpha_and_otherwise_alpha_means_relu():
    assert fitting.build("regression", 0, features="auto", alpha=1).alpha == 1
    assert fitting.build("regression", 0, alpha=1).features == "relu"


@pytest.mark.parametrize(("zeros", "logarithm"), [(8, True), (200, False)])
def test_a_few_zeros_do_not_rule_the_logarithm_out(zeros, logarithm):
    data = SimpleNamespace(
        x_train=X, y_train=SKEWED * (np.arange(400) >= zeros), groups=None, times=None
    )
    assert sum(fitting.logarithm_is_better(data, seed) == logarithm for seed in range(5)) >= 4


def test_zeros_lower_the_mean_by_their_share_and_nothing_is_predicted_as_zero():
    y = np.exp(LOGS) * (np.arange(400) >= 20)
    assert np.isfinite(log_target(y)).all()
    np.testing.assert_allclose(TargetScale.logarithmic(y, LOGS).restore(LOGS), 0.95 * np.exp(LOGS))


def test_one_slip_does_not_raise_every_prediction():
    scale = TargetScale.logarithmic(np.r_[1e9, SKEWED[1:]], LOGS)
    assert scale.factor == pytest.approx(np.exp(0.2**2 / 2), abs=0.05)
