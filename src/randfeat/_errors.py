"""`InputError`, the exception for every problem that the user can fix.

The command line prints it as one line, without a traceback.
"""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, option or setting cannot be used; the message says why in one line."""


@contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    """Re-raise any exception in the `with` block as an `InputError` that starts with `culprit`.

    It wraps calls into code that a user wrote, such as a custom family of features, and `culprit`
    names that code. A `MemoryError` passes through unchanged.
    """
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{culprit}: {first_line(error)}") from error


def first_line(error: Exception) -> str:
    """Return the first line of `error`, prefixed with its type unless that is `InputError`."""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return kind + str(error).strip().partition("\n")[0]
