"""A table's rows as a matrix of integer codes, for a comparison that splits them many times.

A code is the position of a row's value among the distinct values of its column. Each split must
learn its medians, levels and scales from its training rows alone. So the comparison gets the codes,
in which nothing has been learnt yet, and a transformer that it fits on each split.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.kinds import TypedColumn
from randfeat._tabular.reading.labelled import LabelledTable, load_test
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array


class CodeEncoder(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that imputes, scales and one-hot encodes a table's columns.

    It wraps `Encoder`. Its input X holds integer codes: entry (i, j) is the position of row i's
    value in `columns[j].values`. If `pixels` is true, all numeric columns share one scale.
    """

    def __init__(self, columns: Sequence[TypedColumn], pixels: bool) -> None:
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

    def _columns_of(self, codes: Array) -> dict[str, TypedColumn]:
        return {c.name: replace(c, codes=codes[:, j]) for j, c in enumerate(self.columns)}


class CodedRows(NamedTuple):
    """A table's rows before any preprocessing has been fitted to them.

    `x[i, j]` is the position of row i's value among the distinct values of column j, `y` holds the
    targets, and `encoder` is an unfitted transformer that turns `x` into a model's inputs.
    """

    x: Array
    y: Array
    encoder: CodeEncoder


def coded_rows(data: LabelledTable, test: Path | None, options: ReadOptions) -> CodedRows:
    """Return the rows of the training table `data` and of any test file, before preprocessing.

    The result holds a matrix in which each cell is replaced by its index among its column's
    distinct values, the targets, and an unfitted transformer that turns that matrix into a model's
    inputs. The training rows come first. `test` is the test file's path, and `options` say how to
    read it. If `test` is None, the test arrays of an .npz training file are used, if it has any.
    """
    parts = [data]
    if test := test or data.test:
        encoder = Encoder.unscaled(list(data.columns.values()), np.arange(len(data.y)))
        parts.append(load_test(test, data.schema, encoder, options))
    x, columns = codes_of(*parts)
    y = np.concatenate([part.y for part in parts])
    return CodedRows(x, y, CodeEncoder(columns, bool(data.schema.image)))


def codes_of(*parts: LabelledTable) -> tuple[Array, list[TypedColumn]]:
    """Stack the tables' rows as a matrix of integer codes, and return it with its columns.

    Entry (i, j) is the position of row i's value in `columns[j].values`. Only columns that every
    table has are used. Equal values get equal codes, however they were spelt and in whichever
    table, so two rows are duplicates exactly when their codes are equal.
    """
    codes, columns = [], []
    for name in [name for name in parts[0].columns if all(name in p.columns for p in parts)]:
        pieces = [part.columns[name] for part in parts]
        all_values = np.concatenate([piece.values for piece in pieces])
        values, first, position = np.unique(all_values, return_index=True, return_inverse=True)
        position = position.astype(np.min_scalar_type(len(values)))
        ends = np.cumsum([len(piece.values) for piece in pieces])
        recodings = zip(np.split(position, ends[:-1]), pieces, strict=True)
        codes.append(np.concatenate([new_codes[piece.codes] for new_codes, piece in recodings]))
        is_missing = np.concatenate([piece.is_missing for piece in pieces])[first]
        columns.append(TypedColumn(name, pieces[0].kind, values, position[:0], is_missing))
    return np.column_stack(codes), columns
