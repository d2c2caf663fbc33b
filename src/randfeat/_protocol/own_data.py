"""A user's table as a data set for the paper's study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._progress import say
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.split import Split, load_split


def read_file(
    file: str,
    target: str | None,
    task: Task | None,
    read: Mapping[str, Any] | None,
    seed: int,
    test: str | None = None,
) -> Dataset:
    """Read a user's file, split it, and encode its columns."""
    split = load_split(
        Path(file),
        target,
        test=Path(test) if test else None,
        seed=seed,
        options=ReadOptions(**read or {}),
        task=task,
    )
    for note in split.notes:
        say(note)
    return own_dataset(split)


def own_dataset(split: Split) -> Dataset:
    """The columns stay as the table's encoder scaled them."""
    if split.task != "classification":
        raise InputError(
            "The paper's study compares classifiers, and this target reads as a quantity. "
            "If its values are classes, give the task as classification; otherwise use "
            "`randfeat compare`."
        )
    return Dataset.of(split.x_train, split.y_train, split.x_test, split.y_test)
