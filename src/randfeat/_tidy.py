"""Reading and writing our own CSV tables, in which some text may be a user's."""

from collections.abc import Callable
from pathlib import Path
from typing import IO

import pandas as pd

from randfeat import _escape
from randfeat._files import write_text

#: Columns that a user names freely, and all those that hold text.
_NAMES = ("dataset", "variant", "stage", "skipped")
_TEXT = (*_NAMES, "arm", "method", "boundary", "label")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_text(path, csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    """Ten digits are kept, which is more than float32 arithmetic has earned."""
    safe = _with_names(table, _escape.spreadsheet)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def read_csv(path: Path | IO[bytes]) -> pd.DataFrame:
    """What `write_csv` was given. A data set called "NA" or "2024" keeps its name."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    )
    return _with_names(table, _unescape)


def _with_names(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    names = [name for name in _NAMES if name in table]
    return table.assign(**{name: table[name].map(change, na_action="ignore") for name in names})


def _unescape(text: str) -> str:
    return text[1:] if _escape.spreadsheet(text[1:]) == text else text
