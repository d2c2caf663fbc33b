"""L-BFGS for convex losses, on a preconditioner that is renewed as the loss falls.

SciPy's L-BFGS takes no preconditioner, and on random features, whose Gram matrix has a condition
number in the millions, it needs thousands of passes over the rows where this needs tens.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from randfeat._core.backend import Array
from randfeat._progress import report

Solve: TypeAlias = Callable[[Array], Array]

#: The number of earlier steps that L-BFGS remembers.
_MEMORY = 20
#: The preconditioner is renewed when the loss has fallen by this factor, or after this many steps.
#: The curvature has changed by then, and a renewal costs about as much as several steps.
_RENEW_FACTOR, _RENEW_STEPS = 1.6, 20


class Point(NamedTuple):
    """The loss and its gradient at one value of the parameters, as L-BFGS needs them.

    Calling `precondition` builds a function that multiplies by an approximate inverse Hessian
    there.
    """

    loss: float
    gradient: Array
    #: Builds, at some cost, a function that approximates vector → Hessian⁻¹·vector.
    precondition: Callable[[], Solve]


class Minimum(NamedTuple):
    x: Array
    n_iter: int
    converged: bool


def minimise(evaluate: Callable[[Array], Point], x: Array, tol: float, max_iter: int) -> Minimum:
    """Minimise a convex function from the point `x`, by L-BFGS with a backtracking line search.

    `evaluate` gives the loss and its derivatives at a point. The search stops when a further step
    promises to lower the loss by less than the share `tol`, or after `max_iter` steps.
    """
    point = evaluate(x)
    solve, renewed_loss, renewed_at = point.precondition(), point.loss, 0
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    for iteration in range(max_iter):
        report("Fitting the outer weights", iteration)
        has_fallen = point.loss * _RENEW_FACTOR < renewed_loss
        if has_fallen or iteration >= renewed_at + _RENEW_STEPS:
            del solve  # its factors are large
            solve, renewed_loss, renewed_at = point.precondition(), point.loss, iteration
        # While the loss falls slowly, the earlier steps still describe it. They are all that is
        # known of the directions that the preconditioner misses, so without them the next step
        # would promise too little and the search would stop early.
        if has_fallen:
            history.clear()
        step = -_inverse_hessian(point.gradient, history, solve)
        slope = float(np.vdot(step, point.gradient))
        if -slope <= tol * point.loss:
            return Minimum(x, iteration, True)
        for _ in range(20):
            trial = evaluate(x + step)
            if trial.loss <= point.loss + 1e-4 * slope:
                break
            # The minimum of the parabola through both losses, within safe bounds.
            shrink = -slope / (2 * (trial.loss - point.loss - slope))
            shrink = float(np.clip(np.nan_to_num(shrink), 0.05, 0.5))
            step, slope = shrink * step, shrink * slope
        else:  # what is left to gain is below the rounding of the loss
            return Minimum(x, iteration, True)
        change = trial.gradient - point.gradient
        if np.vdot(step, change) > 0:
            history.append((step, change))
        x, point = x + step, trial
    return Minimum(x, max_iter, False)


def _inverse_hessian(vector: Array, history: deque[tuple[Array, Array]], solve: Solve) -> Array:
    """Multiply `vector` by L-BFGS's estimate of the inverse Hessian (the two-loop recursion).

    `history` holds recent steps with their changes of the gradient, and `solve` is the
    preconditioner.
    """
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, vector) / np.vdot(step, change))
        vector = vector - shares[-1] * change
    vector = solve(vector)
    if history:
        step, change = history[-1]
        vector *= np.vdot(step, change) / np.vdot(change, solve(change))
    for (step, change), share in zip(history, reversed(shares), strict=True):
        vector = vector + (share - np.vdot(change, vector) / np.vdot(step, change)) * step
    return vector
