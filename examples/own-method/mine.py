"""Two feature maps of one's own. docs/own-method.md walks through them."""

import numpy as np
import tensorflow as tf
from sklearn.base import BaseEstimator, TransformerMixin

from randfeat import FeatureFamily


class Tanh(FeatureFamily):
    label = "tanh"

    def draw(self, rng, n_inputs, n_features):  # W (d, N) and b (N,)
        return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):  # z = √γ x·W + b
        return tf.tanh(z)


class TwoLayers(TransformerMixin, BaseEstimator):
    """Random ReLU features of random ReLU features."""

    def __init__(self, n_components=100, hidden=300, bias=1.0, random_state=None):
        self.n_components = n_components
        self.hidden = hidden
        self.bias = bias
        self.random_state = random_state

    def fit(self, X, y=None):
        rng = np.random.default_rng(self.random_state)
        shapes = (X.shape[1], self.hidden), (self.hidden, self.n_components)
        self.layers_ = [(rng.normal(0, d**-0.5, (d, n)), rng.normal(size=n)) for d, n in shapes]
        return self

    def transform(self, X):
        for weights, biases in self.layers_:
            X = np.maximum(X @ weights + self.bias * biases, 0)
        return X
