"""A table's rows as a matrix of codes, for a comparison that makes many splits of them.

Each split must learn its own medians, levels and scales from its training rows. So the comparison
gets the rows in a form in which nothing has been learnt yet, with a transformer that encodes them.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.kinds import Typed
from randfeat._tabular.reading.labelled import LabelledTable, load_test
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array


class CodeEncoder(TransformerMixin, BaseEstimator):
    """`Encoder` as a scikit-learn transformer of a matrix of codes.

    Entry (i, j) of that matrix is the position of row i's value in `columns[j].values`.
    """

    def __init__(self, columns: Sequence[Typed], pixels: bool) -> None:
        self.columns = columns
        self.pixels = pixels

    def fit(self, X: Array, y: Any, *, groups: Any = None, times: Any = None) -> Self:
        columns, rows = list(self._columns_of(X).values()), np.arange(len(X))
        self.encoder_ = Encoder.fit(
            columns, rows, y, pixels=self.pixels, groups=groups, times=times
        )
        return self

    def transform(self, X: Array) -> Array:
        return self.encoder_.transform(self._columns_of(X), np.arange(len(X)))

    def _columns_of(self, codes: Array) -> dict[str, Typed]:
        return {c.name: replace(c, codes=codes[:, j]) for j, c in enumerate(self.columns)}


class CodedRows(NamedTuple):
    """The rows as codes, their targets, and the transformer that encodes those codes."""

    x: Array
    y: Array
    encoder: CodeEncoder


def coded_rows(data: LabelledTable, test: Path | None, options: ReadOptions) -> CodedRows:
    """The rows of the training file, followed by those of any test file."""
    parts = [data]
    if test := test or data.test:
        encoder = Encoder.unscaled(list(data.columns.values()), np.arange(len(data.y)))
        parts.append(load_test(test, data.schema, encoder, options))
    x, columns = codes_of(*parts)
    y = np.concatenate([part.y for part in parts])
    return CodedRows(x, y, CodeEncoder(columns, bool(data.schema.image)))


def codes_of(*parts: LabelledTable) -> tuple[Array, list[Typed]]:
    """The matrix of codes for the rows of all the parts, and the columns that explain the codes.

    Only columns that every part has are used. Equal values get equal codes, however they were
    spelt and in whichever part, so two rows are equal exactly when their codes are.
    """
    codes, columns = [], []
    for name in [name for name in parts[0].columns if all(name in p.columns for p in parts)]:
        pieces = [part.columns[name] for part in parts]
        all_values = np.concatenate([piece.values for piece in pieces])
        values, first, position = np.unique(all_values, return_index=True, return_inverse=True)
        position = position.astype(np.min_scalar_type(len(values)))
        ends = np.cumsum([len(piece.values) for piece in pieces])
        of_piece = zip(np.split(position, ends[:-1]), pieces, strict=True)
        codes.append(np.concatenate([own[piece.codes] for own, piece in of_piece]))
        is_missing = np.concatenate([piece.is_missing for piece in pieces])[first]
        columns.append(Typed(name, pieces[0].kind, values, position[:0], is_missing))
    return np.column_stack(codes), columns
