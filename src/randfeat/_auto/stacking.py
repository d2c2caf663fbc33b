"""The fit of `auto`: weigh the columns, fit each member, and blend the members by stacking."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, special

from randfeat._auto import draws
from randfeat._auto.candidates import Candidate, some_rows
from randfeat._auto.importance import column_weights
from randfeat._auto.members import MEMBERS, Given, fourier
from randfeat._auto.model import Blend, Trend, evidence
from randfeat._auto.validation import Fitted, Validation
from randfeat._core.backend import Array
from randfeat._seeds import stream
from randfeat._validation.problem import Problem
from randfeat._validation.scaling import Columns

#: A global candidate with over so many times the best one's squared error in tuning is not fitted.
_FAR_BEHIND = 1.5
#: The blend leaves out a member with a smaller share, or so many times the least squared error.
_LEAST_SHARE, _POOR = 0.05, 2
#: The `reach` of a `Trend`.
_REACH = 6.0
#: A model file holds finite numbers only.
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
    """The model, and every score that led to it.

    `bounds` has the least and the largest value of each scaled column. A given `penalty` replaces
    the tuned ones, and `max_iter` limits the fit of the link.
    """
    units = np.ones(problem.targets.shape[1]) if classes else problem.target_units()
    targets = problem.targets if classes else problem.targets / units
    problem = replace(problem, targets=targets, weights=problem.weights / problem.weights.mean())
    level = np.average(targets, axis=0, weights=problem.weights)
    validation, size = Validation(problem, seed, penalty), min(size, max(100, 2 * len(problem)))
    link = np.ones(2) if classes else None
    if not validation.sample.can_validate:
        only = Candidate("ReLU", "relu", draws.all_columns, np.ones(problem.rows.width), size)
        only = only if penalty is None else only._replace(penalty=penalty)
        members = validation.fit(only, validation.problem).members
        return Blend(validation.ranks, members, np.ones(1), level, units, link), []

    fits = fit_members(Given(validation, size, column_weights(validation, size), scalings))
    rows = validation.held_out(validation.problem)[0]
    shares, predictions = stack([fit.predictions for fit in fits.values()], rows, level)
    members, weights = [], []
    for (candidate, drawn, own), share in zip(fits.values(), shares, strict=True):
        more = {"n_components": candidate.size, "draws": len(drawn), "share": float(share)}
        validation.record("members", candidate, rows.score(own), **more)
        members += drawn if share else []
        weights += [share / len(drawn)] * len(drawn) if share else []
    validation.log.append({"stage": "blend", "score": rows.score(predictions)})

    blend = Blend(validation.ranks, members, np.array(weights), level, units, link)
    if classes:
        blend = blend._replace(link=fit_link(predictions, rows, max_iter or 300))
    if problem.in_time:  # the shares are those that forecast
        blend = _with_history(blend, validation, rows, size, bounds)
    elif "linear" in fits:
        line = fits["linear"].members[0]
        blend = blend._replace(trend=Trend(bounds, line.weights @ line.coef[0], _REACH))
    return blend, validation.log


def _with_history(
    blend: Blend, validation: Validation, latest: Problem, size: int, bounds: Array
) -> Blend:
    """The blend with one more member, for what varies with time but could not be forecast.

    It fits the blend's residuals on the clocks: the columns in which most of the `latest` rows lie
    beyond the earlier ones. Past the training range, it fades.
    """
    problem = validation.problem
    earlier = problem.excluding(latest)
    if not len(earlier):
        return blend
    _, _, low, high = Columns.of(earlier.rows, earlier.weights)
    x = some_rows(stream(validation.seed, "clocks"), latest.rows)
    is_clock = np.mean((x < low) | (x > high), axis=0) > 0.5
    if not is_clock.any():
        return blend
    targets = problem.targets - blend.beyond_level(problem.rows)
    singly = Validation(
        replace(problem, targets=targets, groups=None, in_time=False),
        validation.seed,
        validation.penalty,
    )
    cosines = singly.fit(fourier(Given(singly, size, 1.0 * is_clock, {})), singly.problem)
    (share,), _ = stack([cosines.predictions], singly.held_out(singly.problem)[0], blend.level)
    if share < _LEAST_SHARE:
        return blend
    clocks = np.where(is_clock, bounds, [[-_UNBOUNDED], [_UNBOUNDED]])
    slopes = np.zeros((len(is_clock), len(blend.level)))
    return blend._replace(
        members=blend.members + cosines.members,
        shares=np.append(blend.shares, share),
        trend=Trend(clocks, slopes, _REACH, forecasting=len(blend.members)),
    )


def fit_members(given: Given) -> dict[str, Fitted]:
    """All but those that tuning has shown to be far behind.

    Tuning tells little of regions, and the linear member is needed for the trend.
    """
    candidates = {name: propose(given) for name, propose in MEMBERS.items()}
    worst = 1 - _FAR_BEHIND * (1 - max(each.score for each in candidates.values())) - 1e-9
    return {
        name: given.validation.fit(candidate, given.validation.problem)
        for name, candidate in candidates.items()
        if candidate.score >= worst or name in ("linear", "regions")
    }


def stack(predictions: list[Array], rows: Problem, level: Array) -> tuple[Array, Array]:
    """Shares by non-negative least squares (Breiman, 1996), and the predictions that they give."""
    centred = np.stack([each - level for each in predictions], axis=-1)
    root = np.sqrt(rows.weights)[:, None]
    matrix = (centred * root[:, :, None]).reshape(-1, len(predictions))
    wanted = (root * (rows.targets - level)).ravel()
    # Poor members whose errors cancel on these rows, as in one stretch of time, would displace a
    # good one.
    errors = np.sum((matrix - wanted[:, None]) ** 2, axis=0)
    shares, good = np.zeros(len(predictions)), errors <= _POOR * errors.min()
    shares[good] = _shares(matrix[:, good], wanted)
    kept = good & (shares >= min(_LEAST_SHARE, shares.max()))
    shares[~kept], shares[kept] = 0, _shares(matrix[:, kept], wanted)
    return shares, level + centred @ shares


def _shares(matrix: Array, wanted: Array) -> Array:
    """The best weights that are not negative and sum to at most 1. The level has the rest."""
    shares = optimize.nnls(matrix, wanted)[0]
    if shares.sum() > 1:  # a heavy further row holds their sum at 1
        weight = 1e3 * np.linalg.norm(wanted)
        held = np.vstack([matrix, np.full(len(shares), weight)])
        shares = optimize.nnls(held, np.append(wanted, weight))[0]
    return shares / max(1, shares.sum())


def fit_link(estimates: Array, rows: Problem, max_iter: int = 300) -> Array:
    """The weights of `evidence` with the least log loss on the validation rows."""
    start, terms, targets = np.ones(2), evidence(estimates), rows.targets
    if targets.shape[1] == 1:
        terms, targets = np.hstack([0 * terms, terms]), np.hstack([1 - targets, targets])
    # As in Platt's scaling, a few rows cannot make the model certain. Their number is Kish's.
    weights = rows.weights
    count = weights.sum() ** 2 / (weights @ weights)
    targets = (count * targets + 4 / targets.shape[1]) / (count + 4)

    def loss(link: Array) -> float:
        """The penalty settles what the rows leave open."""
        logs = np.sum(targets * special.log_softmax(terms @ link, axis=1), axis=1)
        return float(0.05 * np.sum((link - start) ** 2) - weights @ logs)

    bounds = [(1e-3, None)] * 2
    return optimize.minimize(loss, start, bounds=bounds, options={"maxiter": max_iter}).x
