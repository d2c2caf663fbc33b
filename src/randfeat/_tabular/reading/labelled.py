"""A file's rows that have a target, with their columns typed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from randfeat._errors import InputError
from randfeat._tabular.reading import remarks
from randfeat._tabular.reading import target as targets
from randfeat._tabular.reading.cells import Cells, readable, sample
from randfeat._tabular.reading.dates import clock
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.kinds import (
    Typed,
    infer,
    infer_levels,
    is_identifier,
    is_row_number,
    parse,
)
from randfeat._tabular.reading.matching import find_columns
from randfeat._tabular.reading.missing import is_missing
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.read import read_table
from randfeat._tabular.reading.schema import Schema, parse_like
from randfeat._tabular.reading.table import Array, Column, Table, mask, match_names
from randfeat._tabular.reading.wording import counted, listed, quoted
from randfeat._validation.fences import Range

FEWEST_ROWS = 10
_QUOTED_NUMBER = r"^'\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*'$"


@dataclass(frozen=True)
class LabelledTable:
    schema: Schema
    columns: dict[str, Typed]
    #: Positions in `schema.classes`, or float64 quantities.
    y: Array
    #: Where the rows are in the file, and the notes on it. Its cells are gone.
    origin: Table
    #: The columns that a LIBSVM file never sets.
    unset: list[str] = field(default_factory=list)
    #: The file, if it holds a test part as well.
    test: Path | None = None
    #: Each row's group, numbered from 0, and its time.
    groups: Array | None = None
    times: Array | None = None

    def notes_on_values(self, encoder: Encoder) -> list[str]:
        """The cells and targets that are missing, unseen, extreme or like a code."""
        table, columns, name = self.origin, self.columns, self.schema.target
        notes = remarks.on_cells(table, columns, encoder)
        if not self.schema.classes:
            target = Typed(name, "number", self.y, np.arange(len(self.y)), np.isnan(self.y))
            usual = self.schema.target_range or Range.of(self.y)
            notes += remarks.on_outlying_targets(table, target, usual)
            columns = {name: target} | columns
        return notes + remarks.on_codes(table, columns)

    def notes_on_logarithms(self) -> list[str]:
        """The positive targets that are so small that their logarithm is extreme."""
        lower = np.exp(Range.of(np.log(self.y[self.y > 0])).lower) if self.y.any() else 0
        values = np.where(self.y > 0, self.y, np.nan)
        target = Typed(self.schema.target, "number", values, np.arange(len(values)), self.y == 0)
        return remarks.on_outlying_targets(self.origin, target, Range(lower, lower, np.inf, np.inf))


def load_training(
    path: Path,
    target: str | None,
    options: ReadOptions,
    task: Task | None,
    *,
    group: str | None = None,
    time: str | None = None,
) -> LabelledTable:
    """`group` and `time` name the columns that decide which rows may validate which."""
    if group is not None and time is not None:
        raise InputError("give --group or --time, not both")
    table = read_table(path, options, Expected((target,) if target else ()))
    _refuse_single_quotes(table, options)
    notes = table.notes
    notes += _unmatched_codes(table, options)
    name = _target_name(table, target)
    absent = targets.unlabelled(Cells(table, options), table.find(name))
    table = _with_target(table, table.find(name), absent)
    if len(table) < FEWEST_ROWS:
        raise InputError(
            f"{table.source} has too few rows: {len(table)} with a target, "
            f"and at least {FEWEST_ROWS} are needed"
        )
    cells, column = Cells(table, options), table.find(name)
    if task is None:
        task, reason = targets.infer_task(cells, column)
        notes.append(f"Task: {task}, since {quoted(name)} {reason} (--task overrides this).")
    classes: tuple[str, ...] = ()
    if task == "classification":
        classes, y = targets.labels(cells, column, notes)
    elif np.ptp(y := targets.quantities(cells, column)) == 0:
        raise InputError(f"{quoted(name)} has the same value in every row of {table.source}")
    groups = None if group is None else _ranks(cells, group, "--group", name)
    instants = replace(cells, absolute_times=True, conventions={})
    times = None if time is None else _ranks(instants, time, "--time", name)
    if group is None and time is None:
        notes += remarks.on_subjects(table, name)
    unset = [c.name for c in table.columns if table.sparse and len(c.values) == 1]
    group = group and table.find(group).name
    inputs, identifiers = _inputs(cells, name, {*unset, group or name})
    dated = [c for c in table.columns if c.name in inputs and inputs[c.name].kind == "date"]
    found = {"delimiter": table.delimiter, "encoding": table.encoding, "sheet": table.sheet}
    schema = Schema(
        columns=tuple(table.names),
        named=table.named,
        sparse=table.sparse,
        target=name,
        task=task,
        classes=classes,
        missing=options.missing,
        not_missing=options.not_missing,
        image=table.image,
        identifiers=tuple(identifiers),
        reading=options.model_copy(update=found),
        conventions=cells.conventions,
        group=group,
        target_range=None if classes else Range.of(y),
        second_heading=bool(table.units),
        units=table.units,
        clocks={c.name: own for c in dated if (own := clock(c.texts()))},
    )
    test = path if table.has_test else None
    return LabelledTable(schema, inputs, y, replace(table, columns=[]), unset, test, groups, times)


def load_test(path: Path, schema: Schema, encoder: Encoder, options: ReadOptions) -> LabelledTable:
    """Held-out rows from a file of their own, which may be saved in another way."""
    cells = schema.read(path, options, encoder, "test")
    found = find_columns(schema, cells, encoder, target=True)
    if schema.group and cells.table.named:
        places = match_names([schema.group], cells.table.names)
        found |= {name: cells.table.columns[j] for name, j in places.items()}
    table = replace(cells.table, columns=list(found.values()))
    absent = targets.unlabelled_like(cells, found[schema.target], schema.classes)
    table = _with_target(table, found[schema.target], absent)
    if not len(table):
        raise InputError(f"{table.source} has no row with a value of {quoted(schema.target)}")
    cells, found = replace(cells, table=table), dict(zip(found, table.columns, strict=True))
    if schema.task == "classification":
        classes, y = targets.labels_like(cells, found[schema.target], schema.classes, table.notes)
        schema = schema.model_copy(update={"classes": classes})
    else:
        y = targets.quantities(cells, found[schema.target])
    groups = found[schema.group].codes if schema.group in found else None
    inputs = parse_like(cells, found, encoder)
    return LabelledTable(schema, inputs, y, replace(table, columns=[]), groups=groups)


def _refuse_single_quotes(table: Table, options: ReadOptions) -> None:
    """Numbers in single quotes would be read as text, with a level for each."""
    as_text = {table.find(name).name for name in (*options.categorical, *options.drop)}
    for column in (column for column in table.columns if column.name not in as_text):
        if column.is_text:
            is_quoted = mask(pc.match_substring_regex(column.texts(), _QUOTED_NUMBER))
            if is_quoted.sum() > max(2, len(is_quoted) / 2):
                problem = "is a number in single quotes; save the file with double quotes or none"
                raise table.fault(column, is_quoted, f"{problem}, or pass --categorical")


def _target_name(table: Table, target: str | None) -> str:
    if table.target and target in (None, "last", "-1", "y"):
        return table.target
    if target is None:
        raise InputError(f"name the column to predict with --target; {table.suggest('')}")
    name = table.find(target).name
    if f"{name} (2)" in table.names and not target.isdigit():
        raise InputError(
            f"{table.source} has two columns named {quoted(name)}; "
            "rename one, or give the target's number"
        )
    return name


def _with_target(table: Table, column: Column, absent: Array) -> Table:
    without = absent[column.codes]
    if without.any() and (count := int((without & ~table.empty_rows()).sum())):
        spellings = [text for text in column.texts().filter(absent).to_pylist() if text]
        note = f"{table.source}: left out {counted(count, 'row')} with no target"
        table.notes.append(note + (f" ({listed(spellings)})." if spellings else "."))
    return table.take(np.flatnonzero(~without))


def _unmatched_codes(table: Table, options: ReadOptions) -> Iterator[str]:
    for code in filter(str.strip, options.missing):
        alone = options.model_copy(update={"missing": (code,)})
        filled = ((c, mask(pc.not_equal(c.texts(), ""))) for c in table.columns)
        if not any((is_missing(column, frozenset(), alone) & own).any() for column, own in filled):
            yield f"warning: --missing {quoted(code)} matches no cell of {table.source}."


def _ranks(cells: Cells, name: str, flag: str, target: str) -> Array:
    """Each row's rank among the values of the column for --group or --time."""
    column = cells.table.find(name)
    if column.name == target:
        raise InputError(f"{flag} needs another column than the target, {quoted(target)}")
    if flag == "--group":
        typed = parse(cells, column, "category")
    elif (typed := infer(cells, column)).kind == "category":  # such as the months 01 to 12
        is_date = readable(cells.date_readings(sample(column))).any()
        typed = parse(cells, column, "date" if is_date else "number", binary=False)
    if (blank := typed.values == "" if typed.kind == "category" else typed.is_missing).any():
        raise cells.table.fault(column, blank, f"is missing, and {flag} needs it in every row")
    values, ranks = np.unique(typed.values, return_inverse=True)
    if len(values) < 3:
        raise InputError(
            f"{flag} needs three different values, and {quoted(column.name)} has fewer"
        )
    return ranks[typed.codes]


