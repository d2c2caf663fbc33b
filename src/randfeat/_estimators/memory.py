"""How much memory a fit takes, so that one that cannot finish is refused before it starts."""

from randfeat._auto.members import REGION_BYTES
from randfeat._auto.validation import KEPT_ENTRIES, VALIDATION_ROWS
from randfeat._core.design import is_held
from randfeat._estimators.converged import PATH_FEATURES, PATH_ROWS, SELECTION_ROWS
from randfeat._solvers.logistic import hessian_blocks
from randfeat._solvers.selection import batch_size

_TENSORFLOW = 700 * 2**20


def working_bytes(
    n_rows: int,
    n_columns: int,
    n_components: int,
    n_outputs: int = 1,
    *,
    solver: str = "logistic",
    pool: int = 1,
    inverts: bool = False,
) -> int:
    """Estimate the peak memory of a fit in bytes, including TensorFlow but not the input data.

    `n_components` is the number of random features, and they are selected from `pool` times as many
    candidates. `n_outputs` is the number of classes or of regression targets. The solver "auto"
    stands for `features="auto"`. `inverts` is true if the fit also computes an SGD preconditioner
    or a posterior covariance.
    """
    if solver == "auto":  # its widest members have 2N features, and its boxes 9N inner weights
        members = REGION_BYTES + 100 * n_columns * n_components
        inputs = 8 * min(n_rows * n_columns, KEPT_ENTRIES)  # scaled, and ranked too
        outputs = n_outputs * (24 * n_rows + 250 * min(n_rows, VALIDATION_ROWS))
        ridge = working_bytes(n_rows, n_columns, 2 * n_components, n_outputs, solver="ridge")
        return members + inputs + outputs + ridge
    n, width = n_rows, n_components
    # Inner weights (drawn in float64), blocks of rows and features, and what is kept for each row.
    always = 24 * n_columns * width + 16 * 1024 * (n_columns + width) + n * (56 + 12 * n_outputs)
    tuned = min(width, PATH_FEATURES)
    stages = [12 * min(n, PATH_ROWS) * tuned + 32 * min(n, tuned) ** 2]
    # Where all rows' features are too many to hold, a sample's are held.
    rows = next((m for m in (n, min(n, SELECTION_ROWS)) if is_held(m, width)), 0)
    held = 4 * rows * width
    factors = 4 * hessian_blocks(n, width, n_outputs)
    if solver != "sgd":
        side = min(n, width)
        stages.append(24 * n * width if n < width else 0)
        stages.append(16 * side**2 if solver == "ridge" else held + (24 + factors) * side**2)
    if inverts:  # several float64 matrices at once; a posterior from few rows has thin ones
        stages.append(48 * width * (width if solver == "sgd" else min(n, width)))
    if pool > 1:
        stages.append(held + (24 + factors) * (width + batch_size(width)) ** 2)
    return _TENSORFLOW + always + max(stages)
