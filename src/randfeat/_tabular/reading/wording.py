"""Formatting names, lists and counts for the messages about a user's file."""

from collections.abc import Iterable


def quoted(text: str) -> str:
    """Put a column name or value in quotes for a message, shortened to at most 40 characters."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def first_few(parts: list[str], limit: int = 6, total: int = 0) -> str:
    """Join the first `limit` parts with commas, and count the rest, as in "a, b and 3 more".

    `total` is the full number of items, if `parts` holds only the first of them.
    """
    more = max(total, len(parts)) - limit
    return ", ".join(parts[:limit]) + (f" and {more:,} more" if more > 0 else "")


def listed(texts: Iterable[str], limit: int = 6) -> str:
    """Quote and join the first `limit` texts, and count the rest, as in "'a', 'b' and 3 more"."""
    texts = list(texts)
    return first_few([quoted(text) for text in texts[:limit]], limit, len(texts))


def counted(count: int, noun: str) -> str:
    """Format a count with its noun in the singular or plural, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else noun + 's'}"
