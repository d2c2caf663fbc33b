"""Saving an estimator as JSON and arrays."""

import json

import numpy as np
import pandas as pd
import pytest

from randfeat import RandomFeaturesClassifier, RandomFeaturesRegressor
from randfeat._errors import InputError
from randfeat._estimators.state import export_state, restore_state

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
SIDE = (X["a"] > 0).to_numpy()
SMALL = {"n_components": 8, "random_state": 0}


def through_json(model):
    state, arrays = export_state(model)
    return json.loads(json.dumps(state, allow_nan=False)), dict(arrays)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (RandomFeaturesClassifier(leak=0.1, **SMALL), SIDE),
        (RandomFeaturesClassifier("fourier", solver="ridge", **SMALL), np.where(SIDE, "1", "x")),
        (RandomFeaturesClassifier(class_weight={2: 3}, pool=2, **SMALL), np.arange(40) % 3),
        (RandomFeaturesRegressor(sampling="pairs", **SMALL), X["b"]),
        (RandomFeaturesRegressor(solver="sgd", **SMALL), X.to_numpy()),
    ],
)
def test_a_restored_estimator_is_the_same(model, y):
    restored = restore_state(*through_json(model.fit(X, y)))
    assert restored.get_params() == model.get_params()
    assert restored.validation_scores_ == model.validation_scores_
    np.testing.assert_array_equal(restored.predict(X), model.predict(X), strict=True)
    if model.solver == "sgd":
        np.testing.assert_array_equal(
            restored.partial_fit(X, y).coef_, model.partial_fit(X, y).coef_
        )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda state, arrays: arrays.pop("coef"), "coef is missing"),
        (lambda state, arrays: arrays.update(coef=np.zeros((1, 7))), "shape"),
        (lambda state, arrays: arrays.update(scale=np.zeros(2)), "not positive"),
        (lambda state, arrays: arrays.update(center=np.full(2, np.nan)), "not finite"),
        (lambda state, arrays: arrays.update(center=np.array(["a", "b"])), "floating"),
        (lambda state, arrays: state.update(has_fences=True), "fences is missing"),
        (lambda state, arrays: state.pop("kind"), "kind"),
        (lambda state, arrays: state.update(classes=[0, 1, 2]), "shape"),
        (lambda state, arrays: state.update(classes=[0, 0]), "repeated"),
        (lambda state, arrays: state.update(feature_names=["a"]), "shape"),
        (lambda state, arrays: state["params"].update(features="tanh"), "features"),
        (lambda state, arrays: state["params"].update(colour="red"), "colour"),
        (lambda state, arrays: state["params"].pop("leak"), "leak"),
    ],
)
def test_damage_is_named(damage, cause):
    state, arrays = through_json(RandomFeaturesClassifier(gamma=1, alpha=1, **SMALL).fit(X, SIDE))
    damage(state, arrays)
    with pytest.raises(InputError, match=cause):
        restore_state(state, arrays)
