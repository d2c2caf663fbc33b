"""Turning parsed columns into a float32 matrix: imputing, scaling and one-hot encoding.

Every statistic comes from the training rows alone. An *input* is a column of the matrix, and one
column of the file may give several. A *level* is one value of a categorical column. The classes
here are saved in model files, so their fields must keep their names.
"""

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
from randfeat._tabular.reading.kinds import TypedColumn
from randfeat._tabular.reading.levels import is_true_or_false, match_levels, truth_key
from randfeat._tabular.reading.table import Array
from randfeat._validation.fences import Range
from randfeat._validation.outliers import OutlierWarning

#: Up to `MOST_LEVELS` of a column's commonest levels get an input each. A long table keeps fewer,
#: so that one column fills at most `_MOST_ENTRIES` entries of the matrix, but always up to
#: `_MOST_IF_LONG`. These are round numbers that bound the memory.
MOST_LEVELS, _MOST_IF_LONG, _MOST_ENTRIES = 1000, 100, 20_000_000
#: Missing values get an indicator input if they are in `_FEWEST_ROWS` training rows, since little
#: can be learnt from fewer. With under `_SMALL_TABLE` training rows, two are enough.
_FEWEST_ROWS, _SMALL_TABLE = 5, 200


class Scaled(Settings):
    """The fitted preprocessing of one table column that holds numbers, dates or durations.

    A missing value is replaced by `fill`, and outliers are clipped to the limits in `range`. The
    column is then encoded as (value − centre) / scale, kept within ±limit. It may also get a 0/1
    column that marks missing values and, for dates, columns for features such as the weekday.
    """

    kind: Literal["number", "date", "duration"]
    name: str
    fill: float
    centre: float = 0
    scale: float = Field(default=1, gt=0)
    #: The default is far beyond any real scaled value, but keeps the features finite in float32.
    limit: float = 1e6
    #: The training range and the limits for clipping. None for pixels, and in models of format 1.
    range: Range | None = None
    #: Whether every training row was blank or held one fixed value, as with a tick box. A blank
    #: then means "no" rather than a missing value.
    is_flag: bool = False
    #: Whether a further input is 1 where the value is missing.
    marker: bool = False
    #: The calendar features, such as the weekday, that are further inputs.
    parts: tuple[Part, ...] = ()

    @property
    def width(self) -> int:
        """The number of matrix columns that this column is encoded as."""
        return 1 + self.marker + sum(WIDTHS[part] for part in self.parts)

    @property
    def is_binary(self) -> bool:
        """Whether the column is taken to hold only 0 and 1, because its centre is 0 and its scale
        1.
        """
        return (self.centre, self.scale) == (0, 1)

    def outliers(self, values: Array) -> tuple[Array, Array]:
        """Return two boolean masks that mark the extreme entries of `values`.

        The first marks those far outside this column's training range, and the second those that
        encoding clips. If no range is stored, far means over 20 times `scale` from `centre`, and
        the second mask is all false.
        """
        if self.range:
            return self.range.is_far(values), self.range.is_outlier(values)
        return np.abs(values - self.centre) > 20 * self.scale, np.zeros(len(values), dtype=bool)

    def encode(self, column: TypedColumn, rows: Array, out: Array) -> None:
        """Write the encoded `rows` of the column into `out`, of shape (len(rows), self.width)."""
        values, is_missing, codes = column.distinct(rows)
        values = np.where(is_missing, self.fill, values)
        clipped = self.range.clip(values) if self.range else values
        inputs = [np.clip((clipped - self.centre) / self.scale, -self.limit, self.limit)]
        if self.marker:
            inputs.append(is_missing)
        for part in self.parts:
            inputs += [np.where(is_missing, 0, each) for each in part_inputs(values, part)]
        for j, each in enumerate(inputs):
            out[:, j] = each.astype(out.dtype)[codes]


