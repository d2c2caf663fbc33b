"""Finding a training file's columns again in another file."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from randfeat._errors import InputError
from randfeat._settings import Settings
from randfeat._tables.cells import Cells
from randfeat._tables.dates import Clock, clock
from randfeat._tables.encoder import Encoder, OneHot, Scaled
from randfeat._tables.header import Expected
from randfeat._tables.kinds import Typed, parse
from randfeat._tables.levels import match_levels
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.read import read_table
from randfeat._tables.table import Column, Table, match_names, unique_names
from randfeat._tables.wording import counted, listed, quoted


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
    #: The column given to --group.
    group: str | None = None
    #: Whether the file had a row of units below its header. None in older models.
    second_heading: bool | None = None
    #: The clock of each column of times with a zone. None in older models, which convert to UTC.
    clocks: dict[str, Clock] | None = None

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
        expected = Expected(names, self.named, alone, purpose, self.reading, self.second_heading)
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

    def find(self, cells: Cells, encoder: Encoder, *, target: bool = False) -> dict[str, Column]:
        """The encoder's columns: by name, or by position if either file has no names."""
        table, needed = cells.table, [each.name for each in encoder.inputs] + [self.target] * target
        if table.sparse:
            return self._find_sparse(cells, encoder, needed)
        if table.target:
            return self._find_arrays(table, needed)
        found = self._find_in_table(cells, needed)
        for name, ours in (self.clocks or {}).items():
            if name in found and (theirs := clock(found[name].texts())) not in (None, ours):
                table.notes.append(
                    f"warning: {table.source} has {quoted(name)} in {theirs}, and training had it "
                    f"in {ours}; hours are taken as written, so write both files alike."
                )
        return found

    def _find_in_table(self, cells: Cells, needed: list[str]) -> dict[str, Column]:
        table = cells.table
        by_name = match_names(self.columns, table.names) if table.named else {}
        if table.named and (self.named or set(needed) <= set(by_name)):
            if absent := [name for name in needed if name not in by_name]:
                taken = set(by_name.values())
                spare = [column for j, column in enumerate(table.columns) if j not in taken]
                hint = replace(table, columns=spare).suggest(absent[0]) if spare else ""
                hint = f"; {hint}" if hint.endswith("?") else ""
                raise InputError(
                    f"{table.source} lacks {counted(len(absent), 'column')} that the model "
                    f"needs: {listed(absent)}{hint}"
                )
            return {name: table.columns[by_name[name]] for name in needed}
        found = self._find_in_order(table, needed, by_name.get(self.target))
        self._refuse_shift(cells, found)
        cells.learnt.update({c.name: self.conventions.get(name, "") for name, c in found.items()})
        return found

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
        order = self.columns if len(row) >= len(self.columns) else self._inputs()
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

    def _find_in_order(
        self, table: Table, needed: list[str], target: int | None
    ) -> dict[str, Column]:
        everything = list(self.columns)
        if target is not None:
            everything = self._inputs()
            everything.insert(target, self.target)
        elif self.sparse and table.named and len(table.columns) == len(everything):
            raise InputError(
                f"{table.source} has one column more than the model's inputs; "
                f"name the target {quoted(self.target)}, as it is in a LIBSVM file"
            )
        for names in (everything, self._inputs()):
            if len(names) == len(table.columns) and set(needed) <= set(names):
                lacks = "" if names is everything else f", without the target {quoted(self.target)}"
                table.notes.append(
                    f"{table.source}: columns are matched by position, "
                    f"and taken for {listed(names)}{lacks}."
                )
                return dict(zip(names, table.columns, strict=True))
        raise InputError(
            f"{table.source} has {counted(len(table.columns), 'column')} where the training file "
            f"had {len(self.columns)} with the target, and without a header in both they can "
            "only be matched by position"
        )

    def _refuse_shift(self, cells: Cells, found: dict[str, Column]) -> None:
        """Refuse cells in the place of an identifier or of the labels that cannot be such.

        Fractions cannot. Nor can repeats, if the file may lack the identifier and not the target.
        """
        others = [name for name in self.columns if name not in self.identifiers]
        may_lack_identifier = self.target not in found and len(others) == len(found)
        if may_lack_identifier and self.classes:
            labels = cells.table.columns[others.index(self.target)].texts().to_pylist()
            may_lack_identifier = bool((match_levels(labels, self.classes) >= 0).all())
        for name in found.keys() & {*self.identifiers, *([self.target] if self.classes else [])}:
            column = found[name]
            numbers = np.fmax.reduce(list(cells.number_readings(column).values()))
            strange = numbers > np.floor(numbers)
            if name == self.target:
                strange &= match_levels(column.texts().to_pylist(), self.classes) < 0
            elif may_lack_identifier and len(column.values) > 1:
                strange |= (column.counts() > 1) & ~cells.gaps(column)
            if column.counts()[strange].sum() > len(column.codes) / 2:
                what = "the labels" if name == self.target else "an identifier"
                problem = f"is where training had {what}, so the columns seem to have shifted"
                advice = "give all the training file's inputs in order, or name them in a header"
                raise cells.table.fault(column, strange, f"{problem}; {advice}")

    def _find_arrays(self, table: Table, needed: list[str]) -> dict[str, Column]:
        inputs = [column for column in table.columns if column.name != table.target]
        theirs, ours = table.image or (len(inputs),), self.image or (len(self._inputs()),)
        if np.prod(theirs) != np.prod(ours) or (len(theirs) > 1 < len(ours) and theirs != ours):
            raise InputError(f"{table.source} has rows of shape {theirs}; training had {ours}")
        if self.target in needed and len(inputs) == len(table.columns):
            raise InputError(f"{table.source} has no y to go with its x")
        return dict(zip([*self._inputs(), self.target], table.columns, strict=False))

    def _inputs(self) -> list[str]:
        return [name for name in self.columns if name != self.target]

    def _find_sparse(self, cells: Cells, encoder: Encoder, needed: list[str]) -> dict[str, Column]:
        """LIBSVM counts from 0 or from 1, and a file does not say which."""
        table, given = cells.table, cells.options.first_index
        (label, *inputs), names = table.columns, self._inputs()
        first = int(not inputs or inputs[0].name != "column0")
        base = int(names[0] != "column0") if self.sparse else first
        unclear = first < base or (len(inputs) > len(names) and not self.sparse)
        if first != base and len(inputs) == len(names):
            # Counted as in training, it never sets one end's index. That is no chance if most
            # training rows set it, as a median other than 0 shows.
            end = names[0 if first else -1]
            unclear = not any(each.name == end and each.fill for each in encoder.inputs)
            base = base if unclear else first
        if given is not None:
            base = given
        elif unclear:
            raise InputError(
                f"{table.source} has the indices {first} to {first + len(inputs) - 1}, and "
                f"training had {counted(len(names), 'input')}, from {base}; it is unclear whether "
                "they count alike, so pass --first-index 0 or --first-index 1"
            )
        if first < base:
            table.notes.append(f"{table.source}: ignored the index 0, which training never had.")
            inputs, first = inputs[1:], base
        if not self.sparse or names[0] != f"column{base}":
            table.notes.append(f"{table.source}: index {base} is taken for {quoted(names[0])}.")
        if (last := first + len(inputs) - 1) >= base + len(names):
            unseen = f"the indices from {base + len(names)} to {last}, which training never had"
            table.notes.append(f"{table.source}: ignored {unseen}.")
        found = dict(zip(names[first - base :], inputs, strict=False)) | {self.target: label}
        zeros = Column.of("", pa.array(np.zeros(len(table))))
        return {name: found.get(name, zeros) for name in needed}


def parse_like(cells: Cells, found: dict[str, Column], encoder: Encoder) -> dict[str, Typed]:
    """The encoder's inputs, each read as the kind that it had in training."""
    return {each.name: _parse_as(cells, found[each.name], each) for each in encoder.inputs}


def _parse_as(cells: Cells, column: Column, like: Scaled | OneHot) -> Typed:
    typed = parse(cells, column, like.kind, binary=isinstance(like, Scaled) and like.is_binary)
    return replace(typed, name=like.name)
