"""The random feature maps as scikit-learn transformers."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.families import FeatureFamily
from randfeat._core.inference import feature_blocks, precision, require_finite
from randfeat._estimators.inputs import (
    COUNT,
    FAMILY,
    LEAK,
    POSITIVE,
    checked,
    master_seed,
    one_of,
    resolve_family,
)
from randfeat._estimators.recipe import Recipe
from randfeat._seeds import stream


class _RandomFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [COUNT],
        "gamma": [POSITIVE, one_of("scale")],
        "random_state": ["random_state"],
    }
    features: str | FeatureFamily
    n_components: int
    gamma: float | str
    random_state: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the inner weights. Only the width of X matters, unless `gamma` is "scale"."""
        self._validate_params()
        X = checked(self, X)
        self.gamma_ = _scale_gamma(X) if self.gamma == "scale" else float(self.gamma)
        recipe = Recipe(resolve_family(self.features, getattr(self, "leak", 0.0)), self.gamma_)
        rng = stream(master_seed(self.random_state), "features")
        self._map = recipe.draw_uniform(rng, X.shape[1], self.n_components)
        self.random_weights_, self.random_offset_ = self._map.weights, self._map.biases
        self._n_features_out = self.n_components
        return self

    def transform(self, X: Any) -> Array:
        """The features, of shape (n_samples, n_components)."""
        check_is_fitted(self)
        X = checked(self, X, reset=False)
        features = np.empty((X.shape[0], self._map.size), precision(X))
        with np.errstate(over="ignore", invalid="ignore"):
            for part, block in feature_blocks(self._map, Rows.of(X)):
                features[part] = require_finite(block, part.start)
        return features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _scale_gamma(x: Any) -> float:
    if sparse.issparse(x):
        x = x.astype(np.float64)
        variance = x.multiply(x).mean() - x.mean() ** 2
    else:
        variance = x.var(dtype=np.float64)
    return float(1 / (x.shape[1] * variance)) if variance > 0 else 1.0


class RandomFeatures(_RandomFeatures):
    """Random features of any family, √(2/N) · activation(√(2·gamma) w·x + b).

    Parameters
    ----------
    features : str or FeatureFamily, default="relu"
        The family: "relu", "fourier", "orthogonal", "cosine_sine", "sobol", "matern12", "matern",
        "matern52", "laplace", "step", or one of your own. Its
        bandwidth γ is 2·gamma.
    n_components : int, default=100
        N, the number of features.
    gamma : float or "scale", default=1.0
        The bandwidth. "scale" is 1 / (n_features · X.var()).
    random_state : int, RandomState or None, default=None
        Fixes the draw.

    Attributes
    ----------
    gamma_ : float
    random_weights_, random_offset_ : ndarray of shape (n_features, N) and (N,)
        W and b, with the bandwidth folded in.

    Examples
    --------
    >>> from randfeat import RandomFeatures
    >>> phi = RandomFeatures("laplace", 20_000, gamma=0.5, random_state=0).fit_transform([[0], [1]])
    >>> print(f"{phi[0] @ phi[1]:.1f}")  # exp(-1)
    0.4
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_RandomFeatures._parameter_constraints,
        "features": FAMILY,
    }

    def __init__(
        self,
        features: str | FeatureFamily = "relu",
        n_components: int = 100,
        *,
        gamma: float | str = 1.0,
        random_state: Any = None,
    ) -> None:
        self.features = features
        self.n_components = n_components
        self.gamma = gamma
        self.random_state = random_state


class RandomFourierFeatures(_RandomFeatures):
    """Random Fourier features, √(2/N) · cos(√(2·gamma) w·x + b).

    With w standard normal and b uniform on [0, π), inner products tend to the Gaussian kernel
    exp(−gamma·‖x − x′‖²), as those of scikit-learn's `RBFSampler` do.

    Parameters
    ----------
    n_components : int, default=100
        N, the number of features.
    gamma : float or "scale", default=1.0
        The kernel's bandwidth. "scale" is 1 / (n_features · X.var()).
    random_state : int, RandomState or None, default=None
        Fixes the draw.

    Attributes
    ----------
    gamma_ : float
    random_weights_ : ndarray of shape (n_features, n_components)
        The w, times √(2·gamma).
    random_offset_ : ndarray of shape (n_components,)
        The b.

    Examples
    --------
    >>> from randfeat import RandomFourierFeatures
    >>> phi = RandomFourierFeatures(20_000, gamma=0.5, random_state=0).fit_transform([[0], [1]])
    >>> print(f"{phi[0] @ phi[1]:.1f}")  # exp(-0.5)
    0.6
    """

    features = "fourier"

    def __init__(
        self, n_components: int = 100, *, gamma: float | str = 1.0, random_state: Any = None
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.random_state = random_state


class RandomReLUFeatures(_RandomFeatures):
    """Random ReLU features, √(2/N) · max(0, w·x + b/√(2·gamma)).

    With (w, b) uniform on the unit sphere, inner products tend to the arc-cosine kernel
    ‖u‖‖u′‖ (sin α + (π − α) cos α) / (π (d + 1)), where u = (x, 1/√(2·gamma)) and α is the
    angle between u and u′. See Sun, Gilbert and Tewari, arXiv:1810.04374.

    Parameters
    ----------
    n_components : int, default=100
        N, the number of features.
    gamma : float or "scale", default=1.0
        The larger it is, the nearer to the origin the features bend. "scale" is
        1 / (n_features · X.var()).
    leak : float in [-1, 1], default=0.0
        The slope below zero: 0.1 gives a leaky ReLU, and -1 the absolute value.
    random_state : int, RandomState or None, default=None
        Fixes the draw.

    Attributes
    ----------
    gamma_ : float
    random_weights_ : ndarray of shape (n_features, n_components)
        The w.
    random_offset_ : ndarray of shape (n_components,)
        The b, over √(2·gamma).

    Examples
    --------
    >>> from randfeat import RandomReLUFeatures
    >>> RandomReLUFeatures(50, random_state=0).fit_transform([[0, 1], [2, 3]]).shape
    (2, 50)
    """

    features = "relu"
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_RandomFeatures._parameter_constraints,
        "leak": [LEAK],
    }

    def __init__(
        self,
        n_components: int = 100,
        *,
        gamma: float | str = 1.0,
        leak: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.leak = leak
        self.random_state = random_state
