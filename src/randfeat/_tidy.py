"""Reads and writes the CSV tables of results that randfeat produces, such as trials.csv.

Names that a user chose are escaped on writing, so that a spreadsheet does not run them as formulas,
and restored on reading. Users' data files are read by `_tabular.reading` instead.
"""

from collections.abc import Callable
from pathlib import Path
from typing import IO

import pandas as pd

from randfeat import _escape
from randfeat._files import write_text

#: The columns whose values may hold names that a user chose, and so need escaping.
_NAMES = ("dataset", "variant", "stage", "skipped")
#: All columns that are read as text, even if their values look like numbers.
_TEXT = (*_NAMES, "arm", "method", "boundary", "label")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_text(path, csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    """Return `table` as CSV, with the names that users chose escaped for spreadsheets.

    Floats keep ten significant digits, which is more than the precision of float32 results.
    """
    safe = _with_names(table, _escape.spreadsheet)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def read_csv(path: Path | IO[bytes]) -> pd.DataFrame:
    """Read a table that `write_csv` wrote. Names such as "NA" or "2024" stay text."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    )
    return _with_names(table, _unescape)


def _with_names(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """Return `table` with `change` applied to each value in its columns of user-chosen names."""
    names = [name for name in _NAMES if name in table]
    return table.assign(**{name: table[name].map(change, na_action="ignore") for name in names})


def _unescape(text: str) -> str:
    """Remove from `text` the leading apostrophe that `_escape.spreadsheet` added, if any."""
    return text[1:] if _escape.spreadsheet(text[1:]) == text else text
