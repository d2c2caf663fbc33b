"""Notes and warnings for the user about the values in a file.

Each `on_…` function checks one thing, such as outliers or a leaked target, and returns a list of
messages, which is empty if there is nothing to say. None of them changes the data.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from randfeat._tabular.reading.encoder import Encoder, OneHot, Scaled
from randfeat._tabular.reading.kinds import ID_NAME, TypedColumn
from randfeat._tabular.reading.table import Array, Table
from randfeat._tabular.reading.wording import counted, first_few, listed, quoted
from randfeat._validation.fences import Range

#: Values to report: each column, with the positions of the rows in question.
MarkedRows: TypeAlias = list[tuple[TypedColumn, Array]]

_SUBJECT_NAME = re.compile(
    r"(?i)(subject|subj|patient|participant|speaker|person|respondent|user|customer)"
    r"[\W_]*(id|number|num|n[or]\.?|code|name)?"
)
#: The number of rows that the check for leakage sorts: a round number that bounds its time.
_SAMPLE = 5000
#: The units of Unix time in one second: seconds, milliseconds, microseconds and nanoseconds.
_SUBSECONDS = (1, 1e3, 1e6, 1e9)


def on_inputs(columns: Mapping[str, TypedColumn], encoder: Encoder, idle: list[str]) -> list[str]:
    """Return messages that tell the user which of a table's `columns` the model uses as inputs.

    They count the columns of each type that the fitted preprocessing `encoder` uses, and name those
    that it leaves out. `idle` names further left-out columns, which are not in `columns`. Another
    message points out numeric columns that look like Unix timestamps.
    """
    kinds = Counter(each.kind for each in encoder.inputs)
    used = {each.name for each in encoder.inputs}
    parts = [counted(kinds["number"], "numeric column")] if kinds["number"] else []
    for kind, noun in (("date", "date"), ("duration", "duration"), ("category", "text")):
        if names := [each.name for each in encoder.inputs if each.kind == kind]:
            parts.append(f"{counted(len(names), f'{noun} column')} ({listed(names, 4)})")
    notes = [f"Inputs: {', '.join(parts)}; {encoder.width:,} after encoding."]
    if idle := [name for name in columns if name not in used] + idle:
        notes.append(
            "Left out these columns, which are constant, empty or hold only rare categories: "
            f"{listed(idle)}."
        )
    if stamps := [name for name, column in columns.items() if _is_like_unix_time(column)]:
        notes.append(
            f"{listed(stamps)} looks like a time counted from 1970, but is read as a number; "
            "write it as 2024-01-31 08:00 for its hour and weekday to be inputs."
        )
    return notes


def on_codes(table: Table, columns: Mapping[str, TypedColumn]) -> list[str]:
    """Return a warning about numbers such as −9999 that may stand for a missing value."""
    found = [
        f"{code:.15g} in {quoted(name)} ({counted(count, 'row')})"
        for name, column in columns.items()
        if column.kind == "number" and not table.image
        for code, count in _suspected_codes(
            column.values[column.codes][~column.is_missing[column.codes]]
        )
    ]
    advice = "if such a number is a code for a missing value, pass it to --missing"
    warning = (
        f"warning: {table.source} has {first_few(found)}, far from all other values; {advice}."
    )
    return [warning] if found else []


def on_input_values(
    table: Table, columns: Mapping[str, TypedColumn], encoder: Encoder
) -> list[str]:
    """Return notes on the input values that `encoder` changes or has not seen in training.

    They report imputed missing values, rare or unseen categories, clipped outliers, and numbers far
    outside the training range. `columns` are the parsed columns of `table`.
    """
    imputed: dict[str, int] = {}
    unseen: list[str] = []
    clipped: MarkedRows = []
    far: MarkedRows = []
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
            clipped.append((column, _rows(column, beyond)))
            far.append((column, _rows(column, outside & ~beyond)))
        is_flag = isinstance(each, Scaled) and each.is_flag
        if not is_flag and (count := _rows(column, is_missing).size):
            imputed[each.name] = count
    notes = []
    if imputed:
        where = [
            f"{quoted(name)} (every row)" if count == len(table) else quoted(name)
            for name, count in imputed.items()
        ]
        notes.append(
            f"imputed {counted(sum(imputed.values()), 'missing value')}, in {first_few(where)}"
        )
    if unseen:
        notes.append(
            f"found categories that were rare or unseen in training, in {first_few(unseen)}; "
            "the model cannot tell them apart"
        )
    what = "far outside the column's usual range, so clipped to a less extreme value"
    notes += _describe_places(table, clipped, "value", what)
    what = "far outside the training range, where predictions are extrapolated"
    notes += _describe_places(table, far, "value", what)
    return [f"{table.source}: {note}." for note in notes]


def on_unclipped_outliers(
    table: Table, columns: Mapping[str, TypedColumn], encoder: Encoder
) -> list[str]:
    """Return a list with a message about outlying input values that are used without clipping.

    `columns` are the parsed input columns of the training file `table`, and `encoder` is the fitted
    preprocessing, which clips outliers only if that helps. The list is empty if there are none.
    """
    cells: MarkedRows = []
    for each in encoder.inputs:
        if isinstance(each, Scaled) and each.range:
            column = columns[each.name]
            apart = Range.of(column.known(np.arange(len(table)))).is_outlier(column.values)
            cells.append((column, _rows(column, apart & ~each.range.is_outlier(column.values))))
    what = "far outside the column's usual range, but used as written, as clipping did not help"
    return [f"{table.source}: {note}." for note in _describe_places(table, cells, "value", what)]


def on_outlying_targets(table: Table, target: TypedColumn, usual: Range) -> list[str]:
    """Return a list with a warning that names the outliers in a regression `target` column.

    An outlier is a value below `usual.lower` or above `usual.upper`. A few of them can dominate a
    least-squares fit. `table` supplies the line numbers. The list is empty if there are none.
    """
    marked = [(target, _rows(target, usual.is_outlier(target.values)))]
    advice = (
        "They are used as written. If they are errors, correct them or pass them to --missing, "
        "which leaves their rows out."
    )
    places = _describe_places(table, marked, "target", "far from all the others")
    return [f"warning: {table.source} has {place}. {advice}" for place in places]


def on_leaks(columns: Mapping[str, TypedColumn], y: Array, *, classes: bool) -> list[str]:
    """Return a warning about any column that alone predicts `y` almost perfectly (target leakage).

    A sample of the rows is sorted by each column, and neighbouring rows' targets are compared. If
    `classes` is true, a column is suspect if the class changes under 8% as often as in a random
    order, not counting the changes that any order has. Otherwise it is suspect if the mean squared
    difference of the targets' ranks is under 1% of that in a random order.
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
        if suspect:
            leaks.append(name)
    advice = (
        "if such a column is not known when you predict, the score is too optimistic, "
        "so pass the column to --drop"
    )
    warning = f"warning: the target nearly follows from {listed(leaks)} alone; {advice}."
    return [warning] if leaks else []


