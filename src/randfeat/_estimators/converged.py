"""The solvers that converge, ridge and logistic: the choice of α, and the final fit."""

import math
import warnings

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from randfeat._core.backend import Array
from randfeat._core.design import Design, design
from randfeat._core.features import FeatureMap
from randfeat._estimators.conventions import scaled_map
from randfeat._progress import listening, report
from randfeat._solvers.logistic import fit_logistic, probabilities
from randfeat._solvers.problem import FOLDS, Problem, Split
from randfeat._solvers.ridge import Linear
from randfeat._solvers.validation import validate_ridge

PATH_ROWS, PATH_FEATURES = 24_000, 2048
SELECTION_ROWS = 80_000
#: Folds are added until so many rows have been validated.
_ENOUGH_VALIDATED = 300


def alpha_scores(
    features: FeatureMap, problem: Problem, folds: Array, n_folds: int, logistic: bool
) -> tuple[Array, Array]:
    """Values of α, largest first, and their R² on rows of the first `n_folds` folds."""
    report("Choosing the regularisation", 0)
    # At the scale √(2/N), part of the features has the same kernel as all, and so a similar α.
    part = slice(PATH_FEATURES)
    fewer = scaled_map(features.family, features.weights[:, part], features.biases[part])
    matrix = design(fewer, problem.rows).whole()
    if not logistic:
        return validate_ridge(matrix, problem, problem.splits(folds, n_folds))
    n_folds = min(n_folds, math.ceil(FOLDS * _ENOUGH_VALIDATED / len(problem)))
    return _logistic_scores(_compact(matrix)[0], problem, problem.splits(folds, n_folds))


def _logistic_scores(matrix: Array, problem: Problem, splits: list[Split]) -> tuple[Array, Array]:
    """Down the path, each fit starting from the last, until the score has turned."""
    variance = matrix[:: 1 + len(matrix) // 2000].var(axis=0, dtype=np.float64).sum()
    alphas = (variance or 1) * problem.weights.mean() * 5.0 ** np.arange(2, -11, -1)
    whole = Design.of(matrix)
    designs = [(whole.subset(fit).held(), whole.subset(test)) for fit, test in splits]
    validated = np.concatenate([test for _, test in splits])
    models: list[Linear | None] = [None] * len(splits)
    scores: list[float] = []
    for step, alpha in enumerate(alphas):
        report("Choosing the regularisation", step)
        chances = []
        for fold, ((fit, _), (fitted, tested)) in enumerate(zip(splits, designs, strict=True)):
            targets, weights = problem.targets[fit], problem.weights[fit]
            with listening(None):
                models[fold] = model = fit_logistic(
                    fitted, targets, weights, alpha, start=models[fold], tol=1e-3, max_iter=40
                )[0]
            chances.append(probabilities(model.scores(tested)))
        residuals = problem.targets[validated] - np.vstack(chances)
        scores.append(float(problem.explained(residuals, validated)))
        turned = 1 - scores[-1] > 1.02 * (1 - max(scores)) or np.argmax(scores) < step - 2
        # At the strongest penalties the model is all but constant, and a turn there is noise.
        if turned and step > 3:
            break
    return alphas[: len(scores)], np.array(scores)


def converge_logistic(
    features: FeatureMap,
    problem: Problem,
    alpha: float,
    start: Linear | None,
    rng: np.random.Generator,
    *,
    tol: float,
    max_iter: int,
) -> tuple[Linear, int]:
    """The outer weights for all rows, and the steps taken."""
    if start is None and len(problem) > 100 * max(features.size, 500):
        # The early steps are as good on a sample, where they are cheap.
        some = problem.sample(rng, 20 * max(features.size, 500))
        few = design(features, some.rows).held()
        start = fit_logistic(few, some.targets, some.weights, alpha, tol=1e-2, max_iter=40)[0]
        del few
    matrix, basis = design(features, problem.rows), None
    if len(problem) < features.size:
        compact, basis = _compact(matrix.whole())
        matrix, start = Design.of(compact), None
    model, n_iter, converged = fit_logistic(
        matrix.held(), problem.targets, problem.weights, alpha,
        start=start, tol=tol, max_iter=max_iter,
    )  # fmt: skip
    if not converged:
        message = (
            f"The logistic solver did not converge in {n_iter} steps: raise max_iter or alpha."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return model if basis is None else model._replace(coef=basis @ model.coef), n_iter


def _compact(matrix: Array) -> tuple[Array, Array | None]:
    """With fewer rows than features, the rows in a basis of their span, and that basis.

    Penalised weights lie in the span, so the smaller problem has the same solution.
    """
    if len(matrix) >= matrix.shape[1]:
        return matrix, None
    basis, upper = linalg.qr(matrix.T.astype(np.float64), mode="economic", check_finite=False)
    return np.ascontiguousarray(upper.T, np.float32), basis
