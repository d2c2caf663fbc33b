"""A user's table as a data set for the paper's study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._progress import say
from randfeat._tables.coded import CodedRows, coded_rows
from randfeat._tables.labelled import load_training
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.split import Split, split


def read_file(
    file: str,
    target: str | None,
    task: Task | None,
    read: Mapping[str, Any] | None,
    seed: int,
    test: str | None = None,
) -> Dataset:
    """Read a user's file, split it, and encode its columns."""
    options, test_file = ReadOptions(**read or {}), Path(test) if test else None
    labelled = load_training(Path(file), target, options, task)
    parts = split(labelled, test_file, seed, options)
    for note in parts.notes:
        say(note)
    return own_dataset(parts)


def read_coded_rows(
    file: str,
    target: str | None,
    task: Task | None,
    read: Mapping[str, Any] | None,
    test: str | None = None,
) -> CodedRows:
    """Read all rows of a user's files, for a study that splits and encodes them itself."""
    options = ReadOptions(**read or {})
    labelled = load_training(Path(file), target, options, task)
    return coded_rows(labelled, Path(test) if test else None, options)


def own_dataset(parts: Split) -> Dataset:
    """The columns stay as the table's encoder scaled them."""
    if parts.task != "classification":
        raise InputError(
            "The paper's study compares classifiers, and this target reads as a quantity. "
            "If its values are classes, give the task as classification; otherwise use "
            "`randfeat compare`."
        )
    return Dataset.of(parts.x_train, parts.y_train, parts.x_test, parts.y_test)
