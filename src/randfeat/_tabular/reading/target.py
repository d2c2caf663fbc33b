"""The column to predict: which rows have a value, what the task is, and the labels."""

import re
from collections import Counter

import numpy as np

from randfeat._errors import InputError
from randfeat._tabular.reading.cells import Cells, readable
from randfeat._tabular.reading.kinds import as_numbers, words_among_numbers
from randfeat._tabular.reading.levels import is_true_or_false, loose, match_levels, tidy, truth
from randfeat._tabular.reading.limits import require_within
from randfeat._tabular.reading.missing import CERTAIN, LIKELY, is_na_code
from randfeat._tabular.reading.options import Task
from randfeat._tabular.reading.table import Array, Column
from randfeat._tabular.reading.wording import counted, listed, quoted
from randfeat._validation.task import MOST_NUMBERED_CLASSES, holds_classes


def unlabelled(cells: Cells, column: Column) -> Array:
    """Which distinct values mean that the row has no target."""
    certain = cells.is_missing(column, CERTAIN)
    possible = cells.is_missing(column)
    if (possible == certain).all():
        return certain
    texts = np.array(column.texts().to_pylist(), dtype=object)
    others = texts[~possible]
    if len(others) < 2:
        return certain
    if as_numbers(cells, column) is not None and len(others) > MOST_NUMBERED_CLASSES:
        return possible
    likely = cells.is_missing(column, LIKELY)
    if as_numbers(cells, column) is not None or is_true_or_false(others.tolist()):
        return likely
    # Among words, NA is a label if it has company such as EU, or is as common as labels are.
    counts = column.counts()
    label = is_na_code(column) | (counts >= 0.5 * counts[~possible].mean())
    return certain | (likely & ~label)


def unlabelled_like(cells: Cells, column: Column, classes: tuple[str, ...]) -> Array:
    """The same for a test file, in which the training file's labels stay labels."""
    if not classes:
        return cells.is_missing(column)
    return cells.is_missing(column, LIKELY) & (
        match_levels(column.texts().to_pylist(), classes) < 0
    )


def infer_task(cells: Cells, column: Column) -> tuple[Task, str]:
    """The task, and the reason for it."""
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


def quantities(cells: Cells, column: Column) -> Array:
    readings = cells.number_readings(column)
    if (words := ~readable(readings)).any():
        problem = "is not a number, which regression needs; correct it or pass it to --missing"
        raise cells.table.fault(column, words, problem)
    values = cells.numbers(column, readings)
    if (huge := np.abs(values) > 1e30).any():
        raise cells.table.fault(column, huge, "is too large; rescale the target")
    return values[column.codes]


def labels(cells: Cells, column: Column, notes: list[str]) -> tuple[tuple[str, ...], Array]:
    """The classes as spelt, numbers in their order before words, and each row's class."""
    texts = column.texts().to_pylist()
    values = np.fmin.reduce(list(cells.number_readings(column).values()))
    if np.isinf(values).any() and not np.isnan(values).any():
        raise cells.table.fault(column, np.isinf(values), "is infinite; correct it or empty it")
    # Among whole numbers, 1, +1 and 1.0 are one class. Codes such as 01 and 1.10 are not numbers.
    whole = all(re.fullmatch(r"[-+]?(0|[1-9]\d*)([.,]0{1,2})?", text) for text in texts)
    key = loose if whole else truth if is_true_or_false(texts) else tidy
    spelling: dict[str, str] = {}
    for i in np.argsort(-column.counts(), kind="stable"):
        spelling.setdefault(key(texts[i]), texts[i])
    order = dict(zip(texts, np.nan_to_num(values, nan=np.inf), strict=True))
    classes = tuple(sorted(spelling.values(), key=lambda text: (order[text], text)))
    where = f"{quoted(column.name)} in {cells.table.source}"
    if words := words_among_numbers(cells, column):
        words = f"is mostly numbers, but has {words}; for regression, correct such cells or pass "
        words += "them to --missing"
        notes.append(f"warning: {quoted(column.name)} {words}.")
    if len(classes) == 1:
        raise InputError(f"{where} has only one class, {quoted(classes[0])}; two are needed")
    if len(classes) > len(column.codes) / 2:
        raise InputError(
            f"{where} has {len(classes):,} classes in {counted(len(column.codes), 'row')}, too few "
            f"rows a class to learn from; {f'it {words}' if words else 'is it the right target?'}"
        )
    require_within(where, classes=len(classes))
    if key is truth and (others := sorted({*texts} - {*classes})):
        notes.append(f"Took {listed(others)} for other spellings of {listed(classes)}.")
    alike = Counter(map(loose, classes))
    if twins := [label for label in classes if alike[loose(label)] > 1]:
        notes.append(f"Labels that look alike are kept as different classes: {listed(twins)}.")
    if gap_like := [label for label in classes if label.lower() in LIKELY]:
        notes.append(
            f"{listed(gap_like)} is taken as a class; if it is none, pass it to --missing."
        )
    positions = {key(label): position for position, label in enumerate(classes)}
    return classes, np.array([positions[key(text)] for text in texts])[column.codes]


def labels_like(
    cells: Cells, column: Column, classes: tuple[str, ...], notes: list[str]
) -> tuple[tuple[str, ...], Array]:
    """A test file's labels. Those that training never saw follow the known classes."""
    texts = column.texts().to_pylist()
    positions = match_levels(texts, classes)
    if (positions < 0).all():
        problem = f"is none of the training labels ({listed(classes)}), nor is any other"
        raise cells.table.fault(column, positions < 0, problem)
    source = cells.table.source
    pairs = list(zip(texts, positions, strict=True))
    if respelt := {text: classes[i] for text, i in pairs if i >= 0 and text != classes[i]}:
        notes.append(f"{source}: took {listed(respelt)} for {listed(respelt.values())}.")
    if unseen := sorted({text for text, i in pairs if i < 0}):
        rows = counted(int(column.counts()[positions < 0].sum()), "row")
        notes.append(f"{source}: {rows} with a label unseen in training ({listed(unseen)}).")
    classes += tuple(unseen)
    return classes, np.where(positions < 0, match_levels(texts, classes), positions)[column.codes]
