"""Running one job in its process: read the inputs, call the function, and write the result.

Every Snakemake rule calls `main` through workflow/scripts/work.py. A job is described by its
"order", the dictionary that `Plan.order` builds.
"""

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
    """Run one job, with its errors and progress written to the file `log`, and exit the process.

    `order` is the job's description from `Plan.order`: its function, arguments, inputs and outputs.
    """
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
            # Print to the terminal first, since writing to the log fails if the disk is full.
            say(f"Error in making {what}: {error}")
        traceback.print_exc()
    print(f"{time.process_time():.1f} CPU seconds, {peak_memory() / 1e6:.0f} MB", file=sys.stderr)
    sys.stdout.flush()
    os._exit(status)  # skips the second that TensorFlow takes to shut down


def work(order: Mapping[str, Any]) -> None:
    """Read a job's inputs, call its function, write its output, and record that it has finished.

    `order` is the job's description from `Plan.order`. If the job's data set is unavailable, an
    empty output file is written instead, unless the job has already finished in an earlier run.
    """
    root, key = Path(order["root"]), order["key"]
    receipts, upstream = Receipts(root), [root / path for path in order["upstream"]]
    for path in upstream:  # Snakemake fails a job whose input is dated in the future
        if path.stat().st_mtime > time.time():
            os.utime(path)

    if not order["writes_by_itself"] and any(map(is_absent, upstream)):
        if not receipts.has_outputs(key):  # keep finished results even if their data is gone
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
    """Raise `InputError` if any of `files` is modified before or during the `with` block.

    `files` maps each path to the checksum that it had when the run was planned. Without this check,
    results computed from an edited file would be recorded as coming from the original.
    """
    dates = {path: Path(path).stat().st_mtime_ns for path in files}
    _refuse([path for path, checksum in files.items() if file_digest(Path(path)) != checksum])
    yield
    _refuse([path for path, date in dates.items() if Path(path).stat().st_mtime_ns != date])


def _refuse(changed: list[str]) -> None:
    """Raise an `InputError` that names the first of the `changed` files, if there are any."""
    if changed:
        what = "the code" if changed[0].endswith(tuple(all_suffixes())) else "the data"
        raise InputError(
            f"{what} has changed since this run began: {changed[0]} was modified. "
            "Run the same command again to use the new version."
        )


def _read(paths: Sequence[Path]) -> Dataset | list[Dataset] | pd.DataFrame | None:
    """Load the output files of upstream jobs: .npz files as data sets, CSV files as one table.

    Several .npz files give a list. Empty files, which mark unavailable data, are skipped, and None
    is returned if no file remains.
    """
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
    """Log that `done` of the `total` steps of a task are finished, about twenty times in all.

    `stage` is the task's description, such as "Trials". Nothing is logged if `total` is None.
    """
    if total and done % max(1, total // 20) == 0:
        print(f"{stage}: {done} of {total}, {time.process_time():.0f} s", file=sys.stderr)
