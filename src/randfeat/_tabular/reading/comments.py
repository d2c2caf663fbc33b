"""Telling the `#` comments above a table from its header and rows, for `delimited`.

Not every line that starts with `#` is a comment. NumPy writes its header as "# x y", a header may
start with "#id", and a row with "#N/A" or with a colour such as "#ff0000".
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from randfeat._tabular.reading.header import (
    Expected,
    count_filled,
    is_word,
    locate_table,
    looks_numeric,
)
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import name_key

#: A space follows the `#`, or nothing does. A spreadsheet may have put the comment in quotes.
_PLAIN = re.compile(r'\s*(#( |$)|"# .*")')


def is_plain_comment(line: str) -> bool:
    """Return whether a line of a text file is certainly a comment: "#" alone, or "# " and text.

    A line such as "#id,x" or "#N/A,3" does not count, since it may be a header or a row of data.
    """
    return bool(_PLAIN.match(line))


def may_be_comment(line: str) -> bool:
    return line.lstrip().startswith("#") or is_plain_comment(line)


def fits_the_columns(cells: list[str], rows: Sequence[list[str]], width: int) -> bool:
    """Return whether a line that starts with `#` could be a row of the table, and not a comment.

    `cells` is that line split at the delimiter, `rows` is a sample of the table's rows, and `width`
    is its number of columns. The line could be a row if it has `width` cells and, apart from its
    first cell, has no text in a column that otherwise holds numbers.
    """
    if len(cells) != width:
        return False
    for j in range(1 if width > 1 else 0, width):  # "#12" may stand above 13
        if is_word(cells[j]):
            column = [row[j] for row in rows if j < len(row)]
            if not any(map(is_word, column)) and any(map(looks_numeric, column)):
                return False
    return True


def is_the_header(
    cells: list[str],
    rows: list[list[str]],
    options: ReadOptions,
    expected: Expected,
    *,
    is_spaced: bool,
) -> bool:
    """Return whether the last comment line above a table is really the table's header.

    `cells` is that line split at the delimiter, and `rows` are the first rows below it. `expected`
    holds the column names that the caller looks for. `is_spaced` says that the delimiter is a
    space.
    """
    if options.header is False or not any(letter.isalpha() for cell in cells for letter in cell):
        return False
    if count_names(cells, expected) > count_names(rows[0], expected):
        return True
    if not (expected.header or options.header) or count_filled(cells) < len(cells) - 1:
        return False
    # In a table of words alone, nothing shows which line is the header. With spaces as delimiter,
    # any sentence splits into cells, so the first row is preferred. Otherwise the comment is.
    rows_have_header = locate_table(rows, None, replace(expected, header=is_spaced))[1]
    return not rows_have_header and locate_table([cells, *rows], options.header, expected) == (
        0,
        True,
    )


def count_names(cells: list[str], expected: Expected) -> int:
    """Count how many of the column names in `expected.names` occur among a line's `cells`.

    A high count suggests that the line is the header. Case, spaces, underscores and a cell's
    leading `#` are ignored, and names that are numbers are not counted.
    """
    keys = {name_key(name) for cell in cells for name in (cell, cell.removeprefix("#"))}
    return sum(name_key(name) in keys for name in expected.names if is_word(name))
