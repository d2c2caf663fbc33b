"""What a scorer is given, what its failures are said to mean, and how finely it can score."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from randfeat import compare_features
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Y = np.sin(X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 200)
LINEAR = {"methods": {"x": FunctionTransformer()}, "n_components": 3, "cv": KFold(5)}
TWO_LINEAR = LINEAR | {"methods": {name: FunctionTransformer() for name in "ab"}}
WEIGHTS = pd.Series(rng.exponential(size=200))


def error_weighted_by_index(model, x, y):
    return -np.average((model.predict(x) - y) ** 2, weights=WEIGHTS[x.index])


def error_weighted_by_first_column(model, x, y):
    return -np.average((model.predict(x) - y) ** 2, weights=x[0] ** 2)


def error_of_flagged_rows(model, x, y):
    return -np.mean((model.predict(x[x["flag"]]) - y[x["flag"]]) ** 2)


def error_of_upper_rows_backwards(model, x, y):
    rows = np.flatnonzero(x[:, 0] > 0)[::-1]
    return -np.mean((model.predict(x[rows]) - y[rows]) ** 2)


def error_weighted_in_place(model, x, y):
    errors = (model.predict(x) - y) ** 2
    x **= 2
    return -np.average(errors, weights=x[:, 0])


@pytest.mark.parametrize(
    ("scorer", "x"),
    [
        (error_weighted_by_index, pd.DataFrame(X, np.arange(200)[::-1], list("abc"))),
        (error_weighted_by_first_column, pd.DataFrame(X)),
        (error_of_flagged_rows, pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "flag": X[:, 2] > 0})),
        (error_of_upper_rows_backwards, X),
        (error_weighted_in_place, X),
    ],
)
def test_a_callable_that_reads_x_scores_as_in_cross_val_score(scorer, x):
    result = compare_features(X=x, y=Y, scoring=scorer, standardize=StandardScaler(), **LINEAR)
    for fold, (score, settings) in enumerate(result.scores[["score", "settings"]].to_numpy()):
        model = make_pipeline(StandardScaler(), Ridge(settings["ridge_alpha"]))
        assert score == pytest.approx(cross_val_score(model, x, Y, scoring=scorer)[fold])


def test_every_call_in_the_tuning_gets_the_rows_unchanged():
    are_as_given = []

    def scorer(model, x, y):
        are_as_given.append(np.isin(x, X).all())
        return error_weighted_in_place(model, x, y)

    compare_features(X=X, y=Y, scoring=scorer, **LINEAR)
    assert len(are_as_given) > 5 * 19 and all(are_as_given)


def score_without_first_column(model, x, y):
    x[:, 0] = 0
    return model.score(x, y)


@pytest.mark.parametrize(
    ("scorer", "x", "message"),
    [
        (score_without_first_column, X, "predictions of other rows than the X that it was given"),
        (error_of_upper_rows_backwards, np.sign(X), "predictions of rows that X holds twice"),
        (lambda model, x, y: -np.abs(model.coef_).sum(), X, "reads the estimator's coef_"),
        (lambda model, x, y: {"r2": model.score(x, y)}, X, "give one scorer"),
    ],
)
def test_a_callable_that_cannot_work_is_refused_with_the_cause(scorer, x, message):
    with pytest.raises(ValueError, match=message):
        compare_features(X=x, y=Y, scoring=scorer, **LINEAR)


def test_a_negative_prediction_is_named_also_where_the_scorer_returns_nan():
    def log_error(model, x, y):
        return -np.mean(np.log(model.predict(x) / y) ** 2)

    far = np.r_[[[-30, 0, 0]], X[1:]]  # any rising line is negative there
    y = 10 * np.exp(0.8 * X[:, 0])
    result = compare_features(X=far, y=y, scoring=log_error, standardize=False, **LINEAR)
    assert np.isnan(result.scores["score"][0])
    assert "a prediction was zero or negative" in repr(result)
    assert "targets are all equal" not in repr(result)


def test_a_score_that_a_constant_lacks_is_not_said_to_lose_to_it():
    def correlation(model, x, y):
        predicted = model.predict(x)
        return np.corrcoef(predicted, y)[0, 1] if np.ptp(predicted) else np.nan

    result = compare_features(X=X, y=Y - 5, scoring=correlation, **LINEAR)
    assert result.scores["score"].notna().all() and "No method beats the mean" not in repr(result)


@pytest.mark.parametrize(
    ("scoring", "step"),
    [
        (None, 1 / 100),
        ("f1_micro", 1 / 100),
        ("balanced_accuracy", 1 / 4 / 3),
        (lambda model, x, y: -np.sum(model.predict(x) != y), 1),
    ],
)
def test_the_step_is_the_most_that_one_wrong_row_costs(scoring, step):
    rows = ComparedRows(X[:100], np.repeat([0, 1, 2], [60, 4, 36]), 3)
    assert Scoring(True, scoring).step(rows) == pytest.approx(step)


def test_an_interval_has_the_units_of_its_score():
    def percent(model, x, y):
        return 100 * model.score(x, y)

    as_share, in_percent = (
        compare_features(X=X, y=Y > 0, scoring=scoring, **TWO_LINEAR).overall["high"].item()
        for scoring in ("accuracy", percent)
    )
    assert in_percent == pytest.approx(100 * as_share)


def test_ties_on_two_rare_rows_a_test_do_not_show_that_recalls_are_equivalent():
    """Ten rows cannot show that two recalls differ by less than 0.05."""
    y = np.arange(200) % 20 == 0
    result = compare_features(
        X=X + 3 * y[:, None], y=y, scoring="recall", margin=0.05, **TWO_LINEAR
    )
    assert result.overall[["difference", "verdict"]].to_numpy().tolist() == [[0, "undecided"]]


def test_the_scaling_and_the_trial_fits_keep_scikit_learn_s_config_with_n_jobs():
    """These run in the calling process, but joblib asks for most of them from another thread."""

    def require_config(x):
        if sklearn.get_config()["working_memory"] != 77:
            raise RuntimeError("the config was lost")
        return x

    options = LINEAR | {"cv": KFold(12), "standardize": FunctionTransformer(require_config)}
    with sklearn.config_context(working_memory=77):
        serial, parallel = (compare_features(X=X, y=Y, n_jobs=n, **options) for n in (1, 2))
    np.testing.assert_allclose(parallel.scores["score"], serial.scores["score"])
