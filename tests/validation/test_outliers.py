"""A few outliers do no harm and are reported. Long tails, groups and trends are left alone."""

import warnings
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression

from randfeat import RandomFeaturesClassifier as Classifier
from randfeat import RandomFeaturesRegressor as Regressor
from randfeat import RandomReLUFeatures
from randfeat._core.design import Rows
from randfeat._estimators.state import export_state, restore_state
from randfeat._validation.outliers import OutlierWarning, isolated_outliers

pytestmark = pytest.mark.filterwarnings(
    "error::randfeat._validation.outliers.OutlierWarning",
    "ignore:X has outliers.*They are kept",
    "ignore:y has outliers",
    "ignore:.*beyond the training range",
)

X, X_NEW = np.random.default_rng(0).uniform(0, 10, (2, 300, 3))
SMALL = {"n_components": 100, "random_state": 0}


def curve(x):
    return x[:, 0] + 3 * np.sin(x[:, 0] / 2) + x[:, 1]


def with_value(x, where, value):
    x = x.copy()
    x[where] = value
    return x


@pytest.mark.parametrize(
    ("value", "options", "least"),
    [
        (99999, {}, 0.97),
        # The curve is steep at its low end, where this row's validation error sways the penalty.
        (-999, {"scaling": "global"}, 0.9),
        (1e200, {"features": "fourier"}, 0.97),
        (99999, {"features": "auto"}, 0.97),
    ],
)
def test_one_outlier_among_the_training_inputs(value, options, least):
    frame = pd.DataFrame(with_value(X, (8, 0), value), columns=["a", "b", "c"])
    with pytest.warns(OutlierWarning, match="in row 8 of column 'a'"):
        model = Regressor(**SMALL, **options).fit(frame, curve(X))
    assert model.score(pd.DataFrame(X_NEW, columns=frame.columns), curve(X_NEW)) > least
    assert frame["a"][8] == value


@pytest.mark.parametrize("count", [0, 1, 2, 5, 6, 10, 11, 30, 60, 120])
def test_any_number_of_codes_in_a_column_is_harmless_and_reported(count):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, (600, 3))
    y = curve(x) + 0.5 * rng.normal(size=600)
    x[:count, 0] = 998 + np.arange(count) % 2
    with pytest.warns(OutlierWarning, match="998 in row 0") if count else nullcontext():
        model = Regressor(n_components=200, random_state=0).fit(x, y)
    assert model.score(X_NEW, curve(X_NEW)) > 0.97


@pytest.mark.parametrize("kind", ["log-normal", "rare group", "trend"])
def test_large_inputs_that_carry_the_target_are_not_clipped(kind):
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 10, (1200, 3))
    if kind == "log-normal":
        x[:, 0] = rng.lognormal(0, 1.5, 1200)
    elif kind == "rare group":
        x[::40, 0] = rng.uniform(500, 1000, 30)
    else:
        x[600:, 0] += 8
    y = x[:, 0] + 0.3 * rng.normal(size=1200)
    model = Regressor(n_components=200, random_state=0).fit(x[:600], y[:600])
    assert model.score(x[600:], y[600:]) > 0.95


@pytest.mark.parametrize("count", [1, 6, 7, 30])
@pytest.mark.parametrize("options", [{}, {"scaling": "none"}, {"features": "auto"}])
def test_outlying_targets_are_reported_and_count_towards_the_mean(count, options):
    y = with_value(curve(X), range(count), 9999)
    with pytest.warns(OutlierWarning, match=r"9999 in row 0\b.* as given.* sample_weight of 0"):
        model = Regressor(**SMALL, **options).fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.1)


