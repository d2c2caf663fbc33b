"""Pieces of sentences."""

from collections.abc import Iterable


def listed(words: Iterable[str]) -> str:
    """As in "sine, square and strips"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
