"""Random features as a Keras layer."""

import math
from pathlib import Path

import keras
import numpy as np
import pytest

import randfeat
from randfeat._core.backend import tf
from randfeat._core.families import FAMILIES
from randfeat.layers import RandomFeatures

X = np.random.default_rng(0).standard_normal((512, 2)).astype("float32")
STORED = Path(__file__).parent / "stored_layer"


class Tanh(randfeat.FeatureFamily):
    """A user-defined family whose `bandwidth` accepts a number but not a tensor."""

    def __init__(self, slope=1.0):
        self.slope = slope

    def draw(self, rng, n_inputs, n_features):
        return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):
        return tf.tanh(self.slope * z)

    def bandwidth(self, gamma):
        return math.sqrt(gamma), 1


def network(features="fourier", gamma=0.3, **settings):
    return keras.Sequential([keras.Input((2,)), RandomFeatures(features, 9, gamma, 5, **settings)])


def transformed(features="fourier", gamma=0.3):
    return randfeat.RandomFeatures(features, 9, gamma=gamma, random_state=5).fit_transform(X)


@pytest.mark.parametrize("features", [*FAMILIES, Tanh(2.0)], ids=repr)
def test_the_layer_is_the_transformer_also_after_saving(tmp_path, features):
    model = network(features)
    assert not model.trainable_weights
    model.save(path := tmp_path / "model.keras")
    loaded = keras.saving.load_model(path, custom_objects={"Tanh": Tanh})
    for found in (model(X), loaded.predict_on_batch(X)):
        np.testing.assert_allclose(found, transformed(features), atol=1e-5)
    if isinstance(features, Tanh):
        with pytest.raises(ValueError, match="needs custom_objects"):
            keras.saving.load_model(path)


def test_a_layer_that_7b99fee_saved_predicts_as_it_did():
    """The model joins a frozen layer of each family and one whose bandwidth was trained."""
    stored = np.load(STORED / "predictions.npz")
    model = keras.saving.load_model(STORED / "model.keras")
    np.testing.assert_allclose(model(stored["x"]), stored["y"], atol=1e-5)


def test_a_model_that_fit_builds_has_the_drawn_weights():
    model = keras.Sequential([RandomFeatures("fourier", 9, 0.3, 5), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    model.fit(X[:32], X[:32, 0], verbose=0)
    np.testing.assert_allclose(model.layers[0](X), transformed(), atol=1e-5)


def test_the_layer_learns_its_bandwidth_and_nothing_else(tmp_path):
    model, target = network(trainable_gamma=True), transformed(gamma=0.5)
    model.compile(keras.optimizers.SGD(5.0), "mse")
    model.fit(X, target, epochs=6, verbose=0, shuffle=False)
    assert np.exp(model.layers[0].log_gamma.numpy()) == pytest.approx(0.5, abs=0.01)
    model.save(path := tmp_path / "model.keras")
    np.testing.assert_allclose(keras.saving.load_model(path)(X), target, atol=0.01)


@pytest.mark.parametrize("trained", [False, True])
def test_loaded_weights_bring_their_bandwidth(tmp_path, trained):
    saved, loaded = network(trainable_gamma=trained), network(gamma=1.0)
    saved.save_weights(path := tmp_path / "saved.weights.h5")
    loaded.predict_on_batch(X)  # traced before the load
    loaded.load_weights(path)
    np.testing.assert_allclose(loaded.predict_on_batch(X), transformed(), atol=1e-5)


def test_a_bandwidth_that_the_family_cannot_take_from_the_weights_is_not_ignored():
    model = network(Tanh(), gamma=1.0)
    model.set_weights(network(Tanh()).get_weights())
    with pytest.raises(tf.errors.InvalidArgumentError, match="another gamma"):
        model.predict_on_batch(X)


@pytest.mark.parametrize("features", ["step", Tanh()], ids=repr)
def test_a_bandwidth_without_a_gradient_is_not_trained(features):
    with pytest.raises(ValueError, match="trainable_gamma does not apply to the family"):
        RandomFeatures(features, trainable_gamma=True)


def test_a_mask_is_passed_on():
    steps = keras.layers.Masking(), RandomFeatures("fourier", 9, 0.3, 5)
    model = keras.Sequential([keras.Input((None, 2)), *steps, keras.layers.GlobalAvgPool1D()])
    padded = np.pad(X[:3], [(0, 7), (0, 0)])
    np.testing.assert_allclose(model(padded[None])[0], transformed()[:3].mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16", "float16", "float64"])
def test_another_precision_only_rounds_the_features(policy):
    exact = RandomFeatures("laplace", 2000, seed=0)(X)
    found = RandomFeatures("laplace", 2000, seed=0, dtype=policy)(X)
    assert found.dtype == policy.removeprefix("mixed_")
    np.testing.assert_allclose(tf.cast(found, "float32"), exact, atol=2e-4)


def test_inputs_of_another_or_of_no_width_are_refused():
    with pytest.raises(ValueError, match="expected axis -1"):
        network().layers[0](np.ones((1, 3)))
    with pytest.raises(ValueError, match="last axis must be known"):
        RandomFeatures()(keras.Input((None,)))


def test_without_an_input_mixed_precision_does_not_round_the_rows():
    layer = RandomFeatures("fourier", 9, 0.3, 5, dtype="mixed_bfloat16")
    found = keras.Sequential([layer]).predict_on_batch(100 * X)
    exact = network().predict_on_batch(100 * X)
    np.testing.assert_allclose(np.asarray(found, "float32"), exact, atol=2e-3)


def test_under_xla_loaded_weights_bring_their_bandwidth_too(tmp_path):
    network(Tanh(), gamma=0.01).save_weights(path := tmp_path / "saved.weights.h5")
    model = network(Tanh(), gamma=1.0)
    model.load_weights(path)
    model.compile(jit_compile=True)
    np.testing.assert_allclose(model.predict_on_batch(X), transformed(Tanh(), 0.01), atol=1e-5)
