"""`ColumnScaler` against `StandardScaler` and the formulas of its docstring."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from randfeat import ColumnScaler, RandomFeaturesRegressor

pytestmark = pytest.mark.filterwarnings("ignore:X has outliers")

X = np.random.default_rng(0).uniform(0, 10, (301, 3))
CODED = np.where((np.arange(301) < 5)[:, None] & [True, False, False], 999, X)


@parametrize_with_checks([ColumnScaler(), ColumnScaler("global", clip=True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("missing", [0, 0.7])
def test_without_clipping_it_is_standard_scaler(missing):
    rng = np.random.default_rng(1)
    x = np.where(rng.random(X.shape) < missing, np.nan, CODED)
    weights, new = rng.integers(4, size=len(x)), 1000 * x
    ours = ColumnScaler(clip=False).fit(x, sample_weight=weights)
    theirs = StandardScaler().fit(x, sample_weight=weights)
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-9)


def test_the_smooth_clip_follows_its_formula():
    column = CODED[:, 0]
    median = np.median(column)
    deviation = 1.48 * np.quantile(np.abs(column - median)[column != median], 0.5, method="higher")
    z = np.clip((column - median) / deviation, -10, 10)
    clipped = np.c_[z / np.sqrt(1 + (z / 3) ** 2), X[:, 1:]]
    fitted = ColumnScaler(clip=True).fit(CODED)
    assert fitted.clipped_.tolist() == [True, False, False]
    np.testing.assert_allclose(fitted.transform(CODED), StandardScaler().fit_transform(clipped))


def test_a_new_value_stops_two_ranges_beyond_the_training_range():
    fitted = ColumnScaler().fit(X)
    with pytest.warns(UserWarning, match="1e.09 in row 0 of column 0. They are clipped"):
        far = fitted.transform([[1e9, 25, 5]])
    bound = X[:, 0].max() + 2 * np.ptp(X[:, 0])
    np.testing.assert_allclose(far, StandardScaler().fit(X).transform([[bound, 25, 5]]))


@pytest.mark.parametrize(
    ("y", "is_clipped"),
    [
        (X[:, 0], True),
        (np.where(X[:, 0] > 5, "high", "low"), True),
        (pd.Categorical((3 * X[:, 0]).astype(int)), True),
        (CODED[:, 0] * (1 + X[:, 1] / 1000), False),
        (None, False),
    ],
    ids=["a code", "two classes", "thirty classes", "large values that matter", "no y"],
)
def test_auto_clips_only_where_that_helps_to_predict_y(y, is_clipped):
    assert ColumnScaler().fit(CODED, y).clipped_.tolist() == [is_clipped, False, False]


def test_a_large_offset_keeps_its_digits_and_two_values_get_a_range_of_one():
    x = np.c_[1.7e9 + X[:, 0], 7 * (np.arange(301) < 3)]
    scaled = ColumnScaler().fit_transform(x)
    np.testing.assert_allclose(scaled[:, 0], (X[:, 0] - X[:, 0].mean()) / X[:, 0].std(), atol=1e-6)
    assert np.ptp(scaled[:, 1]) == pytest.approx(1)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_an_estimator_scales_as_the_transformer_does(form):
    options = {"n_components": 50, "gamma": 0.5, "alpha": 0.1, "random_state": 0}
    fitted = ColumnScaler().fit(form(CODED), X[:, 0])
    inside = RandomFeaturesRegressor(scaling="columns", **options).fit(form(CODED), X[:, 0])
    outside = RandomFeaturesRegressor(**options).fit(fitted.transform(CODED), X[:, 0])
    np.testing.assert_allclose(
        inside.predict(form(X)), outside.predict(fitted.transform(form(X))), atol=1e-3
    )
