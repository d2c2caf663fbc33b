"""What a user should be told about a file's values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from randfeat._tabular.reading.encoder import Encoder, OneHot, Scaled
from randfeat._tabular.reading.kinds import ID_NAME, Typed
from randfeat._tabular.reading.table import Array, Table
from randfeat._tabular.reading.wording import counted, listed, quoted, some
from randfeat._validation.fences import Range

#: Some cells: each column with the rows in question.
Marked: TypeAlias = list[tuple[Typed, Array]]

_SUBJECT_NAME = re.compile(
    r"(?i)(subject|subj|patient|participant|speaker|person|respondent|user|customer)"
    r"[\W_]*(id|number|num|n[or]\.?|code|name)?"
)
_SAMPLE = 5000
_SUBSECONDS = (1, 1e3, 1e6, 1e9)


def on_inputs(columns: Mapping[str, Typed], encoder: Encoder, idle: list[str]) -> list[str]:
    """What became of the columns. Those in `idle` were never read."""
    kinds = Counter(each.kind for each in encoder.inputs)
    used = {each.name for each in encoder.inputs}
    parts = [counted(kinds["number"], "numeric column")] if kinds["number"] else []
    for kind, noun in (("date", "date"), ("duration", "duration"), ("category", "text")):
        if names := [each.name for each in encoder.inputs if each.kind == kind]:
            parts.append(f"{counted(len(names), f'{noun} column')} ({listed(names, 4)})")
    notes = [f"Inputs: {', '.join(parts)}; {encoder.width:,} after encoding."]
    if idle := [name for name in columns if name not in used] + idle:
        notes.append(f"Left out as constant, empty or all rare levels: {listed(idle)}.")
    if stamps := [name for name, column in columns.items() if _is_like_unix_time(column)]:
        notes.append(
            f"{listed(stamps)} looks like a time counted from 1970, but is read as a number; "
            "write it as 2024-01-31 08:00 for its hour and weekday to be inputs."
        )
    return notes


def on_codes(table: Table, columns: Mapping[str, Typed]) -> list[str]:
    """Warn of numbers such as −9999 that may stand for a missing value."""
    found = [
        f"{code:.15g} in {quoted(name)} ({counted(count, 'row')})"
        for name, column in columns.items()
        if column.kind == "number" and not table.image
        for code, count in _codes(column.values[column.codes][~column.is_missing[column.codes]])
    ]
    advice = "if it is a code for no value, pass it to --missing"
    warning = f"warning: {table.source} has {some(found)}, far from all other values; {advice}."
    return [warning] if found else []


def on_cells(table: Table, columns: Mapping[str, Typed], encoder: Encoder) -> list[str]:
    """The cells that the encoder does not take as they are, or has seen nothing like."""
    imputed: dict[str, int] = {}
    unseen: list[str] = []
    extreme: Marked = []
    far: Marked = []
    for each in encoder.inputs:
        column = columns[each.name]
        is_missing = column.is_missing
        if isinstance(each, OneHot):
            positions = each.positions(column.values, is_missing)
            is_level = np.isin(column.values, [level for level in each.levels if level])
            is_missing = is_missing & (positions == each.fill) & ~is_level
            if rows := _rows(column, positions < 0).size:
                levels = listed(dict.fromkeys(column.values[positions < 0]), 3)
                unseen.append(f"{quoted(each.name)} ({counted(rows, 'row')}: {levels})")
        else:
            outside, beyond = each.outliers(column.values)
            extreme.append((column, _rows(column, beyond)))
            far.append((column, _rows(column, outside & ~beyond)))
        if not (isinstance(each, Scaled) and each.is_flag) and (
            count := _rows(column, is_missing).size
        ):
            imputed[each.name] = count
    notes = []
    if imputed:
        every = " (every row)"
        where = [quoted(name) + every * (n == len(table)) for name, n in imputed.items()]
        notes.append(f"imputed {counted(sum(imputed.values()), 'missing value')}, in {some(where)}")
    if unseen:
        notes.append(f"levels that were rare or unseen in training, in {some(unseen)}")
    notes += _places(table, extreme, "cell", "far outside the usual range, clipped at its fence")
    notes += _places(table, far, "cell", "far outside the training range, so extrapolated")
    return [f"{table.source}: {note}." for note in notes]


def on_kept_cells(table: Table, columns: Mapping[str, Typed], encoder: Encoder) -> list[str]:
    """The training file's cells that stand apart from their column, and yet are not clipped."""
    cells: Marked = []
    for each in encoder.inputs:
        if isinstance(each, Scaled) and each.range:
            column = columns[each.name]
            apart = Range.of(column.known(np.arange(len(table)))).is_outlier(column.values)
            cells.append((column, _rows(column, apart & ~each.range.is_outlier(column.values))))
    what = "far outside the usual range, but kept, since clipping gains nothing"
    return [f"{table.source}: {note}." for note in _places(table, cells, "cell", what)]


