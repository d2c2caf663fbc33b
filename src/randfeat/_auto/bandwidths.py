"""A bandwidth for each input column, chosen by leave-one-out kernel smoothing within regions.

One kind of model in `features="auto"` cuts the input space into regions and fits each separately.
Within a region the most important columns vary little, and other columns tell the rows apart. So
column scales that suit a global model are poor ones for local models, and are tuned anew here.
"""

import numpy as np
from scipy import optimize

from randfeat._auto.regions import Partition
from randfeat._core.backend import Array
from randfeat._validation.problem import Problem

#: Round numbers that bound the time of a round: the most regions that it uses, the most rows in
#: each region, and the most input values in all.
_REGIONS, _REGION_ROWS, _ENTRIES = 16, 512, 2**22
#: The number of rounds, and of L-BFGS steps in each, which bound the time. Each round draws new
#: regions under the metric that the last round found.
_ROUNDS, _STEPS = 3, 12
#: The weight of a squared penalty on the changes in the log factors, against the log likelihood. It
#: keeps the columns' relative scales near their start unless the data favour a change.
_PENALTY = 3.0


def local_metric(rng: np.random.Generator, problem: Problem, metric: Array) -> Array:
    """Tune a scale factor for each input column, so that nearby rows have similar targets.

    `metric` has the factors to start from. The input space is cut into regions of a few hundred
    rows, and the factors are moved to lower the leave-one-out error of a Gaussian kernel smoother
    within each region.
    """
    depth = ((len(problem) - 1) // _REGION_ROWS).bit_length()
    count = min(_REGIONS, _ENTRIES // (_REGION_ROWS * len(metric)))
    change = np.zeros(len(metric))  # log(new factors / `metric`)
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
        if round_ == 0:
            # Rescale so that a typical row starts two bandwidths from its region's centre.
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
    """Return the objective for tuning the columns' scale factors, and its gradient in `change`.

    The factors are metric · exp(change). The objective is the negative Gaussian log likelihood of
    the smoothers' leave-one-out errors, plus a penalty on changing the factors unequally.
    """
    errors, gradients = zip(*(s.error(metric * np.exp(change)) for s in smoothers), strict=True)
    error, half = sum(errors) + 1e-30, sum(len(s.x) for s in smoothers) / 2
    uneven = change - change.mean()
    loss = half * np.log(error) + _PENALTY * uneven @ uneven
    return loss, half * sum(gradients) / error + 2 * _PENALTY * uneven


class Smoother:
    """A leave-one-out Nadaraya–Watson kernel smoother on a small data set.

    It predicts each row's target by the mean of the other rows' targets, weighted by
    exp(−distance²). Rows that share the predicted row's group or time are left out with it.
    """

    def __init__(self, problem: Problem) -> None:
        x, y, weights = problem.rows.dense(), problem.targets, problem.weights
        self.x, self._targets = x - x.mean(axis=0), (y - y.mean(axis=0)).astype(np.float32)
        self._weights = weights.astype(np.float32)
        groups = np.arange(len(x)) if problem.groups is None else problem.groups
        same_group = groups[:, None] == groups
        self._weights *= ~same_group.all(axis=1)
        self._prior = np.where(same_group, -1e30, np.log(weights)).astype(np.float32)

    def error(self, metric: Array) -> tuple[float, Array]:
        """Return the weighted sum of squared leave-one-out errors, and its gradient.

        `metric` has a factor by which each column is multiplied before distances are taken. The
        gradient is with respect to the logarithms of those factors.
        """
        z, y = self.x * metric.astype(np.float32), self._targets
        kernel = 2 * z @ z.T - np.sum(z**2, axis=1) + self._prior
        kernel = np.exp(np.maximum(kernel - kernel.max(axis=1, keepdims=True), -40))
        kernel /= kernel.sum(axis=1, keepdims=True)
        smoothed = kernel @ y
        weighted = self._weights[:, None] * (y - smoothed)
        # Half the error's derivative with respect to each pair's squared distance. Each row of
        # this matrix sums to 0, which removes a term from the gradient.
        pulls = kernel * (weighted @ y.T - np.sum(weighted * smoothed, axis=1, keepdims=True))
        gradient = 4 * (pulls.sum(axis=0) @ z**2 - 2 * np.sum(z * (pulls @ z), axis=0))
        return float(np.sum(weighted * (y - smoothed), dtype=np.float64)), gradient.astype(float)
