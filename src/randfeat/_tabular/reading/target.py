"""Parsing the target column: finding missing targets, detecting the task, and listing the classes.

The functions named `…_like` read a test file consistently with the training file's classes.
"""

import re
from collections import Counter

import numpy as np

from randfeat._errors import InputError
from randfeat._tabular.reading.cells import CellParser, readable
from randfeat._tabular.reading.kinds import as_numbers, words_among_numbers
from randfeat._tabular.reading.levels import (
    is_true_or_false,
    loose_key,
    match_levels,
    tidy,
    truth_key,
)
from randfeat._tabular.reading.limits import require_within
from randfeat._tabular.reading.missing import CERTAIN, LIKELY, is_na_code
from randfeat._tabular.reading.options import Task
from randfeat._tabular.reading.table import Array, Column
from randfeat._tabular.reading.wording import counted, listed, quoted
from randfeat._validation.task import MOST_NUMBERED_CLASSES, holds_classes


def unlabelled(cells: CellParser, column: Column) -> Array:
    """Return a mask of the distinct values in the target `column` that stand for a missing target.

    Blanks and spreadsheet errors always do. "NA" and the like do if the other values are numbers or
    true/false. Among text labels, "NA" is a class if it is at least half as frequent as the average
    label, or stands beside codes such as "EU". Words such as "none" are missing only among over 20
    distinct numbers. `cells` is the parser of the table that holds `column`.
    """
    certain = cells.missing_mask(column, CERTAIN)
    possible = cells.missing_mask(column)
    if (possible == certain).all():
        return certain
    texts = np.array(column.texts().to_pylist(), dtype=object)
    others = texts[~possible]
    if len(others) < 2:
        return certain
    if as_numbers(cells, column) is not None and len(others) > MOST_NUMBERED_CLASSES:
        return possible
    likely = cells.missing_mask(column, LIKELY)
    if as_numbers(cells, column) is not None or is_true_or_false(others.tolist()):
        return likely
    # Among words, NA is a label beside codes such as EU, or if half as common as the average label.
    counts = column.counts()
    label = is_na_code(column) | (counts >= 0.5 * counts[~possible].mean())
    return certain | (likely & ~label)


def unlabelled_like(cells: CellParser, column: Column, classes: tuple[str, ...]) -> Array:
    """Return a mask of the distinct values in a test file's target `column` that mean "missing".

    These are blanks and texts such as "NA", unless they match one of `classes`, the training file's
    class labels. `classes` is empty for regression. `cells` is the parser of the table that holds
    `column`.
    """
    if not classes:
        return cells.missing_mask(column)
    looks_missing = cells.missing_mask(column, LIKELY)
    return looks_missing & (match_levels(column.texts().to_pylist(), classes) < 0)


def infer_task(cells: CellParser, column: Column) -> tuple[Task, str]:
    """Decide from the target column whether the task is classification or regression.

    Return the task and a phrase that gives the user the reason, such as "has two values".
    """
    readings = as_numbers(cells, column)
    if readings is None or not readable(readings).any() or column.name in cells.table.categorical:
        return "classification", "holds labels"
    if len(column.values) <= 2:
        return "classification", "has two values"
    if len(column.values) <= MOST_NUMBERED_CLASSES and (~readable(readings)).any():
        return "classification", "holds labels"
    values = np.unique(cells.numbers(column, readings))
    numbered = cells.table.image and np.array_equal(values, np.arange(len(values)))
    most = len(values) if numbered else MOST_NUMBERED_CLASSES  # CIFAR-100's classes are 0 to 99
    if holds_classes(values, len(column.codes), most):
        return "classification", f"holds only {len(values)} different whole numbers"
    return "regression", f"holds {len(values):,} different numbers"


def numeric_values(cells: CellParser, column: Column) -> Array:
    """Parse the target column for regression, and return one number for each row."""
    readings = cells.number_readings(column)
    if (words := ~readable(readings)).any():
        problem = "is not a number, which regression needs; correct it or pass it to --missing"
        raise cells.table.fault(column, words, problem)
    values = cells.numbers(column, readings)
    if (huge := np.abs(values) > 1e30).any():
        raise cells.table.fault(
            column, huge, "is too large a target; divide the column by a power of ten"
        )
    return values[column.codes]


