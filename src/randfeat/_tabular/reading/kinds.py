"""Deciding whether each column holds numbers, dates, durations or categories, and parsing it.

`infer` detects the kind of a training column, and `parse` reads a column whose kind is known. This
module also recognises identifiers and row numbers, which are of no use as inputs.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from randfeat._tabular.reading.cells import CellParser, Readings, readable, sample
from randfeat._tabular.reading.dates import durations
from randfeat._tabular.reading.levels import tidy, truth_key
from randfeat._tabular.reading.missing import LIKELY, is_na_code
from randfeat._tabular.reading.table import Array, Column, Table, mask
from randfeat._tabular.reading.wording import listed, quoted

Kind: TypeAlias = Literal["number", "date", "duration", "category"]

#: Column names such as "id", "user_id", "userId" and "row", which suggest an identifier.
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid)$|^id[\W_]|^(unnamed: \d+|#|n[or]\.?|row|index|idx|key)$)"
    r"|[a-z]I[dD]$"
)
#: What pandas and R call row numbers that they have saved and read again.
_INDEX_NAME = re.compile(r"(?i)unnamed: \d+(\.\d+)*|level_0|index|row[._]?names?|\.\.\.\d+")
#: Column names such as "order number" and "phone", whose large unique values are identifiers.
_SERIAL_NAME = re.compile(r"(?i)(number|[\W_]n[or]\.?|code|key|phone)$")
#: Columns with these names may count 1, 2, 3, … and still be what the target depends on.
_TIME_NAME = re.compile(r"(?i)(^|[\W_])(year|month|week|day|hour|time|age|step|t|x)s?([\W_]|$)")
#: With fewer rows than this, values may all differ by chance, so no column is taken for an ID.
_ENOUGH_ROWS = 10


@dataclass(frozen=True)
class TypedColumn:
    """A column whose cells have been parsed as numbers, dates, durations or categories.

    Row i holds `values[codes[i]]`, which is a text for a category and a float for any other kind.
    """

    name: str
    kind: Kind
    values: Array
    codes: Array
    #: A mask of `values`. A missing number is NaN, and a missing text keeps its spelling.
    is_missing: Array

    @classmethod
    def of(cls, column: Column, kind: Kind, numbers: Array) -> "TypedColumn":
        """Build the parsed form of `column`, whose `kind` is "number", "date" or "duration".

        `numbers` holds the parsed value of each distinct cell of `column`, with NaN where missing.
        """
        return cls(column.name, kind, numbers, column.codes, np.isnan(numbers))

    def known(self, rows: Array) -> Array:
        """Return the column's numbers at the positions `rows`, leaving out the missing ones."""
        values = self.values[self.codes[rows]]
        return values[~np.isnan(values)]

    def distinct(self, rows: Array) -> tuple[Array, Array, Array]:
        """Return the given `rows` of this column as three arrays, `values`, `is_missing` and
        `codes`.

        `values` holds distinct values, `is_missing` marks the missing ones among them, and row
        `rows[i]` has the value `values[codes[i]]`. If the column has more distinct values than
        there are `rows`, the unused values are dropped, so that a small batch is quick to encode.
        """
        codes = self.codes[rows]
        if len(self.values) <= len(rows):
            return self.values, self.is_missing, codes
        used, codes = np.unique(codes, return_inverse=True)
        return self.values[used], self.is_missing[used], codes


def parse(cells: CellParser, column: Column, kind: Kind, *, binary: bool = True) -> TypedColumn:
    """Parse a column as the given `kind`, with `cells` as the parser of its table.

    If `binary` is true, a numeric column may also hold words such as TRUE and no, read as 1 and 0.
    """
    if kind == "category":
        values = np.array([_level(text) for text in column.texts().to_pylist()], dtype=object)
        values[cells.missing_mask(column, frozenset())] = ""
        return TypedColumn(
            column.name, kind, values, column.codes, cells.missing_mask(column, LIKELY)
        )
    if kind == "duration":
        return TypedColumn.of(column, kind, cells.durations(column))
    if kind == "date":
        return TypedColumn.of(column, kind, cells.dates(column))
    readings = cells.number_readings(column)
    if binary and column.is_text:
        words = ~readable(readings) & ~cells.missing_mask(column)
        if words.any():
            meant = np.full(len(words), np.nan)
            texts = column.texts().filter(words).to_pylist()
            meant[words] = [{"0": 0, "1": 1}.get(truth_key(text), np.nan) for text in texts]
            readings = {mark: np.fmin(found, meant) for mark, found in readings.items()}
    return TypedColumn.of(column, kind, cells.numbers(column, readings))


def infer(cells: CellParser, column: Column) -> TypedColumn:
    """Detect whether a column holds numbers, dates, durations or categories, and parse it.

    If a column that looks numeric is read as categories, a note in `cells.table.notes` says why.
    """
    if column.name in cells.table.categorical:
        return infer_levels(cells, column)
    if (readings := as_numbers(cells, column)) is not None:
        numbers = TypedColumn.of(column, "number", cells.numbers(column, readings))
        return parse(cells, column, "date") if _is_compact_date(cells, column, numbers) else numbers
    if readable(cells.date_readings(sample(column))).any():
        days, missing = durations(column.texts()), cells.missing_mask(column)
        if ((days < 0) | (days > 1)).any() and _mostly_parses({"": days}, column, missing):
            return parse(cells, column, "duration")  # no time of day is that large
        if _mostly_parses(readings := cells.date_readings(column), column, missing):
            return TypedColumn.of(column, "date", cells.dates(column, readings))
    if words := words_among_numbers(cells, column):
        cells.table.notes.append(
            f"The column {quoted(column.name)} is mostly numbers but is read as text, "
            f"because of {words}; "
            "if such text means a missing value, pass it to --missing."
        )
    elif len(column.values) > _ENOUGH_ROWS and (
        example := _example_with_unit(cells, sample(column))
    ):
        cells.table.notes.append(
            f"The column {quoted(column.name)} is read as text, because of the unit in "
            f"{quoted(example)}; to have it read as numbers, remove the unit from its cells."
        )
    return infer_levels(cells, column)


