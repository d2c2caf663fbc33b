"""What every script of the workflow does around its own work."""

import atexit
import os
import sys
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._files import file_digest, write_text
from randfeat._machine import peak_memory
from randfeat._progress import listening
from randfeat._run import store

#: The rules and files that the user has forced, one a line.
FORCED_VARIABLE = "RANDFEAT_FORCED"
_until_exit = ExitStack()


def start(snakemake: Any) -> None:
    """Begin a job: send its errors and progress to its log."""
    with Path(snakemake.log[0]).open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    what = snakemake.output[0] if snakemake.output else snakemake.rule
    sys.excepthook = lambda *failure: _report(what, *failure)
    atexit.register(_log_usage)
    _until_exit.enter_context(listening(_log_progress))
    for path in snakemake.input:  # Snakemake fails a job whose input is dated in the future
        if Path(path).stat().st_mtime > time.time():
            os.utime(path)


def steps_to_make(snakemake: Any) -> Iterator[dict[str, Any]]:
    """Begin a job that has a key, and yield each of its steps that is not finished.

    A step whose data is absent is left out, and the job is tried again by the next run.
    """
    start(snakemake)
    steps, output = snakemake.params.steps, Path(snakemake.output[0])
    if snakemake.params.absences:  # so that it is tried again if it fails, too
        note_absences(snakemake, more=1)
    forced = os.environ.get(FORCED_VARIABLE, "").splitlines()
    is_forced = snakemake.rule in forced or output.resolve() in {Path(f).resolve() for f in forced}
    for step in steps:
        inputs = (path for places in step["inputs"].values() for path, _ in places)
        is_wanted = is_forced or not store.is_finished(step["output"])
        if is_wanted and all(map(store.is_finished, inputs)):
            yield step
    note_absences(snakemake, more=not all(store.is_finished(step["output"]) for step in steps))
    if len(steps) > 1:
        store.join(output, [step["output"] for step in steps])
    elif not output.exists():
        write_text(output, "")


def leave() -> None:
    """End a job that has succeeded, without the second that TensorFlow takes to unload."""
    _log_usage()
    sys.stdout.flush()
    os._exit(0)


def note_absences(snakemake: Any, more: int) -> None:
    """Any more than the run was planned with make the next run try this job again."""
    if count := snakemake.params.absences + more:
        store.note_absences(Path(snakemake.params.root), snakemake.wildcards.key, count)


@contextmanager
def unchanged(files: Mapping[str, str]) -> Iterator[None]:
    """Fail unless those files have those checksums throughout the block.

    What an edited file gave would otherwise be filed under the key of the original.
    """
    dates = {path: Path(path).stat().st_mtime_ns for path in files}
    _refuse([path for path, checksum in files.items() if file_digest(Path(path)) != checksum])
    yield
    _refuse([path for path, date in dates.items() if Path(path).stat().st_mtime_ns != date])


@contextmanager
def noting_keys(snakemake: Any) -> Iterator[None]:
    """Begin a job whose outputs have fixed names. Once they are written, note their key."""
    start(snakemake)
    root = Path(snakemake.params.root)
    files = [Path(path).relative_to(root) for path in snakemake.output]
    for file in files:  # a job that dies may leave some old and some new
        store.note_key(root, file, "")
    with unchanged(snakemake.params.code):
        yield
    for file in files:
        store.note_key(root, file, snakemake.params.key[str(file)])


def read_data(path: str) -> Dataset:
    try:
        return Dataset.load(Path(path))
    except InputError as error:
        raise InputError(f"{error}. Delete it, and it is made anew.") from error


def say(line: str) -> None:
    """Tell the user at once, in place of the line of progress that a terminal may be showing."""
    encoding = sys.stdout.encoding
    line = line.encode(encoding, "backslashreplace").decode(encoding)
    print("\r\033[K" * sys.stdout.isatty() + line, flush=True)


def _refuse(changed: list[str]) -> None:
    if changed:
        what = "the code" if changed[0].endswith(".py") else "the data"
        raise InputError(f"{what} has changed since this run began: {changed[0]}. Start it again.")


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
