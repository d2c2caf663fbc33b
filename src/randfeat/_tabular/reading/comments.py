"""The block of `#` comments above a table, which may have any length.

Not every line that starts with `#` is a comment. NumPy writes its header as "# x y", a header may
start with "#id", and a row with "#N/A" or with a colour such as "#ff0000".
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from randfeat._tabular.reading.header import Expected, filled, is_figure, is_word, locate
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import name_key

#: A space follows the `#`, or nothing does. A spreadsheet may have put the comment in quotes.
_PLAIN = re.compile(r'\s*(#( |$)|"# .*")')


def is_plain_comment(line: str) -> bool:
    """Whether it starts as no row of data does."""
    return bool(_PLAIN.match(line))


def may_be_comment(line: str) -> bool:
    return line.lstrip().startswith("#") or is_plain_comment(line)


def fits_the_columns(cells: list[str], rows: Sequence[list[str]], width: int) -> bool:
    """Whether a line has as many cells as those rows, and no word above a column of numbers."""
    if len(cells) != width:
        return False
    for j in range(1 if width > 1 else 0, width):  # "#12" may stand above 13
        if is_word(cells[j]):
            column = [row[j] for row in rows if j < len(row)]
            if not any(map(is_word, column)) and any(map(is_figure, column)):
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
    """Whether the last comment, cut into one cell for each column, names the rows below it."""
    if options.header is False or not any(letter.isalpha() for cell in cells for letter in cell):
        return False
    if count_names(cells, expected) > count_names(rows[0], expected):
        return True
    if not (expected.header or options.header) or filled(cells) < len(cells) - 1:
        return False
    # In a table of words nothing marks a header. Any sentence can be cut at its spaces, so there
    # the first row is taken for the header, and with another delimiter the comment is.
    has_its_own = locate(rows, None, replace(expected, header=is_spaced))[1]
    return not has_its_own and locate([cells, *rows], options.header, expected) == (0, True)


def count_names(cells: list[str], expected: Expected) -> int:
    """How many of the expected names those cells hold, with or without a leading `#`."""
    keys = {name_key(name) for cell in cells for name in (cell, cell.removeprefix("#"))}
    return sum(name_key(name) in keys for name in expected.names if is_word(name))
