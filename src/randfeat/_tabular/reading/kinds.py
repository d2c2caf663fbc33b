"""Which columns are numbers, dates or categories, and which are of no use as inputs."""

import re
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from randfeat._tabular.reading.cells import Cells, Readings, readable, sample
from randfeat._tabular.reading.dates import durations
from randfeat._tabular.reading.levels import tidy, truth
from randfeat._tabular.reading.missing import LIKELY, is_na_code
from randfeat._tabular.reading.table import Array, Column, Table, mask
from randfeat._tabular.reading.wording import listed, quoted

Kind: TypeAlias = Literal["number", "date", "duration", "category"]

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid)$|^id[\W_]|^(unnamed: \d+|#|n[or]\.?|row|index|idx|key)$)"
    r"|[a-z]I[dD]$"
)
#: What pandas and R call row numbers that they have saved and read again.
_INDEX_NAME = re.compile(r"(?i)unnamed: \d+(\.\d+)*|level_0|index|row[._]?names?|\.\.\.\d+")
_SERIAL_NAME = re.compile(r"(?i)(number|[\W_]n[or]\.?|code|key|phone)$")
#: These may count 1, 2, 3, … and still be what the target depends on.
_TIME_NAME = re.compile(r"(?i)(^|[\W_])(year|month|week|day|hour|time|age|step|t|x)s?([\W_]|$)")
#: With fewer rows than this, values that never repeat prove nothing.
_ENOUGH_ROWS = 10


@dataclass(frozen=True)
class Typed:
    """Row i holds `values[codes[i]]`: a float, or a category's text."""

    name: str
    kind: Kind
    values: Array
    codes: Array
    #: Which values are missing. Such a float is NaN, and such a text keeps its spelling.
    is_missing: Array

    @classmethod
    def of(cls, column: Column, kind: Kind, figures: Array) -> "Typed":
        return cls(column.name, kind, figures, column.codes, np.isnan(figures))

    def known(self, rows: Array) -> Array:
        """The numbers in those rows, without the missing ones."""
        values = self.values[self.codes[rows]]
        return values[~np.isnan(values)]

    def distinct(self, rows: Array) -> tuple[Array, Array, Array]:
        """Values, gaps and codes for these rows, with no more values than there are rows."""
        codes = self.codes[rows]
        if len(self.values) <= len(rows):
            return self.values, self.is_missing, codes
        used, codes = np.unique(codes, return_inverse=True)
        return self.values[used], self.is_missing[used], codes


def parse(cells: Cells, column: Column, kind: Kind, *, binary: bool = True) -> Typed:
    """Read the column as a kind that is already known. Binary numbers may be words like TRUE."""
    if kind == "category":
        values = np.array([_level(text) for text in column.texts().to_pylist()], dtype=object)
        values[cells.is_missing(column, frozenset())] = ""
        return Typed(column.name, kind, values, column.codes, cells.is_missing(column, LIKELY))
    if kind == "duration":
        return Typed.of(column, kind, cells.durations(column))
    if kind == "date":
        return Typed.of(column, kind, cells.dates(column))
    readings = cells.number_readings(column)
    if (
        binary
        and column.is_text
        and (words := ~readable(readings) & ~cells.is_missing(column)).any()
    ):
        meant = np.full(len(words), np.nan)
        texts = column.texts().filter(words).to_pylist()
        meant[words] = [{"0": 0, "1": 1}.get(truth(text), np.nan) for text in texts]
        readings = {mark: np.fmin(found, meant) for mark, found in readings.items()}
    return Typed.of(column, kind, cells.numbers(column, readings))


def infer(cells: Cells, column: Column) -> Typed:
    """Read the column as the kind that its values have."""
    if column.name in cells.table.categorical:
        return infer_levels(cells, column)
    if (readings := as_numbers(cells, column)) is not None:
        numbers = Typed.of(column, "number", cells.numbers(column, readings))
        return parse(cells, column, "date") if _is_compact_date(cells, column, numbers) else numbers
    if readable(cells.date_readings(sample(column))).any():
        days, missing = durations(column.texts()), cells.is_missing(column)
        if ((days < 0) | (days > 1)).any() and _prevails({"": days}, column, missing):
            return parse(cells, column, "duration")  # no time of day is that large
        if _prevails(readings := cells.date_readings(column), column, missing):
            return Typed.of(column, "date", cells.dates(column, readings))
    if words := words_among_numbers(cells, column):
        cells.table.notes.append(
            f"{quoted(column.name)} is mostly numbers but is read as text, because of {words}; "
            "if that means no value, pass it to --missing."
        )
    elif len(column.values) > _ENOUGH_ROWS and (example := _with_unit(cells, sample(column))):
        cells.table.notes.append(
            f"{quoted(column.name)} is read as text, because of the unit in {quoted(example)}; "
            "if it is a quantity, move the unit to the header."
        )
    return infer_levels(cells, column)


