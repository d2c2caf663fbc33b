"""The estimator that a table gets, and the scale on which its target is learnt."""

import numpy as np
import pytest

from randfeat._tabular.models import fitting
from randfeat._tabular.models.scale import TargetScale, log_target

rng = np.random.default_rng(0)
X = rng.normal(size=(400, 2))
LOGS = 1.5 * X[:, 0] + X[:, 1]
SKEWED = np.exp(LOGS + rng.normal(0, 0.2, 400))


def test_auto_takes_a_given_alpha_and_otherwise_alpha_means_relu():
    assert fitting.build("regression", 0, features="auto", alpha=1).alpha == 1
    assert fitting.build("regression", 0, alpha=1).features == "relu"


def test_zeros_lower_the_mean_by_their_share_and_nothing_is_predicted_as_zero():
    y = np.exp(LOGS) * (np.arange(400) >= 20)
    assert np.isfinite(log_target(y)).all()
    np.testing.assert_allclose(TargetScale.logarithmic(y, LOGS).restore(LOGS), 0.95 * np.exp(LOGS))


def test_the_smearing_factor_of_log_normal_noise_is_its_mean():
    assert TargetScale.logarithmic(SKEWED, LOGS).factor == pytest.approx(np.exp(0.02), abs=0.03)
