"""An estimator together with all that it takes to apply it to a file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from randfeat._estimators.state import Model
from randfeat._progress import listening, track
from randfeat._tables.encoder import Encoder
from randfeat._tables.kinds import Typed
from randfeat._tables.options import ReadOptions
from randfeat._tables.remarks import on_cells
from randfeat._tables.schema import Schema, parse_like
from randfeat._tables.table import Array, Table
from randfeat._tables.wording import counted

_CELLS_A_BATCH = 1 << 23


@dataclass(frozen=True)
class Inputs:
    """A file to predict for: its cells, and the columns that the model reads."""

    table: Table
    columns: dict[str, Typed]


@dataclass(frozen=True)
class TableModel:
    schema: Schema
    encoder: Encoder
    #: A classifier's classes are positions in `schema.classes`.
    estimator: Model

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def read(self, path: Path, options: ReadOptions, *, skip_empty: bool = False) -> Inputs:
        needed = [each.name for each in self.encoder.inputs]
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
        columns = parse_like(cells, self.schema.find(cells, needed), self.encoder)
        table.notes.extend(on_cells(cells.table, columns, self.encoder))
        return Inputs(cells.table, columns)

    def predict(
        self, inputs: Inputs, *, probabilities: bool = False
    ) -> Iterator[tuple[Array, Array, Array | None]]:
        """Batches, in order, of row numbers, predictions and probabilities if asked for."""
        size = max(1, _CELLS_A_BATCH // max(self.encoder.width, 128))
        for start in track("Predicting", range(0, len(inputs.table), size)):
            rows = np.arange(start, min(start + size, len(inputs.table)))
            x = self.encoder.transform(inputs.columns, rows)
            with listening(None):
                shares = self.estimator.predict_proba(x) if probabilities else None
                predicted = self.estimator.predict(x) if shares is None else shares.argmax(axis=1)
            yield rows, predicted, shares


def _counted(table: Table, marked: Array, noun: str) -> str:
    return f"{counted(marked.sum(), noun)} (from {table.unit} {table.lines[marked][0]})"