class OneHot(Settings):
    """How one categorical column is one-hot encoded.

    Each of `levels` gets a column of the matrix. If `pooled` is true, one more column is shared by
    all rare and unseen values; otherwise such values are encoded as all zeros.
    """

    kind: Literal["category"] = "category"
    name: str
    levels: tuple[str, ...]
    pooled: bool
    #: The position in `levels` that a missing value gets: that of "" if missing values were common
    #: in training, and otherwise usually that of the commonest level.
    fill: int

    @model_validator(mode="after")
    def _fill_is_a_level(self) -> Self:
        if not 0 <= self.fill < len(self.levels):
            raise ValueError(
                f"`fill`, the index of the category that replaces a missing value, is {self.fill}, "
                f"but must be a valid index into the {len(self.levels)} categories in `levels`"
            )
        return self

    @property
    def width(self) -> int:
        """The number of matrix columns that this column is encoded as."""
        return len(self.levels) + self.pooled

    def positions(self, values: Array, is_missing: Array) -> Array:
        """Return each value's index in `self.levels`, the categories that have a one-hot column.

        A category that was rare or unseen in training gets -1. A value that `is_missing` marks, and
        that is not itself in `self.levels`, gets the index `self.fill`.
        """
        found = match_levels(values.tolist(), self.levels)
        return np.where(is_missing & (found < 0), self.fill, found)

    def encode(self, column: TypedColumn, rows: Array, out: Array) -> None:
        """Write the one-hot `rows` of the column into `out`, which must start as zeros."""
        values, is_missing, codes = column.distinct(rows)
        positions = self.positions(values, is_missing)[codes]
        hot = np.flatnonzero((positions >= 0) | self.pooled)
        out[hot, positions[hot]] = 1  # -1 is the last input, which the rare levels share


class Encoder(Settings):
    """The fitted preprocessing that turns a table's columns into a model's input matrix.

    `inputs` has one entry for each column of the table that is used, in the matrix's order.
    """

    inputs: tuple[Annotated[Scaled | OneHot, Field(discriminator="kind")], ...]

    @classmethod
    def fit(
        cls,
        columns: Sequence[TypedColumn],
        rows: Array,
        y: Any,
        *,
        pixels: bool = False,
        groups: Array | None = None,
        times: Array | None = None,
    ) -> "Encoder":
        """Fit the imputation, scaling, clipping and one-hot encoding of `columns` to training rows.

        `rows` holds the indices of the training rows. `y`, `groups` and `times` give each such
        row's target, group and time. They are used only to test, on a validation split, whether
        clipping outliers improves predictions. If `pixels` is true, the numeric columns are an
        image's pixels, so they share one scale and none is clipped.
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
    def unscaled(
        cls, columns: Sequence[TypedColumn], rows: Array, *, pixels: bool = False
    ) -> "Encoder":
        """Return an encoder that imputes and one-hot encodes, but does not scale or clip.

        It is fitted to the training `rows`, and leaves out the columns that are constant there. If
        `pixels` is true, it adds no missing-value indicators.
        """
        fitted = [
            _one_hot(column, rows) if column.kind == "category" else _number(column, rows, pixels)
            for column in columns
        ]
        if not (inputs := tuple(each for each in fitted if each is not None)):
            raise InputError(
                "no input column varies in the training rows, so there is nothing to learn from; "
                "check that the file has other columns than the target and identifiers"
            )
        return cls(inputs=inputs)

    @property
    def width(self) -> int:
        """The number of columns of the encoded matrix."""
        return sum(each.width for each in self.inputs)

    def spans(self) -> Iterator[tuple[Scaled | OneHot, slice]]:
        """Yield each table column's encoding, with the slice of matrix columns that it fills."""
        ends = accumulate(each.width for each in self.inputs)
        for each, end in zip(self.inputs, ends, strict=True):
            yield each, slice(end - each.width, end)

    def transform(
        self, columns: Mapping[str, TypedColumn], rows: Array, dtype: type = np.float32
    ) -> Array:
        """Encode the given `rows` of the columns as a matrix of shape (len(rows), self.width)."""
        require_memory(
            np.dtype(dtype).itemsize * len(rows) * self.width,
            f"a matrix of {len(rows):,} rows and {self.width:,} inputs",
            "use fewer rows, or --drop columns",
        )
        matrix: Array = np.zeros((len(rows), self.width), dtype)
        for each, span in self.spans():
            each.encode(columns[each.name], rows, matrix[:, span])
        return matrix


def _fewest_missing(rows: Array) -> int:
    """Return the number of missing values that a column needs to get a missing-value indicator.

    `rows` holds the indices of the training rows. The number is 5, or 2 with under 200 rows.
    """
    return _FEWEST_ROWS if len(rows) >= _SMALL_TABLE else 2


