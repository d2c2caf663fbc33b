"""Helpers for files: resolving a user's relative paths, checksums, and atomic writes.

An atomic write leaves either the complete new file or the old one, even if the process is killed.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

#: The environment variable that holds the folder in which the user typed the command. The workflow
#: sets it for its jobs, because they run in the folder that `--directory` names.
START_VARIABLE = "RANDFEAT_TYPED_IN"


def start_folder() -> Path:
    """Return the folder in which the user typed the command, even in a job that runs elsewhere."""
    return Path(os.environ.get(START_VARIABLE, "."))


def users_path(given: str) -> Path:
    """Make the path `given` in the config absolute, from the folder where the command was typed."""
    return (start_folder() / Path(given).expanduser()).absolute()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` if the `with` block succeeds.

    The temporary name has a random part, because threads or jobs on several machines may write one
    file at once. It includes the process ID, from which a later run can tell that the file was
    abandoned. It keeps the suffix of `path`, from which NumPy and matplotlib infer the format.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.{token_hex(4)}.{os.getpid()}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
