"""Read and encode a user's file."""

from pathlib import Path
from typing import Any

from randfeat._errors import InputError
from randfeat._experiments.own_data import own_dataset
from randfeat._pipeline.fingerprint import file_digest
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.split import load_split


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    file: str,
    test: str | None = None,
    target: str | None,
    task: Task | None,
    seed: int,
    checksums: dict[str, str],
    read: dict[str, Any] | None,
) -> None:
    options = ReadOptions(**read or {})
    held_out = Path(test) if test else None
    split = load_split(Path(file), target, test=held_out, seed=seed, options=options, task=task)
    paths = {"file": file, "test": test}
    if {key: file_digest(Path(path)) for key, path in paths.items() if path} != checksums:
        raise InputError(f"{file} or its test file has changed since this run began.")
    print(*split.notes, sep="\n")
    own_dataset(split).save(outputs[0])
