"""Progress reports from long computations to whatever displays them.

Computing code calls `report` or `track`. These do nothing unless a caller, such as the command
line, has installed a listener with `listening`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

#: Called with a stage's name, the steps done, and the total number of steps (None if unknown).
Listener: TypeAlias = Callable[[str, int, int | None], None]

_T = TypeVar("_T")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's progress reports to `listener` in the `with` block; None mutes them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: int, total: int | None = None) -> None:
    """Tell the current listener, if any, that `done` of the `total` steps of `stage` are finished.

    `stage` is the name that the user sees, and `total` is None if it is not known in advance.
    """
    if listener := _listener.get():
        listener(stage, done, total)


def track(stage: str, steps: Sequence[_T]) -> Iterator[_T]:
    """Yield each of `steps`, and report the progress through them under the name `stage`."""
    for done, step in enumerate(steps):
        report(stage, done, len(steps))
        yield step
    report(stage, len(steps), len(steps))


def say(line: str) -> None:
    """Print `line` on stdout at once. On a terminal, first erase any line of progress."""
    encoding = sys.stdout.encoding
    line = line.encode(encoding, "backslashreplace").decode(encoding)
    if sys.stdout.isatty():
        line = "\r\033[K" + line  # go to the start of the line, and erase it
    print(line, flush=True)
