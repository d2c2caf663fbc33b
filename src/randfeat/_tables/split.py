"""A user's file as training and held-out matrices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from randfeat._extremes import Range
from randfeat._seeds import stream
from randfeat._tables import remarks
from randfeat._tables.encoder import Encoder
from randfeat._tables.holdout import copies, held_out
from randfeat._tables.labelled import Labelled, load_test, load_training
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.table import Array


@dataclass(frozen=True)
class Split:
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
) -> Split:
    """Read, hold rows out (those of `test`, or else a fifth), and encode."""
    options = options or ReadOptions()
    return split(load_training(path, target, options, task), test, seed, options)


def split(data: Labelled, test: Path | None, seed: int, options: ReadOptions) -> Split:
    rows, test = np.arange(len(data.y)), test or data.test
    schema, notes = data.schema, list(data.origin.notes)
    held, whole = np.zeros(len(rows), dtype=bool), None
    if test is None:
        held, whole, how = held_out(data, stream(seed, "held-out rows"))
        notes += how
    train_rows, test_rows = rows[~held], rows[held]
    encoder, y_train, usual = fit_encoder(data, train_rows)
    notes += remarks.on_inputs(data.columns, encoder, data.unset)
    notes += remarks.on_cells(data.origin, data.columns, encoder)
    notes += remarks.on_codes(data.origin, data.columns, data.quantities)
    notes += remarks.on_leaks(data.columns, data.y, classes=bool(schema.classes))
    if usual:
        notes += remarks.on_quantities(data.origin, schema.target, data.y, usual)
    other = data
    if test is not None:
        other = load_test(test, schema, encoder, options)
        test_rows, whole = np.arange(len(other.y)), other.groups
        notes += _on_test(data, other, encoder, usual)
    return Split(
        x_train=encoder.transform(data.columns, train_rows),
        x_test=encoder.transform(other.columns, test_rows),
        y_train=y_train,
        y_test=other.y[test_rows],
        classes=other.schema.classes,
        task=schema.task,
        notes=notes,
        encoder=encoder,
        test_groups=None if whole is None else whole[test_rows],
        groups=None if data.groups is None else data.groups[train_rows],
        times=None if data.times is None else data.times[train_rows],
    )


def fit_encoder(data: Labelled, rows: Array) -> tuple[Encoder, Array, Range | None]:
    """What these training rows give: the encoder, the targets, and the range of quantities."""
    encoder = Encoder.fit(list(data.columns.values()), rows, pixels=bool(data.schema.image))
    return encoder, data.y[rows], None if data.schema.classes else Range.of(data.y[rows])


def _on_test(data: Labelled, test: Labelled, encoder: Encoder, usual: Range | None) -> list[str]:
    notes = test.origin.notes + remarks.on_cells(test.origin, test.columns, encoder)
    if usual:
        notes += remarks.on_quantities(test.origin, data.schema.target, test.y, usual)
    share = np.mean(copies(data, test)[len(data.y) :] < len(data.y))
    if share >= 0.01:
        notes.append(
            f"warning: {share:.0%} of the test rows are copies of training rows, "
            "so the score is too good."
        )
    return notes
