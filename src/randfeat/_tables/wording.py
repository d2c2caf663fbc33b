"""Pieces of the messages about a file."""

from collections.abc import Iterable


def quoted(text: str) -> str:
    """A user's name or value, cut short if it is long."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: Iterable[str], limit: int = 6) -> str:
    """The first few of the names or values."""
    texts = list(texts)
    shown = ", ".join(map(quoted, texts[:limit]))
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
