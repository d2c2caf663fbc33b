"""Reading delimited text, such as CSV, TSV and columns separated by spaces.

This module detects the delimiter, skips the comments at the top and splits the lines into cells.
`grid` then finds the header and builds the table.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from randfeat._errors import InputError
from randfeat._tabular.reading import comments
from randfeat._tabular.reading.grid import assemble
from randfeat._tabular.reading.header import (
    HEAD_ROWS,
    Expected,
    Record,
    count_filled,
    filled_width,
    is_word,
)
from randfeat._tabular.reading.options import DELIMITERS, ReadOptions
from randfeat._tabular.reading.table import Table, name_key
from randfeat._tabular.reading.wording import counted

#: Stands in for the delimiter of a file with one column.
_NO_DELIMITER = "\0"
#: Matches a cell that still holds a delimiter, which suggests that the line was split wrongly.
#: A decimal comma, or a comma in a sentence, does not match.
_HOLDS_DELIMITER = re.compile(r"[\t;|]|(?<!\d),\S|,[^\d\s]|,$|,.*,.*,|\d  +-?\d")
#: The number of characters sampled to detect the delimiter: a round number that bounds the time.
_SAMPLE = 1 << 20
#: Replaces the csv module's limit of 131,072 characters in a cell, so that long texts can be read.
_LONGEST_CELL = 1 << 26
#: If fewer lines than this follow the lines that start with `#`, they may be only notes, and the
#: `#` lines may be the table itself.
_FEWEST_LINES = 5


def read_delimited(data: bytes, source: str, options: ReadOptions, expected: Expected) -> Table:
    """Read UTF-8 text, such as a CSV file, as a table, detecting its delimiter and header.

    `source` is the file's name, for messages. `expected` is what the caller knows about the file in
    advance, such as the names of columns that it should have.
    """
    end = len(data.rstrip(b"\r\n"))
    size = end, 1 + max(data.count(mark, 0, end) for mark in b"\r\n")
    declared = re.match(rb'"?sep=([ -~\t])"?[\r\n]', data, re.IGNORECASE)  # Excel's hint
    skip = max(options.skip_rows, 1) if declared else options.skip_rows
    block, lines = _opening(data, skip, options)
    delimiter = declared[1].decode() if declared else _delimiter(lines, options.delimiter, expected)
    n_comments, header = _comments_among(block, lines, delimiter, options, expected)
    skip += n_comments + (1 if header else 0)
    top = [(skip, header)] if header else []
    previous = csv.field_size_limit(_LONGEST_CELL)
    try:
        records = chain(top, _records(data, source, delimiter, skip))
        table = assemble(records, source, options, expected, size)
    except InputError as error:
        if delimiter != "\t" or not isinstance(error.__cause__, csv.Error):
            raise
        # Many programs write TSV with no quoting, so that a quote is a character like any other.
        cells = csv.reader(islice(_lines(data), skip, None), "excel-tab", quoting=csv.QUOTE_NONE)
        table = assemble(chain(top, enumerate(cells, skip + 1)), source, options, expected, size)
    finally:
        csv.field_size_limit(previous)
    name = {mark: name for name, mark in DELIMITERS.items()}.get(delimiter, repr(delimiter))
    form = ["text" if delimiter == _NO_DELIMITER else f"{name}-separated", *table.form]
    if count := sum(bool(line.strip()) for line in block[:n_comments]):
        form.append(f"{counted(count, 'line')} of comments skipped")
    return replace(table, form=form, delimiter=delimiter.strip(_NO_DELIMITER) or None)


def _opening(data: bytes, skip: int, options: ReadOptions) -> tuple[list[str], list[str]]:
    """Return the lines at the top of a text file that may be comments, and a sample of the rest.

    `data` is the file's content, and its first `skip` lines are ignored. Any leading line that
    starts with `#` may be a comment. But if `options.annotations` is "keep", or fewer than five
    lines follow, the `#` lines may be data, so only those that start with "# " count.
    """
    if options.annotations != "keep":
        block, lines = _cut_after(data, skip, comments.may_be_comment)
        if len(lines) >= _FEWEST_LINES:  # or else the rows themselves may start with `#`
            return block, lines
    block, lines = _cut_after(data, skip, comments.is_plain_comment)
    return (block, lines) if lines else ([], block[:HEAD_ROWS])


def _cut_after(
    data: bytes, skip: int, is_comment: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Split a text file into its leading comment lines and a sample of the lines below them.

    `data` is the file's content, and its first `skip` lines are ignored. `is_comment` tells whether
    a line is a comment. The sample has up to 200 lines, none blank or starting with "# ".
    """
    lines = islice(_lines(data), skip, None)
    block = list(takewhile(lambda line: not line.strip() or is_comment(line), lines))
    while block and not block[-1].strip():
        block.pop()
    sample, length = [], 0
    for line in islice(_lines(data), skip + len(block), None):
        if line.strip() and not comments.is_plain_comment(line):
            sample.append(line[:_SAMPLE])
            length += len(line)
        if len(sample) == HEAD_ROWS or length >= _SAMPLE:
            break
    return block, sample


