"""The least time that the protocol's matrix products could take on this machine."""

import time

import numpy as np

from benchmarks.common import CONFIG, REAL, dataset, experiment
from randfeat._core.backend import tf


def necessary_flops() -> dict[str, float]:
    """Of the real sets; the synthetic ones add a thousandth. An m × k × n product is 2mkn."""
    flops = dict.fromkeys(("screen: x·W", "screen: SGD", "screen: scoring", "trials"), 0.0)
    folds = CONFIG.folds
    for name in REAL:
        own, (rows, d, classes) = CONFIG.datasets[name], CONFIG.size(name)
        batch, epochs = experiment(name).batch_size, experiment(name).epochs
        unit = 2 * own.n_features * len(CONFIG.methods)  # a row against a column, in each method
        outputs = 1 if classes == 2 else classes
        columns = outputs * len(own.log10_gamma) * len(own.log10_rate)
        held, tested = own.subset // folds, len(dataset(name).y_test)
        # A step is two products: the scores and the gradient.
        fold_steps, trial_steps = (2 * epochs * (n // batch) for n in (own.subset - held, rows))
        flops["screen: x·W"] += unit * folds * own.subset * d
        flops["screen: SGD"] += unit * folds * fold_steps * batch * columns
        flops["screen: scoring"] += unit * folds * held * columns
        trial = (rows + tested) * d + (trial_steps * batch + tested) * outputs
        flops["trials"] += unit * CONFIG.trials * trial
    return flops


def best_rate() -> float:
    """FLOP/s of one thread: the best large float32 product, by NumPy or by TensorFlow."""
    rates = []
    for n in (1024, 2048, 3072):
        a, b = np.random.default_rng(0).standard_normal((2, n, n), dtype=np.float32)
        for multiply, operands in (
            (np.matmul, (a, b)),
            (tf.matmul, (tf.constant(a), tf.constant(b))),
        ):
            for _ in range(4):
                began = time.perf_counter()
                multiply(*operands)
                rates.append(2 * n**3 / (time.perf_counter() - began))
    return max(rates)
