"""How much memory a fit takes, so that one that cannot finish is refused before it starts."""

from randfeat._core.design import HELD_BYTES
from randfeat._core.logistic import OWN_BLOCKS_UP_TO
from randfeat._core.selection import BATCH
from randfeat._errors import InputError
from randfeat._estimators.converged import PATH_FEATURES, PATH_ROWS
from randfeat._machine import usable_memory

_TENSORFLOW = 700 * 2**20


def working_bytes(
    n_rows: int,
    n_columns: int,
    n_components: int,
    n_outputs: int = 1,
    *,
    solver: str = "logistic",
    pool: int = 1,
) -> int:
    """An estimate of a fit's peak beyond its input, TensorFlow included.

    `n_outputs` is the number of classes or of regression targets.
    """
    n, width = n_rows, n_components
    # Inner weights (drawn in float64), blocks of rows and features, and what is kept for each row.
    always = 24 * n_columns * width + 16 * 1024 * (n_columns + width) + n * (56 + 12 * n_outputs)
    tuned = min(width, PATH_FEATURES)
    stages = [12 * min(n, PATH_ROWS) * tuned + 32 * min(n, tuned) ** 2]
    held = min(4 * n * width, HELD_BYTES)
    factors = 4 * (n_outputs if n_outputs <= OWN_BLOCKS_UP_TO else 1)
    if solver != "sgd":
        side = min(n, width)
        stages.append(24 * n * width if n < width else 0)
        stages.append(16 * side**2 if solver == "ridge" else held + (24 + factors) * side**2)
    if pool > 1:
        stages.append(held + (24 + factors) * (width + max(BATCH, width // 4)) ** 2)
    return _TENSORFLOW + always + max(stages)


def require_memory(needed: int, n_components: int) -> None:
    if needed > (usable := usable_memory()):
        raise InputError(
            f"A fit with {n_components:,} features needs about {needed / 2**30:,.1f} GB of memory, "
            f"and this machine has {usable / 2**30:,.1f} GB: lower n_components."
        )
