"""Finding where a table starts among a file's first rows, and whether it has a header.

The main clue is that a header has words above columns of numbers. Here a cell is *numeric* if it
looks like a number, date or time, and a *word* if it is neither numeric nor missing.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, TypeAlias

from randfeat._tabular.reading.missing import means_missing
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import name_key

#: A line number and the cells that start on it.
Record: TypeAlias = tuple[int, list[str]]
#: The number of rows at the top of a file that are examined for its layout: a round number that
#: bounds the time.
HEAD_ROWS = 200

_NUMERIC = re.compile(r"([<>≤≥]=?)?[-+−($€£¥ ]*([.,]?\d[-\d.,:/+eETZ '’]*|inf)[%)$€£¥ ]*")


@dataclass(frozen=True)
class Expected:
    """What the caller knows about a file before reading it, which helps to detect its layout."""

    #: Names that its header should hold.
    names: tuple[str, ...] = ()
    #: Whether to assume a header where the cells do not tell.
    header: bool = True
    #: Whether the file may have a single column, as it may for a model with one input.
    may_be_alone: bool = False
    purpose: Literal["training", "test", "prediction"] = "training"
    #: How the training file was read.
    usual: ReadOptions = field(default_factory=ReadOptions)
    #: Given the row below the header, tells whether the training file had that row of units too.
    had_heading: Callable[[list[str]], bool] = lambda cells: False
    #: Given the header (or []) and a row that looks like a heading or a footer, tells whether the
    #: row could be one to predict for, and so must be kept.
    could_be_data: Callable[[list[str], list[str]], bool] = lambda names, cells: False


def count_filled(cells: list[str]) -> int:
    """Count the cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)


