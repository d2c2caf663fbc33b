"""Where a relative path starts, and writing files so that they are either whole or absent."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

#: The workflow sets this for its jobs, which run in the folder that `--directory` names.
START_VARIABLE = "RANDFEAT_TYPED_IN"


def start_folder() -> Path:
    """The folder where the command was typed."""
    return Path(os.environ.get(START_VARIABLE, "."))


def users_path(given: str) -> Path:
    """A path from the config, which is relative to where the command was typed."""
    return (start_folder() / Path(given).expanduser()).absolute()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block has finished.

    The name is random, since threads, or jobs on several machines, may write one file at once. It
    has the process's number, by which a later run knows that it was abandoned, and it keeps the
    suffix, from which NumPy and matplotlib take the format.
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
