"""From typed columns to a float32 matrix, using statistics of the training rows alone."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._settings import Settings
from randfeat._tables.calendar import WIDTHS, Part, part_inputs, useful_parts
from randfeat._tables.kinds import Typed
from randfeat._tables.levels import is_true_or_false, match_levels, truth
from randfeat._tables.table import Array
from randfeat._validation.fences import Range
from randfeat._validation.scaling import scaler_of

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
            return self.range.is_far(values), self.range.is_extreme(values)
        return np.abs(values - self.centre) > 20 * self.scale, np.zeros(len(values), dtype=bool)

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        values, gaps, codes = column.distinct(rows)
        values = np.where(gaps, self.fill, values)
        clipped = self.range.clip(values) if self.range else values
        inputs = [np.clip((clipped - self.centre) / self.scale, -self.limit, self.limit)]
        inputs += [gaps] * self.marker
        for part in self.parts:
            inputs += [np.where(gaps, 0, each) for each in part_inputs(values, part)]
        for j, each in enumerate(inputs):
            out[:, j] = each.astype(np.float32)[codes]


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

    def positions(self, values: Array, gaps: Array) -> Array:
        """The input of each value; -1 if it has none of its own."""
        found = match_levels(values.tolist(), self.levels)
        return np.where(gaps & (found < 0), self.fill, found)

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        values, gaps, codes = column.distinct(rows)
        positions = self.positions(values, gaps)[codes]
        hot = np.flatnonzero((positions >= 0) | self.pooled)
        out[hot, positions[hot]] = 1  # -1 is the last input, the pool


class Encoder(Settings):
    inputs: tuple[Annotated[Scaled | OneHot, Field(discriminator="kind")], ...]

    @classmethod
    def fit(
        cls,
        columns: Sequence[Typed],
        rows: Array,
        *,
        pixels: bool = False,
        smooth: Collection[str] | None = (),
    ) -> "Encoder":
        """Columns that do not vary in these rows are left out. Pixels share one scale.

        The columns named in `smooth` are clipped smoothly. With None, no value is clipped at all,
        and a column with extreme values is scaled by its bulk, so that the rest keep their digits.
        """
        numbers = [column for column in columns if column.kind == "number"] if pixels else []
        scale = np.sqrt(np.mean([c.known(rows).var() for c in numbers if not c.gaps.all()] or 0))
        fitted = [
            _one_hot(column, rows)
            if column.kind == "category"
            else _scaled(column, rows, scale, smooth)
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

    def transform(self, columns: Mapping[str, Typed], rows: Array) -> Array:
        require_memory(
            4 * len(rows) * self.width,
            f"a matrix of {len(rows):,} rows and {self.width:,} inputs",
            "use fewer rows, or --drop columns",
        )
        matrix = np.zeros((len(rows), self.width), dtype=np.float32)
        for each, span in self.spans():
            each.encode(columns[each.name], rows, matrix[:, span])
        return matrix


def _fewest(rows: Array) -> int:
    """How many of the rows must share something for it to get an input."""
    return _FEWEST_ROWS if len(rows) >= _SMALL_TABLE else 2


def _scaled(
    column: Typed, rows: Array, common_scale: float, smooth: Collection[str] | None
) -> Scaled | None:
    values = column.known(rows)
    blanks = len(rows) - len(values)
    fields: dict[str, Any] = {"kind": column.kind, "name": column.name}
    if not len(values) or values.min() == values.max():
        if min(len(values), blanks) < _fewest(rows):
            return None
        blank = 0 if values[0] else 1  # as in a column of 1 or blank, where 0 means blank too
        scale = max(abs(values[0] - blank), 1e-150)
        return Scaled(**fields, fill=blank, scale=scale, limit=1, is_flag=True)
    fields["fill"] = median = float(np.median(values))
    if common_scale:
        return Scaled(**fields, centre=values.mean(), scale=common_scale)
    fields["marker"] = blanks >= _fewest(rows)
    if column.kind == "date":
        fields["parts"] = useful_parts(values)
    if smooth is None:
        if bulk := Range.smooth(values):
            return Scaled(**fields, centre=bulk.median, scale=max(bulk.spread, 1e-150))
    else:
        clip = Range.smooth(values) if column.name in smooth else None
        fields["range"] = usual = clip or Range.plain(values)
        values, median = usual.clip(values), usual.clip(np.array([median]))[0]
    if ((values == 0) | (values == 1)).all():
        return Scaled.model_validate(fields)
    (centre,), (scale,) = scaler_of(values[:, None])
    # A column that is nearly always at its median, like a border pixel, has a tiny deviation.
    # Its other values are scaled to a typical size of 2 instead.
    unusual = values[values != median] - median
    floor = np.sqrt(np.mean(unusual**2)) / 2
    return Scaled(**fields, centre=centre, scale=max(scale, floor, 1e-150))


def _one_hot(column: Typed, rows: Array) -> OneHot | None:
    found: Counter[str] = Counter()
    for level, count in zip(column.values, np.bincount(column.codes[rows]), strict=False):
        if count:
            found[level] += int(count)
    fewest, counts = _fewest(rows), Counter[str]()
    for level, spelling in _spellings(found, set(column.values[column.gaps]), fewest).items():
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


def _spellings(counts: Counter[str], gaps: set[str], fewest: int) -> dict[str, str]:
    """The level that each text counts as.

    Spellings of true share a level, as do those of false. Spellings of a gap share "", except
    that further common ones stay apart: a blank may mean unanswered, and N/A not applicable.
    """
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    words = [level for level in ranked if level not in gaps]
    key = truth if is_true_or_false(words) else str
    commonest = {key(level): level for level in reversed(words)}
    spellings = {level: commonest[key(level)] for level in words}
    common = [level for level in ranked if level in gaps and counts[level] >= fewest]
    apart = common if "" in common else common[1:]
    return spellings | {level: level if level in apart else "" for level in gaps & set(counts)}
