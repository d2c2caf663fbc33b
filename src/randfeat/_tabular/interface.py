"""The functions through which the replication reads a user's file as a data set for a study.

The replication imports nothing else from `_tabular`. Checking the config needs only `ReadOptions`
and `Task`, so the functions import the reader when they are called, and planning a run does not
wait for it to load.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._progress import say
from randfeat._tabular.reading.options import ReadOptions, Task

if TYPE_CHECKING:
    from randfeat._tabular.reading.coded import CodedRows
    from randfeat._tabular.reading.split import EncodedTable

__all__ = ["ReadOptions", "Task", "classification_dataset", "read_coded_rows", "read_file"]


def read_file(
    file: str,
    target: str | None,
    task: Task | None,
    read: Mapping[str, Any] | None,
    seed: int,
    test: str | None = None,
) -> Dataset:
    """Read a user's file as a classification data set, split and encoded, and print the notes.

    `target` names the column to predict, `task` is detected if it is None, and `read` holds the
    fields of `ReadOptions`. The test rows come from the file `test`, or else are held out with
    `seed`.
    """
    from randfeat._tabular.reading.labelled import load_training
    from randfeat._tabular.reading.split import split

    options, test_file = ReadOptions(**read or {}), Path(test) if test else None
    labelled = load_training(Path(file), target, options, task)
    parts = split(labelled, test_file, seed, options)
    for note in parts.notes:
        say(note)
    return classification_dataset(parts)


def read_coded_rows(
    file: str,
    target: str | None,
    task: Task | None,
    read: Mapping[str, Any] | None,
    test: str | None = None,
) -> "CodedRows":
    """Read a user's table without splitting or scaling it, for a study that does both itself.

    Return a matrix in which each cell is replaced by its index among its column's distinct values,
    the targets, and an unfitted transformer that turns that matrix into a model's inputs. The rows
    of the file `test`, if one is given, follow those of `file`. `target` names the column to
    predict, `task` is detected if it is None, and `read` holds options for reading, such as the
    delimiter.
    """
    from randfeat._tabular.reading.coded import coded_rows
    from randfeat._tabular.reading.labelled import load_training

    options = ReadOptions(**read or {})
    labelled = load_training(Path(file), target, options, task)
    return coded_rows(labelled, Path(test) if test else None, options)


def classification_dataset(parts: "EncodedTable") -> Dataset:
    """Return the training and test arrays in `parts`, read from a user's table, as a `Dataset`.

    The arrays are not scaled further. A regression table raises an InputError, because the
    `Dataset` is for the paper's experiment, which compares classifiers.
    """
    if parts.task != "classification":
        raise InputError(
            "The paper's study compares classifiers, but this file's target was read as numeric. "
            "If its values are classes, set the task to classification; for regression, use "
            "`randfeat compare`."
        )
    return Dataset.of(parts.x_train, parts.y_train, parts.x_test, parts.y_test)