@pytest.mark.parametrize("whole_row", [False, True])
def test_a_weight_of_zero_leaves_an_outlier_out_without_a_warning(whole_row):
    x, y = with_value(X, 8, 99999) if whole_row else X, with_value(curve(X), 8, 99999)
    with warnings.catch_warnings(action="error", category=OutlierWarning):
        model = Regressor(**SMALL).fit(x, y, sample_weight=np.arange(300) != 8)
    assert model.score(X_NEW, curve(X_NEW)) > 0.97


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, lambda x: x.astype(np.int32)])
def test_a_classifier_withstands_several_outliers(kind):
    x = with_value(100 * X, ([1, 2, 3, 3], [0, 0, 0, 1]), [99999, 99999, 5e6, -99999])
    with pytest.warns(OutlierWarning, match="-99999 in row 3 of column 1"):
        model = Classifier(**SMALL).fit(kind(x), curve(X) > 11)
    assert model.score(100 * X_NEW, curve(X_NEW) > 11) > 0.95


def test_a_mostly_zero_matrix_has_the_outliers_of_its_dense_form():
    x = sparse.random(3000, 40, 0.015, "lil", random_state=0)
    x[5, 7] = 99999
    for form in (x.tocsr(), x.toarray()):
        np.testing.assert_array_equal(isolated_outliers(Rows.of(form)), [[5], [7]])


def test_a_later_batch_of_a_stream_is_clipped():
    model = Regressor(solver="sgd", **SMALL).fit(X, curve(X))
    with pytest.warns(OutlierWarning, match="row 8"):
        model.partial_fit(with_value(X, (8, 0), 99999), curve(X))
    assert model.score(X_NEW, curve(X_NEW)) > 0.9


@pytest.mark.parametrize("features", ["relu", "auto"])
def test_a_trend_continues_monotonically_to_the_fence_also_after_saving(features):
    fitted = Regressor(features, **SMALL).fit(X[:, :1], 2 * X[:, 0])
    for model in (fitted, restore_state(*export_state(fitted))):
        np.testing.assert_allclose(model.predict([[-10], [15], [25]]), [-20, 30, 50], rtol=0.2)
        with pytest.warns(OutlierWarning, match="clipped"):
            steps = np.diff(model.predict(np.r_[-1e300, -60:60, 99999][:, None]))
        assert steps.min() > -1e-9 and steps.max() < 2.5 and abs(steps[[0, -1]]).max() < 1e-9


def test_a_small_group_of_large_inputs_keeps_its_trend():
    x = with_value(X[:, :1], (range(8), 0), np.linspace(2000, 9000, 8))
    model = Regressor(**SMALL).fit(x, 2 * x[:, 0])
    np.testing.assert_allclose(model.predict([[2500], [8500]]), [5000, 17_000], rtol=0.05)


@pytest.mark.parametrize("n_large", [3, 9])
def test_large_targets_that_an_input_explains_are_learnt(n_large):
    large = np.arange(300) < n_large
    x, y = np.c_[X, large], np.where(large, 1000, 1) * (1 + X[:, 0] / 100)
    np.testing.assert_allclose(Regressor(**SMALL).fit(x, y).predict(x)[large], y[large], rtol=0.15)


def test_a_large_target_that_stands_for_many_rows_is_learnt():
    large = np.arange(300) == 0
    x, y = np.c_[X, large], np.where(large, 1000, X[:, 0] / 10)
    with pytest.warns(OutlierWarning, match="1000 in row 0"):
        model = Regressor(**SMALL).fit(x, y, sample_weight=np.where(large, 50, 1))
    assert model.predict(x[:1]) == pytest.approx(1000, rel=0.05)


def test_a_later_batch_keeps_a_large_target_that_is_alone_in_it():
    large = np.arange(300) % 32 == 0
    x, y = np.c_[X, large], np.where(large, 1000, X[:, 0] / 10)
    model = Regressor(solver="sgd", **SMALL).fit(x, y).partial_fit(x[:32], y[:32])
    assert model.predict(x[:1]) == pytest.approx(1000, rel=0.2)


