"""An estimator together with all that it takes to apply it to a table."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from randfeat._auto.model import BEYOND, ExtrapolationWarning
from randfeat._core.design import Rows
from randfeat._estimators.state import Model
from randfeat._progress import listening, track
from randfeat._tabular.models.scale import TargetScale
from randfeat._tabular.reading.cells import Cells
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.kinds import Typed
from randfeat._tabular.reading.matching import find_columns
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.remarks import on_cells
from randfeat._tabular.reading.schema import Schema, parse_like
from randfeat._tabular.reading.table import Array, Table
from randfeat._tabular.reading.wording import counted, listed
from randfeat._validation.outliers import OutlierWarning

_CELLS_A_BATCH, _ROWS_LOOKED_AT = 1 << 23, 2000


@dataclass(frozen=True)
class Inputs:
    """A table to predict for: its cells, and the columns that the model reads."""

    table: Table
    columns: dict[str, Typed]


@dataclass(frozen=True)
class TableModel:
    schema: Schema
    encoder: Encoder
    #: A classifier's classes are positions in `schema.classes`.
    estimator: Model
    scale: TargetScale = field(default_factory=TargetScale)

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def read(self, path: Path, options: ReadOptions, *, skip_empty: bool = False) -> Inputs:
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

    def inputs(self, cells: Cells) -> Inputs:
        """Find and parse the model's columns. What is doubtful is added to the table's notes."""
        found = find_columns(self.schema, cells, self.encoder)
        columns = parse_like(cells, found, self.encoder)
        table = cells.table
        table.notes.extend(on_cells(table, columns, self.encoder))
        unfilled = ~table.empty_rows() & (len(columns) > 1)  # such as dashes for units
        for column in columns.values():
            unfilled &= column.is_missing[column.codes]
        if unfilled.any():
            rows = _counted(table, unfilled, "row")
            table.notes.append(f"{table.source}: predicted for {rows} with every input missing.")
        table.notes.extend(self.notes_on_range(table.source, columns, len(table)))
        return Inputs(table, columns)

    def notes_on_range(self, source: str, columns: Mapping[str, Typed], n_rows: int) -> list[str]:
        """A warning if many rows lie where `auto` can only follow a line."""
        if (blend := self.estimator._blend) is None or not n_rows:
            return []
        some = np.unique(np.linspace(0, n_rows - 1, _ROWS_LOOKED_AT).astype(int))
        x, scaler = (
            self.encoder.transform(columns, some),
            (self.estimator.center_, self.estimator.scale_),
        )
        outrun = blend.outrun(Rows(x, np.arange(len(x)), *scaler))
        names = [each.name for each, span in self.encoder.spans() if span.start in outrun]
        warning = (
            f"warning: {source} has rows beyond the training range of {listed(names)}; {BEYOND}."
        )
        return [warning] if names else []

    def batches(self, columns: Mapping[str, Typed], n_rows: int) -> Iterator[tuple[Array, Array]]:
        """Row numbers, in order, and those rows encoded."""
        size = max(1, _CELLS_A_BATCH // max(self.encoder.width, 128))
        for start in track("Predicting", range(0, n_rows, size)):
            rows = np.arange(start, min(start + size, n_rows))
            yield rows, self.encoder.transform(columns, rows)

    def predict(self, x: Array) -> Array:
        """For encoded rows: positions in `schema.classes`, or quantities."""
        return self.scale.restore(self._call("predict", x))

    def probabilities(self, x: Array) -> Array:
        return self._call("predict_proba", x)

    def margins(self, x: Array) -> Array:
        """For two classes: the higher, the more a row is like the second."""
        return self._call("decision_function", x)

    def _call(self, method: str, x: Array) -> Array:
        with listening(None), outliers_already_named():
            return getattr(self.estimator, method)(x)


@contextmanager
def outliers_already_named() -> Iterator[None]:
    """The notes name extreme cells by line and column. An estimator knows only encoded ones."""
    with warnings.catch_warnings(action="ignore", category=OutlierWarning):
        warnings.simplefilter("ignore", ExtrapolationWarning)
        yield


def _counted(table: Table, marked: Array, noun: str) -> str:
    return f"{counted(marked.sum(), noun)} (from {table.unit} {table.lines[marked][0]})"
