"""Results go to stdout, and all else to stderr. Users' text is never taken for markup."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from randfeat._escape import one_line
from randfeat._progress import listening


def result(line: str = "") -> None:
    _print(line, sys.stdout)


def results(text: str) -> None:
    for line in text.split("\n"):
        result(line)


def note(message: str) -> None:
    _print(message, sys.stderr)


def notes(messages: Iterable[str]) -> None:
    for message in messages:
        note(message)


def table(rows: Sequence[Sequence[str]]) -> None:
    """A result in aligned columns: names on the left, then figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        result("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]))


@contextmanager
def progress(title: str, *, show: bool = True) -> Iterator[None]:
    """On a terminal, a bar for whatever the block reports through `_core.progress`."""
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
    """A character that the terminal lacks is escaped, rather than an error."""
    encoding = stream.encoding or "utf-8"
    print(one_line(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
    stream.flush()
