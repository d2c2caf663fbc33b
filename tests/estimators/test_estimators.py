"""The classifier and the regressor as a scikit-learn user meets them."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine, make_friedman1, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from randfeat import RandomFeatures, RandomFourierFeatures, RandomReLUFeatures
from randfeat import RandomFeaturesClassifier as Classifier
from randfeat import RandomFeaturesRegressor as Regressor
from randfeat._errors import InputError
from randfeat._estimators.memory import working_bytes
from randfeat._progress import listening
from randfeat._validation.problem import Problem

X, Y = make_moons(300, noise=0.15, random_state=0)
X_NEW, Y_NEW = make_moons(1000, noise=0.15, random_state=1)
SMALL = {"n_components": 60, "random_state": 0}
LETTERS = pd.Categorical.from_codes(Y, ["x", "y"])
SLOW = pytest.mark.slow


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        RandomReLUFeatures(),
        RandomFourierFeatures(),
        RandomFeatures("orthogonal"),
        Classifier(n_components=30, solver="ridge", gamma=0.5),
        pytest.param(Regressor(n_components=50), marks=SLOW),
        pytest.param(Regressor(n_components=50, uncertainty=True), marks=SLOW),
        pytest.param(Classifier(n_components=30), marks=SLOW),
        pytest.param(Classifier(n_components=30, solver="sgd", gamma=0.5), marks=SLOW),
        pytest.param(Regressor(n_components=50, solver="sgd"), marks=SLOW),
    ],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("features", ["relu", "fourier"])
def test_defaults_cope_with_unscaled_columns_and_string_labels(features):
    x, y = load_wine(return_X_y=True, as_frame=True)
    x_fit, x_new, y_fit, y_new = train_test_split(x, y.map("abc".__getitem__), random_state=0)
    model = Classifier(features, random_state=0).fit(x_fit, y_fit)
    assert model.score(x_new, y_new) > 0.93
    assert model.scaling_ == "columns"
    tried = pd.DataFrame(model.validation_scores_).query("stage == 'alpha'")
    assert model.alpha_ == tried["alpha"][tried["score"].idxmax()]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(x), model.predict(x))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(x.iloc[:, ::-1])


@pytest.mark.parametrize("n", [2, 3, 4, 20])
@pytest.mark.parametrize("options", [{}, {"solver": "sgd"}, {"sampling": "pairs", "pool": 2}])
def test_a_handful_of_rows_is_enough(n, options):
    y = np.arange(n) % 2
    x = y[:, None] + np.random.default_rng(0).normal(0, 0.05, (n, 2))
    assert Classifier(**SMALL, **options).fit(x, y).predict([[0, 0], [1, 1]]).tolist() == [0, 1]


def test_the_search_finds_a_bandwidth_far_from_the_usual_one():
    x = np.random.default_rng(0).uniform(-1, 1, (600, 1))
    y = np.sin(40 * x[:, 0])
    assert Regressor("fourier", **SMALL).fit(x[:400], y[:400]).score(x[400:], y[400:]) > 0.99


def test_the_search_goes_on_where_no_usual_bandwidth_beats_the_mean():
    x = np.random.default_rng(0).random((1500, 1))
    y = np.sin(2 * np.pi * 50 * x[:, 0]) + 0.3 * x[:, 0]
    model = Regressor("fourier", n_components=200, random_state=0).fit(x[:900], y[:900])
    assert model.score(x[900:], y[900:]) > 0.95


def test_a_target_s_unit_does_not_decide_the_settings():
    y = np.c_[X[:, 0] + np.random.default_rng(0).normal(size=300), np.sin(6 * X[:, 1])]
    plain, scaled = (Regressor(**SMALL).fit(X, y * [unit, 1]).predict(X) for unit in (1, 1024))
    np.testing.assert_allclose(scaled, plain * [1024, 1], rtol=1e-4, atol=1e-4)


def test_rows_that_recur_are_not_validated_as_one():
    x = np.random.default_rng(0).integers(2, size=(200, 2))
    model = Classifier(**SMALL).fit(x, x[:, 0] ^ x[:, 1])
    assert model.predict_proba([[0, 1], [1, 0]])[:, 1].min() > 0.95


@pytest.mark.parametrize("options", [{"sampling": "pairs"}, {"sampling": "sparse", "pool": 8}])
def test_features_drawn_from_the_targets_cannot_flatter_validation(options):
    rng = np.random.default_rng(0)
    model = Regressor(**SMALL, **options).fit(rng.normal(size=(300, 100)), rng.normal(size=300))
    assert max(row["score"] for row in model.validation_scores_ if row["stage"] == "alpha") < 0.2


@pytest.mark.parametrize("features", ["relu", "fourier"])
def test_selection_beats_a_plain_draw_of_few_features(features):
    x, y = make_friedman1(1500, random_state=0)
    plain = Regressor(features, n_components=15, sampling="uniform", random_state=0)
    selected = clone(plain).set_params(sampling="auto", pool=50)
    errors = [1 - m.fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) for m in (plain, selected)]
    assert errors[1] < 0.75 * errors[0]


def test_the_learned_settings_give_the_same_model_again():
    tuned = Classifier(**SMALL).fit(X, Y)
    names = ("gamma", "alpha", "scaling", "sampling")
    again = clone(tuned).set_params(**{name: getattr(tuned, f"{name}_") for name in names})
    np.testing.assert_array_equal(again.fit(X, Y).coef_, tuned.coef_)
    assert again.validation_scores_ == []


@pytest.mark.parametrize(("factor", "offset"), [(1, 1.7e9), (1e-30, 0), (1e30, 0)])
def test_the_units_of_the_columns_do_not_matter(factor, offset):
    expected = Regressor(**SMALL).fit(X, Y).predict(X_NEW)
    moved = Regressor(**SMALL).fit(X * factor + offset, Y).predict(X_NEW * factor + offset)
    np.testing.assert_allclose(moved, expected, atol=1e-2)


def test_indicator_columns_keep_their_range_and_constant_ones_do_no_harm():
    x = np.column_stack([X[:, 0], 5 * (np.arange(300) < 3), np.full(300, 0.1)])
    model = Regressor(scaling="columns", **SMALL).fit(x, Y)
    np.testing.assert_allclose(model.scale_, [X[:, 0].std(), 5, 1])
    np.testing.assert_allclose(Regressor(**SMALL).fit(x[:, 2:], Y).predict([[0.1]]), Y.mean())


def test_categories_that_are_numbers_are_read_as_numbers():
    frame = pd.DataFrame({"a": X[:, 0], "b": pd.Categorical(3 * Y), "c": X[:, 1] > 0})
    plain = frame.astype(float)
    ours, expected = (Regressor(**SMALL).fit(x, X[:, 1]).predict(x) for x in (frame, plain))
    np.testing.assert_allclose(ours, expected)


def test_very_sparse_input_gives_the_model_of_dense_input():
    x = sparse.random_array((5200, 150), density=0.015, format="csr", random_state=0)
    y = x @ np.arange(150.0) / 100
    model = Regressor(gamma=0.1, alpha=0.1, scaling="columns", sampling="uniform", **SMALL)
    expected = model.fit(x.toarray(), y).predict(x.toarray())
    np.testing.assert_allclose(model.fit(x, y).predict(x), expected, atol=1e-4)


@pytest.mark.parametrize("solver", ["logistic", "ridge", "sgd"])
def test_balanced_class_weights_recall_a_rare_class(solver):
    rng = np.random.default_rng(0)
    y = (rng.random(900) < 0.08).astype(int)
    x = rng.normal(size=(900, 2)) + y[:, None]
    models = [
        Classifier(solver=solver, class_weight=w, learning_rate=3, **SMALL)
        for w in (None, "balanced")
    ]
    plain, balanced = (recall_score(y, model.fit(x, y).predict(x)) for model in models)
    assert plain < 0.4 < 0.6 < balanced


def test_a_sample_keeps_a_rare_class_and_its_share_of_the_weight():
    labels = (np.arange(100_000) < 20).astype(int)
    problem = Problem.of(np.zeros((100_000, 1)), labels[:, None], np.ones(100_000), labels)
    sample = problem.sample(np.random.default_rng(0), 2000)
    assert sample.strata.sum() == 20
    assert np.average(sample.strata, weights=sample.weights) == pytest.approx(2e-4, rel=0.1)


def test_partial_fit_learns_from_a_stream():
    classifiers = [Classifier(solver="sgd", n_components=60, random_state=s) for s in range(3)]
    regressor = Regressor(solver="sgd", **SMALL)
    for seed in range(40):
        x, y = make_moons(501, noise=0.15, random_state=seed)
        for classifier in classifiers:
            classifier.partial_fit(x, y, classes=[0, 1])
        regressor.partial_fit(x, 100 + x[:, 0])
    # The rate is chosen on the first batch, and now and then is too high.
    assert np.median([classifier.score(X_NEW, Y_NEW) for classifier in classifiers]) > 0.93
    assert regressor.score(X_NEW, 100 + X_NEW[:, 0]) > 0.98
    with pytest.raises(InputError, match="label 2"):
        classifier.partial_fit(X, Y + 1)


def test_methods_exist_only_where_the_solver_gives_them():
    assert not hasattr(Classifier(), "partial_fit")
    assert not hasattr(Classifier(solver="ridge"), "predict_proba")
    sgd = Classifier(solver="sgd", **SMALL)
    assert not hasattr(sgd.fit(X, Y), "predict_proba")
    np.testing.assert_allclose(sgd.fit(X, np.arange(300) % 3).predict_proba(X).sum(axis=1), 1)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(RandomFourierFeatures(random_state=0), LogisticRegression(C=10))
    search = GridSearchCV(pipeline, {"randomfourierfeatures__gamma": [1e-3, 2, 1e4]}, cv=2)
    assert search.fit(X, Y).best_params_ == {"randomfourierfeatures__gamma": 2}
    search = GridSearchCV(Classifier(gamma=1, alpha=1e-3), {"n_components": [1, 50]}, cv=2)
    assert search.fit(X, Y).best_params_ == {"n_components": 50}


@pytest.mark.parametrize(
    ("model", "x", "y", "weights", "cause"),
    [
        (Classifier(), X, 0 * Y, None, "1 class"),
        (Classifier(), np.zeros((9000, 1)), np.arange(9000) // 3, None, "3,000 classes"),
        (Classifier(), pd.DataFrame({"a": X[:, 0], "b": LETTERS}), Y, None, "'b' .* numeric"),
        (Regressor(), pd.DataFrame({"day": pd.to_datetime(Y)}), Y, None, "'day' .* numeric"),
        (Regressor(), [[1.0], [None]], [0, 1], None, "NaN"),
        (Classifier(), X, Y, -np.ones(300), "Negative"),
        (Classifier(class_weight={0: -1}), X, Y, None, "class_weight"),
        (Classifier(features="tanh"), X, Y, None, "'features' parameter"),
        (Classifier(n_components=10**10), X, Y, None, "lower n_components"),
        (Regressor(gamma=1), X * 1e30, Y, None, "scaling="),
        (Regressor(gamma=1e-80), X, Y, None, "overflow"),
        (Regressor(), X * 1e200, Y, None, "too large"),
        (Regressor(), X, Y * 1e200, None, "rescale"),
        (Regressor(solver="sgd", learning_rate=1e6, **SMALL), X, Y, None, "diverged"),
    ],
)
def test_bad_input_is_refused_by_its_cause(model, x, y, weights, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(x, y, weights)
    assert not hasattr(model, "coef_")


def test_the_matrix_of_features_is_never_held_whole():
    x = np.random.default_rng(0).normal(size=(400_000, 2))
    model = Regressor(n_components=200, gamma=1, alpha=1)
    tracemalloc.start()
    model.fit(x, x[:, 0]).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 400_000 * 200 / 4
    assert working_bytes(2_000_000, 54, 2000, 7) < 2 * 10**9


def test_a_listener_hears_each_stage():
    stages = set()
    with listening(lambda stage, done, total: stages.add(stage.split()[-1])):
        Classifier(**SMALL).fit(X, Y)
    assert stages == {"features", "regularisation", "weights"}
