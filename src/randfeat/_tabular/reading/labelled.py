"""Loading a training or test file as parsed input columns and a vector of targets.

`load_training` reads the file, drops the rows without a target, detects the task and each column's
kind, and records those decisions in a `Schema`. `load_test` applies a schema to another file.
Nothing is imputed or scaled yet; `encoder` does that once the rows are split.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from randfeat._errors import InputError
from randfeat._tabular.reading import remarks
from randfeat._tabular.reading import target as targets
from randfeat._tabular.reading.cells import CellParser, readable, sample
from randfeat._tabular.reading.dates import clock
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.kinds import (
    TypedColumn,
    infer,
    infer_levels,
    is_identifier,
    is_row_number,
    parse,
)
from randfeat._tabular.reading.matching import find_columns
from randfeat._tabular.reading.missing import missing_mask
from randfeat._tabular.reading.options import ReadOptions, Task
from randfeat._tabular.reading.read import read_table
from randfeat._tabular.reading.schema import Schema, parse_like
from randfeat._tabular.reading.table import Array, Column, Table, mask, match_names
from randfeat._tabular.reading.wording import counted, listed, quoted
from randfeat._validation.fences import Range

#: The fewest rows with a target that are accepted: a round number that leaves some to hold out.
FEWEST_ROWS = 10
_QUOTED_NUMBER = r"^'\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*'$"


@dataclass(frozen=True)
class LabelledTable:
    """The rows of a file that have a target, as parsed input columns and targets `y`."""

    schema: Schema
    columns: dict[str, TypedColumn]
    #: Each row's position in `schema.classes`, or its float64 target in regression.
    y: Array
    #: The file's name, each row's line number, and the notes. Its columns are dropped.
    origin: Table
    #: The columns that a LIBSVM file never sets.
    unset: list[str] = field(default_factory=list)
    #: The training file's path if it also holds a test part, as a Keras .npz file does.
    test: Path | None = None
    #: Each row's group under --group, and the rank of its time under --time, both from 0.
    groups: Array | None = None
    times: Array | None = None

    def notes_on_values(self, encoder: Encoder) -> list[str]:
        """Return notes for the user on doubtful values in this table, given the fitted `encoder`.

        They report missing values, unseen categories, outliers, and numbers such as −9999 that may
        stand for a missing value.
        """
        table, columns, name = self.origin, self.columns, self.schema.target
        notes = remarks.on_input_values(table, columns, encoder)
        if not self.schema.classes:
            target = TypedColumn(name, "number", self.y, np.arange(len(self.y)), np.isnan(self.y))
            usual = self.schema.target_range or Range.of(self.y)
            notes += remarks.on_outlying_targets(table, target, usual)
            columns = {name: target} | columns
        return notes + remarks.on_codes(table, columns)

    def notes_on_logarithms(self) -> list[str]:
        """Return a list with a warning if some positive targets are outliers on a logarithmic
        scale.

        With --log-target the model is fitted to log y, where a target very near 0 becomes an
        extreme negative value. The list is empty if there is no such target.
        """
        lower = np.exp(Range.of(np.log(self.y[self.y > 0])).lower) if self.y.any() else 0
        values = np.where(self.y > 0, self.y, np.nan)
        target = TypedColumn(
            self.schema.target, "number", values, np.arange(len(values)), self.y == 0
        )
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
    """Read a training file, and parse its target and input columns.

    `target` is the name or number of the column to predict; it may be None for LIBSVM and .npz
    files. If `task` is None, it is detected from the target. `group` names a column whose groups of
    rows must not be divided between training and testing. `time` names a column by which the latest
    rows are held out. At most one of the two may be given.
    """
    if group is not None and time is not None:
        raise InputError(
            "give --group or --time, not both, since each decides which rows are held out for "
            "testing: whole groups of rows, or the latest rows"
        )
    table = read_table(path, options, Expected((target,) if target else ()))
    _refuse_single_quotes(table, options)
    notes = table.notes
    notes += _unmatched_codes(table, options)
    name = _target_name(table, target)
    absent = targets.unlabelled(CellParser(table, options), table.find(name))
    table = _drop_unlabelled(table, table.find(name), absent)
    if len(table) < FEWEST_ROWS:
        raise InputError(
            f"{table.source} has too few rows: {len(table)} with a target, "
            f"and at least {FEWEST_ROWS} are needed"
        )
    cells, column = CellParser(table, options), table.find(name)
    if task is None:
        task, reason = targets.infer_task(cells, column)
        notes.append(f"Task: {task}, since {quoted(name)} {reason} (--task overrides this).")
    classes: tuple[str, ...] = ()
    if task == "classification":
        classes, y = targets.labels(cells, column, notes)
    elif np.ptp(y := targets.numeric_values(cells, column)) == 0:
        raise InputError(
            f"the target {quoted(name)} has the same value in every row of {table.source}, "
            "so there is nothing to predict; check --target"
        )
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
        clocks={c.name: zone for c in dated if (zone := clock(c.texts()))},
    )
    test = path if table.has_test else None
    return LabelledTable(schema, inputs, y, replace(table, columns=[]), unset, test, groups, times)


def load_test(path: Path, schema: Schema, encoder: Encoder, options: ReadOptions) -> LabelledTable:
    """Read a test file, and parse its columns as the training file's were parsed.

    `schema` describes the training file, and `encoder` says which columns the model needs. The test
    file may have another format, and its columns may be in another order.
    """
    cells = schema.read(path, options, encoder, "test")
    found = find_columns(schema, cells, encoder, target=True)
    if schema.group and cells.table.named:
        places = match_names([schema.group], cells.table.names)
        found |= {name: cells.table.columns[j] for name, j in places.items()}
    table = replace(cells.table, columns=list(found.values()))
    absent = targets.unlabelled_like(cells, found[schema.target], schema.classes)
    table = _drop_unlabelled(table, found[schema.target], absent)
    if not len(table):
        raise InputError(
            f"{table.source} has no row with a value of the target {quoted(schema.target)}; "
            "a test file needs the true targets"
        )
    cells, found = replace(cells, table=table), dict(zip(found, table.columns, strict=True))
    if schema.task == "classification":
        classes, y = targets.labels_like(cells, found[schema.target], schema.classes, table.notes)
        schema = schema.model_copy(update={"classes": classes})
    else:
        y = targets.numeric_values(cells, found[schema.target])
    groups = found[schema.group].codes if schema.group in found else None
    inputs = parse_like(cells, found, encoder)
    return LabelledTable(schema, inputs, y, replace(table, columns=[]), groups=groups)


def _refuse_single_quotes(table: Table, options: ReadOptions) -> None:
    """Raise an InputError if a column holds numbers in single quotes, such as '1.5'.

    They would otherwise be read as text, with a category for each number.
    """
    as_text = {table.find(name).name for name in (*options.categorical, *options.drop)}
    for column in (column for column in table.columns if column.name not in as_text):
        if column.is_text:
            is_quoted = mask(pc.match_substring_regex(column.texts(), _QUOTED_NUMBER))
            if is_quoted.sum() > max(2, len(is_quoted) / 2):
                problem = "is a number in single quotes; save the file with double quotes or none"
                advice = "or pass the column to --categorical"
                raise table.fault(column, is_quoted, f"{problem}, {advice}")


def _target_name(table: Table, target: str | None) -> str:
    """Return the name of the column that the user's --target, a name or a number, refers to."""
    if table.target and target in (None, "last", "-1", "y"):
        return table.target
    if target is None:
        raise InputError(f"name the column to predict with --target; {table.suggest('')}")
    name = table.find(target).name
    if f"{name} (2)" in table.names and not target.isdigit():
        raise InputError(
            f"{table.source} has two columns named {quoted(name)}; "
            "rename one, or give --target the column's number"
        )
    return name


