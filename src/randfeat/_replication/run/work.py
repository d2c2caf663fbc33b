"""A job's process: read its inputs, call its function, and write what it returns."""

import os
import sys
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from importlib.machinery import all_suffixes
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

import pandas as pd

from randfeat._core import runtime
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._files import file_digest, write_text
from randfeat._machine import peak_memory
from randfeat._progress import listening, say
from randfeat._replication.run.keys import Receipts, is_absent
from randfeat._replication.run.reads import only_reading
from randfeat._tidy import read_csv, write_csv


def main(order: Mapping[str, Any], log: str) -> NoReturn:
    """Do the job, with its errors and progress sent to its log. `Plan.order` wrote the order."""
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), sys.stderr.fileno())
    status = 1
    try:
        with listening(_log_progress):
            work(order)
        status = 0
    except Exception as error:
        if isinstance(error, InputError | OSError | MemoryError):
            what = Path(order["root"], *order["outputs"][:1])
            say(f"Error in making {what}: {error}")  # first, since a full disk's log takes nothing
        traceback.print_exc()
    print(f"{time.process_time():.1f} CPU seconds, {peak_memory() / 1e6:.0f} MB", file=sys.stderr)
    sys.stdout.flush()
    os._exit(status)  # without the second that TensorFlow takes to unload


def work(order: Mapping[str, Any]) -> None:
    root, key = Path(order["root"]), order["key"]
    receipts, upstream = Receipts(root), [root / path for path in order["upstream"]]
    for path in upstream:  # Snakemake fails a job whose input is dated in the future
        if path.stat().st_mtime > time.time():
            os.utime(path)

    if not order["writes_by_itself"] and any(map(is_absent, upstream)):
        if not receipts.has_outputs(key):  # what was finished outlives its data
            write_text(root / order["outputs"][0], "")
        return
    with unchanged(order["files"]):
        function = resolve_name(order["function"])
        if order["threads"]:
            runtime.start(order["threads"])
        inputs = {name: _read([root / p for p in paths]) for name, paths in order["inputs"].items()}
        with only_reading(order["files"]) if order["has_users_code"] else nullcontext():
            result = function(**inputs, **order["arguments"])
    if not order["writes_by_itself"]:
        _write(root / order["outputs"][0], result)
    receipts.write(key, order["outputs"], order["upstream"])


@contextmanager
def unchanged(files: Mapping[str, str]) -> Iterator[None]:
    """Fail unless those files have those checksums throughout the block.

    What an edited file gave would otherwise be filed under the key of the original.
    """
    dates = {path: Path(path).stat().st_mtime_ns for path in files}
    _refuse([path for path, checksum in files.items() if file_digest(Path(path)) != checksum])
    yield
    _refuse([path for path, date in dates.items() if Path(path).stat().st_mtime_ns != date])


def _refuse(changed: list[str]) -> None:
    if changed:
        what = "the code" if changed[0].endswith(tuple(all_suffixes())) else "the data"
        raise InputError(f"{what} has changed since this run began: {changed[0]}. Start it again.")


def _read(paths: Sequence[Path]) -> Dataset | list[Dataset] | pd.DataFrame | None:
    """One set or several, or the rows of some jobs, or None if there is nothing to read."""
    if not (paths := [path for path in paths if not is_absent(path)]):
        return None
    if paths[0].suffix == ".npz":
        sets = [Dataset.load(path) for path in paths]
        return sets if len(sets) > 1 else sets[0]
    return pd.concat(map(read_csv, paths), ignore_index=True)


def _write(path: Path, result: Dataset | pd.DataFrame | str) -> None:
    if isinstance(result, Dataset):
        result.save(path)
    elif isinstance(result, str):
        write_text(path, result)
    else:
        write_csv(path, result)


def _log_progress(stage: str, done: int, total: int | None) -> None:
    """Write about twenty lines for each stage."""
    if total and done % max(1, total // 20) == 0:
        print(f"{stage}: {done} of {total}, {time.process_time():.0f} s", file=sys.stderr)
