"""A user's file as training and held-out matrices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from randfeat._seeds import stream
from randfeat._tables.encoder import Encoder
from randfeat._tables.labelled import Labelled, describe, load_test, load_training
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.table import Array

HELD_OUT = 0.2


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
    if test is None:
        held = _held_out(data, stream(seed, "held-out rows"))
        train_rows, test_rows = rows[~held], rows[held]
    else:
        train_rows = rows
    encoder = Encoder.fit(list(data.columns.values()), train_rows, pixels=bool(data.schema.image))
    notes = data.notes + describe(data.columns, encoder)
    other = data
    if test is not None:
        other = load_test(test, data.schema, encoder, options)
        test_rows = np.arange(len(other.y))
        notes += other.notes
    return Split(
        x_train=encoder.transform(data.columns, train_rows),
        x_test=encoder.transform(other.columns, test_rows),
        y_train=data.y[train_rows],
        y_test=other.y[test_rows],
        classes=other.schema.classes,
        task=data.schema.task,
        notes=notes,
    )


def _held_out(data: Labelled, rng: np.random.Generator) -> Array:
    """A fifth of each class. Unlike scikit-learn's splitter, this allows a class of one row."""
    order = rng.permutation(len(data.y))
    groups = data.y[order] if data.schema.classes else np.zeros(len(order), dtype=int)
    order = order[np.argsort(groups, kind="stable")]
    counts = np.bincount(groups)
    # Rounding the running total spreads the remainders, so that small classes take turns.
    quotas = np.diff(np.round(np.cumsum(counts * (counts > 1)) * HELD_OUT), prepend=0).astype(int)
    held = np.zeros(len(order), dtype=bool)
    for start, quota in zip(np.cumsum(counts) - counts, quotas, strict=True):
        held[order[start : start + quota]] = True
    return held
