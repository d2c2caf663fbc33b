"""From typed columns to a float32 matrix, using statistics of the training rows alone."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal, Self, TypeGuard

import numpy as np
from pydantic import Field, model_validator

from randfeat._errors import InputError
from randfeat._estimators.scaler import ColumnScaler
from randfeat._machine import require_memory
from randfeat._settings import Settings
from randfeat._tabular.reading.calendar import WIDTHS, Part, part_inputs, useful_parts
from randfeat._tabular.reading.kinds import Typed
from randfeat._tabular.reading.levels import is_true_or_false, match_levels, truth
from randfeat._tabular.reading.table import Array
from randfeat._validation.fences import Range
from randfeat._validation.outliers import OutlierWarning

#: A column's commonest levels get an input each, if they occur more than once. A long table keeps
#: fewer, so that one column fills at most `_MOST_CELLS` of the matrix.
MOST_LEVELS, _MOST_IF_LONG, _MOST_CELLS = 1000, 100, 20_000_000
_FEWEST_ROWS, _SMALL_TABLE = 5, 200


class Scaled(Settings):
    """A number or a date: (value − centre) / scale, within ±limit."""

    kind: Literal["number", "date", "duration"]
    name: str
    fill: float
    centre: float = 0
    scale: float = Field(default=1, gt=0)
    #: Far beyond any real value, but keeps the features finite in float32.
    limit: float = 1e6
    #: None for pixels, and in models of format 1.
    range: Range | None = None
    #: Whether training had only one value or a blank, which is then an answer and no gap.
    is_flag: bool = False
    #: Whether a further input is 1 where the value is missing.
    marker: bool = False
    #: The parts of a date that are further inputs.
    parts: tuple[Part, ...] = ()

    @property
    def width(self) -> int:
        return 1 + self.marker + sum(WIDTHS[part] for part in self.parts)

    @property
    def is_binary(self) -> bool:
        return (self.centre, self.scale) == (0, 1)

    def outliers(self, values: Array) -> tuple[Array, Array]:
        """Which values lie far outside the training range, and which are clipped."""
        if self.range:
            return self.range.is_far(values), self.range.is_outlier(values)
        return np.abs(values - self.centre) > 20 * self.scale, np.zeros(len(values), dtype=bool)

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        values, is_missing, codes = column.distinct(rows)
        values = np.where(is_missing, self.fill, values)
        clipped = self.range.clip(values) if self.range else values
        inputs = [np.clip((clipped - self.centre) / self.scale, -self.limit, self.limit)]
        inputs += [is_missing] * self.marker
        for part in self.parts:
            inputs += [np.where(is_missing, 0, each) for each in part_inputs(values, part)]
        for j, each in enumerate(inputs):
            out[:, j] = each.astype(out.dtype)[codes]


class OneHot(Settings):
    """A category: an input for each level, and one more for all the rare levels."""

    kind: Literal["category"] = "category"
    name: str
    levels: tuple[str, ...]
    pooled: bool
    #: The input of a missing value. It has its own level, "", if it was common in training.
    fill: int

    @model_validator(mode="after")
    def _fill_is_a_level(self) -> Self:
        if not 0 <= self.fill < len(self.levels):
            raise ValueError("fill is not a level")
        return self

    @property
    def width(self) -> int:
        return len(self.levels) + self.pooled

    def positions(self, values: Array, is_missing: Array) -> Array:
        """The input of each value; -1 if it has none of its own."""
        found = match_levels(values.tolist(), self.levels)
        return np.where(is_missing & (found < 0), self.fill, found)

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        values, is_missing, codes = column.distinct(rows)
        positions = self.positions(values, is_missing)[codes]
        hot = np.flatnonzero((positions >= 0) | self.pooled)
        out[hot, positions[hot]] = 1  # -1 is the last input, the pool


class Encoder(Settings):
    inputs: tuple[Annotated[Scaled | OneHot, Field(discriminator="kind")], ...]

    @classmethod
    def fit(
        cls,
        columns: Sequence[Typed],
        rows: Array,
        y: Any,
        *,
        pixels: bool = False,
        groups: Array | None = None,
        times: Array | None = None,
    ) -> "Encoder":
        """Learn the levels, medians, scales and clipping of the columns from those training rows.

        `y`, `groups` and `times` belong to the same rows, and serve `ColumnScaler`'s validation.
        Pixels share one scale and are never clipped.
        """
        unscaled = cls.unscaled(columns, rows, pixels=pixels)
        by_name = {column.name: column for column in columns}
        numeric = [(each, span.start) for each, span in unscaled.spans() if _is_numeric(each)]
        if not numeric:
            return unscaled
        # float32 takes half the memory, but would lose the digits of a column with a large offset.
        is_exact = all(_fits_float32(by_name[each.name].values) for each, _ in numeric)
        matrix = unscaled.transform(by_name, rows, np.float32 if is_exact else np.float64)
        for each, j in numeric:
            if (column := by_name[each.name]).is_missing.any():
                matrix[column.is_missing[column.codes[rows]], j] = np.nan
        scaler = ColumnScaler("global", clip=False) if pixels else ColumnScaler()
        # The notes on the file name its outliers, by their line and column.
        with warnings.catch_warnings(action="ignore", category=OutlierWarning):
            scaler.fit(matrix, y, groups=groups, times=times)
        scaled = {each.name: _with_statistics(each, scaler, j) for each, j in numeric}
        return cls(inputs=tuple(scaled.get(each.name, each) for each in unscaled.inputs))

    @classmethod
    def unscaled(cls, columns: Sequence[Typed], rows: Array, *, pixels: bool = False) -> "Encoder":
        """An encoder that leaves numbers as they are, of the columns that vary in those rows."""
        fitted = [
            _one_hot(column, rows) if column.kind == "category" else _number(column, rows, pixels)
            for column in columns
        ]
        if not (inputs := tuple(each for each in fitted if each is not None)):
            raise InputError("no input column varies in the training rows")
        return cls(inputs=inputs)

    @property
    def width(self) -> int:
        return sum(each.width for each in self.inputs)

    def spans(self) -> Iterator[tuple[Scaled | OneHot, slice]]:
        """Each column, and where its inputs are in the matrix."""
        ends = accumulate(each.width for each in self.inputs)
        for each, end in zip(self.inputs, ends, strict=True):
            yield each, slice(end - each.width, end)

    def transform(
        self, columns: Mapping[str, Typed], rows: Array, dtype: type = np.float32
    ) -> Array:
        require_memory(
            np.dtype(dtype).itemsize * len(rows) * self.width,
            f"a matrix of {len(rows):,} rows and {self.width:,} inputs",
            "use fewer rows, or --drop columns",
        )
        matrix: Array = np.zeros((len(rows), self.width), dtype)
        for each, span in self.spans():
            each.encode(columns[each.name], rows, matrix[:, span])
        return matrix


def _fewest(rows: Array) -> int:
    """How many of the rows must share something for it to get an input."""
    return _FEWEST_ROWS if len(rows) >= _SMALL_TABLE else 2


def _number(column: Typed, rows: Array, pixels: bool) -> Scaled | None:
    """How a column of numbers or dates is encoded before its scaling, or None if it is constant."""
    values = column.known(rows)
    blanks = len(rows) - len(values)
    fields: dict[str, Any] = {"kind": column.kind, "name": column.name}
    if not len(values) or values.min() == values.max():
        if min(len(values), blanks) < _fewest(rows):
            return None
        blank = 0 if values[0] else 1  # as in a column of 1 or blank, where 0 means blank too
        scale = max(abs(values[0] - blank), 1e-150)
        return Scaled(**fields, fill=blank, scale=scale, limit=1, is_flag=True)
    if not pixels:
        fields["marker"] = blanks >= _fewest(rows)
    if column.kind == "date":
        fields["parts"] = useful_parts(values)
    return Scaled(**fields, fill=float(np.median(values)), limit=sys.float_info.max)


def _is_numeric(each: Scaled | OneHot) -> TypeGuard[Scaled]:
    return isinstance(each, Scaled) and not each.is_flag


def _fits_float32(values: Array) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(values, values.astype(np.float32), equal_nan=True)


def _with_statistics(column: Scaled, scaler: ColumnScaler, j: int) -> Scaled:
    """The column with what the scaler has learnt for its input j. One of 0 and 1 is not centred."""
    fields = column.model_dump(exclude={"limit"})
    if scaler._fences is not None:
        fields["range"] = scaler._fences.column(j)
    if (scaler._columns.low[j], scaler._columns.high[j], scaler.scale_[j]) != (0, 1, 1):
        fields |= {"centre": scaler.center_[j], "scale": scaler.scale_[j]}
    return Scaled(**fields)


def _one_hot(column: Typed, rows: Array) -> OneHot | None:
    found: Counter[str] = Counter()
    for level, count in zip(column.values, np.bincount(column.codes[rows]), strict=False):
        if count:
            found[level] += int(count)
    fewest, counts = _fewest(rows), Counter[str]()
    for level, spelling in _spellings(found, set(column.values[column.is_missing]), fewest).items():
        counts[spelling] += found[level]
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    most = min(MOST_LEVELS, max(_MOST_IF_LONG, _MOST_CELLS // len(rows)))
    common = [level for level in ranked[:most] if counts[level] >= (2 if level else fewest)]
    pooled = bool(set(counts) - set(common) - {""})
    if len(common) + pooled < 2:
        return None
    levels = tuple(sorted(common))
    # Where training has NA and no blank, a later blank is that NA after a pass through pandas.
    fill = next(level for level in ("" if "" in counts else "na", *common) if level in levels)
    return OneHot(name=column.name, levels=levels, pooled=pooled, fill=levels.index(fill))


def _spellings(counts: Counter[str], is_missing: set[str], fewest: int) -> dict[str, str]:
    """The level that each text counts as.

    Spellings of true share a level, as do those of false. Spellings of a gap share "", except
    that further common ones stay apart: a blank may mean unanswered, and N/A not applicable.
    """
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    words = [level for level in ranked if level not in is_missing]
    key = truth if is_true_or_false(words) else str
    commonest = {key(level): level for level in reversed(words)}
    spellings = {level: commonest[key(level)] for level in words}
    common = [level for level in ranked if level in is_missing and counts[level] >= fewest]
    apart = common if "" in common else common[1:]
    return spellings | {
        level: level if level in apart else "" for level in is_missing & set(counts)
    }
