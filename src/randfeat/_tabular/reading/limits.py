"""Limits on the size of a table, so that a huge file gets an error before it fills the memory."""

from randfeat._errors import InputError
from randfeat._machine import require_memory

#: Round numbers that bound the time and memory of reading and training.
MOST = {"rows": 50_000_000, "columns": 100_000, "cells": 2_000_000_000, "classes": 2_000}
#: The peak memory of reading, in bytes for each byte, cell, row and column of the file. These were
#: measured on narrow, square and wide tables.
_PER_BYTE, _PER_CELL, _PER_ROW, _PER_COLUMN = 4, 12, 100, 5_000


def require_within(source: str, **counts: int) -> None:
    """Raise an InputError if a count of rows, columns, cells or classes exceeds its limit.

    `source` names the file or column in the message.
    """
    for what, count in counts.items():
        if count > MOST[what]:
            raise InputError(
                f"{source} has {count:,} {what}, and the limit is {MOST[what]:,}; use fewer {what}"
            )


def require_readable_size(source: str, size: int, rows: int = 0, columns: int = 0) -> None:
    """Raise an InputError if a table exceeds a size limit, or would not fit in memory.

    `source` is the file's name, and `size` its number of bytes when uncompressed.
    """
    require_within(source, rows=rows, columns=columns, cells=rows * columns)
    needed = _PER_BYTE * size + (_PER_CELL * columns + _PER_ROW) * rows + _PER_COLUMN * columns
    require_memory(needed, f"reading {source}", "use a part of its rows")
