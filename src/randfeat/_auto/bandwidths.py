"""A bandwidth for each column, chosen by leave-one-out kernel smoothing within regions.

Within a region the strongest columns vary little, and others tell the rows apart. So a metric
that suits a global model is a poor one for local models.
"""

import numpy as np
from scipy import optimize

from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._validation.problem import Problem

#: A round looks at up to so many regions, rows in each, and entries in all.
_REGIONS, _REGION_ROWS, _ENTRIES = 16, 512, 2**22
#: Each round draws the regions anew, under the last round's metric, and takes so many steps.
_ROUNDS, _STEPS = 3, 12
#: The penalty on the log of a factor's change, beside a log likelihood.
_PENALTY = 3.0


def local_metric(rng: np.random.Generator, problem: Problem, metric: Array) -> Array:
    """Factors for the columns, found from `metric`, under which near rows have like targets."""
    depth = ((len(problem) - 1) // _REGION_ROWS).bit_length()
    count = min(_REGIONS, _ENTRIES // (_REGION_ROWS * len(metric)))
    change = np.zeros(len(metric))  # the logs of the factors, less those of `metric`
    for round_ in range(_ROUNDS if count else 0):
        partition = Partition.of(rng, problem.rows, metric * np.exp(change), depth)
        regions = [
            rng.permutation(index)[:_REGION_ROWS]
            for index in partition.regions(problem.rows)
            if len(index) > 1 and np.ptp(problem.targets[index], axis=0).any()
        ]
        smoothers = [Smoother(problem[regions[i]]) for i in rng.permutation(len(regions))[:count]]
        if not smoothers:
            break
        if not round_:  # a row starts two bandwidths from its region's centre
            spread = np.mean([np.sum((s.x * metric) ** 2, axis=1).mean() for s in smoothers])
            metric = 2 * metric / np.sqrt(spread or 1)
        change = optimize.minimize(
            _loss,
            change,
            (metric, smoothers),
            jac=True,
            bounds=np.c_[change - 2, change + 2],
            options={"maxiter": _STEPS, "maxfun": 2 * _STEPS},
        ).x
    return metric * np.exp(change)


def _loss(change: Array, metric: Array, smoothers: list["Smoother"]) -> tuple[float, Array]:
    """The normal log likelihood of the errors, negated, with the penalty; and its gradient."""
    errors, gradients = zip(*(s.error(metric * np.exp(change)) for s in smoothers), strict=True)
    error, half = sum(errors) + 1e-30, sum(len(s.x) for s in smoothers) / 2
    uneven = change - change.mean()
    loss = half * np.log(error) + _PENALTY * uneven @ uneven
    return loss, half * sum(gradients) / error + 2 * _PENALTY * uneven


class Smoother:
    """Predicts each row by a mean of the others, weighted by exp(−distance²) (Nadaraya–Watson).

    The rows of its own group or time are left out with it.
    """

    def __init__(self, problem: Problem) -> None:
        x, y, weights = problem.rows.dense(), problem.targets, problem.weights
        self.x, self._targets = x - x.mean(axis=0), (y - y.mean(axis=0)).astype(np.float32)
        self._weights = weights.astype(np.float32)
        groups = np.arange(len(x)) if problem.groups is None else problem.groups
        own = groups[:, None] == groups
        self._weights *= ~own.all(axis=1)
        self._prior = np.where(own, -1e30, np.log(weights)).astype(np.float32)

    def error(self, metric: Array) -> tuple[float, Array]:
        """The summed squared error, and its gradient by the logs of the metric's factors."""
        z, y = self.x * metric.astype(np.float32), self._targets
        kernel = 2 * z @ z.T - np.sum(z**2, axis=1) + self._prior
        kernel = np.exp(np.maximum(kernel - kernel.max(axis=1, keepdims=True), -40))
        kernel /= kernel.sum(axis=1, keepdims=True)
        smoothed = kernel @ y
        weighted = self._weights[:, None] * (y - smoothed)
        # Half the derivative by each pair's squared distance. Its rows sum to 0.
        pulls = kernel * (weighted @ y.T - np.sum(weighted * smoothed, axis=1, keepdims=True))
        gradient = 4 * (pulls.sum(axis=0) @ z**2 - 2 * np.sum(z * (pulls @ z), axis=0))
        return float(np.sum(weighted * (y - smoothed), dtype=np.float64)), gradient.astype(float)
