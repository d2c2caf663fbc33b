"""Choosing the rows of a user's file to test on, when there is no separate test file.

The held-out rows should be as new to the model as future rows will be. So they are the latest rows
if there is a time column, and neither a group nor a set of duplicate rows is divided.
"""

import numpy as np

from randfeat._errors import InputError
from randfeat._tabular.reading.coded import codes_of
from randfeat._tabular.reading.labelled import LabelledTable
from randfeat._tabular.reading.table import Array
from randfeat._tabular.reading.wording import counted
from randfeat._validation import splits
from randfeat._validation.duplicates import equal_rows_message, originals, row_hashes, share_seen

#: The share of rows to test on: the customary 80/20 split.
HELD_OUT = 0.2


def held_out(
    data: LabelledTable, rng: np.random.Generator
) -> tuple[Array, Array | None, list[str]]:
    """Choose about a fifth of the rows of `data` as a test set.

    If the user named a column with --time, the latest rows are chosen. If they named one with
    --group, such as a patient ID, rows with the same value stay on the same side of the split. With
    neither, the split is random, but duplicate rows stay on the same side.

    Return a mask of the test rows, an ID for each row that is shared by rows that were kept
    together (None with --time), and messages for the user.
    """
    groups, classes = data.groups, data.y if data.schema.classes else None
    codes, _ = codes_of(data)
    if data.times is not None:
        held = splits.latest(data.times, HELD_OUT)
        notes = [f"Held out the latest {held.sum():,} rows for testing."]
    elif data.groups is not None:
        held = splits.held_out(rng, data.groups, HELD_OUT, classes)
        n_held, n_groups = len(np.unique(data.groups[held])), data.groups.max() + 1
        notes = [f"Held out all the rows of {n_held:,} of the {n_groups:,} groups for testing."]
    else:
        groups = originals(codes.__getitem__, data.y[:, None])
        held = splits.held_out(rng, groups, HELD_OUT, classes)
        count = np.count_nonzero(groups != np.arange(len(groups)))
        notes = []
        if count:
            notes.append(
                f"Found {counted(int(count), 'duplicate row')}; rows that equal another are kept "
                "together, either all for training or all for testing."
            )
    if np.ptp(data.y[~held]) == 0:
        raise InputError(
            "after rows are held out for testing, the training rows all have the same target; "
            "add rows with other targets, or give a separate test file with --test"
        )
    return held, groups, notes + _on_duplicate_rows(codes, data.y, held)


def on_test_file(data: LabelledTable, test: LabelledTable) -> list[str]:
    """Return a warning if many rows of `test` duplicate a row of the training file `data`."""
    y = np.concatenate([data.y, test.y])
    return _on_duplicate_rows(codes_of(data, test)[0], y, np.arange(len(y)) >= len(data.y))


def _on_duplicate_rows(codes: Array, y: Array, held: Array) -> list[str]:
    """Return a warning if many rows in the mask `held` duplicate a training row.

    Two rows are duplicates if both their inputs, given as integer `codes`, and their `y` are equal.
    """
    hashes = row_hashes(codes, y)
    message = equal_rows_message(share_seen(hashes[~held], hashes[held]))
    return [f"warning: {message}"] if message else []
