"""The benchmark's fixed protocol: its data sets, sizes, splits and scaling.

The stored scores of the built-in maps rest on everything here. So any change to this module that
can move a score needs a new `VERSION`, and a new run of the workflow's target `comparison`.
"""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from randfeat._comparison.resampling import RepeatedSet
from randfeat._comparison.rows import ComparedRows
from randfeat._core.backend import Array
from randfeat._estimators.scaler import ColumnScaler
from randfeat._seeds import random_state
from randfeat._validation.splits import Split

VERSION = 1
SEED, REPEATS, TRAIN_ROWS, TEST_ROWS = 0, 10, 6000, 3000
SIZES = (64, 256, 1024)
#: The largest mean difference that counts as none, for each score.
MARGINS = {"accuracy": 0.005, "R²": 0.01}
#: The kernel error is measured on this many test rows of each repeat.
KERNEL_ROWS = 500
#: Scaled values are cut off at this many standard deviations. A normal column all but never gets
#: there, and without it one row of a long tail could decide a test's R².
_CLIP = 5.0


def benchmark_repeats(
    name: str,
    x: Array,
    y: Array,
    *,
    seed: int = SEED,
    repeats: int = REPEATS,
    train_rows: int = TRAIN_ROWS,
    test_rows: int = TEST_ROWS,
) -> RepeatedSet:
    """Split and scale one of the benchmark's data sets, whose rows are in the order of its files.

    `y` holds class numbers as integers, or a numeric target as floats. Each repeat takes the next
    permutation of NumPy's `RandomState(seed)`, whose stream is frozen across versions. Its first
    rows train and the following ones test. If there are too few rows, at most a fifth test.

    The columns are standardised by the training rows, except that a two-valued column gets a range
    of 1, and that all of MNIST's pixels share one scale. Values are then clipped to ±5.
    """
    if train_rows + test_rows > len(y):
        test_rows = min(test_rows, len(y) // 5)
        train_rows = min(train_rows, len(y) - test_rows)
    generator = np.random.RandomState(seed)
    orders = (generator.permutation(len(y))[: train_rows + test_rows] for _ in range(repeats))
    splits = [Split(*np.split(order.copy(), [train_rows])) for order in orders]
    data = ComparedRows(x, y, int(y.max()) + 1 if y.dtype.kind == "i" else 0)
    scaler = make_pipeline(
        ColumnScaler("global" if name == "mnist" else "columns", clip=False),
        FunctionTransformer(lambda scaled: scaled.clip(-_CLIP, _CLIP)),
    )
    parts = (data.parts(split, scaler) for split in splits)
    overlap = test_rows / (len(y) - test_rows)
    return RepeatedSet(name, data, splits, overlap, parts, random_state(seed, name, "comparison"))
