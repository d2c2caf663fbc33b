"""Ridge regression read as Bayesian linear regression, which gives its predictions error bars.

The model is y = φ·coef + intercept + noise. The noise is normal with variance σ², each coefficient
has the prior N(0, σ²/α), and the intercept has a flat prior. A row of weight w counts as w
observations. The posterior mean is then the ridge solution, and with G the Gram matrix of the
features centred at their mean μ, and n the total weight,

    Var f(x) = σ² (1/n + (φ − μ)ᵀ (G + αI)⁻¹ (φ − μ)).

This is a Gaussian process with the kernel φ(x)·φ(x′) σ²/α plus an infinite constant (Rasmussen and
Williams, 2006, section 2.1).
"""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array
from randfeat._core.design import Design
from randfeat._errors import InputError
from randfeat._solvers.ridge import Linear, NormalEquations, least_alpha


class Posterior(NamedTuple):
    """The posterior covariance of Bayesian ridge regression, which gives predictions error bars.

    The coefficients' covariance is σ² (G + αI)⁻¹, where σ² is the noise variance, G the Gram matrix
    of the centred features, and α the penalty. G is stored as QQᵀ, where Q (`components`) has
    orthogonal columns of squared lengths s (`eigenvalues`). By Woodbury's identity, (G + αI)⁻¹ = (I
    − Q diag(1 / (s + α)) Qᵀ) / α. Q has no more columns than there are training rows, which saves
    memory when there are many features and few rows.
    """

    #: Q, of shape (N, rank).
    components: Array
    #: s, the eigenvalues of G.
    eigenvalues: Array
    alpha: float
    #: μ and n.
    mean: Array
    total_weight: float
    #: σ² for each target.
    noise_variance: Array

    def deviations(self, features: Array) -> Array:
        """Return the predictive standard deviations (rows, targets) at rows with these `features`.

        They include both the uncertainty of the model and the noise of a new observation.
        `features` is overwritten if it is float64, which saves a copy of it.
        """
        centred = features.astype(np.float64, copy=False)
        centred -= self.mean
        along = centred @ self.components
        explained = np.square(along, out=along) @ (1 / (self.eigenvalues + self.alpha))
        leverage = np.maximum(np.einsum("ij,ij->i", centred, centred) - explained, 0) / self.alpha
        return np.sqrt(np.outer(1 + 1 / self.total_weight + leverage, self.noise_variance))

    def draw(self, model: Linear, n_samples: int, rng: np.random.RandomState) -> Linear:
        """Draw linear models from the posterior whose mean is `model`.

        The result has `n_samples` consecutive outputs for each target.
        """
        sigma = np.repeat(np.sqrt(self.noise_variance), n_samples)
        normal = rng.standard_normal((len(self.mean) + 1, len(sigma))) * sigma
        # (G + αI)^(−1/2) = (I − Q diag(shrink) Qᵀ) / √α, in a form that never divides by s.
        root, roots = np.sqrt(self.alpha), np.sqrt(self.eigenvalues + self.alpha)
        shrink = 1 / (roots * (roots + root))
        along = shrink[:, None] * (self.components.T @ normal[1:])
        coef = (normal[1:] - self.components @ along) / root
        intercept = normal[0] / np.sqrt(self.total_weight) - self.mean @ coef
        mean_coef, mean_intercept = (np.repeat(part, n_samples, axis=-1) for part in model)
        return Linear(mean_coef + coef, mean_intercept + intercept)


def fit_posterior(
    features: Design, targets: Array, weights: Array, alpha: float
) -> tuple[Linear, Posterior]:
    """Fit Bayesian ridge regression, and return the posterior's mean model and its covariance.

    `weights` count the observations in each row, and `alpha` is the penalty α. The noise variance
    is estimated as the weighted residual sum of squares divided by (total weight − df). Here df = 1
    + Σ s / (s + α) is the effective degrees of freedom, including the intercept, and s runs over
    the eigenvalues of the centred features' Gram matrix.
    """
    equations, total = NormalEquations(features, targets, weights), float(weights.sum())
    model = equations.solve(alpha)
    eigenvalues, components = equations.components()
    alpha = max(alpha, least_alpha(eigenvalues.sum()))
    freedom = 1 + np.sum(eigenvalues / (eigenvalues + alpha))
    if not total > freedom:
        raise InputError(
            f"The noise cannot be estimated from {total:.3g} samples, since the model uses "
            f"{freedom:.3g} degrees of freedom. With uncertainty=True a sample_weight is a number "
            "of observations: give more rows, weights that average 1 or more, or a larger alpha."
        )
    # A further pass, since the normal equations would lose small residuals to rounding.
    noise_variance = weights @ (targets - model.scores(features)) ** 2 / (total - freedom)
    return model, Posterior(components, eigenvalues, alpha, equations.mean, total, noise_variance)
