"""Telling the user how work goes. No progress is reported unless a caller listens."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

#: (stage, steps done, steps in all). The last is None where it is not known beforehand.
Listener: TypeAlias = Callable[[str, int, int | None], None]

_T = TypeVar("_T")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's progress to `listener` within the block; None silences it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: int, total: int | None = None) -> None:
    if listener := _listener.get():
        listener(stage, done, total)


def track(stage: str, steps: Sequence[_T]) -> Iterator[_T]:
    """Yield the steps, and report each."""
    for done, step in enumerate(steps):
        report(stage, done, len(steps))
        yield step
    report(stage, len(steps), len(steps))


def say(line: str) -> None:
    """Tell the user at once, in place of the line of progress that a terminal may be showing."""
    encoding = sys.stdout.encoding
    line = line.encode(encoding, "backslashreplace").decode(encoding)
    print("\r\033[K" * sys.stdout.isatty() + line, flush=True)
