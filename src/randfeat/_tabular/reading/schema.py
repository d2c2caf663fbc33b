"""Reading another file in the way that the training file was read."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from randfeat._errors import InputError
from randfeat._settings import Settings
from randfeat._tabular.reading.cells import Cells
from randfeat._tabular.reading.dates import Clock
from randfeat._tabular.reading.encoder import Encoder, OneHot, Scaled
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.kinds import Typed, parse
from randfeat._tabular.reading.levels import match_levels
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.read import read_table
from randfeat._tabular.reading.table import Column, Table, match_names, unique_names
from randfeat._validation.fences import Range


class Schema(Settings):
    """What a model remembers of its training file."""

    #: Every column in order, the target and those left out included.
    columns: tuple[str, ...]
    named: bool
    sparse: bool
    target: str
    task: Task
    #: Spelt as in the file; empty for regression.
    classes: tuple[str, ...]
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    #: The shape of a row, if its inputs are an image's pixels.
    image: tuple[int, ...] = ()
    #: The columns that were left out because they name rows.
    identifiers: tuple[str, ...] = ()
    #: The options that the file was read with, given or found.
    reading: ReadOptions = ReadOptions()
    #: Each column's decimal mark or order of dates, where it had one.
    conventions: dict[str, str] = Field(default_factory=dict)
    #: The ordinary values of a regression's target. None in older models.
    target_range: Range | None = None
    #: The column given to --group.
    group: str | None = None
    #: Whether the file had a row of units below its header. None in older models.
    second_heading: bool | None = None
    #: That row's cells. Empty in older models.
    units: tuple[str, ...] = ()
    #: The clock of each column of times with a zone. None in older models, which convert to UTC.
    clocks: dict[str, Clock] | None = None

    @property
    def inputs(self) -> list[str]:
        """Every column but the target."""
        return [name for name in self.columns if name != self.target]

    def read(
        self,
        path: Path,
        options: ReadOptions,
        encoder: Encoder,
        purpose: Literal["test", "prediction"],
    ) -> Cells:
        """Read another file as the training file was read, unless it shows itself to differ."""
        alone = purpose == "prediction" and len(encoder.inputs) == 1
        names = ((encoder.inputs[0].name,) if alone else self.columns) if self.named else ()
        expected = Expected(names, self.named, alone, purpose, self.reading, self._had_heading)
        if self.reading.annotations == "keep" and not options.annotations:
            options = options.model_copy(update={"annotations": "keep"})
        if purpose == "prediction":
            could_be_data = partial(self._could_be_data, encoder, self._with_gaps(options))
            expected = replace(expected, could_be_data=could_be_data)
        return self.cells(read_table(path, options, expected), options)

    def cells(self, table: Table, options: ReadOptions) -> Cells:
        """Another table, with what training has settled about the meaning of its cells."""
        own = match_names(self.columns, table.names) if table.named else {}
        learnt = {table.columns[j].name: self.conventions.get(name, "") for name, j in own.items()}
        options, learnt = self._with_gaps(options), self.conventions | learnt
        return Cells(table, options, self.reading, learnt, absolute_times=self.clocks is None)

    def _had_heading(self, cells: list[str]) -> bool:
        """Whether the training file had a second heading too, with most of these cells."""
        known = [cell.strip() in self.units for cell in cells if cell.strip()]
        return bool(self.second_heading) and (not self.units or 2 * sum(known) > len(known))

    def _with_gaps(self, options: ReadOptions) -> ReadOptions:
        """The options, with training's spellings of a missing value added."""
        missing, literal = self.missing + options.missing, self.not_missing + options.not_missing
        return options.model_copy(update={"missing": missing, "not_missing": literal})

    def _could_be_data(
        self, encoder: Encoder, options: ReadOptions, names: list[str], row: list[str]
    ) -> bool:
        """Whether a row that looks like a heading, a total or a note could be one to predict for.

        It could not if it has a word or an extreme number where a figure belongs, or if it is
        too short and has no known level.
        """
        order = self.columns if len(row) >= len(self.columns) else self.inputs
        places = match_names(self.columns, unique_names(names)) if names and self.named else {}
        places = places or {name: j for j, name in enumerate(order)}
        known = len(row) >= (len(names) or len(order))
        for each in encoder.inputs:
            if (j := places.get(each.name, len(row))) >= len(row):
                continue
            if isinstance(each, OneHot):
                known |= bool(row[j].strip()) and match_levels([row[j]], each.levels)[0] >= 0
            elif row[j].strip():
                column = Column.of(each.name, pa.array([row[j]]))
                mark = "comma" if self.conventions.get(each.name) == "comma" else "point"
                settled = options.model_copy(update={"decimal": mark, "date_order": "dmy"})
                try:
                    cell = _parse_as(
                        Cells(Table("", [column], np.ones(1), []), settled), column, each
                    )
                except InputError:
                    return False
                if each.outliers(cell.values)[0].any():
                    return False
        return known


def parse_like(cells: Cells, found: dict[str, Column], encoder: Encoder) -> dict[str, Typed]:
    """The encoder's inputs, each read as the kind that it had in training."""
    return {each.name: _parse_as(cells, found[each.name], each) for each in encoder.inputs}


def _parse_as(cells: Cells, column: Column, like: Scaled | OneHot) -> Typed:
    typed = parse(cells, column, like.kind, binary=isinstance(like, Scaled) and like.is_binary)
    return replace(typed, name=like.name)
