"""A file's rows that have a target, with their columns typed."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from randfeat._errors import InputError
from randfeat._tables import target as targets
from randfeat._tables.cells import Cells
from randfeat._tables.encoder import Encoder
from randfeat._tables.header import Expected
from randfeat._tables.kinds import Kind, Typed, infer, is_identifier, parse
from randfeat._tables.options import ReadOptions, Task
from randfeat._tables.read import read_table
from randfeat._tables.schema import Schema, parse_like
from randfeat._tables.table import Array, Column, Table
from randfeat._tables.wording import counted, listed, quoted

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Labelled:
    schema: Schema
    columns: dict[str, Typed]
    #: Positions in `schema.classes`, or float64 quantities.
    y: Array
    notes: list[str]
    #: The file, if it holds a test part as well.
    test: Path | None = None


def load_training(
    path: Path, target: str | None, options: ReadOptions, task: Task | None
) -> Labelled:
    table = read_table(path, options, Expected((target,) if target else ()))
    notes = table.notes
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
    )
    return Labelled(schema, _inputs(cells, name, notes), y, notes, path if table.has_test else None)


def load_test(path: Path, schema: Schema, encoder: Encoder, options: ReadOptions) -> Labelled:
    """Held-out rows from a file of their own, which may be saved in another way."""
    needed = [*(each.name for each in encoder.inputs), schema.target]
    cells = schema.read(path, options, needed)
    found = schema.find(cells.table, needed)
    table = replace(cells.table, columns=list(found.values()))
    absent = targets.unlabelled_like(found[schema.target], schema.classes, cells.options)
    table = _with_target(table, found[schema.target], absent)
    if not len(table):
        raise InputError(f"{table.source} has no row with a value of {quoted(schema.target)}")
    cells, found = Cells(table, cells.options), dict(zip(found, table.columns, strict=True))
    if schema.task == "classification":
        classes, y = targets.labels_like(cells, found[schema.target], schema.classes, table.notes)
        schema = schema.model_copy(update={"classes": classes})
    else:
        y = targets.quantities(cells, found[schema.target])
    return Labelled(schema, parse_like(cells, found, encoder), y, table.notes)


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


def _inputs(cells: Cells, target: str, notes: list[str]) -> dict[str, Typed]:
    table, options = cells.table, cells.options
    dropped = {target, *(table.find(name).name for name in options.drop)}
    forced: dict[str, Kind] = {table.find(name).name: "number" for name in options.numeric}
    forced |= {table.find(name).name: "category" for name in options.categorical}
    columns = [
        parse(cells, column, forced[column.name]) if column.name in forced else infer(cells, column)
        for column in table.columns
        if column.name not in dropped
    ]
    identifiers = [c.name for c in columns if c.name not in forced and is_identifier(c)]
    if table.image or (len(columns) == 1 and columns[0].kind == "number"):
        identifiers = []  # a lone 1, 2, 3, … is what the target is a function of
    if identifiers:
        advice = "--numeric or --categorical keeps one"
        notes.append(f"Left out as identifiers: {listed(identifiers)} ({advice}).")
    kept = {column.name: column for column in columns if column.name not in identifiers}
    if not kept:
        why = f" but identifiers ({listed(identifiers)})" if identifiers else ""
        raise InputError(f"{table.source} has no column to predict {quoted(target)} from{why}")
    return kept


def describe(columns: dict[str, Typed], encoder: Encoder) -> list[str]:
    """What became of the columns."""
    kinds = Counter(each.kind for each in encoder.inputs)
    used = {each.name for each in encoder.inputs}
    parts = [counted(kinds["number"], "numeric column")] if kinds["number"] else []
    for kind, noun in (("date", "date column"), ("category", "text column")):
        if names := [each.name for each in encoder.inputs if each.kind == kind]:
            parts.append(f"{counted(len(names), noun)} ({listed(names, 4)})")
    notes = [f"Inputs: {', '.join(parts)}; {encoder.width:,} after encoding."]
    if idle := [name for name in columns if name not in used]:
        notes.append(f"Left out as constant, empty or all rare levels: {listed(idle)}.")
    gaps = {name: _gap_count(column) for name, column in columns.items() if name in used}
    if total := sum(gaps.values()):
        where = listed(name for name, count in gaps.items() if count)
        notes.append(f"Imputed {counted(total, 'missing value')}, in {where}.")
    return notes


def _gap_count(column: Typed) -> int:
    absent = column.values == "" if column.kind == "category" else np.isnan(column.values)
    return int(absent[column.codes].sum()) if absent.any() else 0
