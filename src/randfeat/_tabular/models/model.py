"""`TableModel`, which takes a user's table from its cells to predictions.

`fitting` makes such a model, and `storage` saves and loads it.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from randfeat._auto.model import EXTRAPOLATION_ADVICE, ExtrapolationWarning
from randfeat._core.design import Rows
from randfeat._estimators.state import Model
from randfeat._progress import listening, track
from randfeat._tabular.models.scale import TargetScale
from randfeat._tabular.reading.cells import CellParser
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.kinds import TypedColumn
from randfeat._tabular.reading.matching import find_columns
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.remarks import on_input_values
from randfeat._tabular.reading.schema import Schema, parse_like
from randfeat._tabular.reading.table import Array, Table
from randfeat._tabular.reading.wording import counted, listed
from randfeat._validation.outliers import OutlierWarning

#: The most values in a batch of encoded rows: a round number that bounds the memory.
_VALUES_PER_BATCH = 1 << 23
#: The most rows that are checked against the training range: a round number that bounds the time.
_ROWS_CHECKED = 2000


@dataclass(frozen=True)
class ParsedTable:
    """A user's table that has been read so that a model can predict for its rows.

    `table` holds all of the file's cells as they were read. `columns` holds the columns that the
    model needs, by name, parsed as numbers, dates or categories.
    """

    table: Table
    columns: dict[str, TypedColumn]


@dataclass(frozen=True)
class TableModel:
    """A fitted estimator, together with everything needed to apply it to a user's table.

    `schema` records the training file's columns, target and format. `encoder` turns parsed columns
    into the numeric matrix that `estimator` takes. `scale` turns the estimator's outputs into the
    target's units.
    """

    schema: Schema
    encoder: Encoder
    #: A classifier's classes are positions in `schema.classes`.
    estimator: Model
    scale: TargetScale = field(default_factory=TargetScale)

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def read(self, path: Path, options: ReadOptions, *, skip_empty: bool = False) -> ParsedTable:
        """Read the file at `path` with `options`, and parse the columns that the model needs.

        Rows with no filled cell are kept, so that predictions line up with the file, unless
        `skip_empty` is true. Either way, a note on the returned table counts them.
        """
        cells = self.schema.read(path, options, self.encoder, "prediction")
        table = cells.table
        if (empty := table.empty_rows()).any():
            rows = _counted(table, empty, "empty row")
            if skip_empty:
                table.notes.append(f"{table.source}: skipped {rows}.")
                cells = replace(cells, table=table.take(np.flatnonzero(~empty)))
            else:
                advice = "--skip-empty-rows leaves them out"
                table.notes.append(f"{table.source}: predicted for {rows} too; {advice}.")
        return self.inputs(cells)

    def inputs(self, cells: CellParser) -> ParsedTable:
        """Find the model's input columns in a new table, and parse them as the training file's
        were.

        `cells` is the parser that holds the new table. Return that table together with the parsed
        columns. Anything that the user should check, such as missing values or unseen categories,
        is appended to the table's list of messages, `notes`.
        """
        found = find_columns(self.schema, cells, self.encoder)
        columns = parse_like(cells, found, self.encoder)
        table = cells.table
        table.notes.extend(on_input_values(table, columns, self.encoder))
        # Find rows that hold text but no usable input, such as dashes in a row of units.
        # With a single input that is an ordinary missing value, which has its note already.
        unfilled = ~table.empty_rows() & (len(columns) > 1)
        for column in columns.values():
            unfilled &= column.is_missing[column.codes]
        if unfilled.any():
            rows = _counted(table, unfilled, "row")
            table.notes.append(
                f"{table.source}: predicted for {rows} with every input missing; "
                "check that such rows are data."
            )
        table.notes.extend(self.notes_on_range(table.source, columns, len(table)))
        return ParsedTable(table, columns)

    def notes_on_range(
        self, source: str, columns: Mapping[str, TypedColumn], n_rows: int
    ) -> list[str]:
        """Return a warning if many rows lie outside a column's training range, or else [].

        It applies only to a model with `features="auto"`, which extrapolates linearly there.
        `columns` are the parsed columns of a table with `n_rows` rows, and `source` is the table's
        name for the message.
        """
        if (blend := self.estimator._blend) is None or not n_rows:
            return []
        some = np.unique(np.linspace(0, n_rows - 1, _ROWS_CHECKED).astype(int))
        x = self.encoder.transform(columns, some)
        scaler = self.estimator.center_, self.estimator.scale_
        extrapolated_columns = blend.extrapolated_columns(Rows(x, np.arange(len(x)), *scaler))
        names = [
            each.name for each, span in self.encoder.spans() if span.start in extrapolated_columns
        ]
        found = f"{source} has rows beyond the training range of {listed(names)}"
        return [f"warning: {found}; {EXTRAPOLATION_ADVICE}."] if names else []

    def batches(
        self, columns: Mapping[str, TypedColumn], n_rows: int
    ) -> Iterator[tuple[Array, Array]]:
        """Encode the parsed `columns` of a table with `n_rows` rows, in batches to save memory.

        Yields each batch's row numbers and its encoded matrix, in the table's order.
        """
        size = max(1, _VALUES_PER_BATCH // max(self.encoder.width, 128))
        for start in track("Predicting", range(0, n_rows, size)):
            rows = np.arange(start, min(start + size, n_rows))
            yield rows, self.encoder.transform(columns, rows)

    def predict(self, x: Array) -> Array:
        """Predict for the encoded rows `x`: indices into `schema.classes`, or a numeric target."""
        return self.scale.restore(self._call("predict", x))

    def probabilities(self, x: Array) -> Array:
        return self._call("predict_proba", x)

    def margins(self, x: Array) -> Array:
        """Return a binary classifier's decision function on the encoded rows `x`.

        Higher values favour the second class.
        """
        return self._call("decision_function", x)

    def _call(self, method: str, x: Array) -> Array:
        """Call the estimator's `method` on `x`, without progress reports or outlier warnings."""
        with listening(None), silence_outlier_warnings():
            return getattr(self.estimator, method)(x)


@contextmanager
def silence_outlier_warnings() -> Iterator[None]:
    """Silence the estimators' warnings about outliers and extrapolation within a `with` block.

    Those warnings identify a value by its position in the preprocessed matrix, which the user never
    sees. Commands such as `randfeat fit` print their own warnings instead, which give the line and
    column in the user's file.
    """
    with warnings.catch_warnings(action="ignore", category=OutlierWarning):
        warnings.simplefilter("ignore", ExtrapolationWarning)
        yield


def _counted(table: Table, marked: Array, noun: str) -> str:
    """Describe the rows of `table` that the mask `marked` selects, as in "3 rows (from line 7)".

    `noun` is what to call one such row, and the line is that of the first one.
    """
    return f"{counted(marked.sum(), noun)} (from {table.unit} {table.lines[marked][0]})"
