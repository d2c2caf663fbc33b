"""Weighted second moments of the features: the normal equations, accumulated in blocks."""

from typing import NamedTuple

import numpy as np

from randfeat._core.backend import Array, Tensor, tf
from randfeat._core.design import Design
from randfeat._progress import track

#: The Gram matrix is symmetric, so it is computed in panels of this many columns, and only the
#: pairs of panels on or above the diagonal are multiplied.
_PANEL = 512
#: Rows summed in one product. Longer sums gain no speed, and in float32 they lose digits.
_ROWS = 4096
#: Up to this many multiplications, the products are in float64 too. BLAS takes those, since
#: TensorFlow's are three times as slow in that precision.
_EXACT_UP_TO = 2**30


class Moments(NamedTuple):
    """The weighted sums over the data rows from which ridge regression is solved, in float64.

    For rows with weights w, features φ and targets y, `total` is Σ w, `mean` is the weighted mean μ
    of φ, `gram` is Σ w (φ − μ)(φ − μ)ᵀ, and `cross` is Σ w (φ − μ) yᵀ.
    """

    total: float  # Σ w
    mean: Array  # μ
    gram: Array  # Σ w (φ − μ)(φ − μ)ᵀ
    cross: Array  # Σ w (φ − μ) yᵀ


def moments(
    features: Design, weights: Array, targets: Array | None = None, *, in_numpy: bool = False
) -> Moments:
    """Compute the features' weighted mean, Gram matrix and products with the targets, in one pass.

    `targets`, of shape (rows, outputs), should be centred so that no digits cancel. `in_numpy`
    multiplies with NumPy instead of TensorFlow, which is faster for a matrix that is in memory.
    """
    n, width = features.n_rows, features.width
    exact = n * width**2 <= _EXACT_UP_TO
    # NumPy computes only half of a symmetric product, so it needs no panels.
    panel_width, in_numpy = width if in_numpy else _PANEL, in_numpy or exact
    dtype = np.float64 if exact else np.float32

    def product(a: Tensor, b: Tensor) -> Array:
        return a.T @ b if in_numpy else tf.matmul(a, b, transpose_a=True).numpy()

    targets = np.empty((n, 0)) if targets is None else targets
    unit = weights.mean()
    panels = [
        slice(start, min(start + panel_width, width)) for start in range(0, width, panel_width)
    ]
    gram = np.zeros((width, width))
    sums = np.zeros((width, 1 + targets.shape[1]))
    # ReLU features are far from centred. Taking μμᵀ off afterwards would cancel most of the
    # digits of a float32 product, so a first guess of μ comes off beforehand.
    probe = np.linspace(0, n - 1, min(n, 256)).astype(np.intp)
    guess: Array = np.average(features.take(probe), axis=0, weights=weights[probe]).astype(dtype)
    height = min(_ROWS, 6 * features.step)

    for start in track("Summing the normal equations", range(0, n, height)):
        rows = slice(start, start + height)
        root = np.sqrt(weights[rows, None] / unit)
        taken = features.take(rows)
        block = (np.asarray(taken) if in_numpy else tf.cast(taken, dtype)) - guess
        if (root != 1).any():
            block *= root.astype(dtype)
        right = np.hstack([root, root * targets[rows]]).astype(dtype)
        sums += product(block, right)
        parts = [block[:, panel] for panel in panels]
        for i, j in zip(*np.triu_indices(len(panels)), strict=True):
            gram[panels[i], panels[j]] += product(parts[i], parts[j])

    error = sums[:, 0] / n
    for panel in panels:
        gram[panel.stop :, panel] = gram[panel, panel.stop :].T
        gram[panel] -= n * np.outer(error[panel], error)
    gram *= unit
    cross = unit * sums[:, 1:] - np.outer(error, weights @ targets)
    return Moments(float(weights.sum()), guess + error, gram, cross)
