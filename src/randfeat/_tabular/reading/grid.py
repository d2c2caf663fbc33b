"""Building a table from the rows of a text file or a spreadsheet.

Files made by people hold more than data: titles above the header, a row of units below it,
comments, repeated headers, and totals or notes at the end. This module leaves those out, and writes
a note about each. `delimited` and `workbook` both pass their rows to `assemble`.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._errors import InputError
from randfeat._tabular.reading.header import (
    HEAD_ROWS,
    Expected,
    Record,
    count_filled,
    counts_columns,
    filled_width,
    is_second_heading,
    is_word,
    locate_table,
)
from randfeat._tabular.reading.limits import require_readable_size
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Column, Table, unique_names
from randfeat._tabular.reading.wording import counted, listed

#: Rows move to Arrow in batches of about this many cells: a round number that bounds the memory.
_CELLS_A_BATCH = 1 << 18
#: However wide the table is, at least this many rows are examined or collected at a time.
_FEWEST_ROWS = 12
#: In fewer rows than this, a last column may be empty by chance.
_ENOUGH_ROWS = 5
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")
_IF_DATA = "if that is data, pass --annotations keep"


def assemble(
    records: Iterator[Record],
    source: str,
    options: ReadOptions,
    expected: Expected,
    size: tuple[int, int],
) -> Table:
    """Build a table from a file's rows, leaving out titles, units, comments and totals.

    `records` yields each row's line number and cells. `source` is the file's name, and `size` its
    numbers of bytes and of lines, which are checked against the limits. `expected` is what the
    caller knows about the file in advance. A row of empty cells is kept, and a blank line is not.
    """
    head = _head(records)
    content = [record for record in head if count_filled(record[1])]
    if not content:
        raise InputError(f"{source} is empty")
    require_readable_size(source, size[0], 1, max(len(cells) for _, cells in content))
    first, named = locate_table([cells for _, cells in content], options.header, expected)
    start, top = content[first]
    body = [cells for _, cells in content[first + named :]]
    names = _names(top, body, source, start) if named else [""] * _usual_width(body)
    require_readable_size(source, size[0], size[1] - (start + named - 1), len(names))

    form = ["header" if named else "no header"]
    if first:
        form.append(f"{counted(first, 'line')} above the table skipped")
    rows = _RowCollector(source, names, top if named else None, expected, options.annotations)
    units: tuple[str, ...] = ()
    if named and len(names) > len(top):
        what = "read the first column as row names, because {} of header is one name short"
        rows.remark(what, start, "if that column holds data, give it a name in the header")
    second_heading = named and is_second_heading(body) and not rows.keeps(*content[first + 1])
    if second_heading:
        start, units = content[first + 1][0], tuple(cell.strip() for cell in body[0])
        is_new = expected.purpose == "prediction" and not expected.had_heading(body[0])
        if is_new and not options.annotations:
            raise InputError(
                f"{source}, line {start}: {listed(filter(is_word, body[0]), 4)} may be a second "
                "heading, such as units, or a row of data with words for missing values; pass "
                "--annotations skip to skip the line, or pass those words to --missing to keep it"
            )
        rows.remark("skipped {} resembling a second heading, such as units", start, _IF_DATA)
    if not named and counts_columns(top) and expected.could_be_data([], top):
        what = "kept as data {} resembling a header"
        rows.remark(what, start, "if it is a header, pass --header")
    if not named and not first:  # the data may open with rows of empty cells
        start = next(line for line, cells in head if cells)
    for line, cells in chain(head, records):
        if line >= start + named:
            rows.add(line, cells)
    columns = rows.finish(unique_names(names))
    if not rows.lines:
        raise InputError(f"{source} has no rows below its header")
    # Margins and delimiters at the ends of lines leave columns with neither name nor content.
    if named:
        columns = [c for name, c in zip(names, columns, strict=True) if name.strip() or c.is_filled]
    elif len(body) >= _ENOUGH_ROWS and not columns[-1].is_filled:
        columns.pop()
    notes = []
    for (what, advice), where in rows.remarks.items():
        note = f"{source}: {what.format(counted(len(where), 'line'))} (from line {min(where)})"
        notes.append(f"{note}; {advice}." if advice else f"{note}.")
    lines = np.asarray(rows.lines)
    return Table(source, columns, lines, form, named=named, units=units, notes=notes)


def _head(records: Iterator[Record]) -> list[Record]:
    """Consume and return the first rows of `records`, enough to find the header among them."""
    head: list[Record] = []
    rows = cells = 0
    for record in records:
        head.append(record)
        cells += len(record[1])
        if rows or count_filled(record[1]):  # blank lines at the top are not counted
            rows += 1
        if rows >= HEAD_ROWS or (rows >= _FEWEST_ROWS and cells > _CELLS_A_BATCH):
            break
    return head


def _usual_width(rows: list[list[str]]) -> int:
    """Estimate a table's number of columns from sample `rows`, some of which may lack cells.

    The result is the greatest row length that is at least a quarter as common as the commonest one.
    """
    lengths = Counter(map(len, rows))
    return max(n for n, count in lengths.items() if count >= max(lengths.values()) / 4)


def _names(top: list[str], body: list[list[str]], source: str, line: int) -> list[str]:
    """Return a table's column names from its header row `top`, given the rows `body` below it.

    The R language saves row labels as a first column that has no name in the header. So if the
    header has one cell fewer than every row, and the first column looks like unique row labels,
    that column gets a blank name. If it does not look so, an InputError is raised that names the
    file `source` and the header's `line`.
    """
    if len(body) > 1 and all(len(row) == len(top) + 1 == filled_width(row) for row in body):
        labels = [row[0].strip() for row in body]
        numbers = [int(label) for label in labels if label.isdecimal() and len(label) < 12]
        fractions = sum(bool(_FRACTION.fullmatch(label)) for label in labels)
        if len(set(labels)) == len(labels) > 2 * fractions and numbers == sorted(numbers):
            return ["", *top]  # R gives its row names no heading
        raise InputError(
            f"{source}, line {line}: the header is one name short, with {len(top)} for rows of "
            f"{len(top) + 1} cells, and the first column holds no row names; name every column, or "
            "put quotes around cells that contain the delimiter"
        )
    return [re.sub(r"^# ", "", top[0]), *top[1:]]  # NumPy comments its header out


class _RowCollector:
    """A collector of a table's data rows that skips repeated headers, comments and footers.

    It stores the rows in Arrow batches, which take a tenth of the memory of Python's strings. The
    latest rows stay in a list until the file ends, since they may turn out to be a footer.
    """

    def __init__(
        self,
        source: str,
        names: list[str],
        header: list[str] | None,
        expected: Expected,
        annotations: str | None,
    ) -> None:
        self.source, self.width, self.header = source, len(names), header
        self.lines = array("I")
        self.remarks: dict[tuple[str, str], list[int]] = {}
        self._annotations = annotations
        self._could_be_data = partial(expected.could_be_data, names if header else [])
        self._pending: list[list[str]] = []
        self._batches: list[pa.Array] = []
        self._batch_rows = max(_FEWEST_ROWS, _CELLS_A_BATCH // self.width)
        self._footer_rows = min(HEAD_ROWS, self._batch_rows)

    def keeps(self, line: int, cells: list[str]) -> bool:
        """Return whether to keep as data a row that looks like a row of units, a total or a
        footnote.

        `cells` is the row, and `line` its line number. The user's `--annotations keep` or `skip`
        decides, if it was given. Otherwise the row is kept only in a file to predict on, and only
        if its cells are plausible inputs for the trained model. The user is then told of it.
        """
        if self._annotations:
            return self._annotations == "keep"
        if kept := self._could_be_data(cells):
            what = "kept as data {} resembling a heading or footer"
            self.remark(what, line, "if that is not data, pass --annotations skip")
        return kept

    def add(self, line: int, cells: list[str]) -> None:
        """Add the row at `line` of the file, unless it is blank, a comment or a repeated header."""
        if cells == self.header and self.width > 1:
            self.remark("skipped {} repeating the header", line)
            return
        if len(cells) != self.width and self.width > 1:
            if len(cells) <= 1 and not count_filled(cells):
                return
            is_comment = cells[0].startswith("#") and not cells[0][1:2].isalnum()
            if is_comment and self._annotations != "keep":
                self.remark("skipped {} of comments", line, _IF_DATA)
                return
        if len(cells) > self.width:
            if filled_width(cells) > self.width:
                raise InputError(
                    f"{self.source}, line {line}: {filled_width(cells)} cells where the table has "
                    f"{self.width} columns; put quotes around a cell that contains the delimiter, "
                    "or pass --delimiter or --skip-rows"
                )
            cells = cells[: self.width]
        self._pending.append(cells)
        self.lines.append(line)
        if len(self._pending) >= self._batch_rows + self._footer_rows:
            self._flush(self._batch_rows)

    def finish(self, names: list[str]) -> list[Column]:
        """Drop any footer, and return the collected rows as columns with the given names."""
        self._drop_footer()
        self._flush(len(self._pending))
        rows = pa.chunked_array(self._batches)
        return [Column.of(name, pc.list_element(rows, j)) for j, name in enumerate(names)]

    def remark(self, what: str, line: int, advice: str = "") -> None:
        """Record that something happened at `line` of the file, to be reported to the user later.

        `what` describes it, with {} where the count of lines goes, as in "skipped {} of comments".
        `advice` says what the user can do. Lines with equal `what` and `advice` share one message.
        """
        self.remarks.setdefault((what, advice), []).append(line)

    def _flush(self, count: int) -> None:
        """Move the oldest `count` buffered rows from a Python list into a compact Arrow array.

        A row with too few cells is padded with blanks, and is recorded for a message to the user.
        """
        rows, lines = self._pending[:count], self.lines[len(self.lines) - len(self._pending) :]
        del self._pending[:count]
        for line, cells in zip(lines, rows, strict=False):
            if len(cells) < self.width:
                if cells:
                    outcome = "the absent cells are read as missing values"
                    self.remark("found {} with too few cells", line, outcome)
                cells += [""] * (self.width - len(cells))
        self._batches.append(pa.array(rows, pa.list_(pa.string())))

    def _drop_footer(self) -> None:
        """Remove the blank lines, totals and notes that follow the last row of data."""
        rows = self._pending
        while rows and not rows[-1]:
            del rows[-1], self.lines[-1]
        end = len(rows)
        for i in range(len(rows) - 1, max(0, len(rows) - HEAD_ROWS), -1):
            if self._is_footer(i) and not self.keeps(self.lines[i - len(rows)], rows[i]):
                end = i
            elif count_filled(rows[i]):
                break
        while 1 < end < len(rows) and not count_filled(rows[end - 1]):
            end -= 1
        while len(rows) > end:
            line = self.lines.pop()
            if count_filled(rows.pop()):
                self.remark("skipped {} of totals or notes below the table", line, _IF_DATA)

    def _is_footer(self, i: int) -> bool:
        """Return whether row `i` of the buffered rows looks like a total or a footnote, and not
        data.

        The row's first filled cell must be text that does not occur in the rows above. That text
        must be a word such as "Total" or "Sum", or else be the row's only content, in the first
        column. In the second case the row must also be short, follow a blank row, or stand below a
        first column that holds no text.
        """
        cells = self._pending[i]
        j = next((j for j, cell in enumerate(cells) if cell.strip()), None)
        if self.width == 1 or j is None or not is_word(cells[j]):
            return False
        above = [
            row for row in self._pending[max(0, i - 5 * HEAD_ROWS) : i] if count_filled(row) > 1
        ]
        if not above or any(cells[j] in row for row in above):
            return False
        if _TOTAL.fullmatch(cells[j].strip()):
            return True
        set_apart = not count_filled(self._pending[i - 1]) or len(cells) < self.width
        return filled_width(cells) == 1 and (set_apart or not any(is_word(row[0]) for row in above))
