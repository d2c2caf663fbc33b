"""A user's file as training and held-out matrices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from randfeat._seeds import stream
from randfeat._tabular.reading import remarks
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.holdout import held_out, on_test_file
from randfeat._tabular.reading.labelled import LabelledTable, load_test, load_training
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.table import Array


@dataclass(frozen=True)
class EncodedTable:
    x_train: Array
    x_test: Array
    #: Positions in `classes` (int64), or quantities (float64).
    y_train: Array
    y_test: Array
    #: Spelt as in the file. Labels that only a test file has come last. Empty for regression.
    classes: tuple[str, ...]
    task: Task
    #: How the files were read, a sentence each.
    notes: list[str]
    encoder: Encoder
    #: The group and the time of each training row, if the user named such a column.
    groups: Array | None = None
    times: Array | None = None
    #: The group of each held-out row. A row and its copies are one too.
    test_groups: Array | None = None


def load_split(
    path: Path,
    target: str | None,
    *,
    test: Path | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
    task: Task | None = None,
) -> EncodedTable:
    """Read, hold rows out (those of `test`, or else a fifth), and encode."""
    options = options or ReadOptions()
    return split(load_training(path, target, options, task), test, seed, options)


def split(data: LabelledTable, test: Path | None, seed: int, options: ReadOptions) -> EncodedTable:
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
    notes += remarks.on_kept_cells(data.origin, data.columns, encoder)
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
    """The encoder that those training rows give."""
    return Encoder.fit(
        list(data.columns.values()),
        rows,
        pd.Categorical(data.y[rows]) if data.schema.classes else data.y[rows],
        pixels=bool(data.schema.image),
        groups=None if data.groups is None else data.groups[rows],
        times=None if data.times is None else data.times[rows],
    )