def _inputs(cells: Cells, target: str, unused: set[str]) -> tuple[dict[str, Typed], list[str]]:
    """The columns to learn from, and the names of those left out as identifiers."""
    table, options, notes = cells.table, cells.options, cells.table.notes
    dropped = {target, *unused, *(table.find(name).name for name in options.drop)}
    forced: dict[str, Callable[[Cells, Column], Typed]]
    forced = {table.find(name).name: partial(parse, kind="number") for name in options.numeric}
    forced |= {table.find(name).name: infer_levels for name in options.categorical}
    columns = [forced.get(c.name, infer)(cells, c) for c in table.columns if c.name not in dropped]
    identifiers = [
        c.name
        for c in columns
        if c.name not in forced
        and c.name not in table.periods
        and (is_identifier(c) or is_row_number(c, table))
    ]
    if table.image or (len(columns) == 1 and columns[0].kind == "number"):
        identifiers = []  # a lone 1, 2, 3, … is what the target is a function of
    if identifiers:
        advice = "--numeric or --categorical keeps one"
        notes.append(f"Left out as identifiers: {listed(identifiers)} ({advice}).")
    left_out = set(identifiers)
    kept = {column.name: column for column in columns if column.name not in left_out}
    if not kept:
        why = f" but identifiers ({listed(identifiers)})" if identifiers else ""
        raise InputError(f"{table.source} has no column to predict {quoted(target)} from{why}")
    return kept, identifiers