def _number(column: TypedColumn, rows: Array, pixels: bool) -> Scaled | None:
    """Plan the encoding of a numeric or date column from the training `rows`, without scaling.

    Return None if the column is constant there. If `pixels` is true, the column gets no
    missing-value indicator.
    """
    values = column.known(rows)
    blanks = len(rows) - len(values)
    fields: dict[str, Any] = {"kind": column.kind, "name": column.name}
    if not len(values) or values.min() == values.max():
        if min(len(values), blanks) < _fewest_missing(rows):
            return None
        # A blank is read as 0, so that a later file may write 0 for it, unless the value is 0.
        blank = 0 if values[0] else 1
        scale = max(abs(values[0] - blank), 1e-150)
        return Scaled(**fields, fill=blank, scale=scale, limit=1, is_flag=True)
    if not pixels:
        fields["marker"] = blanks >= _fewest_missing(rows)
    if column.kind == "date":
        fields["parts"] = useful_parts(values)
    return Scaled(**fields, fill=float(np.median(values)), limit=sys.float_info.max)


def _is_numeric(each: Scaled | OneHot) -> TypeGuard[Scaled]:
    """Return whether `each`, the encoding of one table column, needs a fitted centre and scale.

    Numbers, dates and durations do. Categories do not, and nor does a column in which every
    training cell is either blank or one fixed value, as with a tick box.
    """
    return isinstance(each, Scaled) and not each.is_flag


def _fits_float32(values: Array) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(values, values.astype(np.float32), equal_nan=True)


def _with_statistics(column: Scaled, scaler: ColumnScaler, j: int) -> Scaled:
    """Return a copy of the encoding `column` with a fitted centre, scale and clipping limits.

    They are taken from the fitted `scaler`, in whose input matrix this column has the index `j`. A
    column that runs from 0 to 1 and that the scaler does not rescale is not centred either.
    """
    fields = column.model_dump(exclude={"limit"})
    if scaler._fences is not None:
        fields["range"] = scaler._fences.column(j)
    if (scaler._columns.low[j], scaler._columns.high[j], scaler.scale_[j]) != (0, 1, 1):
        fields |= {"centre": scaler.center_[j], "scale": scaler.scale_[j]}
    return Scaled(**fields)


def _one_hot(column: TypedColumn, rows: Array) -> OneHot | None:
    """Fit the one-hot encoding of a categorical column to the training `rows`.

    Each category that occurs at least twice gets its own matrix column, up to a limit of 100 to
    1,000 categories that depends on the number of rows. The rarer ones share one column. Return
    None if that gives fewer than two matrix columns, since the encoding would be constant.
    """
    found: Counter[str] = Counter()
    for level, count in zip(column.values, np.bincount(column.codes[rows]), strict=False):
        if count:
            found[level] += int(count)
    fewest, counts = _fewest_missing(rows), Counter[str]()
    for level, spelling in _spellings(found, set(column.values[column.is_missing]), fewest).items():
        counts[spelling] += found[level]
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    most = min(MOST_LEVELS, max(_MOST_IF_LONG, _MOST_ENTRIES // len(rows)))
    common = [level for level in ranked[:most] if counts[level] >= (2 if level else fewest)]
    pooled = bool(set(counts) - set(common) - {""})
    if len(common) + pooled < 2:
        return None
    levels = tuple(sorted(common))
    # pandas rewrites NA as a blank. So if training had NA and no blank, a later blank means NA.
    fill = next(level for level in ("" if "" in counts else "na", *common) if level in levels)
    return OneHot(name=column.name, levels=levels, pooled=pooled, fill=levels.index(fill))


def _spellings(counts: Counter[str], missing: set[str], fewest: int) -> dict[str, str]:
    """Map each text of a categorical column to its category, merging texts that mean the same.

    `counts` gives each text's number of rows, and `missing` holds the texts that mean a missing
    value. In a true/false column, all spellings of true become one category, as do those of false.
    Spellings of a missing value become the category "". But if several of them occur in at least
    `fewest` rows each, they stay separate: a blank may mean unanswered, and N/A not applicable.
    """
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    words = [level for level in ranked if level not in missing]
    key = truth_key if is_true_or_false(words) else str
    commonest = {key(level): level for level in reversed(words)}
    spellings = {level: commonest[key(level)] for level in words}
    common = [level for level in ranked if level in missing and counts[level] >= fewest]
    apart = common if "" in common else common[1:]
    return spellings | {level: level if level in apart else "" for level in missing & set(counts)}
