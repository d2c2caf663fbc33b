"""A family of random features of one's own. docs/own-method.md walks through it."""

import tensorflow as tf

from randfeat import FeatureFamily


class Tanh(FeatureFamily):
    label = "tanh"

    def draw(self, rng, n_inputs, n_features):  # W (d, N) and b (N,)
        return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):  # z = √γ x·W + b
        return tf.tanh(z)
