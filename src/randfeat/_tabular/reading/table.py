"""`Table` and `Column`, which hold a file's cells before they are parsed as numbers or dates.

The reader of every format returns a `Table`. This module also matches column names, tolerating
differences of case and spacing.
"""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from randfeat._errors import InputError
from randfeat._tabular.reading.wording import listed, quoted

Array: TypeAlias = NDArray[Any]
#: The name of the target in the formats that set it apart: LIBSVM and npz.
LABEL = "label"
#: How a workbook stores a control character: _x000D_ is a carriage return.
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9a-f])_", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column of a file's cells, in which row i holds `values[codes[i]]`.

    Each distinct cell is stored once, so it needs to be parsed only once.
    """

    name: str
    #: Text, or numbers where the file stores the whole column as numbers.
    values: pa.Array
    codes: Array

    @classmethod
    def of(cls, name: str, cells: pa.Array | pa.ChunkedArray) -> "Column":
        """Make a column from `cells`, which has one entry for each row."""
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
        return cls(name, encoded.dictionary, codes)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.values.type))

    @property
    def is_filled(self) -> bool:
        """Whether any cell of the column is not blank."""
        return bool(mask(pc.not_equal(self.texts(), "")).any())

    def spellings(self) -> pa.Array:
        """Return the distinct cells as text, keeping any spaces around them."""
        texts = self.values if self.is_text else self.values.cast(pa.string())
        return texts.fill_null("") if texts.null_count else texts

    def texts(self) -> pa.Array:
        """Return the distinct cells as text, without the spaces around them."""
        return pc.utf8_trim_whitespace(self.spellings())

    def counts(self) -> Array:
        """Return the number of rows that hold each distinct value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def take(self, rows: Array) -> "Column":
        """Return a column of the given rows, without the distinct values that they do not use."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        renumbered = (np.cumsum(used) - 1).astype(codes.dtype)
        return Column(self.name, self.values.filter(used), renumbered[codes])


@dataclass(frozen=True)
class Table:
    """A file's columns of unparsed cells, with what was learnt about the file while reading it."""

    #: The file's name, for messages.
    source: str
    columns: list[Column]
    #: Where each row is in the file, counted in `unit`s from 1.
    lines: Array
    #: Phrases that tell the user how the file was saved, such as "UTF-8" and "comma-separated".
    form: list[str]
    #: What messages call a row's place: "line" in a text file, and "row" in any other.
    unit: str = "line"
    #: Whether the file has a header. If not, the columns are named column1, column2, and so on.
    named: bool = True
    #: Whether the file is in LIBSVM format, where the label comes first and absent values are 0.
    sparse: bool = False
    #: The column to predict, if the format says which it is.
    target: str | None = None
    #: The shape of a row, if its inputs are an image's pixels.
    image: tuple[int, ...] = ()
    #: Whether the file holds a test part as well as these rows.
    has_test: bool = False
    #: A model remembers these three for later files. The encoding is set only if it is not Unicode.
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    #: Whether a cell such as 1.234 was stored as a number, and so has a decimal point.
    has_points: bool = False
    #: The columns that the file itself declares to be categories.
    categorical: tuple[str, ...] = ()
    #: The columns of pandas's periods, with their frequencies.
    periods: dict[str, str] = field(default_factory=dict)
    #: The cells of a second heading below the header, such as units, if one was skipped.
    units: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def take(self, rows: Array) -> "Table":
        if len(rows) == len(self):
            return self
        # The all-zero columns of a LIBSVM file share one array of codes, and should go on doing so.
        alike = {id(column.codes): column for column in self.columns}
        taken = {key: column.take(rows) for key, column in alike.items()}
        columns = [replace(taken[id(column.codes)], name=column.name) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def empty_rows(self) -> Array:
        """Return a mask of the rows in which every cell is blank."""
        empty = np.ones(len(self), dtype=bool)
        for column in self.columns:
            empty &= mask(pc.equal(column.texts(), ""))[column.codes]
            if not empty.any():
                break
        return empty

    def find(self, name: str) -> Column:
        """Return the column that a user gave by name, by number from 1, or as "first" or "last"."""
        if (position := match_names([name], self.names).get(name)) is not None:
            return self.columns[position]
        number = {"first": "1", "last": "-1"}.get(name.lower(), name)
        if re.fullmatch(r"-?[1-9]\d{0,8}", number) and abs(int(number)) <= len(self.columns):
            position = int(number)
            return self.columns[position - 1 if position > 0 else position]
        raise InputError(f"{self.source} has no column {quoted(name)}; {self.suggest(name)}")

    def suggest(self, name: str) -> str:
        """Return a hint for a user who asked for a column `name` that this table does not have.

        The hint offers the closest name, or lists the columns. If the file has no header, it says
        to give a column number, and if the file's format fixes the target, it names that column.
        """
        if self.target:
            return f"its target is {quoted(self.target)}, and needs no --target"
        if not self.named:
            return (
                f"it seems to have no header, so give a number from 1 to {len(self.columns)} "
                "or 'last' (or pass --header)"
            )
        known = {name_key(each): each for each in self.names}
        if nearest := difflib.get_close_matches(name_key(name), known, n=1):
            return f"did you mean {quoted(known[nearest[0]])}?"
        return f"its columns are {listed(self.names, 12)}"

    def fault(self, column: Column, bad: Array, problem: str) -> InputError:
        """Return an InputError that gives the file, line, column and text of the first bad cell.

        `bad` is a mask of the column's distinct values. `problem` continues the sentence after the
        cell's text, as in "is not a number".
        """
        row = int(np.argmax(bad[column.codes]))
        value = column.texts()[int(column.codes[row])].as_py()
        place = f"{self.source}, {self.unit} {self.lines[row]}, column {quoted(column.name)}"
        return InputError(f"{place}: {quoted(value)} {problem}")


def mask(flags: pa.Array) -> Array:
    """Convert an Arrow array of booleans to a NumPy array."""
    return flags.to_numpy(zero_copy_only=False)


def name_key(name: str) -> str:
    """Return a column name in lower case and without spaces or underscores, for comparing names."""
    name = ESCAPED_CONTROL.sub("", name)  # which stored models may have in their columns' names
    return re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_names(wanted: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    """Map each of the `wanted` names to its position in `names`, omitting those not found.

    An exact match comes first. Otherwise case, spaces and underscores are ignored, provided that
    exactly one name then matches.
    """
    exact = {name: position for position, name in enumerate(names)}
    found = {name: exact[name] for name in wanted if name in exact}
    alike: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if name not in found:
            alike.setdefault(name_key(name), []).append(position)
    for name in wanted:
        if name not in found and len(alike.get(name_key(name), [])) == 1:
            found[name] = alike.pop(name_key(name))[0]
    return found


def unique_names(cells: Sequence[str]) -> list[str]:
    """Turn a header's cells into unique column names. A blank third cell becomes "column3"."""
    return distinct([" ".join(cell.split()) or f"column{n}" for n, cell in enumerate(cells, 1)])


def distinct(stems: Sequence[str]) -> list[str]:
    """Make names unique by numbering the repeats: "a", "a" becomes "a", "a (2)"."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for stem in stems:
        name = stem
        while name in names:
            seen[stem] += 1
            name = f"{stem} ({seen[stem] + 1})"
        names[name] = None
    return list(names)
