"""The last step of reading: dividing a loaded table into encoded training and test matrices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from randfeat._seeds import stream
from randfeat._tabular.reading import remarks
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.holdout import held_out, on_test_file
from randfeat._tabular.reading.labelled import LabelledTable, load_test
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.table import Array


@dataclass(frozen=True)
class EncodedTable:
    """A user's table as training and test matrices, ready for a model."""

    x_train: Array
    x_test: Array
    #: Positions in `classes` (int64), or numeric targets (float64).
    y_train: Array
    y_test: Array
    #: The labels as spelt in the file, with those of only the test file last. Empty for regression.
    classes: tuple[str, ...]
    task: Task
    #: Notes and warnings for the user on how the files were read.
    notes: list[str]
    encoder: Encoder
    #: The group and the time of each training row, if the user named such a column.
    groups: Array | None = None
    times: Array | None = None
    #: The group of each held-out row. A row and its duplicates count as a group too.
    test_groups: Array | None = None


def split(data: LabelledTable, test: Path | None, seed: int, options: ReadOptions) -> EncodedTable:
    """Divide `data` into training and test rows, and encode both with the training statistics.

    The test rows come from the file `test`, which is read with `options`, or else from the test
    part of an .npz file. With neither, about a fifth of the rows are held out, chosen with `seed`.
    """
    rows, test = np.arange(len(data.y)), test or data.test
    schema, notes = data.schema, list(data.origin.notes)
    held, whole = np.zeros(len(rows), dtype=bool), None
    if test is None:
        held, whole, how = held_out(data, stream(seed, "held-out rows"))
        notes += how
    train_rows, test_rows = rows[~held], rows[held]
    encoder = fit_encoder(data, train_rows)
    notes += remarks.on_inputs(data.columns, encoder, data.unset)
    notes += data.notes_on_values(encoder)
    notes += remarks.on_unclipped_outliers(data.origin, data.columns, encoder)
    notes += remarks.on_leaks(data.columns, data.y, classes=bool(schema.classes))
    other = data
    if test is not None:
        other = load_test(test, schema, encoder, options)
        test_rows, whole = np.arange(len(other.y)), other.groups
        notes += other.origin.notes + other.notes_on_values(encoder) + on_test_file(data, other)
    return EncodedTable(
        x_train=encoder.transform(data.columns, train_rows),
        x_test=encoder.transform(other.columns, test_rows),
        y_train=data.y[train_rows],
        y_test=other.y[test_rows],
        classes=other.schema.classes,
        task=schema.task,
        notes=notes,
        encoder=encoder,
        test_groups=None if whole is None else whole[test_rows],
        groups=None if data.groups is None else data.groups[train_rows],
        times=None if data.times is None else data.times[train_rows],
    )


def fit_encoder(data: LabelledTable, rows: Array) -> Encoder:
    """Fit the imputation, scaling and one-hot encoding to the given training `rows` of `data`."""
    return Encoder.fit(
        list(data.columns.values()),
        rows,
        pd.Categorical(data.y[rows]) if data.schema.classes else data.y[rows],
        pixels=bool(data.schema.image),
        groups=None if data.groups is None else data.groups[rows],
        times=None if data.times is None else data.times[rows],
    )
