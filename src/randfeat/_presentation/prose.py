"""Pieces of sentences."""

from collections.abc import Iterable


def listed(words: Iterable[str]) -> str:
    """As in "sine, square and strips"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def points(difference: float) -> str:
    """A difference of accuracies in percentage points, as in "−1.5"."""
    return f"{100 * difference:+z.1f}".replace("-", "−")
