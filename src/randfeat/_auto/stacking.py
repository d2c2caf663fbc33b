"""The fit of `features="auto"`: weigh the columns, fit several models, and blend them.

The blend is found by stacking: each model's weight, called its *share*, is fitted to the models'
held-out predictions. The estimators call `fit_blend`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, special

from randfeat._auto import draws
from randfeat._auto.candidates import Candidate, sample_rows
from randfeat._auto.importance import column_weights
from randfeat._auto.members import MEMBERS, TuningInputs, fourier
from randfeat._auto.model import Blend, Trend, logit_terms
from randfeat._auto.validation import Fitted, Validation
from randfeat._core.backend import Array
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns

#: To save time, a candidate is not fitted if its squared error in tuning was over this many times
#: the best candidate's.
_FAR_BEHIND = 1.5
#: A member is left out of the blend if its share is below `_LEAST_SHARE`, since it would cost time
#: and add little, or if its squared error is over `_POOR` times the best member's.
_LEAST_SHARE, _POOR = 0.05, 2
#: A row beyond the training range gets the model's average over a window inside the range, which is
#: this many times as long as the row's distance from the range. See `Trend`.
_REACH = 6.0
#: This stands for an infinite bound, because a model file holds only finite numbers.
_UNBOUNDED = 1e30


def fit_blend(
    problem: Problem,
    size: int,
    seed: int,
    scalings: dict[str, Array],
    bounds: Array,
    *,
    classes: bool,
    penalty: float | None = None,
    max_iter: int | None = None,
) -> tuple[Blend, list[dict[str, Any]]]:
    """Fit the ensemble of `features="auto"`, and return it with a log of all validation scores.

    `size` is the number of random features in one draw. `scalings` maps the name of each input
    scaling to try to its factor for each column. `bounds`, of shape (2, columns), has each scaled
    column's minimum and maximum. `classes` is true for classification. A given ridge `penalty`
    replaces the tuned ones, and `max_iter` limits the iterations that calibrate the class
    probabilities.
    """
    units = np.ones(problem.targets.shape[1]) if classes else problem.target_units()
    targets = problem.targets if classes else problem.targets / units
    problem = replace(problem, targets=targets, weights=problem.weights / problem.weights.mean())
    level = np.average(targets, axis=0, weights=problem.weights)
    validation, size = Validation(problem, seed, penalty), min(size, max(100, 2 * len(problem)))
    link = np.ones(2) if classes else None
    if not validation.sample.can_validate:
        only = Candidate("ReLU", "relu", draws.all_columns, np.ones(problem.rows.width), size)
        if penalty is not None:
            only = only._replace(penalty=penalty)
        members = validation.fit(only, validation.problem).members
        return Blend(validation.ranks, members, np.ones(1), level, units, link), []

    fits = fit_members(TuningInputs(validation, size, column_weights(validation, size), scalings))
    rows = validation.held_out(validation.problem)[0]
    shares, predictions = stack([fit.predictions for fit in fits.values()], rows, level)
    members, weights = [], []
    for (candidate, drawn, held_out), share in zip(fits.values(), shares, strict=True):
        more = {"n_components": candidate.size, "draws": len(drawn), "share": float(share)}
        validation.record("members", candidate, rows.score(held_out), **more)
        if share:
            members += drawn
            weights += [share / len(drawn)] * len(drawn)
    validation.log.append({"stage": "blend", "score": rows.score(predictions)})

    blend = Blend(validation.ranks, members, np.array(weights), level, units, link)
    if classes:
        blend = blend._replace(link=fit_link(predictions, rows, max_iter or 300))
    if problem.in_time:
        # The shares were fitted to forecasts of the latest rows, so the members can extrapolate.
        blend = _with_time_patterns(blend, validation, rows, size, bounds)
    elif "linear" in fits:
        line = fits["linear"].members[0]
        blend = blend._replace(trend=Trend(bounds, line.weights @ line.coef[0], _REACH))
    return blend, validation.log


def _with_time_patterns(
    blend: Blend, validation: Validation, latest: Problem, size: int, bounds: Array
) -> Blend:
    """Add a model for patterns in time that fit the training period but could not be forecast.

    `blend` was weighted by its forecasts of the `latest` rows, so it misses such patterns. The new
    model fits its residuals with `size` Fourier features of the time-like columns: those in which
    most of the latest rows lie outside the range of the earlier rows. Beyond the training range,
    `bounds`, the new model fades out. If it does not help, `blend` is returned unchanged.
    """
    problem = validation.problem
    earlier = problem.excluding(latest)
    if not len(earlier):
        return blend
    _, _, low, high = Columns.of(earlier.rows, earlier.weights)
    x = sample_rows(stream(validation.seed, "clocks"), latest.rows)
    is_time_like = np.mean((x < low) | (x > high), axis=0) > 0.5
    if not is_time_like.any():
        return blend
    targets = problem.targets - blend.offset_from_level(problem.rows)
    leave_one_out = Validation(
        replace(problem, targets=targets, groups=None, in_time=False),
        validation.seed,
        validation.penalty,
    )
    cosines = leave_one_out.fit(
        fourier(TuningInputs(leave_one_out, size, 1.0 * is_time_like, {})), leave_one_out.problem
    )
    (share,), _ = stack(
        [cosines.predictions], leave_one_out.held_out(leave_one_out.problem)[0], blend.level
    )
    if share < _LEAST_SHARE:
        return blend
    time_bounds = np.where(is_time_like, bounds, [[-_UNBOUNDED], [_UNBOUNDED]])
    slopes = np.zeros((len(is_time_like), len(blend.level)))
    return blend._replace(
        members=blend.members + cosines.members,
        shares=np.append(blend.shares, share),
        trend=Trend(time_bounds, slopes, _REACH, forecasting=len(blend.members)),
    )


def fit_members(given: TuningInputs) -> dict[str, Fitted]:
    """Tune each kind of model in the ensemble, fit the promising ones, and return them by name.

    `given` holds the training data and settings. A kind is skipped if its squared error in tuning
    is over 1.5 times the best. Two kinds are always fitted. One has a separate model in each region
    of the input space, and tuning on a single region says little about it. The other is the linear
    model, whose slopes are needed for extrapolation.
    """
    candidates = {name: propose(given) for name, propose in MEMBERS.items()}
    worst = 1 - _FAR_BEHIND * (1 - max(each.score for each in candidates.values())) - 1e-9
    return {
        name: given.validation.fit(candidate, given.validation.problem)
        for name, candidate in candidates.items()
        if candidate.score >= worst or name in ("linear", "regions")
    }


def stack(predictions: list[Array], rows: Problem, level: Array) -> tuple[Array, Array]:
    """Weigh several models by non-negative least squares on held-out rows (Breiman, 1996).

    `predictions` has each model's held-out predictions for `rows`, and `level` is the mean target.
    Returns the weights, and the blended predictions level + Σ weight · (prediction − level). A
    model gets the weight 0 if its squared error is over twice the best model's, or if its weight
    would be below 0.05 and is not the largest.
    """
    centred = np.stack([each - level for each in predictions], axis=-1)
    root = np.sqrt(rows.weights)[:, None]
    matrix = (centred * root[:, :, None]).reshape(-1, len(predictions))
    wanted = (root * (rows.targets - level)).ravel()
    # Poor members are excluded first. Their errors might cancel by luck on these rows, as in one
    # stretch of time, and they would then displace a good member.
    errors = np.sum((matrix - wanted[:, None]) ** 2, axis=0)
    shares, good = np.zeros(len(predictions)), errors <= _POOR * errors.min()
    shares[good] = _shares(matrix[:, good], wanted)
    kept = good & (shares >= min(_LEAST_SHARE, shares.max()))
    shares[~kept], shares[kept] = 0, _shares(matrix[:, kept], wanted)
    return shares, level + centred @ shares


def _shares(matrix: Array, wanted: Array) -> Array:
    """Return the w that minimises ‖matrix @ w − wanted‖ subject to w ≥ 0 and sum(w) ≤ 1."""
    shares = optimize.nnls(matrix, wanted)[0]
    if shares.sum() > 1:
        # Solve again with one more, heavily weighted equation, which says that the sum is 1.
        weight = 1e3 * np.linalg.norm(wanted)
        held = np.vstack([matrix, np.full(len(shares), weight)])
        shares = optimize.nnls(held, np.append(wanted, weight))[0]
    return shares / max(1, shares.sum())


def fit_link(estimates: Array, rows: Problem, max_iter: int = 300) -> Array:
    """Calibrate least-squares `estimates` of class probabilities, as in Platt scaling.

    A class's logit is a · p + b · log(max(p, 0) + 0.01), where p is its estimate. Returns the
    positive weights (a, b) with the least log loss on the validation `rows`.
    """
    start, terms, targets = np.ones(2), logit_terms(estimates), rows.targets
    if targets.shape[1] == 1:
        terms, targets = np.hstack([0 * terms, terms]), np.hstack([1 - targets, targets])
    # As in Platt scaling, the labels are smoothed so that a few rows cannot make the model
    # certain. `count` is Kish's effective number of rows.
    weights = rows.weights
    count = weights.sum() ** 2 / (weights @ weights)
    targets = (count * targets + 4 / targets.shape[1]) / (count + 4)

    def loss(link: Array) -> float:
        """Return the log loss of the class probabilities under the two calibration weights `link`.

        A small quadratic penalty is added, which keeps the weights near their starting value of 1.
        """
        logs = np.sum(targets * special.log_softmax(terms @ link, axis=1), axis=1)
        return float(0.05 * np.sum((link - start) ** 2) - weights @ logs)

    bounds = [(1e-3, None)] * 2
    return optimize.minimize(loss, start, bounds=bounds, options={"maxiter": max_iter}).x
