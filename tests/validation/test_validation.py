"""No held-out row is predicted by a model trained on its duplicate, its group or a later row."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

from randfeat import RandomFeaturesClassifier as Classifier
from randfeat import RandomFeaturesRegressor as Regressor
from randfeat._core.design import Rows
from randfeat._solvers.ridge import RidgePath
from randfeat._validation.problem import Problem

SMALL = {"n_components": 150, "random_state": 0}


def best_scores(model):
    return pd.DataFrame(model.validation_scores_).groupby("stage")["score"].max()


def subjects(n_subjects, n_each):
    """Near-identical rows of subjects whose labels are random, so that nothing can be learnt."""
    rng = np.random.default_rng(0)
    subject = rng.permutation(np.repeat(np.arange(n_subjects), n_each))
    x = rng.normal(size=(n_subjects, 8))[subject] + rng.normal(0, 0.01, (len(subject), 8))
    return x, rng.integers(2, size=n_subjects)[subject], subject


@pytest.mark.parametrize("duplicates", ["a sixth", "bootstrap", "one row", "over 5,000 rows"])
def test_duplicate_rows_do_not_change_what_is_learnt(duplicates):
    x, x_new, y, y_new = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
    once = np.arange(len(x))
    rows = {
        "a sixth": np.r_[once, once, [0] * 4],
        "bootstrap": np.random.default_rng(0).choice(once, 4 * len(x)),
        "one row": np.r_[once, [1] * 3000],
        "over 5,000 rows": np.tile(once, 20),
    }[duplicates]
    model = Regressor(n_components=400, random_state=0).fit(x[rows], y[rows])
    assert model.score(x_new, y_new) > Ridge(1e-3).fit(x, y).score(x_new, y_new) - 0.08
    if duplicates != "one row":  # a row that is so common validates itself, as it would on new rows
        assert best_scores(model).max() < 0.6


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_only_duplicate_rows_are_merged_in_a_large_table(kind):
    rng = np.random.default_rng(0)
    x = sparse.random(4000, 1000, 0.015, random_state=0).toarray()
    x[0], x[1] = 0, -x[2]
    rows = rng.integers(4000, size=9000)
    problem = Problem.of(kind(x[rows]), rows[:, None] * 0.0, np.ones(9000), rows * 0)
    merged = problem.without_duplicates()
    found = dict(zip(rows[merged.rows.index], merged.weights, strict=True))
    assert found == dict(zip(*np.unique(rows, return_counts=True), strict=True))


@pytest.mark.parametrize("noise", [0, 0.1])
def test_discrete_rows_that_recur_are_learnt_by_heart(noise):
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(900, 6))
    parity = x.sum(axis=1) % 2  # no row tells anything of its neighbours
    y = parity ^ (rng.random(900) < noise)
    assert Classifier("fourier", **SMALL).fit(x, y).score(x, parity) > 0.97


@pytest.mark.parametrize("levels", [3, 30])
def test_rows_of_one_category_are_not_duplicates(levels):
    level = np.arange(600) % levels
    problem = Problem(Rows.of(np.eye(levels)[level]), level[:, None] % 2, np.ones(600), level % 2)
    assert len(problem.without_duplicates()) == 600


@pytest.mark.parametrize("features", ["relu", "auto"])
def test_a_row_that_is_repeated_is_a_row_of_that_weight(features):
    y = np.arange(400) % 20 == 0
    x, counts = np.random.default_rng(0).normal(size=(400, 3)) + y[:, None], np.where(y, 19, 1)
    model = Classifier(features, n_components=60, random_state=0)
    repeated = model.fit(x.repeat(counts, axis=0), y.repeat(counts)).predict_proba(x)
    np.testing.assert_allclose(repeated, model.fit(x, y, counts).predict_proba(x), atol=0.02)


@pytest.mark.parametrize(("features", "seed"), [("relu", 0), ("auto", 0), ("auto", 1)])
def test_all_zero_rows_are_predicted_by_their_mean(features, seed):
    rng = np.random.default_rng(seed)
    active = rng.random(1000) < 0.3
    x = np.abs(rng.normal(size=(1000, 3))) * active[:, None]
    y = rng.gamma(4, 25, 1000) * (rng.random(1000) < np.where(active, 0.5, 0.05))
    model = Regressor(features, n_components=200, random_state=0).fit(x, y)
    assert model.predict([[0, 0, 0]])[0] == pytest.approx(y[~active].mean(), abs=1.5)


def test_a_table_of_many_whole_numbers_is_learnt_by_heart():
    rng = np.random.default_rng(0)
    x = rng.integers(70, size=(1500, 1))
    y = rng.normal(size=70)[x[:, 0]]
    assert Regressor("fourier", **SMALL).fit(x, y).score(x, y) > 0.95


@pytest.mark.parametrize("by", ["groups", "times"])
@pytest.mark.parametrize(
    ("model", "n_each", "chance"),
    [
        (Regressor(**SMALL), 5, 0),
        (Regressor(**SMALL), 20, 0),  # enough rows for features to be drawn from pairs
        (Classifier(sampling="pairs", pool=2, **SMALL), 5, 0),
        (Classifier(solver="sgd", gamma=1, **SMALL), 5, 0.5),
    ],
)
def test_a_subject_never_validates_itself(model, n_each, chance, by):
    x, y, subject = subjects(80, n_each)
    assert best_scores(model.fit(x, y)).min() > chance + 0.3
    assert best_scores(model.fit(x, y, **{by: subject})).max() < chance + 0.25


def test_times_hold_out_the_latest_rows():
    rng = np.random.default_rng(0)
    day, x = rng.permutation(400), rng.normal(size=(400, 1))
    y = x[:, 0] * np.where(day < 300, 1, -1)
    dates = [datetime.date(2020, 1, 1) + datetime.timedelta(int(d)) for d in day]
    for times in (day, dates, pd.to_datetime(dates, utc=True)):
        scores = pd.DataFrame(Regressor(gamma=1, **SMALL).fit(x, y, times=times).validation_scores_)
        # At the least α the early rows' y = x is learnt, and errs by 2x on the late ones.
        expected = 1 - np.mean(4 * x[day >= 300] ** 2) / y.var()
        assert scores["score"].iloc[-1] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("width", [5, 50])
def test_held_out_predictions_are_those_of_ridge(width):
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(40, width)), rng.normal(size=(40, 2)), rng.uniform(1, 3, 40)
    fit, test = np.arange(30), np.arange(30, 40)
    ours = RidgePath(x, y, weights, fit).predictions(x[test], np.array([0.1, 10]))
    for alpha, predicted in zip([0.1, 10], ours, strict=True):
        expected = Ridge(alpha).fit(x[fit], y[fit], weights[fit]).predict(x[test])
        np.testing.assert_allclose(predicted, expected, atol=1e-8)


@pytest.mark.parametrize("by", ["groups", "times"])
@pytest.mark.parametrize("options", [{}, {"solver": "sgd"}, {"sampling": "pairs", "pool": 2}])
def test_two_groups_of_any_size_are_enough(by, options):
    x = np.linspace(-1, 1, 40)[:, None]
    y = x[:, 0] > 0
    model = Classifier(n_components=20, random_state=0, **options)
    assert model.fit(x, y, **{by: np.arange(40) % 5 > 0}).score(x, y) > 0.9


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"groups": [1, 2]}, "groups has shape"),
        ({"groups": ["a", None, "b", "b"]}, "no value in row 1"),
        ({"times": [1, 2, np.nan, 3]}, "no value in row 2"),
        ({"times": ["9/1", "10/1", "11/1", "12/1"]}, "numbers or dates"),
        ({"groups": [7] * 4}, "only one value"),
        ({"groups": [1, 2, 3, 4], "times": [1, 2, 3, 4]}, "not both"),
    ],
)
def test_bad_groups_and_times_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        Regressor().fit(np.eye(4), [0, 1, 2, 3], **given)
