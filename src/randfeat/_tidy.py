"""Reading and writing our own CSV tables, in which some text may be a user's."""

from pathlib import Path
from typing import IO

import pandas as pd

from randfeat import _escape
from randfeat._files import write_text

_TEXT = ("arm", "dataset", "method", "variant", "boundary", "label")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_text(path, csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    """Ten digits are kept, which is more than float32 arithmetic has earned."""
    names = [name for name in ("dataset", "variant") if name in table]
    safe = table.assign(**{name: table[name].map(_escape.spreadsheet) for name in names})
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def read_csv(path: Path | IO[bytes]) -> pd.DataFrame:
    """What `write_csv` was given. A data set called "NA" or "2024" keeps its name."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    )
    names = [name for name in ("dataset", "variant") if name in table]
    return table.assign(**{name: table[name].map(_unescape) for name in names})


def _unescape(text: str) -> str:
    return text[1:] if _escape.spreadsheet(text[1:]) == text else text
