"""The held-out R² of ridge regression at every α, from one eigendecomposition."""

import numpy as np

from randfeat._core.backend import Array
from randfeat._progress import listening
from randfeat._solvers.problem import Problem, Split
from randfeat._solvers.ridge import RidgePath, held_out_predictions

#: log₁₀ of the least α, relative to the features' variance, that each solver can make use of.
#: Without it the search would favour nearly collinear features that only an exact solver fits.
_LEAST_ALPHA = {"ridge": -8, "logistic": -5, "sgd": -3}


def ridge_scores(
    features: Array, problem: Problem, validated: Array, solver: str = "ridge"
) -> tuple[Array, Array]:
    """A grid of α, largest first, and the leave-one-out R² of each on the validated rows."""
    with listening(None):
        path = RidgePath(features, problem.targets, problem.weights)
    alphas = alpha_grid(path.trace, solver)
    # In parts, since the residuals are (alphas, rows, outputs).
    parts = np.array_split(alphas, min(len(alphas), 1 + problem.targets.size // 2**18))
    scores = [problem.explained(path.residuals(part)[:, validated], validated) for part in parts]
    return alphas, np.concatenate(scores)


def validate_ridge(
    features: Array, problem: Problem, splits: list[Split], solver: str = "ridge"
) -> tuple[Array, Array]:
    """A grid of α and their R² on the held-out rows, left out singly unless they are in groups."""
    validated = np.concatenate([test for _, test in splits])
    if problem.groups is None:
        return ridge_scores(features, problem, np.sort(validated), solver)
    variance = features[:: 1 + len(features) // 2000].var(axis=0, dtype=np.float64).sum()
    alphas = alpha_grid(variance * problem.weights.sum(), solver)
    scores, shares = [], []
    for fit, test in splits:
        with listening(None):
            predictions = held_out_predictions(
                features, problem.targets, problem.weights, fit, test, alphas
            )
        scores.append([problem.explained(problem.targets[test] - p, test) for p in predictions])
        shares.append(problem.validation_weights[test].sum())
    return alphas, np.average(scores, axis=0, weights=shares)


def alpha_grid(trace: float, solver: str = "ridge") -> Array:
    """Values of α, largest first, for features of that summed weighted variance."""
    return (trace or 1) * 10 ** np.arange(1, _LEAST_ALPHA[solver] - 0.1, -0.5)
