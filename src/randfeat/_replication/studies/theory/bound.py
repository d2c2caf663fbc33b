"""Theorem 11: the numbers of samples m and features N that guarantee an excess risk of at most 4ε.

The public module `randfeat.theory` exports these functions. They differ from the printed paper in
two places.

The theorem and the last line of its proof give different m. We use the theorem's: the proof needs
an estimation error of the form K/√m to be at most ε, so m ≥ (K/ε)², and its last line leaves K
unsquared.

The printed N does not depend on the target's norm C. But the proof takes N from Proposition 1 of
Bach (2017), which is for a target in the unit ball. A target of norm C is C times such a target, so
we replace ε by ε/C in the formula for N.
"""

import math
from typing import NamedTuple

from scipy.special import lambertw

from randfeat._errors import InputError


class Sizes(NamedTuple):
    """The numbers of training samples (m) and random features (N) that Theorem 11 requires.

    Examples
    --------
    >>> from randfeat.theory import required_sizes
    >>> samples, features = required_sizes(epsilon=0.1, delta=0.05, norm=1, radius=1)
    >>> features
    11067
    """

    samples: int
    features: int


def _check(delta: float, **positive: float) -> None:
    if not 0 < delta < 0.5:
        raise InputError(
            f"delta must lie strictly between 0 and 0.5, not {delta}: the guarantee holds with "
            "probability 1 − 2·delta."
        )
    for name, value in positive.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be positive and finite, not {value}.")


def _estimation_constant(delta: float, norm: float, radius: float) -> float:
    """Return the K for which Theorem 11's estimation error with m samples is at most K/√m.

    `delta` is the probability of failure, `norm` the target function's norm, and `radius` that of a
    ball that holds the inputs.
    """
    return (4 + 2 * math.sqrt(-2 * math.log(delta))) * norm * (math.hypot(radius, 1) + 1)


def required_sizes(*, epsilon: float, delta: float, norm: float, radius: float) -> Sizes:
    """Return the numbers of samples and features that guarantee an excess risk of at most 4ε.

    These are the least m and N that Theorem 11 of the paper allows for random ReLU features, under
    the hinge or the logistic loss:

        m ≥ [(4 + 2√(2 ln(1/δ))) · C(√(r² + 1) + 1)/ε]²
        N ≥ 5C²(r² + 1)/ε² · ln(16C²(r² + 1)/(ε²δ))

    The bound holds with probability 1 − 2δ. `norm` is C, the target's norm in the features'
    Hilbert space, and `radius` is r, that of a centred ball that holds the inputs.

    Examples
    --------
    >>> from randfeat.theory import required_sizes
    >>> required_sizes(epsilon=0.1, delta=0.05, norm=1, radius=1)
    Sizes(samples=46121, features=11067)
    >>> required_sizes(epsilon=0.1, delta=0.05, norm=10, radius=1).features
    1567181
    """
    _check(delta, epsilon=epsilon, norm=norm, radius=radius)
    try:
        samples = (_estimation_constant(delta, norm, radius) / epsilon) ** 2
        freedom = (norm * math.hypot(radius, 1) / epsilon) ** 2
        features = 5 * freedom * math.log(max(1, 16 * freedom / delta))
        return Sizes(max(1, math.ceil(samples)), max(1, math.ceil(features)))
    except OverflowError:
        raise InputError(
            f"The numbers of samples and features needed for epsilon={epsilon} are too large to "
            "compute. Give a larger epsilon, or a smaller norm or radius."
        ) from None


def guaranteed_excess_risk(
    *, samples: int, features: int, delta: float, norm: float, radius: float
) -> float:
    """Return the excess risk that Theorem 11 guarantees for given numbers of samples and features.

    This inverts `required_sizes`: it is 4ε for the least ε at which both numbers are large enough.
    The bound holds with probability 1 − 2·`delta`. `norm` is the target's norm in the features'
    Hilbert space, and `radius` is that of a centred ball that holds the inputs.

    Examples
    --------
    >>> from randfeat.theory import guaranteed_excess_risk
    >>> sizes = {"samples": 46121, "features": 11067}
    >>> round(guaranteed_excess_risk(**sizes, delta=0.05, norm=1, radius=1), 3)
    0.4
    """
    _check(delta, samples=samples, features=features, norm=norm, radius=radius)
    from_samples = _estimation_constant(delta, norm, radius) / math.sqrt(samples)
    # With t = 16C²(r² + 1)/(ε²δ) the condition on N is t ln t ≤ 16N/(5δ): Lambert's W gives ln t.
    log_t = lambertw(16 * features / (5 * delta)).real
    from_features = norm * math.hypot(radius, 1) * math.sqrt(5 * log_t / features)
    return 4 * max(from_samples, from_features)