def _drop_unlabelled(table: Table, column: Column, absent: Array) -> Table:
    """Return the table without the rows that have no target, and add a note that counts them.

    `column` is the target, and `absent` marks which of its distinct values are missing.
    """
    without = absent[column.codes]
    if without.any() and (count := int((without & ~table.empty_rows()).sum())):
        spellings = [text for text in column.texts().filter(absent).to_pylist() if text]
        note = f"{table.source}: left out {counted(count, 'row')} with no target"
        table.notes.append(note + (f" ({listed(spellings)})." if spellings else "."))
    return table.take(np.flatnonzero(~without))


def _unmatched_codes(table: Table, options: ReadOptions) -> Iterator[str]:
    """Yield a warning for each value given to --missing that occurs nowhere in the table."""
    for code in filter(str.strip, options.missing):
        alone = options.model_copy(update={"missing": (code,)})
        matches = (
            missing_mask(column, frozenset(), alone) & mask(pc.not_equal(column.texts(), ""))
            for column in table.columns
        )
        if not any(match.any() for match in matches):
            yield (
                f"warning: --missing {quoted(code)} matches no cell of {table.source}; "
                "check its spelling."
            )


def _ranks(cells: CellParser, name: str, flag: str, target: str) -> Array:
    """Return each row's rank, from 0, among the sorted distinct values of the column `name`.

    The ranks serve as group IDs or as an order in time, for splitting the rows. `flag` is "--group"
    or "--time", whichever option named the column, and `cells` is the table's parser. An InputError
    is raised if the column is the `target`, has a missing value, or has fewer than three distinct
    values.
    """
    column = cells.table.find(name)
    if column.name == target:
        raise InputError(
            f"{flag} needs another column than the target, {quoted(target)}; name a column that "
            "says which group each row belongs to (--group) or when it was recorded (--time)"
        )
    if flag == "--group":
        typed = parse(cells, column, "category")
    elif (typed := infer(cells, column)).kind == "category":  # such as the months 01 to 12
        is_date = readable(cells.date_readings(sample(column))).any()
        typed = parse(cells, column, "date" if is_date else "number", binary=False)
    blank = typed.values == "" if typed.kind == "category" else typed.is_missing
    if blank.any():
        problem = f"is missing, and {flag} needs a value in every row; fill it in or delete the row"
        raise cells.table.fault(column, blank, problem)
    values, ranks = np.unique(typed.values, return_inverse=True)
    if len(values) < 3:
        raise InputError(
            f"{flag} needs a column with at least three different values, "
            f"and {quoted(column.name)} has only {len(values)}"
        )
    return ranks[typed.codes]


