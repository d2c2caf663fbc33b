"""What users of scikit-learn expect of `compare_features`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem, RBFSampler, SkewedChi2Sampler
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import f1_score, get_scorer, make_scorer
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer

from randfeat import compare_features
from randfeat._comparison.inputs import as_method
from randfeat._comparison.rows import ComparedRows

pytestmark = pytest.mark.filterwarnings("ignore:.*widen the grid")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3))
Y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.1 * RNG.normal(size=300)
QUICK = {"n_components": 20, "repeats": 2, "random_state": 0}
AS_IT_IS = {"methods": {"x": FunctionTransformer()}, "n_components": 3, "standardize": False}


def score(method, x=X, y=Y, **options):
    return compare_features({"mine": method}, x, y, **QUICK | options).scores["score"].mean()


@pytest.mark.parametrize(
    ("y", "model", "scoring"),
    [
        (Y, Ridge, "neg_mean_absolute_error"),
        (np.where(Y > 1, "high", "low"), RidgeClassifier, "roc_auc"),
        (np.where(Y > 1, 1, 0), RidgeClassifier, "average_precision"),
        (np.where(Y > 1, "a", "b"), RidgeClassifier, make_scorer(f1_score, pos_label="a")),
        (5 * np.digitize(Y, [-1, 1]), RidgeClassifier, "balanced_accuracy"),
    ],
)
def test_a_splitter_and_a_scorer_give_scikit_learn_s_scores(y, model, scoring):
    result = compare_features(X=X, y=y, cv=KFold(5), scoring=scoring, **AS_IT_IS)
    for row, (train, test) in zip(result.scores.itertuples(), KFold(5).split(X), strict=True):
        fitted = model(alpha=row.settings["ridge_alpha"]).fit(X[train], y[train])
        assert row.score == pytest.approx(get_scorer(scoring)(fitted, X[test], y[test]), abs=1e-5)


def test_the_tuning_follows_the_scorer():
    """The first column is off by 1 in every row, and the second by 9 in one row of twenty."""
    y = 5 * X[:, 0]
    x = np.c_[y + np.resize([-1, 1], 300), y + np.resize([-9, 9] + [0] * 38, 300)]
    columns = (FunctionTransformer(lambda x, j: x[:, [j]]), {"kw_args": [{"j": 0}, {"j": 1}]})

    def chosen(scoring):
        options = QUICK | {"n_components": 1, "scoring": scoring}
        result = compare_features({"m": columns}, x, y, **options)
        return {settings["kw_args"]["j"] for settings in result.scores["settings"]}

    assert (chosen(None), chosen("neg_median_absolute_error")) == ({0}, {1})


def test_a_rare_class_is_said_to_hide_the_signal_and_auc_shows_it():
    y = np.arange(4000) % 100 < 4
    x = np.random.default_rng(1).normal(size=(4000, 2)) + np.outer(y, [0, 1.2])
    methods = {name: FunctionTransformer(lambda x, j=j: x[:, [j]]) for j, name in enumerate("ns")}
    options = {"n_components": 1, "cv": 5, "random_state": 0}
    assert "No method beats the commonest class" in repr(compare_features(methods, x, y, **options))
    by_auc = compare_features(methods, x, y, scoring="roc_auc", **options)
    assert by_auc.overall["verdict"].item() == "better"
    assert by_auc.metric == "roc_auc" and "commonest" not in repr(by_auc)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": KFold(4)}, "cv has 4 splits, and an interval needs 5"),
        ({"cv": LeaveOneOut()}, "1 test rows"),
        ({"cv": [(range(100 + i), range(200, 300)) for i in range(5)]}, "same rows in every split"),
        ({"cv": [(range(200), range(i, 250)) for i in range(5)]}, "rows on which it trains"),
        ({"cv": [(range(10), range(290, 301))] * 5}, "cv cannot split the rows: IndexError"),
        ({"cv": KFold(5), "groups": np.arange(300) % 10}, "trains and tests on rows of one group"),
        ({"cv": KFold(5), "times": np.arange(300)}, "only on rows later"),
        ({"scoring": "neg_log_loss", "y": Y > 0}, "it needs probabilities"),
        ({"scoring": "acuracy"}, "scoring=acuracy cannot score"),
        ({"scoring": ["r2", "max_error"]}, "give one scorer"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_or_scorer_that_cannot_serve_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        compare_features(**{"X": X, "y": Y} | AS_IT_IS | options)


def test_splitters_that_respect_groups_and_times_are_taken():
    for options in (
        {"cv": GroupKFold(5), "groups": np.arange(300) % 10},
        {"cv": TimeSeriesSplit(5), "times": np.arange(300)},
    ):
        assert compare_features(X=X, y=Y, **AS_IT_IS, **options).scores["score"].min() > 0.4


def test_a_splitter_s_copies_do_not_leak_and_an_outlying_target_is_fitted():
    x, coins = np.tile(X[:60], (4, 1)), np.tile(np.random.default_rng(1).random(60) < 0.5, 4)
    sharp = ("fourier", {"gamma": [30]})
    options = {"n_components": 200, "cv": KFold(5, shuffle=True, random_state=0), "repeats": 10}
    assert score(sharp, x, coins, **options) < 0.7
    with pytest.warns(UserWarning, match="used as given"):
        result = compare_features(X=X, y=np.r_[9999, Y[1:]], cv=KFold(5), **AS_IT_IS)
    last = Ridge(result.scores["settings"][4]["ridge_alpha"]).fit(X[:240], np.r_[9999, Y[1:240]])
    assert result.scores["score"][4] == pytest.approx(last.score(X[240:], Y[240:]))


def test_gaps_and_names_reach_a_pipeline_after_the_scaling():
    frame = pd.DataFrame(100 * X + 5, columns=["a", "b", "c"]).mask(
        np.random.default_rng(1).random(X.shape) < 0.02
    )
    seen = []

    def note(x):
        seen.append(x)
        return x

    by_name = ColumnTransformer([("kept", SimpleImputer(), ["a", "b"])])
    assert (
        score(make_pipeline(FunctionTransformer(note), by_name, Nystroem(gamma=0.3)), frame) > 0.8
    )
    assert list(seen[0]) == ["a", "b", "c"] and seen[0].isna().any(axis=None)
    np.testing.assert_allclose(seen[0].std(), 1, atol=0.05)


def test_a_transformer_that_needs_arrays_gets_them():
    first_two = make_pipeline(FunctionTransformer(lambda x: x[:, :2]), Nystroem(gamma=0.3))
    assert score(first_two, pd.DataFrame(X, columns=["a", "b", "c"])) == score(first_two)


class Neighbours(TransformerMixin, BaseEstimator):
    """One feature: the mean target of the k nearest training rows."""

    def __init__(self, k=1):
        self.k = k

    def fit(self, x, y):
        self.model_ = KNeighborsRegressor(self.k).fit(x, y)
        return self

    def transform(self, x):
        return self.model_.predict(x)[:, None]


def test_a_transformer_that_learns_from_y_is_tuned_on_rows_that_it_did_not_see():
    y = X[:, 0] + 1.5 * np.random.default_rng(1).normal(size=300)
    methods = {"m": (Neighbours(), {"k": [1, 30]})}
    result = compare_features(methods, X, y, **QUICK | {"n_components": 1, "repeats": 4})
    assert [settings["k"] for settings in result.scores["settings"]] == [30] * 4
    assert score(PLSRegression(), n_components=2) > 0.5


def test_a_setting_that_fails_is_skipped_and_named():
    methods = {"m": (Nystroem(), {"gamma": [-1, 0.3]})}
    with pytest.warns(UserWarning, match=r"skipped, in 2 of 2 tunings at gamma=-1 \(InvalidParam"):
        result = compare_features(methods, X, Y, **QUICK)
    assert [settings["gamma"] for settings in result.scores["settings"]] == [0.3, 0.3]


class Fixed(RBFSampler):
    def fit(self, x, y=None):
        self.random_state = 0
        return super().fit(x)


def test_no_verdict_claims_to_cover_a_draw_that_was_not_renewed():
    renewed, fixed = (
        compare_features({"a": RBFSampler(), "b": other}, X, Y, **QUICK)
        for other in (RBFSampler(), Fixed())
    )
    assert "cover the split, the draw and the tuning" in renewed.scope
    for text in (repr(fixed), fixed.to_latex()):
        assert "the draw and" not in text and "leave out any draw of b," in text


def test_the_size_goes_to_the_step_that_the_grid_chooses():
    maps = {"map": [RBFSampler(gamma=0.3), Nystroem(gamma=0.3)]}
    steps = Pipeline([("pca", PCA()), ("map", "passthrough")])
    assert score((steps, maps | {"pca__n_components": [2, 3]})) > 0.7
    with pytest.raises(ValueError, match="cannot hold map__n_components"):
        score((steps, maps | {"map__n_components": [5]}))


def test_a_union_is_compared_at_its_own_width():
    union = make_union(*(RBFSampler(gamma=gamma, n_components=10) for gamma in (0.1, 0.5)))
    assert score(union) > 0.6
    with pytest.raises(ValueError, match="FeatureUnion are not set"):
        score(union, n_components=15)


def test_a_method_that_needs_the_columns_as_they_are_is_told_how():
    with pytest.raises(ValueError, match="pass standardize=False"):
        score(SkewedChi2Sampler(), np.exp(X))
    assert score(SkewedChi2Sampler(), np.exp(X), standardize=False) > 0.5


class Unseeded(TransformerMixin, BaseEstimator):
    """Cosines that take no random_state. With no `seed` they differ at every fit."""

    def __init__(self, n_components=1, seed=None):
        self.n_components, self.seed = n_components, seed

    def fit(self, x, y=None):
        self.map_ = RBFSampler(n_components=self.n_components, random_state=self.seed).fit(x)
        return self

    def transform(self, x):
        return self.map_.transform(x)


def test_another_step_s_randomness_does_not_pass_for_the_map_s():
    steps = make_pipeline(QuantileTransformer(n_quantiles=20, subsample=100), Unseeded(seed=1))
    assert "leave out any draw of m," in compare_features({"m": steps}, X, Y, **QUICK).scope


def test_features_that_differ_at_every_fit_are_not_taken_to_learn_from_y():
    parts = ComparedRows(X, Y, 0), ComparedRows(X, Y, 0)
    tried = as_method("m", Unseeded()).probed(parts, parts, 5)
    assert tried.is_renewed and not tried.learns_from_y


def test_tests_without_the_rare_class_make_no_tie():
    y, methods = np.arange(300) % 75 == 0, {"a": RBFSampler(), "b": Nystroem()}
    options = QUICK | {"scoring": "average_precision", "margin": 0.01, "repeats": 6}
    result = compare_features(methods, X, y, **options)
    assert result.overall["verdict"].item() == "undecided" and "undefined in" in repr(result)


def test_a_scorer_for_regression_takes_ratings_for_a_quantity():
    ratings = np.round(Y).astype(int)
    assert score("relu", y=ratings, scoring="r2") == score(
        "relu", y=ratings, scoring="r2", task="regression"
    )


def test_what_the_scaling_or_the_splitter_would_hide_is_said():
    with pytest.raises(ValueError, match=r"code for a missing value .* standardize=False"):
        score(make_pipeline(SimpleImputer(missing_values=-1), RBFSampler()))
    with pytest.warns(UserWarning, match="'c' of X is categorical"):
        score("relu", pd.DataFrame({"a": X[:, 1], "c": pd.Categorical(np.arange(300) % 3)}))
    assert "pass times" in repr(compare_features(X=X, y=Y, cv=TimeSeriesSplit(5), **AS_IT_IS))
    with pytest.raises(ValueError, match="cv must be a splitter"):
        compare_features(["relu"], datasets={"a": (X, Y)}, cv=KFold(5).split(X))
