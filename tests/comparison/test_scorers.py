"""A verdict depends on the scores alone, and whatever could make it a false one is said."""

import numpy as np
import pandas as pd
import pytest
import sklearn
import tensorflow as tf
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, make_scorer, mean_squared_error
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from randfeat import FeatureFamily, RandomFeaturesRegressor, compare_features

pytestmark = pytest.mark.filterwarnings("ignore:.*widen the grid")

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Y = np.sin(X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 200)
TWO = {name: (name, {"gamma": [0.1]}) for name in ("fourier", "relu")}
QUICK = {"n_components": 10, "repeats": 4, "random_state": 0}
AS_IT_IS = {"x": FunctionTransformer()}


@pytest.mark.parametrize("n_rare", [2, 6])
def test_one_score_has_one_interval_however_it_is_spelt(n_rare):
    """With two rare rows, some tests have only one class."""
    spellings = [
        "f1_micro",
        make_scorer(accuracy_score),
        lambda m, x, y: np.mean(m.predict(x) == y),
    ]
    first, *others = (
        compare_features(TWO, X, np.arange(200) < n_rare, scoring=scoring, **QUICK).overall
        for scoring in ["accuracy", *spellings]
    )
    for other in others:
        pd.testing.assert_frame_equal(other, first)


def test_a_callable_gets_the_rows_as_in_cross_val_score():
    def weighted(model, x, y):
        return -np.average((model.predict(x) - y) ** 2, weights=np.where(x["a"] > 100, 1, 0.01))

    frame = pd.DataFrame(100 + X, columns=list("abc"))
    result = compare_features(AS_IT_IS, frame, Y, n_components=3, cv=KFold(5), scoring=weighted)
    for fold, (score, settings) in enumerate(result.scores[["score", "settings"]].to_numpy()):
        model = make_pipeline(StandardScaler(), Ridge(settings["ridge_alpha"]))
        assert score == pytest.approx(cross_val_score(model, frame, Y, scoring=weighted)[fold])


def test_a_callable_that_predicts_for_other_rows_is_refused():
    with pytest.raises(ValueError, match="predictions of other rows than the X that it was given"):
        compare_features(TWO, X, Y, scoring=lambda m, x, y: m.predict(x + 1).mean(), **QUICK)


def test_a_negative_prediction_loses_the_tuning_and_in_a_test_is_named():
    y = 10 * np.exp(0.8 * X[:, 0])
    options = {"n_components": 3, "cv": KFold(5), "scoring": "neg_mean_poisson_deviance"}
    result = compare_features(AS_IT_IS, X, y, **options)
    assert not any("skipped" in note for note in result.notes)
    far = np.r_[[[-30, 0, 0]], X[1:]]  # any rising line is negative there
    result = compare_features(AS_IT_IS, far, y, standardize=False, **options)
    assert result.scores["score"].isna().tolist() == [True, False, False, False, False]
    assert any(
        "of x in 1 of its fits: a prediction was zero or negative" in n for n in result.notes
    )
    with pytest.raises(ValueError, match="cannot score these targets"):
        compare_features(AS_IT_IS, X, Y, **options)


def test_a_negated_scorer_is_named_so_and_small_scores_show_their_digits():
    scoring = make_scorer(mean_squared_error, greater_is_better=False)
    result = compare_features(TWO, X, 1e-7 * Y, scoring=scoring, **QUICK)
    assert result.metric == "neg_mean_squared_error"
    assert f"{result.costs['score'][0]:.3e}" in repr(result)
    assert f"{abs(result.overall['difference'][0]):.2e}".replace("-", "−") in repr(result)


def test_a_note_says_when_no_method_beats_the_mean():
    for y, is_said in ((Y, False), (np.random.default_rng(1).normal(size=200), True)):
        notes = compare_features(TWO, X, y, **QUICK).notes
        assert any("No method beats the mean" in note for note in notes) == is_said


def test_the_verdicts_by_set_hold_together_over_the_sets():
    sets = {str(k): (X + k, Y) for k in range(3)}
    result = compare_features(TWO, datasets=sets, max_rows=50, test_size=0.2, draws=1, **QUICK)
    scores = result.scores.query("dataset == '1'")["score"].to_numpy().reshape(2, 4)
    expected = stats.ttest_rel(*scores[::-1]).confidence_interval(1 - 0.05 / 3)
    assert tuple(result.by_set.loc[1, ["low", "high"]]) == pytest.approx(expected)


def test_the_same_rows_under_two_names_are_refused_but_another_target_is_not():
    with pytest.raises(ValueError, match="'a' and 'b' hold the same rows"):
        compare_features(TWO, datasets={"a": (X, Y), "b": (np.float32(X[::-1]), Y[::-1])}, **QUICK)
    assert len(compare_features(TWO, datasets={"a": (X, Y), "b": (X, Y**2)}, **QUICK).by_set) == 2


class Cosines(TransformerMixin, BaseEstimator):
    def __init__(self, n_components=10, seed=0, form="real"):
        self.n_components, self.seed, self.form = n_components, seed, form

    def fit(self, X, y=None):
        self.w_ = np.random.default_rng(self.seed).normal(size=(3, self.n_components))
        return self

    def transform(self, X):
        return np.exp(1j * X @ self.w_) if self.form == "complex" else np.cos(X @ self.w_)


def test_a_draw_that_is_not_renewed_is_said_in_a_note_and_beside_its_verdict():
    result = compare_features(TWO | {"mine": Cosines()}, X, Y, **QUICK)
    assert result.overall["caveat"].tolist() == ["", "for one draw only"]
    assert "(for one draw only)" in result.to_latex()
    assert any(note.startswith("mine gives the same features") for note in result.notes)


@pytest.mark.slow
def test_other_processes_get_scikit_learn_s_config():
    def memory(model, x, y):
        return sklearn.get_config()["working_memory"]

    with sklearn.config_context(working_memory=77):
        result = compare_features(AS_IT_IS, X, Y, n_components=3, scoring=memory, n_jobs=2)
    assert set(result.scores["score"]) == {77}


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Cosines(form="complex"), "it gave complex features"),
        (("fourier", {"gamma": ["scale", 1]}), "only gamma, as positive numbers"),
    ],
)
def test_a_method_that_cannot_serve_gets_one_line(method, message):
    with pytest.raises(ValueError, match=message) as caught:
        compare_features({"mine": method}, X, Y, **QUICK)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("activation", "message"),
    [
        (lambda z: tf.exp(z - tf.reduce_max(z)), "Mine mixes rows"),
        (lambda z: tf.tanh(z - tf.reduce_mean(z, axis=0)), "Mine mixes rows"),
        (lambda z: tf.exp(tf.complex(0.0, z)), "Mine gives complex numbers"),
        (lambda z: tf.nn.softmax(z, axis=1), None),
    ],
)
def test_an_activation_must_be_real_and_keep_rows_apart(activation, message):
    class Mine(FeatureFamily):
        def draw(self, rng, n_inputs, n_features):
            return rng.standard_normal((n_inputs, n_features)), np.zeros(n_features)

        def activation(self, z):
            return activation(z)

    model = RandomFeaturesRegressor(Mine(), n_components=20, gamma=0.1, random_state=0)
    if message:
        with pytest.raises(ValueError, match=message):
            model.fit(X, Y)
    else:
        assert model.fit(X, Y).predict(X[:1]) == pytest.approx(model.predict(X)[:1])