def test_a_few_large_sizes_that_recur_stay_apart():
    sizes = np.repeat([1.0, 2, 3, 12, 24, 48], [500, 300, 170, 10, 10, 10])
    model = Regressor(**SMALL).fit(sizes[:, None], 5 * sizes)
    np.testing.assert_allclose(model.predict([[12], [24], [48]]), [60, 120, 240], rtol=0.02)


@pytest.mark.parametrize(
    ("large", "n_named"),
    [(np.linspace(1e3, 9e3, 500), 500), (np.linspace(1e3, 9e3, 50), 50), ([9999] * 500, 500)],
    ids=["a group", "typing errors", "a code"],
)
def test_large_values_in_a_long_column(large, n_named):
    x = np.r_[np.linspace(0, 10, 100_000), large][:, None]
    assert len(isolated_outliers(Rows.of(x))[0]) == n_named


@pytest.mark.parametrize("amounts", [[5000], [4000, 4400, 4800, 5200, 5600, 6000]])
def test_a_rare_class_that_is_marked_by_a_large_input_is_found(amounts):
    y = np.arange(300) < 6
    x = with_value(X.round(), (y, 0), amounts)
    with warnings.catch_warnings(action="ignore", category=OutlierWarning):
        assert Classifier(**SMALL).fit(x, y).predict([[4500, 5, 5], [10, 5, 5]]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("draw", "share"),
    [
        (lambda rng, size: rng.normal(size=size), 0),
        (lambda rng, size: rng.poisson(0.1, size), 0),
        (lambda rng, size: rng.lognormal(size=size) * (rng.random(size) < 0.02), 0.01),
        (lambda rng, size: rng.lognormal(0, 2, size), 0.05),
        # Its largest value is over ten times the next with a chance of 1/10, and so for the others.
        (lambda rng, size: rng.pareto(1, size), 0.16),
    ],
    ids=["normal", "counts", "mostly zero", "lognormal", "Pareto"],
)
def test_columns_without_errors_are_seldom_reported(draw, share):
    x = draw(np.random.default_rng(0), (1000, 300))
    assert len(np.unique(isolated_outliers(Rows.of(x))[1])) <= share * 300


def test_an_offset_is_taken_off_before_float32_loses_the_rest():
    stamps, y = 1.7e9 + 6 * X[:, :1], np.sin(X[:, 0])
    model = Regressor("fourier", gamma=0.02, **SMALL).fit(stamps[:200], y[:200])
    assert model.score(stamps[200:], y[200:]) > 0.98


def test_beyond_its_range_auto_is_as_good_as_a_line_and_says_so():
    t = np.arange(660.0)[:, None]
    y = t[:, 0] / 200 + 2 * np.sin(2 * np.pi * t[:, 0] / 30)
    y += 0.2 * np.random.default_rng(0).normal(size=660)
    line = LinearRegression().fit(t[:600], y[:600]).predict(t[600:])
    for times in (None, t[:600, 0]):
        model = Regressor("auto", n_components=300, random_state=0)
        assert model.fit(t[:600], y[:600], times=times).score(t[:600], y[:600]) > 0.95
        with pytest.warns(UserWarning, match="beyond the training range"):
            predicted = model.predict(t[600:])
        assert np.mean((predicted - y[600:]) ** 2) <= 1.1 * np.mean((line - y[600:]) ** 2)


def test_unscaled_columns_are_used_as_they_are_until_they_overflow():
    model = Classifier(gamma=0.1, **SMALL).fit(X, np.arange(300) % 3)
    near, far = model.decision_function([[1e6, 0, 0], [2e6, 0, 0]])
    np.testing.assert_allclose(far, 2 * near, rtol=1e-3)
    huge = np.full((2, 3), 3e38, np.float32) * np.float32([[0], [1]])
    for method in (model.predict_proba, RandomReLUFeatures(random_state=0).fit(X).transform):
        with pytest.raises(ValueError, match="Row 1 of X has values so large"):
            method(huge)