def _comments_among(
    block: list[str], lines: list[str], delimiter: str, options: ReadOptions, expected: Expected
) -> tuple[int, list[str]]:
    """Decide which of the lines that start with `#` at the top of a file are comments.

    Such a line may instead be the header, as in "# x y", or a row of data, as in "#N/A,3". `block`
    holds these lines, and `lines` a sample of the lines below them. `expected` holds the column
    names to look for. Return the number of leading lines of `block` that are comments, and the
    cells of the next line if it is the header, or else an empty list.
    """
    if not block:
        return 0, []
    if not (rows := list(filter(count_filled, (_cells(line, delimiter) for line in lines)))):
        return 0, []
    width = Counter(map(len, rows)).most_common(1)[0][0]
    count, is_spaced = len(block), delimiter == " "
    for i, line in reversed(list(enumerate(block))):
        if not line.strip():
            continue
        is_plain = comments.is_plain_comment(line)
        cells = _cells(line, delimiter, strict=is_plain)
        if not is_plain and comments.fits_the_columns(cells, rows, width):
            count = i
            continue
        if is_spaced and cells[:1] == ["#"]:
            if len(cells) == width + 1:  # as NumPy writes its header
                cells = [f"# {cells[1]}", *cells[2:]]
            elif not comments.count_names(cells, expected):  # a column may be called "#"
                break
        # Rows that end with a delimiter have one more cell than their header.
        fits = len(cells) == width or len(cells) == width - 1 == max(map(filled_width, rows))
        if fits and comments.is_the_header(cells, rows, options, expected, is_spaced=is_spaced):
            return i, cells
        break
    return count, []


def _cells(line: str, delimiter: str, *, strict: bool = False) -> list[str]:
    """Split one line into cells. Return an empty list if the csv module cannot parse the line."""
    line = _spaced(line) if delimiter == " " else line
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=strict))
    except csv.Error:
        return []


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace")


def _records(data: bytes, source: str, delimiter: str, skip: int) -> Iterator[Record]:
    """Yield the line number and the cells of each row of a CSV text, after `skip` lines."""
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
    """Detect the delimiter from sample `lines`, or return NUL if the file has only one column.

    `given` is the user's --delimiter, which is used if it occurs in the lines.
    """
    # An option meant for the training file must not spoil a test file saved in another way.
    if given and any(given in line for line in lines):
        return given
    lines = [line for line in lines if line.strip()]
    names = {name_key(name) for name in expected.names if is_word(name)}
    if expected.may_be_alone and any(name_key(n.strip().strip('"')) in names for n in lines[:5]):
        return _NO_DELIMITER
    usual = (expected.usual.delimiter or "").strip(" ")  # first, so that it wins a tie
    scores = {mark: _score(lines, mark, names) for mark in usual + "\t;,|"}
    # Spaces occur in any text, so they must split the lines very regularly, and even then they
    # score less, unless the training file was separated by spaces.
    if (spaced := _score(list(map(_spaced, lines)), " ", names)) > 0.8:
        scores[" "] = spaced if expected.usual.delimiter == " " else 0.8 * spaced
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.3 else _NO_DELIMITER


def _spaced(line: str) -> str:
    """Trim a line and turn its tabs into spaces, so that any whitespace separates cells."""
    return line.strip().replace("\t", " ") + "\n"


def _score(lines: list[str], delimiter: str, names: set[str]) -> float:
    """Score how plausible it is that `delimiter` separates the cells of `lines`.

    The score is about 1 if every line splits into the same number of cells, and those cells hold no
    other delimiter. It is 0 if no line splits. It is doubled if an early row holds one of the
    expected column `names`.
    """
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    width, regular = Counter(map(len, split)).most_common(1)[0]
    cells = [cell for row in split for cell in row[:50]]
    uncut = sum(bool(_HOLDS_DELIMITER.search(cell)) for cell in cells)
    named = any(name_key(cell) in names for row in split[:10] for cell in row)
    if named:
        bonus = 2.0
    elif len(rows[0]) == width:  # the first line could be a header
        bonus = 1.25
    else:
        bonus = 1.0
    return bonus * (len(split) + regular) / (2 * len(rows)) * (1 - uncut / len(cells) / 2)
