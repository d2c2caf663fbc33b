"""Which rows to hold out, so that their score is the score on new rows."""

import numpy as np

from randfeat._errors import InputError
from randfeat._tabular.reading.coded import codes_of
from randfeat._tabular.reading.labelled import LabelledTable
from randfeat._tabular.reading.table import Array
from randfeat._validation import splits
from randfeat._validation.duplicates import equal_rows_message, originals, row_hashes, share_seen

HELD_OUT = 0.2


def held_out(
    data: LabelledTable, rng: np.random.Generator
) -> tuple[Array, Array | None, list[str]]:
    """Whether each row is held out, the groups that were kept whole, and notes on the choice."""
    groups, classes = data.groups, data.y if data.schema.classes else None
    codes, _ = codes_of(data)
    if data.times is not None:
        held = splits.latest(data.times, HELD_OUT)
        notes = [f"Held out the latest {held.sum():,} rows."]
    elif data.groups is not None:
        held = splits.held_out(rng, data.groups, HELD_OUT, classes)
        sizes = len(np.unique(data.groups[held])), data.groups.max() + 1
        notes = ["Held out {:,} of {:,} groups whole.".format(*sizes)]
    else:
        groups = originals(codes.__getitem__, data.y[:, None])
        held = splits.held_out(rng, groups, HELD_OUT, classes)
        count = np.count_nonzero(groups != np.arange(len(groups)))
        notes = [f"Rows that equal another ({count:,}) are held out only with it."] if count else []
    if np.ptp(data.y[~held]) == 0:
        raise InputError("the rows that are not held out all have the same target; pass --test")
    return held, groups, notes + _on_equal_rows(codes, data.y, held)


def on_test_file(data: LabelledTable, test: LabelledTable) -> list[str]:
    """A warning if many rows of a test file equal a row of the training file."""
    y = np.concatenate([data.y, test.y])
    return _on_equal_rows(codes_of(data, test)[0], y, np.arange(len(y)) >= len(data.y))


def _on_equal_rows(codes: Array, y: Array, held: Array) -> list[str]:
    hashes = row_hashes(codes, y)
    message = equal_rows_message(share_seen(hashes[~held], hashes[held]))
    return [f"warning: {message}"] if message else []
