"""The choice of the penalty α for the ridge and logistic solvers, and the final logistic fit.

Unlike the paper's SGD, which is in stochastic.py, these solvers run to convergence.
"""

import math
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from randfeat._core.backend import Array
from randfeat._core.design import Design, design
from randfeat._core.features import FeatureMap
from randfeat._estimators.conventions import scaled_map
from randfeat._progress import listening, report
from randfeat._solvers.logistic import fit_logistic, fit_logistic_to_matrix, in_span, probabilities
from randfeat._solvers.ridge import Linear
from randfeat._validation.problem import Problem
from randfeat._validation.search import summed_variance, validate_ridge, walk
from randfeat._validation.splits import FOLDS, Split

#: α is chosen on at most this many rows and features, whose matrix takes 200 MB.
PATH_ROWS, PATH_FEATURES = 24_000, 2048
#: Features are selected from a pool on at most this many rows, since each round rereads them.
SELECTION_ROWS = 80_000
#: Each fold costs a logistic fit, so folds are added only until this many rows are held out.
_ENOUGH_VALIDATED = 300


def alpha_scores(
    features: FeatureMap, problem: Problem, folds: Array, n_folds: int, logistic: bool
) -> tuple[Array, Array]:
    """Cross-validate the penalty α, and return the values tried, largest first, with their R².

    `folds` gives each row's fold, of which the first `n_folds` are held out in turn. The model is
    logistic regression if `logistic`, and otherwise ridge regression.
    """
    report("Choosing the regularisation", 0)
    # At the scale √(2/N), part of the features has the same kernel as all, and so a similar α.
    part = slice(PATH_FEATURES)
    fewer = scaled_map(features.family, features.weights[:, part], features.biases[part])
    matrix = design(fewer, problem.rows).whole()
    if not logistic:
        validated = validate_ridge(matrix, problem, problem.splits(folds, n_folds))
        return validated.alphas, validated.scores
    n_folds = min(n_folds, math.ceil(FOLDS * _ENOUGH_VALIDATED / len(problem)))
    return _logistic_scores(in_span(matrix)[0], problem, problem.splits(folds, n_folds))


def _logistic_scores(matrix: Array, problem: Problem, splits: list[Split]) -> tuple[Array, Array]:
    """Cross-validate logistic regression at decreasing L2 penalties, until that stops helping.

    Returns the penalties tried and their scores, each the R² of the predicted probabilities.
    `matrix` holds the features of the training data `problem`, and `splits` holds pairs of training
    and test row numbers. Each fit starts from the solution at the previous penalty.
    """
    alphas = (summed_variance(matrix) or 1) * problem.weights.mean() * 5.0 ** np.arange(2, -11, -1)
    whole = Design.of(matrix)
    designs = [(whole.subset(fit).held(), whole.subset(test)) for fit, test in splits]
    validated = np.concatenate([test for _, test in splits])
    models: list[Linear | None] = [None] * len(splits)

    def score(step: int) -> float:
        report("Choosing the regularisation", step)
        chances = []
        for fold, ((fit, _), (fitted, tested)) in enumerate(zip(splits, designs, strict=True)):
            targets, weights = problem.targets[fit], problem.weights[fit]
            with listening(None):
                models[fold] = model = fit_logistic(
                    fitted,
                    targets,
                    weights,
                    alphas[step],
                    start=models[fold],
                    tol=1e-3,
                    max_iter=40,
                )[0]
            chances.append(probabilities(model.scores(tested)))
        residuals = problem.targets[validated] - np.vstack(chances)
        return float(problem.explained(residuals, validated))

    def has_turned(scores: list[float]) -> bool:
        """Return whether to stop lowering the penalty, given the validation R² `scores` so far.

        It stops if the latest error, 1 − R², is over 2% above the best, or if the last three scores
        brought no new best. At least five are needed, since the first few differ only by noise.
        """
        is_worse = 1 - scores[-1] > 1.02 * (1 - max(scores))
        return len(scores) > 4 and (is_worse or max(scores) in scores[:-3])

    scores = walk(range(len(alphas)), score, has_turned)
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
    """Fit logistic regression to all rows, and return the model and the number of steps taken.

    `start` is a model to begin from, if there is one. `rng` draws a sample for the first steps on a
    large problem. Warns if `max_iter` steps do not reach the tolerance `tol`.
    """
    if start is None and len(problem) > 100 * max(features.size, 500):
        # The early steps are as good on a sample, where they are cheap.
        some = problem.sample(rng, 20 * max(features.size, 500))
        few = design(features, some.rows).held()
        start = fit_logistic(few, some.targets, some.weights, alpha, tol=1e-2, max_iter=40)[0]
        del few
    matrix, given = design(features, problem.rows), (problem.targets, problem.weights, alpha)
    if len(problem) < features.size:
        fitted = fit_logistic_to_matrix(matrix.whole(), *given, tol=tol, max_iter=max_iter)
    else:
        fitted = fit_logistic(matrix.held(), *given, start=start, tol=tol, max_iter=max_iter)
    model, n_iter, converged = fitted
    if not converged:
        message = (
            f"The logistic solver did not converge in {n_iter} steps: raise max_iter or alpha."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return model, n_iter
