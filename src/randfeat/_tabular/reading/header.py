"""Where a table starts among a file's first rows, and whether it opens with names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, TypeAlias

from randfeat._tabular.reading.missing import is_usual_gap
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import name_key

#: A line number and the cells that start on it.
Record: TypeAlias = tuple[int, list[str]]
#: How many rows are looked at.
HEAD = 200

_FIGURE = re.compile(r"([<>≤≥]=?)?[-+−($€£¥ ]*([.,]?\d[-\d.,:/+eETZ '’]*|inf)[%)$€£¥ ]*")


@dataclass(frozen=True)
class Expected:
    """What the caller knows about the file."""

    #: Names that its header should hold.
    names: tuple[str, ...] = ()
    #: Whether to assume a header where the cells do not tell.
    header: bool = True
    #: Whether one column could be all there is.
    may_be_alone: bool = False
    purpose: Literal["training", "test", "prediction"] = "training"
    #: How the training file was read.
    usual: ReadOptions = field(default_factory=ReadOptions)
    #: Whether a row below the header is the second heading that the training file had too.
    had_heading: Callable[[list[str]], bool] = lambda cells: False
    #: Given the header, or none, and a row that looks like a heading or a footer: must it be kept?
    could_be_data: Callable[[list[str], list[str]], bool] = lambda names, cells: False


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def is_figure(cell: str) -> bool:
    """Whether it looks like a number, date or time. So does a bound, such as <0.1."""
    return bool(_FIGURE.fullmatch(unicodedata.normalize("NFKC", cell).strip()))


def is_word(cell: str) -> bool:
    return not is_figure(cell) and not is_usual_gap(cell)


def locate(rows: list[list[str]], header: bool | None, expected: Expected) -> tuple[int, bool]:
    """The position of the table's first row among these filled rows, and whether it is a header."""
    rows = [[cell.strip() for cell in row] for row in rows]
    sizes = Counter(map(filled, rows))
    usual = max(sizes, key=lambda size: (sizes[size], size))
    if usual == 1 and sizes[1] < 0.9 * len(rows):
        usual = 2
    full = [i for i, row in enumerate(rows) if filled(row) > usual / 2 and not _is_remark(row)]
    full = full or [0]
    if header is not False and (named := _naming_row(rows, full, expected)) is not None:
        return named, True
    first = full[0]
    for later in _widening(rows):  # a line such as "Exported,2024-05-01" can pass for a row
        words, figures = _above_figures(rows[later:]) if later > first else (0, 0)
        if words and not figures and not expected.could_be_data([], rows[later]):
            first = later
    if header is None:
        header = _is_header(rows[first:], expected.header)
        header = header and (expected.header or not expected.could_be_data([], rows[first]))
    if not header:  # rows with many gaps are still data
        while first and len(above := rows[first - 1]) >= len(rows[first]):
            if _is_remark(above) or (_is_title(above) and not expected.could_be_data([], above)):
                break
            first -= 1
    return first, header


def _widening(rows: list[list[str]]) -> list[int]:
    """The rows that are fuller than all before them."""
    most = list(accumulate(map(filled, rows), max, initial=0))
    return [i for i in range(len(rows)) if most[i + 1] > most[i]]


def _naming_row(rows: list[list[str]], full: list[int], expected: Expected) -> int | None:
    """The early row that holds most of the expected names."""
    wanted = {name_key(name) for name in expected.names}
    if len(wanted) == 1:  # a lone number is a column's position
        wanted = {name for name in wanted if not is_figure(name)}
    scores = {}
    for i in sorted({*range(full[:8][-1] + 1), *_widening(rows)}):
        keys = [name_key(cell) for cell in rows[i]]
        hits = list({key: j for j, key in enumerate(keys) if key in wanted}.values())
        if len(hits) < filled(rows[i]) and not any(is_word(rows[i][j]) for j in hits):
            continue  # data, among which are numbers that are names too
        if hits and (len(hits) > max(1, len(wanted) / 2) or not _recurs(rows[i:], hits[0])):
            scores[i] = (len(hits), filled(rows[i]))
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or (best > full[0] and filled(rows[best]) < filled(rows[full[0]])):
        return None
    return best


def is_second_heading(rows: list[list[str]]) -> bool:
    """Whether the row below a header holds units or descriptions."""
    rows = [[cell.strip() for cell in row] for row in rows]
    if len(rows) < 10 or any(map(is_figure, rows[0])):
        return False
    top, words = rows[0], _above_figures(rows)[0]
    if not (words > 1 or 1 == words == filled(top) < len(top)):  # else it may be a row with a slip
        return False
    return not any(_recurs(rows, j) for j in range(len(top)))


def _is_header(rows: list[list[str]], default: bool) -> bool:
    top = rows[0]
    words, figures = _above_figures(rows)
    if words and (words >= figures or default):
        return True
    recurring = [_recurs(rows, j) for j, cell in enumerate(top[:200]) if cell]
    if counts_columns(top) and not all(recurring) and top not in rows[1:]:
        return True
    return default and not any(map(is_figure, top)) and not any(recurring)


def counts_columns(row: list[str]) -> bool:
    """Years, or the 0, 1, 2, … that pandas writes for unnamed columns."""
    cells = [cell for cell in row if is_figure(cell)]
    if len(cells) < 3 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + n) for n in range(len(cells))]


def _above_figures(rows: list[list[str]]) -> tuple[int, int]:
    """How many words, and how many figures, the first row has above columns of figures."""
    words = figures = 0
    for j, cell in enumerate(rows[0]):
        below = [row[j] for row in rows[1:30] if j < len(row) and not is_usual_gap(row[j])]
        if below and all(map(is_figure, below)):
            words += is_word(cell)
            figures += is_figure(cell)
    return words, figures


def _recurs(rows: list[list[str]], j: int) -> bool:
    top = rows[0]
    return bool(top[j]) and any(row[j : j + 1] == [top[j]] and row != top for row in rows[1:])


def _is_remark(row: list[str]) -> bool:
    return row[0].startswith(("# ", "// ")) and " " in row[0].lstrip("#/ ")


def _is_title(row: list[str]) -> bool:
    return extent(row) == 1 and is_word(row[0])
