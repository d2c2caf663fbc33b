"""The paper's printed results (arXiv:1810.04374v1), for comparison only."""

#: Set → method → (mean, standard deviation) of the test accuracy.
TABLE_1 = {
    "sine": {"fourier": (0.993, 0.007), "relu": (0.984, 0.005)},
    "strips": {"fourier": (0.834, 0.084), "relu": (0.732, 0.006)},
    "square": {"fourier": (0.948, 0.038), "relu": (0.934, 0.015)},
    "checkboard": {"fourier": (0.716, 0.045), "relu": (0.743, 0.027)},
    "adult": {"fourier": (0.838, 0.002), "relu": (0.846, 0.002)},
    "mnist": {"fourier": (0.937, 0.001), "relu": (0.951, 0.001)},
    "covtype": {"fourier": (0.816, 0.001), "relu": (0.769, 0.002)},
}
#: Set → method → mean seconds of training.
TABLE_2 = {
    "sine": {"fourier": 1.597, "relu": 1.564},
    "strips": {"fourier": 1.598, "relu": 1.565},
    "square": {"fourier": 1.769, "relu": 1.743},
    "checkboard": {"fourier": 1.581, "relu": 1.545},
    "adult": {"fourier": 6.648, "relu": 5.849},
    "mnist": {"fourier": 70.438, "relu": 69.229},
    "covtype": {"fourier": 125.719, "relu": 112.613},
}
#: Section 6's word on ReLU's accuracy beside Fourier's.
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
    """The largest gap between the methods that counts as similar: the sum of their deviations.

    On the printed means, this rule gives all seven words of `RANKINGS`.
    """
    return sum(deviation for _, deviation in TABLE_1[name].values())


def tolerance(deviation: float) -> float:
    """How far a mean accuracy may lie from a reference with that deviation, and still agree."""
    return 0.01 + 2 * deviation
