"""Tuning a method on training rows, by the cross-validated squared error of ridge regression.

Rows are left out one at a time, which one eigendecomposition gives for every α. Rows in groups are
left out a fold at a time.
"""

from numbers import Real
from typing import NamedTuple

import numpy as np

from randfeat._comparison.methods import Setting
from randfeat._comparison.splits import Sample
from randfeat._core.backend import Array
from randfeat._solvers.ridge import RidgePath, held_out_predictions

#: The penalties α, as multiples of the features' summed squares, so their scale does not matter.
_PENALTIES = 10 ** np.arange(1, -8.1, -0.5)
#: A smaller gain in R² over the last step of a grid counts as a plateau.
_RISING = 0.002


class Validation(NamedTuple):
    """The best α for some features."""

    alpha: float
    #: Each row's squared error when it is left out, as a share of the targets' variance.
    errors: Array


def validate(features: Array, train: Sample) -> Validation:
    targets, weights, folds = train.targets, np.ones(len(train)), train.folds()
    # The solvers read float32, so any offset and scale come off first.
    features = features - features.mean(axis=0, dtype=float).astype(features.dtype)
    variance = np.einsum("ij,ij->", features, features, dtype=float) / len(train) or 1.0
    features /= np.sqrt(variance)
    features, alphas = features.astype(np.float32, copy=False), len(train) * _PENALTIES
    errors = np.empty((len(alphas), len(train)))
    if folds is None:
        path = RidgePath(features, targets, weights)
        # In parts, since the residuals are (alphas, rows, outputs).
        for part in np.array_split(range(len(alphas)), min(len(alphas), 1 + targets.size // 2**18)):
            errors[part] = np.sum(path.residuals(alphas[part]) ** 2, axis=2)
    else:
        for fold in range(folds.max() + 1):
            fit, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            predictions = held_out_predictions(features, targets, weights, fit, held, alphas)
            errors[:, held] = [np.sum((targets[held] - p) ** 2, axis=1) for p in predictions]
    best = errors.mean(axis=1).argmin()
    shares = errors[best] / (targets.var(axis=0).sum() or 1)
    return Validation(float(variance * alphas[best]), shares)


def edges(candidates: list[Setting], errors: list[Array], best: int) -> dict[str, bool]:
    """The ends of the grid at which the best setting lies, as in "largest gamma".

    Each comes with whether the fit still improves there: whether the last step gains more than a
    plateau would, by two standard errors over the rows.
    """
    found = {}
    for name, chosen in candidates[best].items():
        values = [candidate.get(name) for candidate in candidates]
        numbers = {v for v in values if isinstance(v, Real) and not isinstance(v, bool)}
        if len(numbers) < 2 or not isinstance(chosen, Real):
            continue
        axis = sorted(map(float, numbers))
        for end, (last, inner) in (("smallest", axis[:2]), ("largest", axis[:-3:-1])):
            if chosen == last:
                rivals = [e for e, value in zip(errors, values, strict=True) if value == inner]
                gains = min(rivals, key=np.mean) - errors[best]
                noise = 2 * gains.std() / np.sqrt(len(gains))
                found[f"{end} {name}"] = bool(gains.mean() - noise > _RISING)
    return found