def labels(cells: CellParser, column: Column, notes: list[str]) -> tuple[tuple[str, ...], Array]:
    """Parse the target column for classification. Return the classes and each row's class index.

    The classes are spelt as in the file. Numbers come first, in numeric order, and then words.
    Messages for the user are appended to `notes`.
    """
    texts = column.texts().to_pylist()
    values = np.fmin.reduce(list(cells.number_readings(column).values()))
    if np.isinf(values).any() and not np.isnan(values).any():
        raise cells.table.fault(column, np.isinf(values), "is infinite; correct it or empty it")
    # Among whole numbers, 1, +1 and 1.0 are one class. Codes such as 01 and 1.10 are not numbers.
    whole = all(re.fullmatch(r"[-+]?(0|[1-9]\d*)([.,]0{1,2})?", text) for text in texts)
    if whole:
        key = loose_key
    elif is_true_or_false(texts):
        key = truth_key
    else:
        key = tidy
    spelling: dict[str, str] = {}
    for i in np.argsort(-column.counts(), kind="stable"):
        spelling.setdefault(key(texts[i]), texts[i])
    order = dict(zip(texts, np.nan_to_num(values, nan=np.inf), strict=True))
    classes = tuple(sorted(spelling.values(), key=lambda text: (order[text], text)))
    where = f"the target {quoted(column.name)} in {cells.table.source}"
    if words := words_among_numbers(cells, column):
        words = (
            f"is mostly numbers, but has {words}, so it is read as classes; "
            "for regression, correct those cells or pass them to --missing"
        )
        notes.append(f"warning: the target {quoted(column.name)} {words}.")
    if len(classes) == 1:
        raise InputError(f"{where} has only one class, {quoted(classes[0])}; two are needed")
    if len(classes) > len(column.codes) / 2:
        advice = f"it {words}" if words else "check that --target names the right column"
        raise InputError(
            f"{where} has {len(classes):,} classes in {counted(len(column.codes), 'row')}, "
            f"which is too few rows per class to learn from; {advice}"
        )
    require_within(where, classes=len(classes))
    if key is truth_key and (others := sorted({*texts} - {*classes})):
        notes.append(f"Read {listed(others)} as other spellings of the classes {listed(classes)}.")
    alike = Counter(map(loose_key, classes))
    if twins := [label for label in classes if alike[loose_key(label)] > 1]:
        notes.append(
            f"Labels that look alike are kept as different classes: {listed(twins)}; "
            "if they are one class, spell them identically."
        )
    if like_missing := [label for label in classes if label.lower() in LIKELY]:
        notes.append(
            f"The label {listed(like_missing)} is read as a class; "
            "if it means a missing target, pass it to --missing."
        )
    positions = {key(label): position for position, label in enumerate(classes)}
    return classes, np.array([positions[key(text)] for text in texts])[column.codes]


def labels_like(
    cells: CellParser, column: Column, classes: tuple[str, ...], notes: list[str]
) -> tuple[tuple[str, ...], Array]:
    """Parse a test file's target column. Return all the classes and each row's class index.

    The training `classes` keep their indices, and labels that training never saw follow them.
    Messages for the user are appended to `notes`.
    """
    texts = column.texts().to_pylist()
    positions = match_levels(texts, classes)
    if (positions < 0).all():
        problem = (
            f"is none of the training labels ({listed(classes)}), nor is any other value in this "
            "column; spell the labels as in the training file"
        )
        raise cells.table.fault(column, positions < 0, problem)
    source = cells.table.source
    pairs = list(zip(texts, positions, strict=True))
    if respelt := {text: classes[i] for text, i in pairs if i >= 0 and text != classes[i]}:
        notes.append(
            f"{source}: read the labels {listed(respelt)} as the training file's "
            f"{listed(respelt.values())}."
        )
    if unseen := sorted({text for text, i in pairs if i < 0}):
        rows = counted(int(column.counts()[positions < 0].sum()), "row")
        notes.append(
            f"{source}: {rows} with a label unseen in training ({listed(unseen)}), "
            "which the model can never predict."
        )
    classes += tuple(unseen)
    return classes, np.where(positions < 0, match_levels(texts, classes), positions)[column.codes]