def _inputs(
    cells: CellParser, target: str, unused: set[str]
) -> tuple[dict[str, TypedColumn], list[str]]:
    """Parse the columns of the training table `cells.table` that will be the model's inputs.

    Return the parsed columns by name, and a list of the columns that were left out because they
    look like IDs or row numbers. The column `target`, those named in `unused` and those that the
    user gave to --drop are left out too, but are not listed.
    """
    table, options, notes = cells.table, cells.options, cells.table.notes
    dropped = {target, *unused, *(table.find(name).name for name in options.drop)}
    forced: dict[str, Callable[[CellParser, Column], TypedColumn]]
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
        identifiers = []  # a pixel is no ID, and nor is the only input, even if it counts 1, 2, 3
    if identifiers:
        advice = "to use such a column as an input, pass it to --numeric or --categorical"
        notes.append(f"Left out as identifiers: {listed(identifiers)} ({advice}).")
    left_out = set(identifiers)
    kept = {column.name: column for column in columns if column.name not in left_out}
    if not kept:
        why = f" except identifiers ({listed(identifiers)})" if identifiers else ""
        raise InputError(
            f"{table.source} has no column to predict {quoted(target)} from{why}; at least one "
            "input column is needed besides the target and any given to --drop or --group"
        )
    return kept, identifiers
