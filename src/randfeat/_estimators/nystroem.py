"""`NystroemFeatures`, the one transformer whose features are kernels centred on the data."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from randfeat._core.backend import Array
from randfeat._core.design import Rows, row_blocks
from randfeat._core.inference import precision, require_finite
from randfeat._estimators.inputs import checked, one_of
from randfeat._estimators.transformers import FeatureTransformer
from randfeat._solvers import nystroem


class NystroemFeatures(FeatureTransformer):
    """Nyström features of the Gaussian kernel k(x, x′) = exp(−gamma·‖x − x′‖²).

    `fit` chooses N landmarks Z from the training rows. With LLᵀ = k(Z, Z), a row x becomes::

        L⁻¹ k(Z, x)

    so that inner products are k(x, Z) k(Z, Z)⁻¹ k(Z, x′). There are fewer than N features if
    there are fewer rows, or if the kernel matrix has a lower numerical rank.

    Parameters
    ----------
    n_components : int, default=100
        N, the most landmarks.
    landmarks : "uniform", "kmeans" or "rpcholesky", default="uniform"
        "uniform" draws training rows at random (Williams and Seeger, 2001). "kmeans" takes the
        centres after five rounds of k-means (Zhang, Tsang and Kwok, 2008). "rpcholesky" is randomly
        pivoted Cholesky (Chen, Epperly, Tropp and Webber, 2025): each landmark is a training row,
        drawn in proportion to the diagonal of the kernel matrix less its approximation so far.
    gamma : float or "scale", default=1.0
        The kernel's bandwidth. "scale" is 1 / (n_features · X.var()).
    random_state : int, RandomState or None, default=None
        Fixes the draw.

    Attributes
    ----------
    gamma_ : float
    landmarks_ : ndarray of shape (n_landmarks, n_features)

    Examples
    --------
    >>> from randfeat import NystroemFeatures
    >>> phi = NystroemFeatures(landmarks="rpcholesky", gamma=0.5).fit_transform([[0], [1], [1]])
    >>> phi.shape
    (3, 2)
    >>> print(f"{phi[0] @ phi[1]:.4f}")  # exp(-0.5)
    0.6065
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **FeatureTransformer._parameter_constraints,
        "landmarks": [one_of("uniform", "kmeans", "rpcholesky")],
    }

    def __init__(
        self,
        n_components: int = 100,
        *,
        landmarks: str = "uniform",
        gamma: float | str = 1.0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.landmarks = landmarks
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the landmarks, the points with which the kernel compares each row, from X.

        A sparse X is converted to a dense array, and `y` is ignored. Returns the transformer.
        """
        X, rng = self._begin_fit(X)
        x = Rows.of(X).dense(precision(X))
        if self.landmarks == "uniform":
            chosen = nystroem.uniform_landmarks(rng, x, self.n_components)
        elif self.landmarks == "kmeans":
            chosen = nystroem.kmeans_landmarks(rng, x, self.n_components)
        else:
            chosen = nystroem.pivoted_landmarks(rng, x, self.n_components, self.gamma_)
        self.landmarks_, self._factor = nystroem.independent_landmarks(chosen, self.gamma_)
        self._n_features_out = len(self.landmarks_)
        return self

    def transform(self, X: Any) -> Array:
        """Return the Nyström features of X, with the shape (n_samples, n_landmarks).

        They are computed in float64, and returned as float32 if X is float32.
        """
        check_is_fitted(self)
        rows = Rows.of(checked(self, X, reset=False))
        features = np.empty((len(rows), len(self.landmarks_)), precision(rows.x))
        for block in row_blocks(len(rows), max(self.landmarks_.shape)):
            x = rows[block].dense(np.float64)
            own = nystroem.nystroem_features(x, self.landmarks_, self._factor, self.gamma_)
            features[block] = require_finite(own, block.start)
        return features
