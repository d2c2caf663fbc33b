"""How large a table may be. A larger one is refused before its cells are read."""

from randfeat._errors import InputError
from randfeat._machine import require_memory

MOST = {"rows": 50_000_000, "columns": 100_000, "cells": 2_000_000_000, "classes": 2_000}
#: The peak memory of reading, measured on narrow, square and wide tables.
_PER_BYTE, _PER_CELL, _PER_ROW, _PER_COLUMN = 4, 12, 100, 5_000


def require_within(source: str, **counts: int) -> None:
    """Refuse a count of rows, columns, cells or classes that is past its limit."""
    for what, count in counts.items():
        if count > MOST[what]:
            raise InputError(f"{source} has {count:,} {what}, and the limit is {MOST[what]:,}")


def require_readable_size(source: str, size: int, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table of `size` uncompressed bytes that is past a limit, or beyond the memory."""
    require_within(source, rows=rows, columns=columns, cells=rows * columns)
    needed = _PER_BYTE * size + (_PER_CELL * columns + _PER_ROW) * rows + _PER_COLUMN * columns
    require_memory(needed, f"reading {source}", "use a part of its rows")
