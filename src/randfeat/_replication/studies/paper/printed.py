"""The paper's printed results (arXiv:1810.04374v1), for comparison only."""

#: Data set → method → (mean, standard deviation) of the test accuracy.
TABLE_1 = {
    "sine": {"fourier": (0.993, 0.007), "relu": (0.984, 0.005)},
    "strips": {"fourier": (0.834, 0.084), "relu": (0.732, 0.006)},
    "square": {"fourier": (0.948, 0.038), "relu": (0.934, 0.015)},
    "checkboard": {"fourier": (0.716, 0.045), "relu": (0.743, 0.027)},
    "adult": {"fourier": (0.838, 0.002), "relu": (0.846, 0.002)},
    "mnist": {"fourier": (0.937, 0.001), "relu": (0.951, 0.001)},
    "covtype": {"fourier": (0.816, 0.001), "relu": (0.769, 0.002)},
}
#: Data set → method → mean seconds of training.
TABLE_2 = {
    "sine": {"fourier": 1.597, "relu": 1.564},
    "strips": {"fourier": 1.598, "relu": 1.565},
    "square": {"fourier": 1.769, "relu": 1.743},
    "checkboard": {"fourier": 1.581, "relu": 1.545},
    "adult": {"fourier": 6.648, "relu": 5.849},
    "mnist": {"fourier": 70.438, "relu": 69.229},
    "covtype": {"fourier": 125.719, "relu": 112.613},
}
#: How the paper's section 6 describes ReLU's accuracy compared with Fourier's.
RANKINGS = {
    "adult": "better",
    "mnist": "better",
    "sine": "similar",
    "square": "similar",
    "checkboard": "similar",
    "strips": "worse",
    "covtype": "worse",
}


def similar_within(name: str) -> float:
    """The largest gap in accuracy at which ReLU and Fourier count as similar on a data set.

    It is the sum of the two standard deviations that the paper prints for the data set `name`.
    Applied to the paper's means, this rule reproduces the paper's ranking (better, similar or
    worse) on all seven data sets.
    """
    return sum(deviation for _, deviation in TABLE_1[name].values())


def tolerance(deviation: float) -> float:
    """Return how far a mean accuracy may be from a published one and still count as agreeing.

    The limit is 0.01 plus twice `deviation`, the standard deviation over the published trials.
    """
    return 0.01 + 2 * deviation