def infer_levels(cells: Cells, column: Column) -> Typed:
    """Read a training column as categories. Among codes such as EU, NA is one of them."""
    typed = parse(cells, column, "category")
    if (code := is_na_code(column) & (typed.values != "")).any():
        advice = "if it means no value, pass it to --missing"
        cells.table.notes.append(f"'NA' is taken as a level of {quoted(column.name)}; {advice}.")
    return replace(typed, is_missing=typed.is_missing & ~code)


def as_numbers(cells: Cells, column: Column) -> Readings | None:
    """The column's readings as numbers, unless it holds words or codes such as 007."""
    readings = cells.number_readings(column)
    if not column.is_text:
        return readings
    texts = column.texts()
    padded = mask(pc.match_substring_regex(texts, r"^(?:'|=\")?0\d+\"?$")).any()
    if padded and not mask(pc.match_substring_regex(texts, r"\d[.,]\d|^-\d")).any():
        return None
    return readings if _prevails(readings, column, cells.is_missing(column)) else None


def is_row_number(column: Typed, table: Table) -> bool:
    """Whether pandas or R wrote it. Rows may since have been filtered, shuffled or repeated."""
    if column.kind != "number" or len(column.values) < _ENOUGH_ROWS:
        return False
    first = column.name == table.columns[0].name
    if not table.named:  # then only its values tell: whole, from near 0, and rising in every row
        values = column.values[column.codes]
        return bool(
            first
            and 0 <= values[0] < 30 <= len(values)
            and (np.diff(values) > 0).all()
            and not (values % 1).any()
        )
    # R reads an unnamed column as X, which may also be a coordinate.
    from_r = re.fullmatch(r"X(\.\d+)?", column.name) and "Y" not in table.names
    from_r = from_r and len(column.values) == len(column.codes) and column.name in table.names[:3]
    if not (from_r or (first and column.name == "column1") or _INDEX_NAME.fullmatch(column.name)):
        return False
    values = column.values[~column.is_missing]  # R numbers the copies of row 7 as 7.1, 7.2, …
    return bool((values >= 0).all() and np.isin(np.floor(values), values).all())


def is_identifier(column: Typed) -> bool:
    """Whether it names rows rather than describes them."""
    if column.kind in ("date", "duration"):
        return False
    if column.kind == "category":
        counts = np.bincount(column.codes)[~column.is_missing]
        return bool(counts.sum() >= _ENOUGH_ROWS and (counts == 1).sum() > 0.8 * counts.sum())
    known = ~column.is_missing
    values, rows = column.values[known], int(known[column.codes].sum())
    if rows < _ENOUGH_ROWS or len(values) < rows / 2 or (values != np.round(values)).any():
        return False
    if ID_NAME.search(column.name):
        return True
    if len(values) < rows or _TIME_NAME.search(column.name):
        return False
    # A counter, perhaps shuffled or with a few rows gone.
    counter = np.ptp(values) < 1.1 * rows and (rows >= 50 or values.min() in (0, 1))
    return bool(counter or (_SERIAL_NAME.search(column.name) and values.min() > 999))


def _prevails(readings: Readings, column: Column, missing: Array) -> bool:
    """Whether whatever cannot be read so is a slip to report, not a sign of categories."""
    good = readable(readings)
    stray = ~good & ~missing
    if not stray.any():
        return True
    counts = column.counts()
    share = counts[good].sum() / counts[~missing].sum()
    return bool(good.sum() > 10 and (share >= 0.95 or (stray.sum() <= 3 and share >= 0.5)))


def _is_compact_date(cells: Cells, column: Column, numbers: Typed) -> bool:
    """Whether every number is a day of the calendar, written as 20240131."""
    known = numbers.values[~numbers.is_missing]
    if cells.table.target or not known.size or known.min() < 19e6 or known.max() > 21e6:
        return False
    return bool((readable(cells.date_readings(column)) | numbers.is_missing).all())


def _with_unit(cells: Cells, column: Column) -> str | None:
    """The first cell, if each is a number followed by the same word, as in "63.9 kg"."""
    texts = column.texts().filter(~cells.is_missing(column))
    units = pc.struct_field(pc.extract_regex(texts, r"^[-+]?\d[\d.,]* ?(?P<u>[^\d\s.,]\S*)$"), "u")
    return texts[0].as_py() if not units.null_count and len(units.unique()) == 1 else None


def words_among_numbers(cells: Cells, column: Column) -> str:
    """The first few words of a column that is mostly numbers, listed. Empty for any other."""
    good, counts = readable(cells.number_readings(column)), column.counts()
    stray = ~good & ~cells.is_missing(column)
    mostly = counts[stray].sum() < counts[good].sum()
    return listed(column.texts().filter(stray).to_pylist(), 4) if mostly else ""


def _level(text: str) -> str:
    """Case is ignored, except in a single letter, where it often is the whole code."""
    text = tidy(text)
    return text.casefold() if len(text) > 1 else text
