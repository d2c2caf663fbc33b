"""Predictions as CSV text."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from randfeat._escape import spreadsheet
from randfeat._tabular.models.model import Inputs, TableModel
from randfeat._tabular.reading.table import Array, Column, distinct


def as_csv(
    model: TableModel, inputs: Inputs, kept: Sequence[Column], probabilities: bool
) -> Iterator[str]:
    """The header, then batches of lines: the kept columns, the prediction, the probabilities."""
    classes = model.schema.classes
    ours = ["prediction", *(f"probability_{label}" for label in classes if probabilities)]
    theirs = distinct([*ours, *(column.name for column in kept)])[len(ours) :]
    yield ",".join(_cells([*theirs, *ours])) + "\n"
    labels = _cells(classes)
    carried = [(_cells(column.spellings().to_pylist()), column.codes) for column in kept]
    for rows, x in model.batches(inputs.columns, len(inputs.table)):
        shares = model.probabilities(x) if probabilities else None
        predicted = model.predict(x) if shares is None else shares.argmax(axis=1)
        columns = [cells[codes[rows]] for cells, codes in carried]
        columns.append(labels[predicted] if classes else predicted.astype(str))
        if shares is not None:
            columns += list(shares.astype(np.float32).astype(str).T)
        yield "".join(",".join(line) + "\n" for line in zip(*columns, strict=True))


def _cells(texts: Iterable[str]) -> Array:
    """Each text is escaped once, however many rows hold it."""
    return np.array([_quote(spreadsheet(text)) for text in texts], dtype=object)


def _quote(text: str) -> str:
    """Semicolons and tabs count too, since a spreadsheet may take them for the delimiter."""
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text