def on_outlying_targets(table: Table, target: Typed, usual: Range) -> list[str]:
    """Warn of the numeric targets outside the `usual` range, which may outweigh all others."""
    marked = [(target, _rows(target, usual.is_outlier(target.values)))]
    advice = (
        "They are used as written. If they are errors, correct them or pass them to --missing, "
        "which leaves their rows out."
    )
    places = _places(table, marked, "target", "far from all the others")
    return [f"warning: {table.source} has {place}. {advice}" for place in places]


def on_leaks(columns: Mapping[str, Typed], y: Array, *, classes: bool) -> list[str]:
    """Warn of an input that nearly gives the target away.

    In the order of such a column, each row has about the same target as the next.
    """
    rows = np.random.default_rng(0).permutation(len(y))[:_SAMPLE]
    y, counts = np.unique(y[rows], return_inverse=True, return_counts=True)[1:]
    if len(columns) < 2 or len(counts) < 2 or len(y) < 30:
        return []
    ranks = (np.cumsum(counts) - counts / 2)[y]
    leaks = []
    for name, column in columns.items():
        order = np.argsort(column.values[column.codes[rows]], kind="stable")
        if classes:
            changes = np.count_nonzero(np.diff(y[order])) - (len(counts) - 1)
            suspect = changes < 0.08 * (len(y) - counts @ counts / len(y) - (len(counts) - 1))
        else:
            suspect = np.mean(np.diff(ranks[order]) ** 2) < 0.01 * 2 * ranks.var()
        leaks += [name] * bool(suspect)
    advice = "--drop a column that is not known when you predict, or the score is too good"
    warning = f"warning: the target nearly follows from {listed(leaks)} alone; {advice}."
    return [warning] if leaks else []


def on_subjects(table: Table, target: str) -> list[str]:
    """Warn of a column that seems to name subjects with several rows each."""
    for column in table.columns:
        named = ID_NAME.search(column.name) or _SUBJECT_NAME.fullmatch(column.name)
        if named and column.name != target and 10 <= len(column.values) <= len(table) / 1.5:
            return [
                f"warning: rows share their {quoted(column.name)}, so the score is that on known "
                "ones; to score new ones, pass the column to the --group of `fit` or `compare`."
            ]
    return []


def _codes(values: Array) -> Iterator[tuple[float, int]]:
    """The least or greatest value, with its count, if it recurs and stands apart from the rest.

    It does if the gap is wider than the rest's range, or if it is −99… and the rest are positive.
    Among a few different values, only one made of nines counts.
    """
    for end in (values.min(), values.max()) if values.size else ():
        rest = values[values != end]
        if (count := len(values) - len(rest)) < 3 or not end or not rest.size:
            continue
        nines = re.fullmatch(r"-?99+\d?(\.9+)?", f"{end:.15g}")
        apart = np.abs(rest - end).min() > np.ptp(rest) > 0 or (nines and end < 0 <= rest.min())
        if apart and (nines or len(np.unique(rest)) >= 10):
            yield end, count


def _is_like_unix_time(column: Typed) -> bool:
    """Whether all are seconds, or a finer unit, from 1970 to some moment from 2001 to 2039."""
    if column.kind != "number" or len(values := column.values[~column.is_missing]) < 10:
        return False
    return any(1e9 <= values.min() / unit <= values.max() / unit < 2.2e9 for unit in _SUBSECONDS)


def _rows(column: Typed, marked: Array) -> Array:
    """The rows whose value is marked."""
    return np.flatnonzero(marked[column.codes] if marked.any() else [])


def _places(table: Table, cells: Marked, noun: str, what: str) -> list[str]:
    """A sentence that counts the cells and names the first few, if there are any."""
    places = []
    for row, column in sorted(
        ((row, column) for column, rows in cells for row in rows[:6]), key=lambda cell: cell[0]
    )[:6]:
        value = column.values[column.codes[row]]
        shown = np.datetime64(int(value), "D") if column.kind == "date" else f"{value:.8g}"
        places.append(f"{table.unit} {table.lines[row]} ({quoted(column.name)} is {shown})")
    total = sum(len(rows) for _, rows in cells)
    return [f"{counted(total, noun)} {what}: {some(places, total=total)}"] if total else []
