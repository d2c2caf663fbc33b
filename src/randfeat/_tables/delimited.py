"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from randfeat._errors import InputError
from randfeat._tables.grid import assemble
from randfeat._tables.header import HEAD, Expected, Record, is_word
from randfeat._tables.options import DELIMITERS, ReadOptions
from randfeat._tables.table import Table, name_key

#: Stands in for the delimiter of a file with one column.
_NONE = "\0"
#: What a cell holds if it is really several. A decimal comma or one in a sentence does not count.
_UNCUT = re.compile(r"[\t;|]|(?<!\d),\S|,[^\d\s]|,$|,.*,.*,|\d  +-?\d")
_SAMPLE = 1 << 20
_LONGEST_CELL = 1 << 26


def read_delimited(data: bytes, source: str, options: ReadOptions, expected: Expected) -> Table:
    end = len(data.rstrip(b"\r\n"))
    skip, size = options.skip_rows, (end, 1 + max(data.count(mark, 0, end) for mark in b"\r\n"))
    if declared := re.match(rb'"?sep=([ -~\t])"?[\r\n]', data, re.IGNORECASE):  # Excel's hint
        delimiter, skip = declared[1].decode(), max(skip, 1)
    else:
        lines = list(islice(_lines(data[:_SAMPLE]), skip, skip + HEAD))
        delimiter = _delimiter(lines, options.delimiter, expected)
    previous = csv.field_size_limit(_LONGEST_CELL)
    try:
        table = assemble(_records(data, source, delimiter, skip), source, options, expected, size)
    except InputError as error:
        if delimiter != "\t" or not isinstance(error.__cause__, csv.Error):
            raise
        # Many programs write TSV with no quoting, so that a quote is a character like any other.
        cells = csv.reader(islice(_lines(data), skip, None), "excel-tab", quoting=csv.QUOTE_NONE)
        table = assemble(enumerate(cells, skip + 1), source, options, expected, size)
    finally:
        csv.field_size_limit(previous)
    name = {mark: name for name, mark in DELIMITERS.items()}.get(delimiter, repr(delimiter))
    form = "text" if delimiter == _NONE else f"{name}-separated"
    return replace(table, form=[form, *table.form], delimiter=delimiter.strip(_NONE) or None)


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace")


def _records(data: bytes, source: str, delimiter: str, skip: int) -> Iterator[Record]:
    lines: Iterator[str] = islice(_lines(data), skip, None)
    if delimiter == " ":
        lines = map(_spaced, lines)
    elif b'" ' in data:  # strict parsing, which catches a quote left open, forbids this padding
        padded = re.compile(f'("(?:[^"]|"")*")(?: +(?={re.escape(delimiter)}|$))?')
        lines = (padded.sub(r"\1", line) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for cells in reader:
            yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: a quoted cell does not end where it should; "
            'close the quote, and write a quote inside a cell as ""'
        ) from error


def _delimiter(lines: list[str], given: str | None, expected: Expected) -> str:
    # An option meant for the training file must not spoil a test file saved in another way.
    if given and any(given in line for line in lines):
        return given
    lines = [line for line in lines if line.strip()]
    names = {name_key(name) for name in expected.names if is_word(name)}
    if expected.may_be_alone and any(name_key(n.strip().strip('"')) in names for n in lines[:5]):
        return _NONE
    usual = (expected.usual.delimiter or "").strip(" ")  # first, so that it wins a tie
    scores = {mark: _score(lines, mark, names) for mark in usual + "\t;,|"}
    # Spaces occur in any text, so they count only if they are very regular, and then for less.
    if (spaced := _score(list(map(_spaced, lines)), " ", names)) > 0.8:
        scores[" "] = spaced if expected.usual.delimiter == " " else 0.8 * spaced
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.3 else _NONE


def _spaced(line: str) -> str:
    return line.strip().replace("\t", " ") + "\n"


def _score(lines: list[str], delimiter: str, names: set[str]) -> float:
    """About 1 if it cuts every line into equally many cells, free of the other delimiters."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    width, regular = Counter(map(len, split)).most_common(1)[0]
    cells = [cell for row in split for cell in row[:50]]
    uncut = sum(bool(_UNCUT.search(cell)) for cell in cells)
    named = any(name_key(cell) in names for row in split[:10] for cell in row)
    opening = 2 if named else 1.25 if len(rows[0]) == width else 1  # a header in view
    return opening * (len(split) + regular) / (2 * len(rows)) * (1 - uncut / len(cells) / 2)
