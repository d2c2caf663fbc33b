"""Formats a model's predictions as the CSV text that `randfeat predict` writes."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from randfeat._escape import spreadsheet
from randfeat._tabular.models.model import ParsedTable, TableModel
from randfeat._tabular.reading.table import Array, Column, distinct


def as_csv(
    model: TableModel, inputs: ParsedTable, kept: Sequence[Column], probabilities: bool
) -> Iterator[str]:
    """Yield the predictions of `model` for `inputs` as CSV: the header, then batches of lines.

    Each line has the input columns in `kept`, then the prediction and, if `probabilities` is true,
    the probability of each class. A kept column is renamed if its name clashes with an added one.
    """
    classes = model.schema.classes
    added_names = ["prediction"]
    if probabilities:
        added_names += [f"probability_{label}" for label in classes]
    # The added names go first here, so that a clash renames the user's column.
    kept_names = distinct([*added_names, *(column.name for column in kept)])[len(added_names) :]
    yield ",".join(_cells([*kept_names, *added_names])) + "\n"
    labels = _cells(classes)
    carried = [(_cells(column.spellings().to_pylist()), column.codes) for column in kept]
    for rows, x in model.batches(inputs.columns, len(inputs.table)):
        proba = model.probabilities(x) if probabilities else None
        predicted = model.predict(x) if proba is None else proba.argmax(axis=1)
        columns = [cells[codes[rows]] for cells, codes in carried]
        columns.append(labels[predicted] if classes else predicted.astype(str))
        if proba is not None:
            columns += list(proba.astype(np.float32).astype(str).T)
        yield "".join(",".join(line) + "\n" for line in zip(*columns, strict=True))


def _cells(texts: Iterable[str]) -> Array:
    """Escape each of `texts` for use as a cell of a CSV file, and return them as an array.

    A text is put in quotes where CSV needs that, and is made safe to open in a spreadsheet.
    """
    return np.array([_quote(spreadsheet(text)) for text in texts], dtype=object)


def _quote(text: str) -> str:
    """Put `text` in CSV quotes if it holds a comma, a quote, a line break, a semicolon or a tab.

    The last two count because a spreadsheet may take them for the delimiter.
    """
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text
