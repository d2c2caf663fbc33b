"""Rows and targets are fitted and scored as they were given. scikit-learn is the oracle."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import randfeat
from randfeat._cli import main
from randfeat._comparison.resampling import Resampling
from randfeat._comparison.rows import ComparedRows
from randfeat._tabular.models.linear import linear_score
from randfeat._tabular.reading.coded import coded_rows
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

pytestmark = pytest.mark.filterwarnings("ignore:. has outliers", "ignore:.*widen the grid")

GAMMAS, SIZE = [0.008, 0.03, 0.125, 0.5, 2], 40


class OneDraw(RBFSampler):
    """The same features whatever the seed, so that both sides of a test get the same ones."""

    def fit(self, X, y=None):
        self.random_state = 0
        return super().fit(X, y)


def by_scikit_learn(x, y, train, test):
    """The test R² of the bandwidth and penalty with the least leave-one-out error."""
    x, fits = StandardScaler().fit(x[train]).transform(x), []
    for gamma in GAMMAS:
        phi = OneDraw(gamma=gamma, n_components=SIZE).fit_transform(x)
        alphas = phi[train].var(axis=0).sum() * len(train) * 10 ** np.arange(1, -8.1, -0.5)
        ridge = RidgeCV(alphas=alphas).fit(phi[train], y[train])
        fits.append((ridge.best_score_, ridge.score(phi[test], y[test])))
    return max(fits)[1]


@pytest.mark.parametrize(
    ("kind", "standardize"),
    [
        ("clean", True),
        ("clean", StandardScaler()),
        ("heavy-tailed inputs", StandardScaler()),
        ("rare large targets", True),
    ],
)
def test_the_comparison_scores_as_standard_scaler_and_ridge_cv_do(kind, standardize):
    rng = np.random.default_rng(0)
    x = (
        rng.standard_t(1.5, (300, 2))
        if kind == "heavy-tailed inputs"
        else rng.normal(size=(300, 2))
    )
    y = np.cos(3 * x[:, 0]) * np.cos(x[:, 1]) + rng.normal(0, 0.1, 300)
    if kind == "rare large targets":
        y[:3] = 50
    splits = list(ShuffleSplit(10, test_size=0.2, random_state=0).split(x))
    result = randfeat.compare_features(
        {"map": (OneDraw(), {"gamma": GAMMAS})},
        x,
        y,
        n_components=SIZE,
        cv=splits,
        standardize=standardize,
    )
    expected = [by_scikit_learn(x, y, *rows) for rows in splits]
    np.testing.assert_allclose(result.scores["score"], expected, atol=0.002)


def test_the_regressor_predicts_the_mean_cost_of_claims_with_rare_total_losses():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(7000, 5))
    risk = np.exp(0.5 * x[:, 0])
    y = (rng.random(7000) < 0.25 * risk) * rng.gamma(4, 100, 7000) * np.exp(0.3 * x[:, 1])
    y[rng.random(7000) < 0.005 * risk] = 50_000
    ours, ridge = (
        model.fit(x[:2000], y[:2000]).predict(x[2000:]).mean()
        for model in (randfeat.RandomFeaturesRegressor(random_state=0), RidgeCV())
    )
    assert ours == pytest.approx(ridge, rel=0.1)


def test_fit_predicts_each_segments_mean_and_only_suggests_the_logarithm(tmp_path, capsys):
    rng = np.random.default_rng(0)

    def sales(n):
        x = pd.DataFrame({"a": rng.normal(size=n), "b": rng.normal(size=n)})
        x["segment"] = 1 * (rng.random(n) < 0.15)
        buys = ~((x["segment"] == 1) & (rng.random(n) < 0.5))
        return x, buys * np.exp(5 + 1.2 * x["a"] + 0.5 * x["b"] + 0.7 * rng.normal(size=n))

    (x, y), (new, _) = sales(1000), sales(30_000)
    x.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    assert main(["fit", f"{tmp_path}/t.csv", "--target", "y", "--out", f"{tmp_path}/m"]) == 0
    said = capsys.readouterr().err
    assert "try --log-target" in said and "Settings: --features auto\n" in said
    ours, ridge = (
        pd.Series(model.predict(new), new.index).groupby(new["segment"]).mean()
        for model in (randfeat.load_model(tmp_path / "m"), RidgeCV().fit(x, y))
    )
    np.testing.assert_allclose(ours, ridge, rtol=0.1)


def test_the_linear_baseline_is_tuned_on_whole_groups(tmp_path):
    rng, site = np.random.default_rng(0), np.repeat(np.arange(50), 20)
    x = rng.normal(size=(50, 30))[site] + 0.05 * rng.normal(size=(1000, 30))
    y = 0.5 * x[:, :5].sum(axis=1) + rng.normal(size=50)[site] + 0.2 * rng.normal(size=1000)
    pd.DataFrame(x).add_prefix("x").assign(y=y, site=site).to_csv(tmp_path / "t.csv", index=False)
    table = load_training(tmp_path / "t.csv", "y", ReadOptions(), None, group="site")
    data = split(table, None, 0, ReadOptions())
    folds = list(GroupKFold(4).split(data.x_train, groups=data.groups))
    ridge = RidgeCV(np.logspace(-2, 5, 15), cv=folds, scoring="neg_mean_squared_error")
    expected = r2_score(data.y_test, ridge.fit(data.x_train, data.y_train).predict(data.x_test))
    found, _ = linear_score(data, 0, logarithm=False, class_weight=None)
    assert found == pytest.approx(expected, abs=0.1)


def test_a_comparison_scores_a_common_row_and_gives_the_share_of_equal_rows():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(1000, 4)), rng.random(1000) < 0.5
    x[:500], y[:500] = 0, False  # these can be learnt, and the other half cannot
    result = randfeat.compare_features(["relu"], x, y, n_components=30, random_state=0)
    assert result.scores["score"].mean() == pytest.approx(0.75, abs=0.03)
    (note,) = (note for note in result.notes if "equal a training row" in note)
    assert int(note.partition("%")[0]) == pytest.approx(50, abs=3)


def test_a_repeat_of_a_table_learns_medians_and_levels_from_its_training_rows(tmp_path):
    size = np.where(np.arange(100) % 10 == 0, np.nan, np.arange(100) ** 2 / 7)
    kind = np.where(np.arange(100) < 60, np.resize(["p", "q"], 100), "late")
    frame = pd.DataFrame({"size": size, "kind": kind, "y": np.sin(np.arange(100))})
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = load_training(tmp_path / "t.csv", "y", ReadOptions(), None)
    x, y, encoder = coded_rows(table, None, ReadOptions())
    cv = [(np.arange(60), np.arange(60 + 8 * i, 68 + 8 * i)) for i in range(5)]
    train, test = next(
        iter(Resampling(5, 0, scaler=encoder, cv=cv).of(ComparedRows(x, y, 0)).parts)
    )
    known = size[:60]
    assert test.x[0, 0] == pytest.approx(
        (np.nanmedian(known) - np.nanmean(known)) / np.nanstd(known)
    )
    assert train.x.shape[1] == 4  # the size, whether it is missing, and the levels p and q
    assert not test.x[:, 2:].any()


class Spy(TransformerMixin, BaseEstimator):
    def __init__(self, report):
        self.report = report

    def fit(self, X, y):
        self.report(X)
        return self

    def transform(self, X):
        return X


def test_standardize_takes_any_transformer_and_fits_it_to_training_rows_alone():
    rng, seen = np.random.default_rng(0), []
    x = pd.DataFrame(rng.normal(size=(100, 2)), columns=["a", "b"])
    y, splits = x["a"] + 0.0, list(ShuffleSplit(5, test_size=20, random_state=0).split(x))
    x.loc[::7, "b"] = np.nan
    steps = make_pipeline(Spy(lambda rows: seen.append(rows["a"])), SimpleImputer())
    result = randfeat.compare_features(["relu"], x, y, cv=splits, standardize=steps)
    assert result.scores["score"].min() > 0.95
    np.testing.assert_array_equal(seen, [y[train] for train, _ in splits])
    with pytest.raises(ValueError, match="standardize must be True, False or a scikit-learn"):
        randfeat.compare_features(["relu"], x, y, standardize="columns")
