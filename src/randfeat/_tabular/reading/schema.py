"""What a model remembers of its training file, so that later files are read consistently with it.

A file to predict on may be too short to show its layout or its decimal mark. The `Schema` supplies
them. It is saved in model files, so its fields must keep their names.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from randfeat._errors import InputError
from randfeat._settings import Settings
from randfeat._tabular.reading.cells import CellParser
from randfeat._tabular.reading.dates import Clock
from randfeat._tabular.reading.encoder import Encoder, OneHot, Scaled
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.kinds import TypedColumn, parse
from randfeat._tabular.reading.levels import match_levels
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.read import read_table
from randfeat._tabular.reading.table import Column, Table, match_names, unique_names
from randfeat._validation.fences import Range


class Schema(Settings):
    """A description of a model's training file: its columns, its target and how it was read."""

    #: Every column in order, the target and those left out included.
    columns: tuple[str, ...]
    #: Whether the file had a header.
    named: bool
    #: Whether the file was in LIBSVM format.
    sparse: bool
    target: str
    task: Task
    #: The class labels as spelt in the file. Empty for regression.
    classes: tuple[str, ...]
    #: The values that were given to --missing and --not-missing.
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    #: The shape of a row, if its inputs are an image's pixels.
    image: tuple[int, ...] = ()
    #: The columns that were left out as IDs or row numbers.
    identifiers: tuple[str, ...] = ()
    #: The options that the file was read with, given or found.
    reading: ReadOptions = ReadOptions()
    #: Each column's decimal mark or order of dates, where it had one.
    conventions: dict[str, str] = Field(default_factory=dict)
    #: The range of a numeric target, without its outliers. None in older models.
    target_range: Range | None = None
    #: The column given to --group.
    group: str | None = None
    #: Whether the file had a row of units below its header. None in older models.
    second_heading: bool | None = None
    #: The cells of the row of units. Empty in older models.
    units: tuple[str, ...] = ()
    #: Whether each column of times with a time zone was in UTC or in local time. None in older
    #: models, which convert all times to UTC.
    clocks: dict[str, Clock] | None = None

    @property
    def inputs(self) -> list[str]:
        """The names of all the training file's columns except the target."""
        return [name for name in self.columns if name != self.target]

    def read(
        self,
        path: Path,
        options: ReadOptions,
        encoder: Encoder,
        purpose: Literal["test", "prediction"],
    ) -> CellParser:
        """Read a file to test or predict on, and return a parser of its table.

        The training file's layout and number formats are assumed, unless the new file or `options`
        show otherwise. `encoder` says which columns the model needs.
        """
        alone = purpose == "prediction" and len(encoder.inputs) == 1
        names: tuple[str, ...] = ()
        if self.named:
            names = (encoder.inputs[0].name,) if alone else self.columns
        expected = Expected(names, self.named, alone, purpose, self.reading, self._had_heading)
        if self.reading.annotations == "keep" and not options.annotations:
            options = options.model_copy(update={"annotations": "keep"})
        if purpose == "prediction":
            could_be_data = partial(self._could_be_data, encoder, self._with_missing_codes(options))
            expected = replace(expected, could_be_data=could_be_data)
        return self.cells(read_table(path, options, expected), options)

    def cells(self, table: Table, options: ReadOptions) -> CellParser:
        """Return a parser that converts the cells of a new `table` as the training file's were.

        The parser is given the training file's decimal marks, date orders and spellings of a
        missing value, together with the user's `options` for the new file.
        """
        places = match_names(self.columns, table.names) if table.named else {}
        learnt = {
            table.columns[j].name: self.conventions.get(name, "") for name, j in places.items()
        }
        options, learnt = self._with_missing_codes(options), self.conventions | learnt
        return CellParser(table, options, self.reading, learnt, absolute_times=self.clocks is None)

    def _had_heading(self, cells: list[str]) -> bool:
        """Return whether `cells`, the row below a new file's header, is the training file's units
        row.

        Some files have a row of units, such as "kg" and "cm", below the header. The result is true
        if the training file had one that held over half of the filled `cells`. If an older model
        recorded that there was such a row but not its cells, any row matches.
        """
        known = [cell.strip() in self.units for cell in cells if cell.strip()]
        return bool(self.second_heading) and (not self.units or 2 * sum(known) > len(known))

    def _with_missing_codes(self, options: ReadOptions) -> ReadOptions:
        """Return `options` with the --missing and --not-missing values of training added."""
        missing, literal = self.missing + options.missing, self.not_missing + options.not_missing
        return options.model_copy(update={"missing": missing, "not_missing": literal})

    def _could_be_data(
        self, encoder: Encoder, options: ReadOptions, names: list[str], row: list[str]
    ) -> bool:
        """Return whether a `row` that looks like a heading, total or footnote could be real data.

        It could not if it has text, or a value far outside the training range, in a column that the
        fitted preprocessing `encoder` treats as numeric. Nor could it if it has fewer cells than
        the table has columns and holds no category seen in training. `names` is the file's header,
        or empty if it has none.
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
                parser = CellParser(Table("", [column], np.ones(1), []), settled)
                try:
                    cell = _parse_as(parser, column, each)
                except InputError:
                    return False
                if each.outliers(cell.values)[0].any():
                    return False
        return known


def parse_like(
    cells: CellParser, found: dict[str, Column], encoder: Encoder
) -> dict[str, TypedColumn]:
    """Parse a new file's columns as the kinds (number, date, category) that they had in training.

    `found` maps the names of the columns that `encoder` needs to the new file's columns.
    """
    return {each.name: _parse_as(cells, found[each.name], each) for each in encoder.inputs}


def _parse_as(cells: CellParser, column: Column, like: Scaled | OneHot) -> TypedColumn:
    """Parse a new file's `column` as the same type (number, date, category) as in training.

    `like` is the fitted encoding of the matching training column, and gives the result its type and
    its name. `cells` is the parser of the table that holds `column`.
    """
    typed = parse(cells, column, like.kind, binary=isinstance(like, Scaled) and like.is_binary)
    return replace(typed, name=like.name)