def infer_levels(cells: CellParser, column: Column) -> TypedColumn:
    """Parse a column of the training file as a categorical variable.

    `cells` is the parser of the table that holds `column`. The text "NA" normally means a missing
    value. But if the column has other upper-case codes, such as "EU", "NA" is kept as a category
    (it may be North America), and the user is told.
    """
    typed = parse(cells, column, "category")
    if (code := is_na_code(column) & (typed.values != "")).any():
        cells.table.notes.append(
            f"'NA' is read as a category of the column {quoted(column.name)}; "
            "if it means a missing value, pass --missing NA."
        )
    return replace(typed, is_missing=typed.is_missing & ~code)


def as_numbers(cells: CellParser, column: Column) -> Readings | None:
    """Parse `column` as numbers if it is a numeric column, and otherwise return None.

    `cells` is the parser of the table that holds `column`. The result maps each decimal mark
    ("point", "comma") to the column's distinct values as parsed with it. A column is not numeric if
    it holds codes with leading zeros, such as 007, or more text than a few typos would explain:
    usually, in over 5% of its rows.
    """
    readings = cells.number_readings(column)
    if not column.is_text:
        return readings
    texts = column.texts()
    padded = mask(pc.match_substring_regex(texts, r"^(?:'|=\")?0\d+\"?$")).any()
    if padded and not mask(pc.match_substring_regex(texts, r"\d[.,]\d|^-\d")).any():
        return None
    return readings if _mostly_parses(readings, column, cells.missing_mask(column)) else None


def is_row_number(column: TypedColumn, table: Table) -> bool:
    """Return whether a column of `table` looks like the row index that pandas or R saves.

    The numbers need not be consecutive, since rows may have been filtered, shuffled or repeated.
    """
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
    # R names an unnamed column X. Beside a column Y, though, X is probably a coordinate.
    from_r = re.fullmatch(r"X(\.\d+)?", column.name) and "Y" not in table.names
    from_r = from_r and len(column.values) == len(column.codes) and column.name in table.names[:3]
    if not (from_r or (first and column.name == "column1") or _INDEX_NAME.fullmatch(column.name)):
        return False
    values = column.values[~column.is_missing]  # R numbers duplicates of row 7 as 7.1, 7.2, …
    return bool((values >= 0).all() and np.isin(np.floor(values), values).all())


def is_identifier(column: TypedColumn) -> bool:
    """Return whether a column looks like an ID, which is of no use for prediction.

    Text is an ID if over 80% of its rows have a value that occurs only once. Whole numbers are an
    ID if they seldom repeat and the column is named like one, or if they count the rows.
    """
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


def _mostly_parses(readings: Readings, column: Column, missing: Array) -> bool:
    """Return whether so much of `column` parses as numbers or dates that the rest must be typos.

    That holds if every value parses. It also holds if over ten distinct values parse, and they fill
    either 95% of the rows, or half of the rows while at most three distinct values fail. `readings`
    maps each format that was tried to the distinct values as parsed in it, with NaN for a failure.
    `missing` marks the missing values, which are ignored.
    """
    good = readable(readings)
    stray = ~good & ~missing
    if not stray.any():
        return True
    counts = column.counts()
    share = counts[good].sum() / counts[~missing].sum()
    return bool(good.sum() > 10 and (share >= 0.95 or (stray.sum() <= 3 and share >= 0.5)))


def _is_compact_date(cells: CellParser, column: Column, numbers: TypedColumn) -> bool:
    """Return whether all the parsed `numbers` of a column are dates written like 20240131."""
    known = numbers.values[~numbers.is_missing]
    if cells.table.target or not known.size or known.min() < 19e6 or known.max() > 21e6:
        return False
    return bool((readable(cells.date_readings(column)) | numbers.is_missing).all())


def _example_with_unit(cells: CellParser, column: Column) -> str | None:
    """Return the first cell if all are numbers with one unit, like "63.9 kg", or else None."""
    texts = column.texts().filter(~cells.missing_mask(column))
    units = pc.struct_field(pc.extract_regex(texts, r"^[-+]?\d[\d.,]* ?(?P<u>[^\d\s.,]\S*)$"), "u")
    return texts[0].as_py() if not units.null_count and len(units.unique()) == 1 else None


def words_among_numbers(cells: CellParser, column: Column) -> str:
    """Return the non-numeric values of a mostly numeric column, quoted for use in a message.

    At most four are named. Return "" if there are none, or if numbers do not fill more rows than
    they do. `cells` is the parser of the table that holds `column`.
    """
    good, counts = readable(cells.number_readings(column)), column.counts()
    stray = ~good & ~cells.missing_mask(column)
    mostly = counts[stray].sum() < counts[good].sum()
    return listed(column.texts().filter(stray).to_pylist(), 4) if mostly else ""


def _level(text: str) -> str:
    """Normalise a category's spelling. Case is ignored, except in one-letter codes like A and a."""
    text = tidy(text)
    return text.casefold() if len(text) > 1 else text
