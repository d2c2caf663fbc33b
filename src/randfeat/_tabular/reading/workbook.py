"""Reading Excel (xlsx) workbooks.

This module chooses a sheet and turns its cells into text. `grid` then finds the header and builds
the table, as it does for a CSV file.
"""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any, TypeAlias

from randfeat._errors import InputError
from randfeat._tabular.reading.comments import is_plain_comment
from randfeat._tabular.reading.grid import assemble
from randfeat._tabular.reading.header import HEAD_ROWS, Expected, Record, looks_numeric
from randfeat._tabular.reading.missing import UNCALCULATED
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import ESCAPED_CONTROL, Table, match_names, name_key
from randfeat._tabular.reading.wording import counted, listed, quoted

#: The filled cells, by row and then by column, both counted from 1.
Filled: TypeAlias = dict[int, dict[int, str]]
#: The rectangle around a sheet's filled cells may hold this many cells, or else 50 times the number
#: that are filled. These round numbers keep one stray cell from using up the memory.
_SMALL_SPAN = 2_000_000


def read_workbook(data: bytes, source: str, options: ReadOptions, expected: Expected) -> Table:
    """Read one sheet of an xlsx file's bytes as a table.

    `source` is the file's name, for messages. Unless `options.sheet` is given, the sheet is chosen
    by the column names in `expected`.
    """
    import openpyxl  # slow to load, so only for this format

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = _choose_sheet(book.worksheets, source, options.sheet, expected)
            rows, stored = _filled_cells(sheet)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{source} is not an xlsx workbook, or is damaged; save the table as xlsx or CSV"
        ) from error
    rows = {line: cells for line, cells in rows.items() if line > options.skip_rows}
    block = list(takewhile(lambda line: _is_comment(rows[line]), sorted(rows)))
    if all(len(cells) == 1 for cells in rows.values()):
        block = block[:-1]  # it may be the header of the only column
    for line in block:
        del rows[line]
    table = assemble(_records(rows, source), source, options, expected, (0, max(rows, default=0)))
    which = f"sheet {quoted(sheet.title)}"
    if len(book.worksheets) > 1:
        which += f" of {len(book.worksheets)} (--sheet picks another)"
    form = ["xlsx", which, *table.form]
    if block:
        form.append(f"{counted(len(block), 'row')} of comments skipped")
    return replace(table, form=form, unit="row", sheet=sheet.title, has_points=stored)


def _is_comment(cells: dict[int, str]) -> bool:
    return len(cells) == 1 and is_plain_comment(*cells.values())


def _choose_sheet(sheets: list[Any], source: str, wanted: str | None, expected: Expected) -> Any:
    """Choose which of a workbook's `sheets` to read, and return it.

    `wanted` is the user's choice, as a title or a number from 1. If it is None, the sheets are
    ranked by these criteria in turn: being visible, holding the most column names of `expected`,
    having the title of the training file's sheet, having over five rows with several cells, and not
    being empty. Ties go to the first. `source` is the file's name, for error messages.
    """
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        numbers = {str(position + 1): position for position in range(len(sheets))}
        position = match_names([wanted], titles).get(wanted, numbers.get(wanted))
        if position is None:
            raise InputError(
                f"{source} has no sheet {quoted(wanted)}, only {listed(titles)}; "
                "give one of these titles, or its number from 1, to --sheet"
            )
        return sheets[position]
    names = {name_key(name) for name in expected.names}

    def merit(sheet: Any) -> tuple[bool, int, bool, bool, bool]:
        rows = [row.values() for row in _filled_cells(sheet, HEAD_ROWS)[0].values()]
        found = max((len(names & set(map(name_key, row))) for row in rows[:20]), default=0)
        tabular = sum(len(row) > 1 for row in rows) > 5
        usual = sheet.title == expected.usual.sheet and bool(rows)
        return sheet.sheet_state == "visible" or usual, found, usual, tabular, bool(rows)

    return max(sheets, key=merit) if len(sheets) > 1 else sheets[0]


def _filled_cells(sheet: Any, most_rows: int | None = None) -> tuple[Filled, bool]:
    """Return the text of a sheet's filled cells by row and column, from up to `most_rows` rows.

    Also return whether the sheet stores a number such as 1.234, whose text could be mistaken for
    1234 with a thousands separator. A merged cell is repeated in each row that it spans.

    This uses openpyxl's private parser, because its public readers either make an object of each
    empty cell, or hide merged ranges and formulas.
    """
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    book = sheet.parent
    # XlsxWriter stores 0 as each formula's value, and asks for the book to be calculated.
    parts = {"xl/workbook.xml"} & {*book._archive.namelist()}
    stale = any(b'fullCalcOnLoad="1"' in book._archive.read(name) for name in parts)

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            lacking = cell["value"] is None and element.get("t") != "str"
            has_formula = element.find(FORMULA_TAG) is not None
            if has_formula and (lacking or (stale and cell["value"] == 0)):
                cell["value"] = UNCALCULATED
            return cell

    formats = book.epoch, book._date_formats, book._timedelta_formats
    parser = Parser(sheet._get_source(), sheet._shared_strings, True, *formats)
    rows: Filled = {}
    stored = False
    for line, cells in islice(parser.parse(), most_rows):
        if row := {c["column"]: text for c in cells if (text := _text(c["value"])).strip()}:
            rows[line] = row
        floats = (row[cell["column"]] for cell in cells if isinstance(cell["value"], float))
        stored = stored or any(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) for text in floats)
    last = max(rows, default=0)
    for span in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := rows.get(span.min_row, {}).get(span.min_col, ""):
            # Words that span columns are a title, a heading or a note, and stay in the first.
            across = looks_numeric(text) and len(rows[span.min_row]) > 1
            columns = range(span.min_col, (span.max_col if across else span.min_col) + 1)
            for line in range(span.min_row, min(span.max_row, last) + 1):
                rows.setdefault(line, {}).update(dict.fromkeys(columns, text))
    return rows, stored


def _records(rows: Filled, source: str) -> Iterator[Record]:
    """Yield each row of a worksheet as its row number and a list of cells, all of equal length.

    `rows` maps row numbers and then column numbers to the texts of the filled cells, and is emptied
    to save memory. The output covers the smallest rectangle around those cells, with "" for the
    empty ones. A stray cell so far from the others that the rectangle would be huge raises an
    InputError that names the file `source`.
    """
    from openpyxl.utils import get_column_letter

    if not rows:
        return
    lines = range(min(rows), max(rows) + 1)
    columns = range(min(map(min, rows.values())), max(map(max, rows.values())) + 1)
    if len(lines) * len(columns) > max(_SMALL_SPAN, 50 * sum(map(len, rows.values()))):
        line = max(rows, key=lambda line: line * max(rows[line]))
        raise InputError(
            f"{source}: the cell {get_column_letter(max(rows[line]))}{line} lies far outside "
            "the table; delete it"
        )
    for line in lines:
        row = rows.pop(line, {})
        yield line, [row.get(column, "") for column in columns]


def _text(value: Any) -> str:
    """Convert a spreadsheet cell's value to the text that a CSV file would hold."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    text = ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), str(value))
    return text.removesuffix(" 00:00:00")
