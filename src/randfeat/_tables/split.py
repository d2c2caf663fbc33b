"""A user's file as training and held-out matrices."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from randfeat._seeds import stream
from randfeat._tables import remarks
from randfeat._tables.encoder import Encoder, Scaled
from randfeat._tables.holdout import copies, held_out
from randfeat._tables.labelled import Labelled, load_test, load_training
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.table import Array
from randfeat._validation.extremes import smooth_clips, wild_targets
from randfeat._validation.fences import Range
from randfeat._validation.problem import Problem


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
    encoder = fit_encoder(data, train_rows)
    notes += remarks.on_inputs(data.columns, encoder, data.unset)
    notes += data.notes_on_values(encoder)
    notes += remarks.on_kept_cells(data.origin, data.columns, encoder)
    notes += remarks.on_leaks(data.columns, data.y, classes=bool(schema.classes))
    other = data
    if test is not None:
        other = load_test(test, schema, encoder, options)
        test_rows, whole = np.arange(len(other.y)), other.groups
        notes += _on_test(data, other, encoder)
    return Split(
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


def fit_encoder(data: Labelled, rows: Array) -> Encoder:
    """The encoder that these training rows give. Their targets decide which columns it clips."""
    unclipped = _encoder(data, rows, smooth=None)
    offered = {
        span.start: each.name
        for each, span in unclipped.spans()
        if isinstance(each, Scaled)
        and not (each.is_flag or data.schema.image)
        and Range.smooth(data.columns[each.name].known(rows))
    }
    if not offered:
        return _encoder(data, rows, smooth=())
    groups = data.groups if data.times is None else data.times
    x, y = unclipped.transform(data.columns, rows), data.y[rows]
    held = None if groups is None else groups[rows], data.times is not None
    problem = Problem.plain(x, y, len(data.schema.classes), *held)
    if not data.schema.classes:
        _, left_out = wild_targets(problem, x, problem.targets)
        problem = problem[np.flatnonzero(~left_out[:, 0])]
    return _encoder(data, rows, smooth={offered[j] for j in smooth_clips(problem, offered)})


def unclipped_rows(data: Labelled, test: Path | None, options: ReadOptions) -> tuple[Array, Array]:
    """The inputs and targets of the file, and then of any test file, for one who splits anew."""
    encoder, parts = _encoder(data, np.arange(len(data.y)), smooth=None), [data]
    if test := test or data.test:
        parts.append(load_test(test, data.schema, encoder, options))
    x = np.vstack([encoder.transform(part.columns, np.arange(len(part.y))) for part in parts])
    return x, np.concatenate([part.y for part in parts])


def _encoder(data: Labelled, rows: Array, smooth: Collection[str] | None) -> Encoder:
    columns = list(data.columns.values())
    return Encoder.fit(columns, rows, pixels=bool(data.schema.image), smooth=smooth)


def _on_test(data: Labelled, test: Labelled, encoder: Encoder) -> list[str]:
    notes = test.origin.notes + test.notes_on_values(encoder)
    share = np.mean(copies(data, test)[len(data.y) :] < len(data.y))
    if share >= 0.01:
        notes.append(
            f"warning: {share:.0%} of the test rows are copies of training rows, "
            "so the score is too good."
        )
    return notes
