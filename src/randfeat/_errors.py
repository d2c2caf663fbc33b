"""The one error that is the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, option or setting cannot be used; the message says why in one line."""


@contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    """Turn whatever goes wrong in a user's own code into one line that starts with `culprit`."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{culprit}: {first_line(error)}") from error


def first_line(error: Exception) -> str:
    """An error's first line, after its kind unless it is ours."""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return kind + str(error).strip().partition("\n")[0]
