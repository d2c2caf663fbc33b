"""A user's family of features, in the estimators."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_moons

from randfeat import (
    FeatureFamily,
    RandomFeatures,
    RandomFeaturesClassifier,
    RandomFeaturesRegressor,
)
from randfeat._core.backend import tf
from randfeat._core.families import FAMILIES
from randfeat._core.plugins import load_family
from randfeat._estimators.state import export_state, restore_state

X, Y = make_moons(1200, noise=0.1, random_state=0)
OTHER = np.random.default_rng(0)
SMALL = {"n_components": 60, "random_state": 0}


class Tanh(FeatureFamily):
    def __init__(self, slope=1.0):
        self.slope = slope

    def draw(self, rng, n_inputs, n_features):
        return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):
        return tf.tanh(self.slope * z)


def broken(**methods):
    return type("Mine", (Tanh,), methods)()


def test_the_transformer_is_the_formula():
    unit = RandomFeatures(Tanh(), 7, gamma=0.5, random_state=0).fit(X)
    z = 2 * X @ unit.random_weights_ + unit.random_offset_
    ours = RandomFeatures(Tanh(), 7, gamma=2, random_state=0).fit_transform(X)
    np.testing.assert_allclose(ours, np.sqrt(2 / 7) * np.tanh(z), atol=1e-6)


@pytest.mark.parametrize("features", [Tanh(), "orthogonal", "laplace", "step"], ids=repr)
def test_a_classifier_tunes_clones_and_pickles(features):
    model = clone(RandomFeaturesClassifier(features, **SMALL)).fit(X, Y)
    assert model.score(X, Y) > 0.95  # a line gets 0.88
    assert len({row["gamma"] for row in model.validation_scores_}) > 1
    assert list(pickle.loads(pickle.dumps(model)).predict(X)) == list(model.predict(X))


@pytest.mark.parametrize("solver", ["ridge", "sgd"])
def test_a_fitted_regressor_ignores_later_changes_to_its_family(solver):
    family, y = Tanh(), np.sin(2 * X[:, 0])
    model = RandomFeaturesRegressor(family, solver=solver, **SMALL).fit(X, y)
    family.slope = 0
    assert model.score(X, y) > 0.8


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        (Tanh(), {"leak": 0.1}, "leak=0.1 does not apply to the family Tanh"),
        (Tanh(), {"sampling": "pairs"}, "sampling='pairs' does not apply to the family Tanh"),
        ("laplace", {"sampling": "sparse"}, "does not apply to the family laplace"),
        (FeatureFamily(), {}, "it has no method draw"),
        (broken(draw=lambda _, r, d, n: (np.ones((n, d)), np.ones(n))), {}, "Mine.*the shapes"),
        (broken(draw=lambda _, r, d, n: (np.ones((d, n)), [np.nan] * n)), {}, "Mine.*finite"),
        (broken(draw=lambda _, r, d, n: Tanh().draw(OTHER, d, n)), {}, "Mine must take all its"),
        (broken(activation=lambda _, z: np.tanh(z)), {}, "cannot trace .* Mine"),
        (broken(activation=lambda _, z: tf.math.log(z)), {}, "Mine must give one finite"),
        (broken(activation=lambda _, z: tf.concat([z, z], 1)), {}, "Mine must give one finite"),
        (broken(bandwidth=lambda _, gamma: gamma), {}, "Mine cannot apply the bandwidth"),
    ],
)
def test_what_a_family_cannot_do_is_refused_in_one_line(family, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        RandomFeaturesClassifier(family, **options).fit(X, Y)
    assert "\n" not in str(caught.value)


def test_a_saved_state_needs_its_family_again():
    model = RandomFeaturesClassifier(Tanh(), gamma=1, alpha=1, **SMALL).fit(X, Y)
    state = export_state(model)
    assert list(restore_state(*state, Tanh()).predict(X)) == list(model.predict(X))
    for given, message in ((None, "of your own"), (FAMILIES["relu"], "not"), (Tanh(2), "changed")):
        with pytest.raises(ValueError, match=message):
            restore_state(*state, given)


@pytest.mark.parametrize("spec", ["random.py:Mine", "my_maps.inner:Mine"])
def test_a_family_loads_from_a_file_or_a_module(tmp_path, monkeypatch, spec):
    monkeypatch.syspath_prepend(tmp_path / "nothing")  # so that the path is restored afterwards
    (tmp_path / "my_maps").mkdir()
    for file in ("random.py", "my_maps/inner.py"):
        (tmp_path / file).write_text("import randfeat\nclass Mine(randfeat.FeatureFamily): pass")
    assert load_family(spec, tmp_path).label == "Mine"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("tanh", "is not a family"),
        ("absent.py:Tanh", "there is no file"),
        ("absent.inner:Tanh", "there is no module absent.inner"),
        ("faulty.py:Tanh", "faulty.py:Tanh cannot be imported: ZeroDivisionError"),
        ("json:JSONDecoder", "has no subclass of randfeat.FeatureFamily called JSONDecoder"),
    ],
)
def test_an_import_that_fails_is_named(tmp_path, monkeypatch, spec, message):
    monkeypatch.syspath_prepend(tmp_path / "nothing")
    (tmp_path / "faulty.py").write_text("1 / 0")
    with pytest.raises(ValueError, match=message):
        load_family(spec, tmp_path)
