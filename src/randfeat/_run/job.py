"""What every script of the workflow does around its own work.

A job's rows end with a line that holds their checksum, so a file that was cut short or changed is
never taken for a result. An empty file marks a data set that could not be had.
"""

import atexit
import hashlib
import io
import os
import sys
import time
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, TypeVar

import pandas as pd

from randfeat._core import runtime
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._files import write_text
from randfeat._machine import peak_memory
from randfeat._progress import listening
from randfeat._run.digests import family_digest, file_digest, script_digest
from randfeat._run.home import SCRIPTS
from randfeat._tidy import csv_text, read_csv

_T = TypeVar("_T")
_until_exit = ExitStack()


def start(snakemake: Any, *, needs_data: bool = True) -> None:
    """Begin a job: send its errors and progress to its log, and load TensorFlow if it trains.

    A job whose data is absent ends here, and passes the mark on.
    """
    with Path(snakemake.log[0]).open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    what = snakemake.output[0] if snakemake.output else snakemake.rule
    sys.excepthook = lambda *failure: _report(what, *failure)
    atexit.register(_log_usage)
    _until_exit.enter_context(listening(_log_progress))
    _require_unchanged(snakemake.params.get("code") or {})
    if needs_data and any(is_absence_mark(Path(path)) for path in snakemake.input):
        for path in snakemake.output:
            write_text(Path(path), "")
        sys.exit()
    if threads := snakemake.params.get("tensorflow_threads"):
        runtime.start(threads)


def say(line: str) -> None:
    """Tell the user at once, in place of the line of progress that a terminal may be showing."""
    print("\r\033[K" * sys.stdout.isatty() + line, flush=True)


def require_same_files(files: Mapping[str, str], checksums: Mapping[str, str]) -> None:
    """A user's file that was edited after the run began would pass for its old content."""
    for key, path in files.items():
        if file_digest(Path(path)) != checksums[key]:
            raise InputError(f"{path} has changed since this run began. Start it again.")


def is_absence_mark(path: Path) -> bool:
    return not path.stat().st_size


def read_data(path: str) -> Dataset:
    try:
        return Dataset.load(Path(path))
    except InputError as error:
        Path(path).unlink(missing_ok=True)
        raise InputError(f"{error}. Run the same command again, and it is rebuilt.") from error


def write_rows(path: str, rows: pd.DataFrame) -> None:
    text = csv_text(rows)
    write_text(Path(path), text + _seal(text.encode()).decode())


def read_rows(paths: Iterable[str], columns: Sequence[str] = ()) -> pd.DataFrame:
    """The rows of those jobs whose data could be had; if there are none, just the `columns`."""
    tables = []
    for path in (Path(path) for path in paths if not is_absence_mark(Path(path))):
        if (content := sealed_content(path)) is None:
            raise InputError(f"{path} is damaged. Run the same command again, and it is rebuilt.")
        tables.append(read_csv(io.BytesIO(content)))
    tables = [table for table in tables if len(table)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(columns))


def sealed_content(path: Path) -> bytes | None:
    """A job's rows without their last line, or None if that is not their checksum."""
    whole = path.read_bytes()
    content = whole[: -len(_seal(b""))]
    return content if whole == content + _seal(content) else None


def share(units: Sequence[_T], part: str) -> Sequence[_T]:
    """The units of a part such as "2of3". The parts are consecutive and nearly equal."""
    number, count = map(int, part.split("of"))
    return units[len(units) * (number - 1) // count : len(units) * number // count]


def _seal(content: bytes) -> bytes:
    return f"# SHA-256 {hashlib.sha256(content).hexdigest()}\n".encode()


def _require_unchanged(code: dict[str, Any]) -> None:
    """Code that was edited after the run began would pass for the old code's work."""
    now = {script: script_digest(SCRIPTS / script) for script in code.get("scripts", ())}
    now |= {spec: family_digest(spec) for spec in code.get("families", ())}
    if now != code.get("scripts", {}) | code.get("families", {}):
        raise InputError("the code has changed since this run began. Start it again.")


def _report(what: str, kind: Any, error: BaseException, trace: TracebackType | None) -> None:
    if isinstance(error, InputError | OSError | MemoryError):
        say(f"Error in making {what}: {error}")  # first, since on a full disk the log takes nothing
    traceback.print_exception(kind, error, trace)


def _log_progress(stage: str, done: int, total: int | None) -> None:
    """Write about twenty lines for each stage."""
    if total and done % max(1, total // 20) == 0:
        print(f"{stage}: {done} of {total}, {time.process_time():.0f} s", file=sys.stderr)


def _log_usage() -> None:
    print(f"{time.process_time():.1f} CPU seconds, {peak_memory() / 1e6:.0f} MB", file=sys.stderr)
