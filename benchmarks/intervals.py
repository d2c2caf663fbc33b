"""Simulates how often the 95% intervals of `randfeat fit` and `score` contain the true score."""

from itertools import product

import numpy as np
from scipy.special import expit

from randfeat._validation.intervals import accuracy_interval, r2_interval

#: The number of intervals in each simulation, and of rows from which a true score is estimated.
DRAWS, POPULATION = 1000, 3_000_000
#: Each function returns a target and its prediction, from standard normal signal s and noise e.
TARGETS = {
    "normal": lambda s, e: (2 * s + e, 2 * s),
    "log-normal": lambda s, e: (np.exp(s + e / 2), np.exp(s + 1 / 8)),
    "log-normal signal, normal noise": lambda s, e: (np.exp(s) + e / 2, np.exp(s)),
}
rng = np.random.default_rng(0)


def groups_of(count: int) -> np.ndarray:
    """Return each row's group, for `count` groups of log-normal size with a median of 12."""
    return np.repeat(np.arange(count), np.ceil(rng.lognormal(2.5, 1, count)).astype(int))


def grouped_accuracy(count: int, mean: float, deviation: float) -> tuple[float, float]:
    """Simulate predictions on `count` groups of rows, and return the interval of their accuracy.

    Each group's log-odds of a correct prediction is normal, with that `mean` and standard
    `deviation`.
    """
    groups, chances = groups_of(count), expit(rng.normal(mean, deviation, count))
    return accuracy_interval(rng.random(len(groups)) < chances[groups], groups)


def grouped_r2(count: int) -> tuple[float, float]:
    """Simulate a regression on `count` groups of correlated rows; return the interval of its R².

    The true R² is 4/5.
    """
    groups = groups_of(count)
    draws = rng.normal(size=(2, count))[:, groups] + rng.normal(size=(2, len(groups)))
    return r2_interval(*TARGETS["normal"](*draws), groups)


def report(name: str, truth: float, intervals: list[tuple[float, float]]) -> None:
    """Print `name` and the fraction of `intervals` that contain the true score `truth`."""
    low, high = np.transpose(intervals)
    print(f"{name:60} {np.mean((low <= truth) & (truth <= high)):.1%}")


def main() -> None:
    for (mean, deviation), count in product([(1, 1), (2.5, 2)], [3, 6, 10, 30]):
        truth = expit(rng.normal(mean, deviation, POPULATION)).mean()
        found = [grouped_accuracy(count, mean, deviation) for _ in range(DRAWS)]
        report(f"accuracy, log-odds {mean} ± {deviation}, {count} groups", truth, found)
    for count in (3, 6, 10, 30):
        report(f"R², {count} groups", 4 / 5, [grouped_r2(count) for _ in range(DRAWS)])
    for (name, target), rows in product(TARGETS.items(), [40, 200]):
        y, predicted = target(*rng.normal(size=(2, POPULATION)))
        samples = rng.normal(size=(DRAWS, 2, rows))
        found = [r2_interval(*target(*each), np.arange(rows)) for each in samples]
        report(f"R², {name}, {rows} rows", 1 - np.mean((y - predicted) ** 2) / y.var(), found)


if __name__ == "__main__":
    main()
