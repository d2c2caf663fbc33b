"""Printing for the commands. Results go to stdout, and notes and progress bars to stderr.

Text that comes from a user's file is printed literally, never as markup or terminal codes.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from randfeat._escape import one_line
from randfeat._progress import listening


def result(line: str = "") -> None:
    """Print one line of a result on stdout."""
    _print(line, sys.stdout)


def results(text: str) -> None:
    """Print a result of several lines on stdout."""
    for line in text.split("\n"):
        result(line)


def note(message: str) -> None:
    """Print a message for the user on stderr, as one line."""
    _print(message, sys.stderr)


def notes(messages: Iterable[str]) -> None:
    for message in messages:
        note(message)


def table(rows: Sequence[Sequence[str]]) -> None:
    """Print `rows` as a table on stdout, the first column aligned left and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *values in rows:
        result("  ".join([name.ljust(widths[0]), *map(str.rjust, values, widths[1:])]))


@contextmanager
def progress(title: str, *, show: bool = True) -> Iterator[None]:
    """Show a progress bar headed `title` on stderr while the `with` block runs.

    A second bar follows the steps that the block reports through `randfeat._progress`. Nothing is
    shown if `show` is false or stderr is not a terminal.
    """
    if not (show and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:
        bars.add_task(one_line(title), total=None)
        steps: dict[str, TaskID] = {}

        def update(stage: str, done: int, total: int | None) -> None:
            if stage not in steps:
                for earlier in list(steps):
                    bars.remove_task(steps.pop(earlier))
                steps[stage] = bars.add_task(f"  {one_line(stage)}", total=total)
            bars.update(steps[stage], completed=done, total=total)

        with listening(update):
            yield


def _print(line: str, stream: TextIO) -> None:
    """Print `line` without control characters, escaping any that `stream` cannot encode."""
    encoding = stream.encoding or "utf-8"
    print(one_line(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
    stream.flush()