def filled_width(cells: list[str]) -> int:
    """Return the length of a row without its trailing blank cells."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def looks_numeric(cell: str) -> bool:
    """Return whether a cell looks like a number, a date, a time or a bound such as <0.1."""
    return bool(_NUMERIC.fullmatch(unicodedata.normalize("NFKC", cell).strip()))


def is_word(cell: str) -> bool:
    """Return whether a cell is text, rather than a number, a date or a missing value."""
    return not looks_numeric(cell) and not means_missing(cell)


def locate_table(
    rows: list[list[str]], header: bool | None, expected: Expected
) -> tuple[int, bool]:
    """Return the position of the table's first row in `rows`, and whether that row is a header.

    `rows` are a file's first rows that are not blank, and may start with titles or comments.
    `header` is the user's choice of whether there is a header, or None to detect it.
    """
    rows = [[cell.strip() for cell in row] for row in rows]
    sizes = Counter(map(count_filled, rows))
    usual = max(sizes, key=lambda size: (sizes[size], size))
    if usual == 1 and sizes[1] < 0.9 * len(rows):
        usual = 2
    full = [
        i for i, row in enumerate(rows) if count_filled(row) > usual / 2 and not _is_remark(row)
    ]
    full = full or [0]
    if header is not False and (named := _naming_row(rows, full, expected)) is not None:
        return named, True
    first = full[0]
    for later in _widening_rows(rows):  # a line such as "Exported,2024-05-01" can pass for a row
        words, numbers = _count_above_numbers(rows[later:]) if later > first else (0, 0)
        if words and not numbers and not expected.could_be_data([], rows[later]):
            first = later
    if header is None:
        header = _is_header(rows[first:], expected.header)
        header = header and (expected.header or not expected.could_be_data([], rows[first]))
    if not header:  # rows with many missing values are still data
        while first and len(above := rows[first - 1]) >= len(rows[first]):
            if _is_remark(above) or (_is_title(above) and not expected.could_be_data([], above)):
                break
            first -= 1
    return first, header


def _widening_rows(rows: list[list[str]]) -> list[int]:
    """Return the positions of the rows that have more filled cells than every earlier row."""
    most = list(accumulate(map(count_filled, rows), max, initial=0))
    return [i for i in range(len(rows)) if most[i + 1] > most[i]]


def _naming_row(rows: list[list[str]], full: list[int], expected: Expected) -> int | None:
    """Find the header among a file's first `rows` by looking for the names in `expected.names`.

    Return the index of the row that holds the most of those column names, or None if no plausible
    header holds any. `full` lists the indices of the rows with enough filled cells to be part of
    the table, and not a title. The search covers the rows up to the eighth of these, and any row
    with more filled cells than all before it.
    """
    wanted = {name_key(name) for name in expected.names}
    if len(wanted) == 1:  # a lone number is a column's position
        wanted = {name for name in wanted if not looks_numeric(name)}
    scores = {}
    for i in sorted({*range(full[:8][-1] + 1), *_widening_rows(rows)}):
        keys = [name_key(cell) for cell in rows[i]]
        hits = list({key: j for j, key in enumerate(keys) if key in wanted}.values())
        if len(hits) < count_filled(rows[i]) and not any(is_word(rows[i][j]) for j in hits):
            continue  # a row of data in which some numbers happen to equal column names
        if hits and (len(hits) > max(1, len(wanted) / 2) or not _recurs(rows[i:], hits[0])):
            scores[i] = (len(hits), count_filled(rows[i]))
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or (best > full[0] and count_filled(rows[best]) < count_filled(rows[full[0]])):
        return None
    return best


def is_second_heading(rows: list[list[str]]) -> bool:
    """Return whether `rows[0]`, the row just below the header, holds units or descriptions.

    It does if it has no number, has words above columns of numbers, and none of its cells is
    repeated further down its column.
    """
    rows = [[cell.strip() for cell in row] for row in rows]
    if len(rows) < 10 or any(map(looks_numeric, rows[0])):
        return False
    top, words = rows[0], _count_above_numbers(rows)[0]
    # One word among other filled cells may be a typo in a row of data.
    is_lone_unit = words == 1 and count_filled(top) == 1 and len(top) > 1
    if words <= 1 and not is_lone_unit:
        return False
    return not any(_recurs(rows, j) for j in range(len(top)))


def _is_header(rows: list[list[str]], default: bool) -> bool:
    """Return whether `rows[0]` looks like a header for the rows below it.

    `default` is the answer when nothing shows either way, as in a table of words alone.
    """
    top = rows[0]
    words, numbers = _count_above_numbers(rows)
    if words and (words >= numbers or default):
        return True
    recurring = [_recurs(rows, j) for j, cell in enumerate(top[:200]) if cell]
    if counts_columns(top) and not all(recurring) and top not in rows[1:]:
        return True
    return default and not any(map(looks_numeric, top)) and not any(recurring)


def counts_columns(row: list[str]) -> bool:
    """Return whether the numbers in `row` look like column names rather than data.

    They do if there are at least three, and they are consecutive years or are 0, 1, 2, …, which
    pandas writes as the header of unnamed columns.
    """
    cells = [cell for cell in row if looks_numeric(cell)]
    if len(cells) < 3 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + n) for n in range(len(cells))]


def _count_above_numbers(rows: list[list[str]]) -> tuple[int, int]:
    """Count the text cells and the numeric cells of `rows[0]` that stand above a numeric column.

    Return the two counts in that order. A column is numeric if the next 29 rows have only numbers
    or dates in it, apart from missing values. Text above such a column suggests that `rows[0]` is a
    header, and a number suggests that it is data.
    """
    words = numbers = 0
    for j, cell in enumerate(rows[0]):
        below = [row[j] for row in rows[1:30] if j < len(row) and not means_missing(row[j])]
        if below and all(map(looks_numeric, below)):
            words += is_word(cell)
            numbers += looks_numeric(cell)
    return words, numbers


def _recurs(rows: list[list[str]], j: int) -> bool:
    """Return whether cell `j` of the first of `rows` occurs again further down its column.

    A repeat suggests that the first row is data, and not a header. A blank cell does not count, and
    nor does a copy of the whole first row.
    """
    top = rows[0]
    return bool(top[j]) and any(row[j : j + 1] == [top[j]] and row != top for row in rows[1:])


def _is_remark(row: list[str]) -> bool:
    """Return whether a row starts with "# " or "// " and then several words, as a comment does."""
    return row[0].startswith(("# ", "// ")) and " " in row[0].lstrip("#/ ")


def _is_title(row: list[str]) -> bool:
    return filled_width(row) == 1 and is_word(row[0])
