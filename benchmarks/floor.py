"""A lower bound, or floor, on the time of the paper's experiment on this machine.

It is the arithmetic of the experiment's matrix products divided by the fastest rate at which this
machine multiplies matrices. `benchmarks.workflow` compares a real run with it.
"""

import time

import numpy as np

from benchmarks.common import CONFIG, REAL, dataset, experiment
from randfeat._core.backend import tf


def necessary_flops() -> dict[str, float]:
    """Count the floating-point operations of the paper's experiment's matrix products, by stage.

    Only adult, MNIST and covtype are counted, since the synthetic data sets add a thousandth. The
    product of an m × k and a k × n matrix takes 2mkn operations. "screen" is the grid search.
    """
    flops = dict.fromkeys(("screen: x·W", "screen: SGD", "screen: scoring", "trials"), 0.0)
    folds = CONFIG.folds
    for name in REAL:
        settings = CONFIG.datasets[name]
        rows, d, classes = CONFIG.size(name)
        batch, epochs = experiment(name).batch_size, experiment(name).epochs
        # The operations of one dot product over all features, summed over the methods.
        unit = 2 * settings.n_features * len(CONFIG.methods)
        outputs = 1 if classes == 2 else classes
        columns = outputs * len(settings.log10_gamma) * len(settings.log10_rate)
        held, tested = settings.subset // folds, len(dataset(name).y_test)
        # A step is two products: the scores and the gradient.
        fold_steps, trial_steps = (
            2 * epochs * (n // batch) for n in (settings.subset - held, rows)
        )
        flops["screen: x·W"] += unit * folds * settings.subset * d
        flops["screen: SGD"] += unit * folds * fold_steps * batch * columns
        flops["screen: scoring"] += unit * folds * held * columns
        trial = (rows + tested) * d + (trial_steps * batch + tested) * outputs
        flops["trials"] += unit * CONFIG.trials * trial
    return flops


def best_rate() -> float:
    """Measure the highest FLOP/s that NumPy or TensorFlow reaches on large float32 matrix products.

    The caller limits both libraries to one thread.
    """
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
