"""`compare_features` as a user calls it, against scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline

from randfeat import FeatureFamily, compare_features

X, Y = make_moons(300, noise=0.2, random_state=0)
WAVE = np.sin(2 * X[:, 0]) + X[:, 1] + 0.1 * np.random.default_rng(0).normal(size=300)
QUICK = {"n_components": 12, "repeats": 2, "random_state": 0}
ONE = {"gamma": [0.5]}


class Spy(TransformerMixin, BaseEstimator):
    """Cosines, and a record of every call. `spoil` is applied to the output."""

    calls = []  # noqa: RUF012

    def __init__(self, n_components=1, random_state=None, spoil=None):
        self.n_components, self.random_state, self.spoil = n_components, random_state, spoil

    def fit(self, x, y=None):
        rng = np.random.default_rng(self.random_state)
        self.weights_ = rng.normal(size=(2, self.n_components))
        return self

    def transform(self, x):
        features = np.cos(x[:, :2] @ self.weights_ + 1)
        self.calls.append((self.random_state, x.copy(), features))
        return self.spoil(features) if self.spoil else features


def spied(y, **options):
    """The result, and for each repeat the seed, row numbers and features of both parts."""
    Spy.calls.clear()
    numbered = np.c_[X, np.arange(len(X))]
    result = compare_features({"spy": Spy()}, numbered, y, standardize=False, **QUICK | options)
    calls = [(seed, x[:, 2].astype(int), features) for seed, x, features in Spy.calls]
    # Three fits, of two calls each, try it out. Then each repeat tunes, fits and tests.
    return result, list(zip(calls[7::3], calls[8::3], strict=True))


@pytest.fixture(scope="module")
def result():
    methods = {"relu": "relu", "<b>$x": "sobol", "far": (Nystroem(), {"gamma": [100, 1000]})}
    with pytest.warns(UserWarning, match="far chose the smallest gamma .* widen the grid"):
        return compare_features(methods, X, Y, n_components=[30, 8], repeats=5, random_state=0)


def test_the_tables(result):
    scores, gaps = result.scores, result.differences
    assert list(scores) == [
        "method",
        "n_components",
        "repeat",
        "score",
        "seconds",
        "settings",
        "width",
    ]
    assert len(scores) == 3 * 2 * 5
    assert scores.query("method == 'relu' and n_components == 30")["score"].mean() > 0.93
    assert set(scores["settings"][0]) == {"gamma", "ridge_alpha"}
    means = scores.groupby(["method", "n_components"])["score"].mean()
    assert len(gaps) == 4
    for row in gaps.itertuples():
        expected = means[row.method, row.n_components] - means["relu", row.n_components]
        assert row.difference == pytest.approx(expected)
        assert row.low < row.difference < row.high < row.difference + row.detectable


def test_a_real_gap_is_found(result):
    assert result.differences.query("method == 'far' and n_components == 8")["high"].item() < 0


def test_it_reads_and_draws_with_names_as_text(result, tmp_path):
    assert "far chose the smallest gamma of its grid in 10 of 10 tunings" in repr(result)
    assert "relu 13, <b>$x 13, far 2" in repr(result)
    assert "<b>" not in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    figure = result.plot()
    figure.savefig(tmp_path / "plot.png")
    drawn = figure.axes[0].lines[0].get_ydata()
    means = result.scores.query("method == 'relu'").groupby("n_components")["score"].mean()
    np.testing.assert_allclose(drawn, means)


@pytest.mark.parametrize(
    ("y", "model"),
    [
        (WAVE, Ridge),
        (np.array(["no", "yes"])[Y], RidgeClassifier),
        (np.digitize(WAVE, [-0.3, 0.5]), RidgeClassifier),
    ],
)
def test_a_score_is_scikit_learn_s_on_rows_that_the_transformer_never_saw(y, model):
    result, repeats = spied(y)
    for row, (train, test) in zip(result.scores.itertuples(), repeats, strict=True):
        assert sorted([*train[1], *test[1]]) == list(range(300))
        assert len(test[1]) == 60
        fitted = model(alpha=row.settings["ridge_alpha"]).fit(train[2], y[train[1]])
        assert row.score == pytest.approx(fitted.score(test[2], y[test[1]]), abs=1e-6)
    (first, _), (second, _) = repeats
    assert first[0] != second[0]
    assert set(first[1]) != set(second[1])


def test_groups_are_never_parted():
    groups = np.array([f"patient {row % 23}" for row in range(300)])
    for train, test in spied(Y, groups=groups)[1]:
        assert len(train[1]) + len(test[1]) == 300
        assert not set(groups[train[1]]) & set(groups[test[1]])


@pytest.mark.filterwarnings("ignore:.*widen the grid")
def test_the_tuning_is_not_fooled_by_groups_of_copies():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2))
    x, y, groups = (np.repeat(a, 4, 0) for a in (x, x[:, 0] + rng.normal(size=40), np.arange(40)))
    methods, options = {"f": ("fourier", {"gamma": [0.01, 100]})}, QUICK | {"n_components": 60}
    for given in (None, groups):
        scores = compare_features(methods, x, y, groups=given, **options).scores
        assert [settings["gamma"] for settings in scores["settings"]] == [0.01, 0.01]


def test_many_integers_are_taken_for_a_quantity_aloud():
    with pytest.warns(UserWarning, match="distinct integers"):
        result = compare_features({"f": ("fourier", ONE)}, X, (100 * WAVE).astype(int), **QUICK)
    assert result.metric == "R²"


def test_repeats_share_no_row_if_there_are_enough():
    used = [row for parts in spied(Y, repeats=3, max_rows=100)[1] for p in parts for row in p[1]]
    assert sorted(used) == list(range(300))


def test_a_method_s_scores_do_not_depend_on_the_others_or_on_the_units():
    alone = compare_features(["fourier"], X, WAVE, **QUICK)
    assert alone.differences.empty
    assert alone.overall.empty and "Overall" not in repr(alone)
    among = compare_features(["step", "fourier"], X * [1e4, 1] + 1e9, WAVE, **QUICK)
    np.testing.assert_allclose(among.scores["score"][2:], alone.scores["score"], atol=1e-3)
    wide = compare_features(["fourier"], X * 1000, WAVE, standardize=False, **QUICK)
    assert wide.scores["score"].min() > 0.9


def test_nystroem_may_be_given_more_features_than_rows():
    result = compare_features(
        {"n": ("nystroem", ONE)}, X[:60], WAVE[:60], **QUICK | {"n_components": [48, 90]}
    )
    np.testing.assert_allclose(*result.scores["score"].to_numpy().reshape(2, 2), atol=1e-4)


def test_a_pipeline_gets_the_size_at_its_end_and_may_be_the_reference():
    pipeline = (make_pipeline(PCA(2), RBFSampler()), {"rbfsampler__gamma": [0.5]})
    methods = {"relu": ("relu", ONE), "piped": pipeline}
    first, second = (compare_features(methods, X, Y, against="piped", **QUICK) for _ in range(2))
    assert first.differences[["method", "against"]].to_numpy().tolist() == [["relu", "piped"]]
    assert list(first.scores["score"]) == list(second.scores["score"])


@pytest.mark.parametrize(
    ("x", "y", "metric"),
    [
        (pd.DataFrame(X), pd.Series(Y == 1), "accuracy"),
        (sparse.csr_array(X), pd.Series(Y + 0.5, dtype="category"), "accuracy"),
        (X.tolist(), np.round(WAVE)[:, None], "accuracy"),
        (X.astype(np.float32), np.round(100 * WAVE), "R²"),
        (X, pd.Series(WAVE, dtype=object), "R²"),
    ],
)
def test_kinds_of_input(x, y, metric):
    result = compare_features({"f": ("fourier", ONE)}, x, y, **QUICK)
    assert result.metric == metric
    assert result.scores["score"].min() > 0.6


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Spy(spoil=lambda f: 1 / 0), "failed: ZeroDivisionError"),
        (Spy(spoil=lambda f: np.c_[f, f]), r"shape \(240, 24\) for 240 rows and n_components=12"),
        (Spy(spoil=lambda f: f if len(f) > 60 else f * np.nan), "not finite"),
        ((Spy(), {"gama": [1]}), "Invalid parameter 'gama'"),
        ((Spy(), {"n_components": [1]}), "cannot hold n_components"),
        ((make_pipeline(Spy()), {"spy__n_components": [1]}), "cannot hold spy__n_components"),
        ((Spy(), {"spoil": None}), "needs to be a list"),
        (("relu", {"leak": [0.1]}), "only gamma"),
        (("relu", {"gamma": [0]}), "positive"),
        (FeatureFamily(), "it has no method draw"),
        (Spy, "give an instance"),
        ("rbf", "'rbf' is not one of fourier"),
        (np.cos, "not ufunc"),
    ],
)
def test_a_faulty_method_is_named_in_one_line(method, message):
    with pytest.raises(ValueError, match=f"^The method 'mine' .*{message}") as caught:
        compare_features({"mine": method}, X, Y, **QUICK)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": {}}, "methods must map names"),
        ({"against": "other"}, "against must be one of relu"),
        ({"repeats": 1}, "repeats == 1"),
        ({"n_components": [5, 0]}, "n_components == 0"),
        ({"n_components": 10**9}, "GB of memory"),
        ({"task": "ranking"}, "task must be"),
        ({"max_rows": 5}, "5 rows are too few"),
        ({"groups": Y}, "2 groups in 300 rows are too few"),
        ({"X": X * np.nan}, "X contains NaN, which the method 'relu' cannot take"),
        ({"X": pd.DataFrame({"a": X[:, 0], "city": "Oslo"})}, "'city' of X is not numeric"),
        ({"margin": 0}, "margin must be positive"),
        ({"confidence": 95}, "confidence must be between 0 and 1"),
        ({"draws": 0}, "draws == 0"),
        ({"datasets": ["sine"]}, "either X and y, or datasets"),
        ({"y": None}, "either X and y, or datasets"),
        ({"cv": 5}, "cv decides the splits"),
        ({"y": Y[1:]}, "inconsistent numbers"),
        ({"y": X}, "y must have one value for each row"),
        ({"y": Y * 0}, "only one value"),
        ({"y": [*Y[1:], None]}, "y is missing in row 299"),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        compare_features(**{"methods": ["relu"], "X": X, "y": Y} | QUICK | changes)


def test_the_progress_bar(capsys):
    compare_features({"f": ("fourier", ONE)}, X, Y, **QUICK)
    assert capsys.readouterr() == ("", "")
    compare_features({"f": ("fourier", ONE)}, X, Y, progress=True, **QUICK)
    assert "] 1/2" in capsys.readouterr().err


@pytest.mark.slow
def test_processes_give_the_same_scores():
    one, two = (compare_features(["relu", "nystroem"], X, WAVE, n_jobs=n, **QUICK) for n in (1, 2))
    np.testing.assert_allclose(one.scores["score"], two.scores["score"], atol=1e-5)


def test_with_times_the_repeats_test_on_successive_later_blocks():
    times = np.random.default_rng(0).permutation(300) // 3
    result, repeats = spied(Y, times=times, repeats=4)
    tested = [times[test[1]] for _, test in repeats]
    for (train, _), block in zip(repeats, tested, strict=True):
        assert sorted(train[1]) == list(np.flatnonzero(times < block.min()))
    assert [block.max() + 1 for block in tested] == [*(block.min() for block in tested[1:]), 100]
    assert "approximate" in repr(result)


@pytest.mark.parametrize("max_rows", [None, 60])
def test_groups_of_any_size(max_rows):
    groups = np.r_[[0] * 270, 1:31]
    for train, test in spied(Y, groups=groups, repeats=10, max_rows=max_rows)[1]:
        assert len(test[1]) >= 2
        assert not set(groups[train[1]]) & set(groups[test[1]])


def test_an_undefined_score_is_said_to_be_so_and_decides_nothing():
    fee = 20 * np.maximum(X[:120, 0] - np.sort(X[:120, 0])[-5], 0)
    options = {"n_components": 20, "task": "regression", "random_state": 0}
    methods = {"f": ("fourier", ONE), "r": ("relu", ONE)}
    first, second = (compare_features(methods, X[:120], fee + k, **options) for k in (0, 0.1))
    assert 0 < first.scores["score"].isna().sum() < 16
    assert "R² is undefined in" in repr(first)
    np.testing.assert_allclose(first.scores["score"], second.scores["score"], atol=1e-3)
    assert np.isfinite(first.differences["low"]).all()


def test_unscaled_time_stamps_keep_their_digits():
    options = QUICK | {"standardize": False}
    plain, late = (compare_features(["fourier"], X + k, WAVE, **options) for k in (0, 1.7e9))
    assert late.scores["score"].mean() == pytest.approx(plain.scores["score"].mean(), abs=0.05)


def test_pandas_output_changes_no_score():
    plain = compare_features(["relu", "nystroem"], X, WAVE, **QUICK)
    with config_context(transform_output="pandas"):
        framed = compare_features(["relu", "nystroem"], X, WAVE, **QUICK)
    np.testing.assert_allclose(framed.scores["score"], plain.scores["score"], atol=1e-6)


@pytest.mark.parametrize(("n_times", "max_rows"), [(4, None), (6, 60), (10, 30)])
def test_coarse_times_give_fewer_repeats_and_each_can_be_tuned(n_times, max_rows):
    times = np.arange(300) * n_times // 300
    repeats = spied(Y, times=times, repeats=10, max_rows=max_rows)[1]
    assert len(repeats) == n_times // 2
    for train, test in repeats:
        assert times[train[1]].min() < times[train[1]].max() < times[test[1]].min()
    with pytest.raises(ValueError, match="300 rows have only 3 distinct times"):
        spied(Y, times=np.arange(300) // 100)


def test_a_row_with_very_many_copies_does_not_decide_a_score():
    x, y = np.r_[X, np.full((200, 2), 0.1)], np.r_[X[:, 0] > 0.5, [True] * 200]
    result = compare_features({"r": ("relu", ONE)}, x, y, n_components=20, random_state=0)
    assert result.scores["score"].min() > 0.7


def test_outlying_targets_are_named_and_scored():
    y = np.where(np.arange(len(X)) % 25 == 0, 9999, X[:, 0])
    with pytest.warns(UserWarning, match="9999 in row 0, .* used as given.* remove their rows"):
        result = compare_features({"r": ("relu", ONE)}, X, y, **QUICK)
    assert result.scores["score"].max() < 0.1
