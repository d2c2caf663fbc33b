"""`features="auto"`, against known functions, brute force and scikit-learn's own models."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from randfeat import RandomFeaturesClassifier as Classifier
from randfeat import RandomFeaturesRegressor as Regressor
from randfeat._errors import InputError
from randfeat._estimators.state import export_state, restore_state

SMALL = {"features": "auto", "n_components": 100, "random_state": 0}
X, Y = make_blobs(300, centers=3, cluster_std=2, random_state=0)


@pytest.fixture(scope="module")
def fitted():
    return Classifier(**SMALL).fit(X, Y)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_scikit_learns_checks(kind):
    check_estimator(kind("auto", n_components=30))


def test_auto_beats_boosting_on_a_smooth_function_among_irrelevant_columns():
    x, y = make_friedman1(2000, n_features=20, noise=0.5, random_state=0)
    ours, trees = Regressor(**SMALL), HistGradientBoostingRegressor(random_state=0)
    scores = [m.fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) for m in (ours, trees)]
    assert scores[0] > scores[1] > 0.8


def test_auto_finds_a_season_beside_an_irrelevant_column():
    x = np.random.default_rng(0).uniform(0, 30, (1500, 2))
    y = np.sin(2 * np.pi * x[:, 0])
    model = Regressor("auto", n_components=400, random_state=0).fit(x[:1000], y[:1000])
    assert model.score(x[1000:], y[1000:]) > 0.99


def test_regions_learn_what_is_too_fine_for_one_model():
    x = np.random.default_rng(0).uniform(0, 12, (14_000, 2))
    y = np.floor(x).sum(axis=1) % 2
    model = Classifier(**SMALL).fit(x[2000:], y[2000:])
    single = Classifier(n_components=100, random_state=0).fit(x[2000:], y[2000:])
    assert model.score(x[:2000], y[:2000]) > 0.85 > single.score(x[:2000], y[:2000])
    assert model.n_components_ > single.n_components_ == 100


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_come_near_the_true_ones(n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 4))
    truth = special.softmax(2 * x[:, :n_classes], axis=1)
    y = (rng.random((6000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    chances = Classifier(**SMALL).fit(x[:2000], y[:2000]).predict_proba(x[2000:])
    assert log_loss(y[2000:], chances) < 1.06 * log_loss(y[2000:], truth[2000:])


def test_held_out_groups_get_no_credit_for_what_only_their_own_rows_know():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 8)
    x = rng.normal(size=(60, 5))[groups] + rng.normal(0, 0.01, (480, 5))
    y = rng.normal(size=60)[groups]
    assert Regressor(**SMALL).fit(x, y).validation_scores_[-1]["score"] > 0.9
    assert Regressor(**SMALL).fit(x, y, groups=groups).validation_scores_[-1]["score"] < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_with_times_a_trend_goes_on(seed):
    t = np.arange(600.0)
    y = t / 100 + np.random.default_rng(seed).normal(0, 0.1, 600)
    model = Regressor(**SMALL).fit(t[:500, None], y[:500], times=t[:500])
    assert np.abs(model.predict(t[500:, None]) - t[500:] / 100).max() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_without_times_a_trend_goes_on_past_a_season(seed):
    t = np.arange(72.0)
    x = np.c_[t, t % 12]
    y = 1.5 * t + 8 * (t % 12 > 8) + np.random.default_rng(seed).normal(0, 2, 72)
    assert Regressor(**SMALL).fit(x[:48], y[:48]).score(x[48:], y[48:]) > 0.88


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_match_noise_by_chance_are_not_believed(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(1100, 200)), rng.integers(2, size=1100)
    chances = Classifier(**SMALL).fit(x[:100], y[:100]).predict_proba(x[100:])
    assert log_loss(y[100:], chances) < 1.1 * np.log(2)


def test_a_few_real_columns_are_found_among_more_than_there_are_rows():
    x = np.random.default_rng(0).normal(size=(700, 1000))
    y = 2 * x[:, 0] + x[:, 1]
    model = Regressor("auto", n_components=100, random_state=0).fit(x[:200], y[:200])
    assert model.score(x[200:], y[200:]) > 0.9


@pytest.mark.parametrize("unit", [2.0**-40, 2.0**70])
def test_a_target_s_unit_changes_nothing_else(unit):
    x, y = make_friedman1(300, random_state=0)
    targets, units = np.c_[y, x[:, 9]], np.array([1, unit])
    plain, scaled = (Regressor(**SMALL).fit(x, t).predict(x) for t in (targets, targets * units))
    np.testing.assert_allclose(scaled, plain * units)


@pytest.mark.parametrize("name", ["groups", "times"])
def test_a_fold_may_leave_one_row_to_fit(name):
    model = Regressor(**SMALL).fit(X, X[:, 0], **{name: np.minimum(np.arange(300), 1)})
    assert np.isfinite(model.predict(X)).all()


def test_a_given_alpha_is_used():
    assert Regressor(**SMALL, alpha=7).fit(X, X[:, 0]).validation_scores_[-2]["penalty"] == 7


def test_heavily_weighted_rows_decide_the_fit():
    x = np.random.default_rng(0).normal(size=(400, 2))
    heavy = np.arange(400) % 2 == 0
    model = Regressor(**SMALL).fit(x, np.where(heavy, x[:, 0], -x[:, 0]), np.where(heavy, 100, 1))
    assert model.score(x, x[:, 0]) > 0.95


@pytest.mark.parametrize("n", [2, 3, 4, 20])
def test_a_handful_of_rows_is_enough(n):
    y = np.arange(n) % 2
    x = y[:, None] + np.random.default_rng(0).normal(0, 0.05, (n, 2))
    assert Classifier(**SMALL).fit(x, y).predict([[0, 0], [1, 1]]).tolist() == [0, 1]


def test_constant_inputs_or_targets_give_the_mean():
    np.testing.assert_allclose(Regressor(**SMALL).fit(X, np.full(300, 7)).predict(X), 7)
    np.testing.assert_allclose(
        Regressor(**SMALL).fit(0 * X, X[:, 0]).predict(0 * X), X[:, 0].mean()
    )


def test_mostly_zero_columns_are_learnt_from():
    x = sparse.random(1500, 100, density=0.015, format="csr", random_state=0)
    y = x @ np.random.default_rng(0).normal(size=100)
    model = Regressor("auto", n_components=300, random_state=0).fit(x[:1200], y[:1200])
    assert model.score(x[1200:], y[1200:]) > 0.9


@pytest.mark.parametrize(
    ("name", "value"),
    [("gamma", 1), ("leak", 0.1), ("solver", "sgd"), ("pool", 2), ("sampling", "pairs")],
)
def test_an_option_of_one_family_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f'{name}=.* does not apply to features="auto"'):
        Classifier("auto", **{name: value}).fit(X, Y)


def test_clones_pickles_and_saved_states_predict_alike(fitted):
    state, arrays = export_state(fitted)
    restored = restore_state(json.loads(json.dumps(state)), arrays)
    for twin in (clone(fitted).fit(X, Y), pickle.loads(pickle.dumps(fitted)), restored):
        np.testing.assert_array_equal(twin.predict_proba(X), fitted.predict_proba(X))
        assert twin.n_components_ == fitted.n_components_


def test_a_refit_with_one_family_forgets_the_blend(fitted):
    again = pickle.loads(pickle.dumps(fitted)).set_params(features="relu").fit(X, Y)
    np.testing.assert_array_equal(again.predict_proba(X), clone(again).fit(X, Y).predict_proba(X))


def test_damage_to_any_array_is_named(fitted):
    state, arrays = export_state(fitted)
    for name, array in arrays.items():
        with pytest.raises(InputError, match=f"{name} is missing"):
            restore_state(state, {key: a for key, a in arrays.items() if key != name})
        with pytest.raises(InputError, match=f"{name} has shape"):
            restore_state(state, arrays | {name: array[None]})
    with pytest.raises(InputError, match="not finite"):
        restore_state(state, arrays | {"member0_coef": np.nan * arrays["member0_coef"]})
    with pytest.raises(InputError, match="members"):
        restore_state(state | {"members": None}, arrays)


PREDICT = """
import pickle, sys
model, x = pickle.load(sys.stdin.buffer)
print(model.predict(x).tolist(), "tensorflow" in sys.modules)
"""


def test_predicting_needs_no_tensorflow(fitted):
    command, given = [sys.executable, "-c", PREDICT], pickle.dumps((fitted, X[:9]))
    done = subprocess.run(command, input=given, capture_output=True, check=True)
    assert done.stdout.decode().strip() == f"{fitted.predict(X[:9]).tolist()} False"
