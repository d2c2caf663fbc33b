"""The random feature maps as scikit-learn transformers."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from randfeat._core.backend import Array
from randfeat._core.design import Rows
from randfeat._core.families import FeatureFamily
from randfeat._core.features import feature_map
from randfeat._core.inference import feature_matrix
from randfeat._errors import InputError
from randfeat._estimators.inputs import (
    COUNT,
    FAMILY,
    LEAK,
    POSITIVE,
    as_targets,
    checked,
    master_seed,
    one_of,
    resolve_family,
)
from randfeat._estimators.recipe import Recipe
from randfeat._seeds import stream
from randfeat._solvers.weighted_fourier import by_leverage_scores, by_quadrature
from randfeat._validation.problem import Problem


class FeatureTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The base class of the scikit-learn transformers that map inputs to kernel features.

    It checks their common arguments: `n_components`, the bandwidth `gamma`, and `random_state`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [COUNT],
        "gamma": [POSITIVE, one_of("scale")],
        "random_state": ["random_state"],
    }
    n_components: int
    gamma: float | str
    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _begin_fit(self, X: Any) -> tuple[Any, np.random.Generator]:
        """Validate the hyperparameters and X, and store the bandwidth to use as `gamma_`.

        Returns the validated X, and a seeded random generator with which to draw the features.
        """
        self._validate_params()
        X = checked(self, X)
        self.gamma_ = _scale_gamma(X) if self.gamma == "scale" else float(self.gamma)
        return X, stream(master_seed(self.random_state), "features")


class _RandomFeatures(FeatureTransformer):
    """The base class of the transformers that compute random features, activation(x·W + b).

    `fit` draws the random weights W and biases b. The argument `features` sets their distribution
    and the activation function.
    """

    features: str | FeatureFamily
    sampling: str = "uniform"
    #: A factor for each feature, or None if all have the same scale.
    _amplitudes: Array | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the random weights and biases of the features, and return the transformer.

        Usually only the number of columns of X matters. Its values are used if `gamma="scale"`, or
        if `sampling` selects a data-dependent way to draw. `y` is used only if `sampling="pairs"`.
        """
        X, rng = self._begin_fit(X)
        family, size = resolve_family(self.features, getattr(self, "leak", 0.0)), self.n_components
        recipe, self._amplitudes = Recipe(family, self.gamma_, self.sampling), None
        if self.sampling == "uniform":
            self._map = recipe.draw_uniform(rng, X.shape[1], size)
        elif self.sampling == "pairs":
            if y is None:
                raise InputError(
                    'sampling="pairs" requires y to be passed, but the target y is None.'
                )
            check_consistent_length(X, y)
            self._map = recipe.draw(rng, Problem.plain(X, *as_targets(y)), size)
        else:
            *inner, self._amplitudes = (
                by_quadrature(rng, X.shape[1], size, self.gamma_)
                if self.sampling == "quadrature"
                else by_leverage_scores(rng, Rows.of(X), size, self.gamma_)
            )
            self._map = feature_map(family, *inner, scale=1)
        self.random_weights_, self.random_offset_ = self._map.weights, self._map.biases
        self._n_features_out = self._map.size
        return self

    def transform(self, X: Any) -> Array:
        """Return the random features of X, as a matrix with one row for each row of X."""
        check_is_fitted(self)
        X = checked(self, X, reset=False)
        features = feature_matrix(self._map, Rows.of(X))
        if self._amplitudes is not None:
            features *= self._amplitudes.astype(features.dtype)
        return features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.sampling == "pairs"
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
        The family: "relu", "fourier", "orthogonal", "sorf", "cosine_sine", "sobol", "matern12",
        "matern", "matern52", "laplace", "step", or one of your own. Its bandwidth γ is 2·gamma.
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
    sampling : "uniform", "quadrature" or "leverage", default="uniform"
        "uniform" is the draw above (Rahimi and Recht, 2007). The other two weigh their features
        unequally, and may return fewer than N.

        "quadrature" follows Munkhoeva, Kapushev, Burnaev and Oseledets (2018). In d dimensions,
        each w is a vertex of a randomly rotated regular simplex, times a radius ρ from the χ
        distribution with d + 2 degrees of freedom. Each of the m = ⌊(N − 1) / 2⌋ vertices gives a
        cosine and a sine, times c / √m with c = √d / ρ. The last feature is the constant
        √(1 − mean c²), and the radii are drawn again until that is real.

        "leverage" follows Li, Ton, Oglic and Sejdinovic (2019). It draws a pool of P = 4N features,
        with Gram matrix G on up to 1,000 training rows. Then it draws N of them with replacement,
        feature i with a probability pᵢ in proportion to [G (G + I)⁻¹]ᵢᵢ, and gives each the scale
        √(2 / (N P pᵢ)). Repeated features are merged into one.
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
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_RandomFeatures._parameter_constraints,
        "sampling": [one_of("uniform", "quadrature", "leverage")],
    }

    def __init__(
        self,
        n_components: int = 100,
        *,
        gamma: float | str = 1.0,
        sampling: str = "uniform",
        random_state: Any = None,
    ) -> None:
        self.sampling = sampling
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
    sampling : "uniform" or "pairs", default="uniform"
        "pairs" draws the features from the training data, after Bolager, Burak, Datar, Sun and
        Dietrich (2023), and ignores `gamma`. A feature is √(2/N) · max(0, w·(x − p)), where w is
        the unit vector from one row to another, and p is a random point between the two. Pairs
        between which `y` changes steeply are preferred. `y` is read as `ColumnScaler` reads it.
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
        "sampling": [one_of("uniform", "pairs")],
    }

    def __init__(
        self,
        n_components: int = 100,
        *,
        gamma: float | str = 1.0,
        leak: float = 0.0,
        sampling: str = "uniform",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.leak = leak
        self.sampling = sampling
        self.random_state = random_state
