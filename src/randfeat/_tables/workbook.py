"""Excel workbooks."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import openpyxl

from randfeat._errors import InputError
from randfeat._tables.grid import assemble
from randfeat._tables.header import HEAD, Expected, Record, extent, filled
from randfeat._tables.options import ReadOptions
from randfeat._tables.table import Table, match_names, name_key
from randfeat._tables.wording import listed, quoted


def read_workbook(data: bytes, source: str, options: ReadOptions, expected: Expected) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = _choose(book.worksheets, source, options.sheet, expected)
            rows = list(_rows(sheet))[options.skip_rows :]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{source} is not an xlsx workbook, or is damaged; save the table as xlsx or CSV"
        ) from error
    table = assemble(_records(rows, options.skip_rows + 1), source, options, expected)
    which = f"sheet {quoted(sheet.title)}"
    if len(book.worksheets) > 1:
        which += f" of {len(book.worksheets)} (--sheet picks another)"
    return replace(table, form=["xlsx", which, *table.form], unit="row")


def _choose(sheets: list[Any], source: str, wanted: str | None, expected: Expected) -> Any:
    """The sheet asked for, or else the first visible one that has the expected names."""
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        numbers = {str(position + 1): position for position in range(len(sheets))}
        position = match_names([wanted], titles).get(wanted, numbers.get(wanted))
        if position is None:
            raise InputError(f"{source} has no sheet {quoted(wanted)}, only {listed(titles)}")
        return sheets[position]
    names = {name_key(name) for name in expected.names}

    def merit(sheet: Any) -> tuple[bool, int, bool, bool]:
        rows = [row for row in islice(_rows(sheet), HEAD) if filled(row)]
        found = max((len(names & set(map(name_key, row))) for row in rows[:20]), default=0)
        tabular = sum(filled(row) > 1 for row in rows) > 5
        return sheet.sheet_state == "visible", found, tabular, bool(rows)

    return max(sheets, key=merit)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for values in sheet.iter_rows(values_only=True):
        cells = [_text(value) for value in values]
        yield cells[: extent(cells)]


def _records(rows: list[list[str]], start: int) -> Iterator[Record]:
    """The rectangle that holds the filled cells."""
    while rows and not rows[-1]:
        rows.pop()
    top = next((i for i, row in enumerate(rows) if row), 0)
    width = max(map(len, rows), default=0)
    margin = min(
        (next(j for j, c in enumerate(row) if c.strip()) for row in rows if row), default=0
    )
    for line, cells in enumerate(rows[top:], start + top):
        yield line, (cells + [""] * (width - len(cells)))[margin:]


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")
