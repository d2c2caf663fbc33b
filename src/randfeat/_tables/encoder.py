"""From typed columns to a float32 matrix, using statistics of the training rows alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._settings import Settings
from randfeat._tables.kinds import Typed
from randfeat._tables.levels import match_levels
from randfeat._tables.table import Array

#: A column's commonest levels get an input each, if they occur often enough to learn from.
MOST_LEVELS = 100
_FEWEST_ROWS, _SMALL_TABLE = 5, 200


class Scaled(Settings):
    """A number or a date: (value − centre) / scale, within ±limit."""

    kind: Literal["number", "date"]
    name: str
    fill: float
    centre: float = 0
    scale: float = Field(default=1, gt=0)
    #: Far beyond any real value, but keeps the features finite in float32.
    limit: float = 1e6

    @property
    def width(self) -> int:
        return 1

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        values = np.where(np.isnan(column.values), self.fill, column.values)
        scaled = np.clip((values - self.centre) / self.scale, -self.limit, self.limit)
        out[:, 0] = scaled[column.codes[rows]]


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

    def positions(self, column: Typed) -> Array:
        """The input of each distinct value; -1 if it has none of its own."""
        found = match_levels(column.values.tolist(), self.levels)
        return np.where(column.values == "", self.fill, found)

    def encode(self, column: Typed, rows: Array, out: Array) -> None:
        positions = self.positions(column)[column.codes[rows]]
        hot = np.flatnonzero((positions >= 0) | self.pooled)
        out[hot, positions[hot]] = 1  # -1 is the last input, the pool


class Encoder(Settings):
    inputs: tuple[Annotated[Scaled | OneHot, Field(discriminator="kind")], ...]

    @classmethod
    def fit(cls, columns: Sequence[Typed], rows: Array, *, pixels: bool = False) -> "Encoder":
        """Columns that do not vary in these rows are left out. Pixels share one scale."""
        fitted = [(_one_hot if c.kind == "category" else _scaled)(c, rows) for c in columns]
        if not (inputs := tuple(each for each in fitted if each is not None)):
            raise InputError("no input column varies in the training rows")
        if pixels:
            values = (c.values[c.codes[rows]] for c in columns if c.kind != "category")
            common = {"scale": float(np.sqrt(np.mean([np.nanvar(v) for v in values])))}
            inputs = tuple(
                each.model_copy(update=common | {"limit": 1e6}) if each.kind == "number" else each
                for each in inputs
            )
        return cls(inputs=inputs)

    @property
    def width(self) -> int:
        return sum(each.width for each in self.inputs)

    def transform(self, columns: Mapping[str, Typed], rows: Array) -> Array:
        require_memory(
            4 * len(rows) * self.width,
            f"a matrix of {len(rows):,} rows and {self.width:,} inputs",
            "use fewer rows, or --drop columns",
        )
        matrix = np.zeros((len(rows), self.width), dtype=np.float32)
        start = 0
        for each in self.inputs:
            each.encode(columns[each.name], rows, matrix[:, start : start + each.width])
            start += each.width
        return matrix


def _scaled(column: Typed, rows: Array) -> Scaled | None:
    values = column.values[column.codes[rows]]
    values = values[~np.isnan(values)]
    if not len(values) or values.min() == values.max():
        return None
    median = float(np.median(values))
    fields = {"kind": column.kind, "name": column.name, "fill": median}
    if ((values == 0) | (values == 1)).all():
        return Scaled.model_validate(fields)
    # A column that is nearly always at its median, like a border pixel, has a tiny deviation.
    # Its other values are scaled to a typical size of 2 instead, and new ones kept near that.
    unusual = values[values != median] - median
    floor = np.sqrt(np.mean(unusual**2)) / 2
    fields |= {"centre": values.mean(), "scale": (scale := max(values.std(), floor, 1e-150))}
    if floor > values.std():
        fields["limit"] = max(np.abs(values - values.mean()).max() / scale, 6)
    return Scaled.model_validate(fields)


def _one_hot(column: Typed, rows: Array) -> OneHot | None:
    counts: Counter[str] = Counter()
    for level, count in zip(column.values, np.bincount(column.codes[rows]), strict=False):
        if count:
            counts[level] += int(count)
    fewest = _FEWEST_ROWS if len(rows) >= _SMALL_TABLE else 2
    ranked = sorted(counts, key=lambda level: (-counts[level], level))
    common = [level for level in ranked[:MOST_LEVELS] if counts[level] >= fewest]
    pooled = bool(set(counts) - set(common) - {""})
    if len(common) + pooled < 2:
        return None
    levels = tuple(sorted(common))
    fill = levels.index("" if "" in levels else common[0])
    return OneHot(name=column.name, levels=levels, pooled=pooled, fill=fill)
