"""Finding a training file's columns again in another file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from randfeat._errors import InputError
from randfeat._settings import Settings
from randfeat._tables.cells import Cells
from randfeat._tables.encoder import Encoder, OneHot
from randfeat._tables.header import Expected
from randfeat._tables.kinds import Typed, parse
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.read import read_table
from randfeat._tables.table import Column, Table, match_names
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

    def read(self, path: Path, options: ReadOptions, needed: list[str]) -> Cells:
        """Read another file, in which missing values are spelt as in training."""
        alone = len(needed) == 1
        names = (tuple(needed) if alone else self.columns) if self.named else ()
        table = read_table(path, options, Expected(names, self.named, alone, training=False))
        spellings = {
            "missing": self.missing + options.missing,
            "not_missing": self.not_missing + options.not_missing,
        }
        return Cells(table, options.model_copy(update=spellings))

    def find(self, table: Table, needed: list[str]) -> dict[str, Column]:
        """The needed columns: by name, or by position if either file has no names."""
        if table.sparse:
            return self._find_sparse(table, needed)
        if table.target:
            return self._find_arrays(table, needed)
        by_name = match_names(self.columns, table.names) if table.named else {}
        if table.named and (self.named or set(needed) <= set(by_name)):
            if absent := [name for name in needed if name not in by_name]:
                spare = [c for j, c in enumerate(table.columns) if j not in by_name.values()]
                hint = replace(table, columns=spare).suggest(absent[0]) if spare else ""
                hint = f"; {hint}" if hint.endswith("?") else ""
                raise InputError(
                    f"{table.source} lacks {counted(len(absent), 'column')} that the model "
                    f"needs: {listed(absent)}{hint}"
                )
            return {name: table.columns[by_name[name]] for name in needed}
        return self._find_in_order(table, needed, by_name.get(self.target))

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
                if table.named or self.named:
                    table.notes.append(f"{table.source}: columns are matched by position.")
                return dict(zip(names, table.columns, strict=True))
        raise InputError(
            f"{table.source} has {counted(len(table.columns), 'column')} where the training file "
            f"had {len(self.columns)} with the target, and without a header in both they can "
            "only be matched by position"
        )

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

    def _find_sparse(self, table: Table, needed: list[str]) -> dict[str, Column]:
        label, *inputs = table.columns
        if self.sparse:
            found = {column.name: column for column in inputs}
        elif len(inputs) <= len(self._inputs()):
            found = dict(zip(self._inputs(), inputs, strict=False))
            table.notes.append(f"{table.source}: columns are matched by position.")
        else:
            raise InputError(
                f"{table.source} has {len(inputs):,} inputs; training had {len(self._inputs()):,}"
            )
        found[self.target] = label
        zeros = Column.of("", pa.array(np.zeros(len(table))))
        return {name: found.get(name, zeros) for name in needed}


def parse_like(cells: Cells, found: dict[str, Column], encoder: Encoder) -> dict[str, Typed]:
    """The encoder's inputs, each read as the kind that it had in training."""
    typed = {each.name: parse(cells, found[each.name], each.kind) for each in encoder.inputs}
    unseen = {}
    for each in encoder.inputs:
        if isinstance(each, OneHot):
            column = typed[each.name]
            rows = int((each.positions(column) < 0)[column.codes].sum())
            if rows and (not each.pooled or rows > len(column.codes) / 2):
                unseen[each.name] = rows
    if unseen:
        places = [f"{quoted(name)} ({counted(rows, 'row')})" for name, rows in unseen.items()]
        note = f"{cells.table.source}: levels that were rare or unseen in training, in "
        cells.table.notes.append(note + ", ".join(places[:6]) + ".")
    return typed