def on_subjects(table: Table, target: str) -> list[str]:
    """Return a warning if a column, other than `target`, is named like an ID and has repeats.

    A random split then puts one subject's rows, such as a patient's visits, in both the training
    and the test set, so the score does not apply to new subjects.
    """
    for column in table.columns:
        named = ID_NAME.search(column.name) or _SUBJECT_NAME.fullmatch(column.name)
        if named and column.name != target and 10 <= len(column.values) <= len(table) / 1.5:
            return [
                f"warning: several rows share each value of {quoted(column.name)}, so one subject "
                "may be in both the training and the test rows; to measure the score on new "
                "subjects, pass that column to the --group option of `fit` or `compare`."
            ]
    return []


def _suspected_codes(values: Array) -> Iterator[tuple[float, int]]:
    """Yield the minimum or maximum of `values` if it looks like a stand-in for missing data (−999).

    Each is yielded with its count. It must be nonzero and occur at least three times. Its gap to
    the nearest other value must also exceed the range of the other values, unless it is like −999
    and no other value is negative. If there are fewer than ten other distinct values, only a number
    made of nines counts.
    """
    for end in (values.min(), values.max()) if values.size else ():
        rest = values[values != end]
        if (count := len(values) - len(rest)) < 3 or not end or not rest.size:
            continue
        nines = re.fullmatch(r"-?99+\d?(\.9+)?", f"{end:.15g}")
        apart = np.abs(rest - end).min() > np.ptp(rest) > 0 or (nines and end < 0 <= rest.min())
        if apart and (nines or len(np.unique(rest)) >= 10):
            yield end, count


def _is_like_unix_time(column: TypedColumn) -> bool:
    """Return whether all of a column's numbers could be Unix times from 2001 to 2039.

    The unit may be seconds, milliseconds, microseconds or nanoseconds.
    """
    if column.kind != "number" or len(values := column.values[~column.is_missing]) < 10:
        return False
    return any(1e9 <= values.min() / unit <= values.max() / unit < 2.2e9 for unit in _SUBSECONDS)


def _rows(column: TypedColumn, marked: Array) -> Array:
    """Return the indices of the rows whose value is set in `marked`, a mask of `column.values`."""
    return np.flatnonzero(marked[column.codes] if marked.any() else [])


def _describe_places(table: Table, cells: MarkedRows, noun: str, what: str) -> list[str]:
    """Return a list with one phrase that counts and locates some cells of `table`, for a message.

    `cells` pairs each column with the indices of the rows to report; if there are none, the list is
    empty. With `noun` "value" and `what` "clipped", the phrase is like "2 values clipped: line 3
    ('x' is 99), line 8 ('x' is 75)". Only the first six cells are named.
    """
    places = []
    earliest = [(row, column) for column, rows in cells for row in rows[:6]]
    for row, column in sorted(earliest, key=lambda place: place[0])[:6]:
        value = column.values[column.codes[row]]
        shown = np.datetime64(int(value), "D") if column.kind == "date" else f"{value:.8g}"
        places.append(f"{table.unit} {table.lines[row]} ({quoted(column.name)} is {shown})")
    total = sum(len(rows) for _, rows in cells)
    return [f"{counted(total, noun)} {what}: {first_few(places, total=total)}"] if total else []
