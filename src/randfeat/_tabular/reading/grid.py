"""From the rows of a text file or a sheet to a table, without what surrounds the data."""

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
    HEAD,
    Expected,
    Record,
    counts_columns,
    extent,
    filled,
    is_second_heading,
    is_word,
    locate,
)
from randfeat._tabular.reading.limits import require_readable_size
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Column, Table, unique_names
from randfeat._tabular.reading.wording import counted, listed

_CELLS_A_BATCH = 1 << 18
#: Of a very wide table, only this many rows are looked at or collected at a time.
_FEWEST_ROWS = 12
#: In fewer rows than this, a last column may be empty by chance.
_TELLING_ROWS = 5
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
    """Rows whose cells are all empty are kept; lines with no cells at all are not rows.

    `size` is the file's number of bytes and of lines.
    """
    head = _head(records)
    content = [record for record in head if filled(record[1])]
    if not content:
        raise InputError(f"{source} is empty")
    require_readable_size(source, size[0], 1, max(len(cells) for _, cells in content))
    first, named = locate([cells for _, cells in content], options.header, expected)
    start, top = content[first]
    body = [cells for _, cells in content[first + named :]]
    names = _names(top, body, source, start) if named else [""] * _usual_width(body)
    require_readable_size(source, size[0], size[1] - (start + named - 1), len(names))

    form = ["header" if named else "no header"]
    if first:
        form.append(f"{counted(first, 'line')} above the table skipped")
    rows = _Rows(source, names, top if named else None, expected, options.annotations)
    units: tuple[str, ...] = ()
    if named and len(names) > len(top):
        what = "took the first column for row names, below {} of header that is one name short"
        rows.remark(what, start, "if it holds data, name every column")
    second_heading = named and is_second_heading(body) and not rows.keeps(*content[first + 1])
    if second_heading:
        start, units = content[first + 1][0], tuple(cell.strip() for cell in body[0])
        is_new = expected.purpose == "prediction" and not expected.had_heading(body[0])
        if is_new and not options.annotations:
            raise InputError(
                f"{source}, line {start}: {listed(filter(is_word, body[0]), 4)} may be a second "
                "heading that the training file did not have, or a row with words for missing "
                "values; pass --annotations skip, or pass those words to --missing"
            )
        rows.remark("skipped {} like a second heading, such as units", start, _IF_DATA)
    if not named and counts_columns(top) and expected.could_be_data([], top):
        rows.remark("kept {} that could be data, though like a header", start, "--header skips it")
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
    elif len(body) >= _TELLING_ROWS and not columns[-1].is_filled:
        columns.pop()
    notes = [
        f"{source}: {what.format(counted(len(lines), 'line'))} (from line {min(lines)})"
        + (f"; {advice}." if advice else ".")
        for (what, advice), lines in rows.remarks.items()
    ]
    lines = np.asarray(rows.lines)
    return Table(source, columns, lines, form, named=named, units=units, notes=notes)


def _head(records: Iterator[Record]) -> list[Record]:
    """The first rows, with any blank lines that precede them."""
    head: list[Record] = []
    rows = cells = 0
    for record in records:
        head.append(record)
        rows, cells = rows + bool(rows or filled(record[1])), cells + len(record[1])
        if rows >= HEAD or (rows >= _FEWEST_ROWS and cells > _CELLS_A_BATCH):
            break
    return head


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest length, or a greater one if rows often stop short of it."""
    lengths = Counter(map(len, rows))
    return max(n for n, count in lengths.items() if count >= max(lengths.values()) / 4)


def _names(top: list[str], body: list[list[str]], source: str, line: int) -> list[str]:
    if len(body) > 1 and all(len(row) == len(top) + 1 == extent(row) for row in body):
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


class _Rows:
    """Collects rows in Arrow batches, which take a tenth of the memory of Python's strings."""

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
        self._footer_rows = min(HEAD, self._batch_rows)

    def keeps(self, line: int, cells: list[str]) -> bool:
        """Whether a row that looks like units, totals or a note is a row all the same."""
        if self._annotations:
            return self._annotations == "keep"
        if kept := self._could_be_data(cells):
            what = "kept {} that could be data, though like a heading or footer"
            self.remark(what, line, "if it is none, pass --annotations skip")
        return kept

    def add(self, line: int, cells: list[str]) -> None:
        if cells == self.header and self.width > 1:
            self.remark("skipped {} repeating the header", line)
            return
        if len(cells) != self.width and self.width > 1:
            if len(cells) <= 1 and not filled(cells):
                return
            is_comment = cells[0].startswith("#") and not cells[0][1:2].isalnum()
            if is_comment and self._annotations != "keep":
                self.remark("skipped {} of comments", line, _IF_DATA)
                return
        if len(cells) > self.width:
            if extent(cells) > self.width:
                raise InputError(
                    f"{self.source}, line {line}: {extent(cells)} cells where the table has "
                    f"{self.width}; put quotes around a cell that contains the delimiter, "
                    "or pass --delimiter or --skip-rows"
                )
            cells = cells[: self.width]
        self._pending.append(cells)
        self.lines.append(line)
        if len(self._pending) >= self._batch_rows + self._footer_rows:
            self._flush(self._batch_rows)

    def finish(self, names: list[str]) -> list[Column]:
        self._drop_footer()
        self._flush(len(self._pending))
        rows = pa.chunked_array(self._batches)
        return [Column.of(name, pc.list_element(rows, j)) for j, name in enumerate(names)]

    def remark(self, what: str, line: int, advice: str = "") -> None:
        self.remarks.setdefault((what, advice), []).append(line)

    def _flush(self, count: int) -> None:
        rows, lines = self._pending[:count], self.lines[len(self.lines) - len(self._pending) :]
        del self._pending[:count]
        for line, cells in zip(lines, rows, strict=False):
            if len(cells) < self.width:
                if cells:
                    self.remark("{} with too few cells; the rest count as missing", line)
                cells += [""] * (self.width - len(cells))
        self._batches.append(pa.array(rows, pa.list_(pa.string())))

    def _drop_footer(self) -> None:
        rows = self._pending
        while rows and not rows[-1]:
            del rows[-1], self.lines[-1]
        end = len(rows)
        for i in range(len(rows) - 1, max(0, len(rows) - HEAD), -1):
            if self._is_footer(i) and not self.keeps(self.lines[i - len(rows)], rows[i]):
                end = i
            elif filled(rows[i]):
                break
        while 1 < end < len(rows) and not filled(rows[end - 1]):
            end -= 1
        while len(rows) > end:
            line = self.lines.pop()
            if filled(rows.pop()):
                self.remark("skipped {} of totals or notes below the table", line, _IF_DATA)

    def _is_footer(self, i: int) -> bool:
        cells = self._pending[i]
        j = next((j for j, cell in enumerate(cells) if cell.strip()), None)
        if self.width == 1 or j is None or not is_word(cells[j]):
            return False
        above = [row for row in self._pending[max(0, i - 5 * HEAD) : i] if filled(row) > 1]
        if not above or any(cells[j] in row for row in above):
            return False
        if _TOTAL.fullmatch(cells[j].strip()):
            return True
        set_apart = not filled(self._pending[i - 1]) or len(cells) < self.width
        return extent(cells) == 1 and (set_apart or not any(is_word(row[0]) for row in above))
