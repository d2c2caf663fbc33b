"""Pieces of the messages about a file."""

from collections.abc import Iterable


def quoted(text: str) -> str:
    """A user's name or value, cut short if it is long."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def some(parts: list[str], limit: int = 6, total: int = 0) -> str:
    """The first few of the parts, and how many more there are."""
    more = max(total, len(parts)) - limit
    return ", ".join(parts[:limit]) + (f" and {more:,} more" if more > 0 else "")


def listed(texts: Iterable[str], limit: int = 6) -> str:
    """The first few of the names or values."""
    texts = list(texts)
    return some([quoted(text) for text in texts[:limit]], limit, len(texts))


def counted(count: int, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else noun + 's'}"
