"""Whether a chosen hyperparameter lies at an end of its grid, where a wider grid might do better.

The workflow needs this while it plans its jobs, so the module imports no numerical library.
"""

from collections.abc import Iterable


def grid_end(value: float, grid: Iterable[float]) -> str | None:
    """Return "smallest" or "largest" if `value` is at that end of `grid`, and otherwise None.

    A grid with only one distinct value counts as having no ends.
    """
    values = sorted(set(grid))
    if len(values) < 2:
        return None
    return {values[0]: "smallest", values[-1]: "largest"}.get(value)
