"""A preconditioner for SGD, which is no part of the paper's method.

The largest eigenvalue of the features' second moments Σ limits the learning rate, so plain SGD
hardly moves along the directions whose eigenvalues are small. Steps along P·g move alike along all.
"""

from collections.abc import Callable

import numpy as np

from randfeat._core.backend import Array, Tensor, tf

#: Σ is estimated from this many rows, which is five for each of the paper's 2,000 features.
MOMENT_ROWS = 10_000
#: λ / tr Σ. Much smaller eigenvalues are lost in the rounding of float32 features.
DAMPING = 1e-6
#: The number of rows in one float32 product. Longer sums would lose digits.
_BLOCK = 2000


def second_moments(features_of: Callable[[Array], Tensor], rows: Array) -> Tensor:
    """Return the uncentred second-moment matrix (1/n) Σᵢ φᵢ φᵢᵀ of feature vectors φᵢ, in float64.

    `rows` holds the n row numbers to average over, and `features_of` maps row numbers to the matrix
    of their features.
    """
    total = 0.0
    for start in range(0, len(rows), _BLOCK):
        phi = features_of(rows[start : start + _BLOCK])
        total += tf.cast(tf.matmul(phi, phi, transpose_a=True), tf.float64)
    return total / len(rows)


def preconditioner(moments: Tensor, damping: float = DAMPING) -> Array:
    """Return the float32 matrix P by which preconditioned SGD multiplies its gradients.

    P = c (Σ + λI)⁻¹, where Σ is `moments`, the features' second-moment matrix. The ridge λ =
    damping · tr Σ keeps P finite if features are always zero or collinear. The factor c makes tr PΣ
    = tr Σ, so that learning rates keep the scale that they have without P.
    """
    from scipy import linalg  # LAPACK inverts several times as fast as TensorFlow does

    moments = np.asarray(moments)
    identity, trace = np.eye(len(moments)), np.trace(moments)
    if not 0 < trace < np.inf:  # every feature is zero, or some overflow and SGD will diverge
        return identity.astype(np.float32)
    root = linalg.cholesky(moments + damping * trace * identity, lower=True)
    lower, _ = linalg.lapack.dpotri(root, lower=True)
    inverse = lower + np.tril(lower, -1).T
    return (inverse * (trace / np.vdot(inverse, moments))).astype(np.float32)
