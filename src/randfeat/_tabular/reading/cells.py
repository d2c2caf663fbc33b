"""What a table's cells mean. A value with two readings is settled by evidence, never guessed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading import dates, numbers
from randfeat._tabular.reading.missing import AMONG_FIGURES, UNCALCULATED, is_missing
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array, Column, Table, mask

#: The distinct values of a column under each convention; NaN where they cannot be read so.
Readings = dict[str, Array]
_SAMPLE = 1000


@dataclass(frozen=True)
class Cells:
    """All results have one entry for each distinct value of the column."""

    table: Table
    options: ReadOptions
    #: How the training file was read, and each of its columns' decimal mark or order of dates.
    usual: ReadOptions = field(default_factory=ReadOptions)
    learnt: dict[str, str] = field(default_factory=dict)
    #: The same for this file's columns, filled in as they are read.
    conventions: dict[str, str] = field(default_factory=dict)
    #: Whether times are converted to UTC, and periods count from 1970, as older models expect.
    absolute_times: bool = False

    def is_missing(self, column: Column, spellings: frozenset[str] = AMONG_FIGURES) -> Array:
        if self.table.sheet and (formulas := mask(pc.equal(column.values, UNCALCULATED))).any():
            problem = "stands for a formula that was never calculated; save the file from Excel"
            raise self.table.fault(column, formulas, f"{problem} or LibreOffice")
        return is_missing(column, spellings, self.options)

    def number_readings(self, column: Column) -> Readings:
        if self.absolute_times and (frequency := self.table.periods.get(column.name)):
            periods = pd.PeriodIndex(column.texts().to_pylist(), freq=frequency)
            return {"point": np.where(periods.isna(), np.nan, periods.asi8)}
        if not column.is_text:
            values = column.values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return {"point": np.where(self.is_missing(column), np.nan, values)}
        point, comma = numbers.both_readings(self._texts(column))
        return {"point": point, "comma": comma}

    def date_readings(self, column: Column) -> Readings:
        readings = dates.readings(self._texts(column), utc=self.absolute_times)
        return {str(order): days for order, days in readings.items()}

    def durations(self, column: Column) -> Array:
        """In seconds, which is how the readers of Parquet and DataFrames give them."""
        if not column.is_text:
            return self.numbers(column)
        seconds = 86_400 * dates.durations(self._texts(column))
        self._require(column, {"": seconds}, "a duration")
        return seconds

    def numbers(self, column: Column, readings: Readings | None = None) -> Array:
        """NaN where missing. Anything else that is not a finite number is an error."""
        readings = readings or self.number_readings(column)
        self._require(column, readings, "a number")

        def evidence() -> Iterator[set[str]]:
            plain = set() if mask(pc.match_substring(column.texts(), ",")).any() else {"point"}
            delimiter = self.table.delimiter
            yield plain if self.table.has_points else set()
            yield {self.options.decimal or ""}
            if self.table.unit == "line":  # a workbook's own numbers would prove a point
                yield self._decimal_marks
            # Where the decimal mark is a comma, spreadsheets separate cells with semicolons.
            if marks := self._as_in_training(column, self.usual.decimal, {"point", "comma"}):
                changed = delimiter != self.usual.delimiter
                yield marks | {{";": "comma", ",": "point"}.get(delimiter or "", "") * changed}
            elif delimiter != ";":
                yield plain

        fix = "can be read in two ways; pass --decimal point or --decimal comma"
        values = self._settle(column, readings, evidence(), fix)
        if (infinite := ~(np.abs(values) < 1e150) & ~np.isnan(values)).any():
            problem = "is infinite" if np.isinf(values[infinite]).all() else "is too large"
            raise self.table.fault(column, infinite, f"{problem}; correct it or empty the cell")
        return values

    def dates(self, column: Column, readings: Readings | None = None) -> Array:
        """Days since 1970, NaN where missing."""
        readings = dict(readings or self.date_readings(column))
        self._require(column, readings, "a date")
        known = readable(readings)
        others = [order for order in ("dmy", "mdy") if not np.isnan(readings[order][known]).any()]
        usual_orders = self._as_in_training(column, self.usual.date_order, set(readings))
        given = {self.options.date_order} if self.options.date_order else usual_orders
        if others and given != {"ymd"}:  # rare with a year of two digits
            del readings["ymd"]

        def evidence() -> Iterator[set[str]]:
            yield {self.options.date_order or ""}
            yield self._date_orders
            yield usual_orders

        fix = "can be read in two ways; pass --date-order dmy or --date-order mdy"
        if not any((~np.isnan(days[known])).all() for days in readings.values()):
            usual = min(readings.values(), key=lambda days: np.isnan(days).sum())
            problem = "has day and month in another order than the rest; write all dates alike"
            raise self.table.fault(column, known & np.isnan(usual), problem)
        return self._settle(column, readings, evidence(), fix)

    def _texts(self, column: Column) -> pa.Array:
        return pc.if_else(self.is_missing(column), "nan", column.texts())

    def _require(self, column: Column, readings: Readings, what: str) -> None:
        if (stray := ~readable(readings) & ~self.is_missing(column)).any():
            raise self.table.fault(
                column,
                stray,
                f"is not {what}; correct it, pass it to --missing, "
                "or train with the column as --categorical or --drop",
            )

    def _settle(
        self, column: Column, readings: Readings, evidence: Iterator[set[str]], fix: str
    ) -> Array:
        """The column's own values decide first, then each further piece of evidence."""
        if len(fitting := _fitting(readings)) == 1:
            return readings[self._keep(column, fitting.pop())]
        readings = {name: readings[name] for name in fitting} or readings
        lowest = np.fmin.reduce(list(readings.values()))
        unclear = lowest < np.fmax.reduce(list(readings.values()))
        if not unclear.any():
            return lowest
        for conventions in evidence:
            if len(chosen := conventions & set(readings)) == 1:
                return np.where(unclear, readings[self._keep(column, chosen.pop())], lowest)
        raise self.table.fault(column, unclear, fix)

    def _keep(self, column: Column, convention: str) -> str:
        """Stored numbers say nothing of how their owner writes numbers as text."""
        if convention != "point" or (self.table.unit == "line" and column.is_text):
            self.conventions[column.name] = convention
        return convention

    def _as_in_training(self, column: Column, given: str | None, among: set[str]) -> set[str]:
        """The convention of this column, or else the one given, or else those of the others."""
        own = {self.learnt.get(column.name, "")} & among
        return own or ({given} if given else among & set(self.learnt.values()))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return self._proven(self.number_readings)

    @cached_property
    def _date_orders(self) -> set[str]:
        return self._proven(self.date_readings, ignore="ymd")

    def _proven(self, read: Callable[[Column], Readings], ignore: str = "") -> set[str]:
        """The conventions that some column leaves no doubt about, and did not have in training."""
        proven: set[str] = set()
        for column in self.table.columns:
            if column.is_text and UNCALCULATED not in column.values[:_SAMPLE].to_pylist():
                part = sample(column)
                readings = {name: values for name, values in read(part).items() if name != ignore}
                fitting = _fitting(readings)
                if len(fitting) == 1 and (readable(readings) | self.is_missing(part)).all():
                    proven |= fitting - {self.learnt.get(column.name, "")}
        return proven


def readable(readings: Readings) -> Array:
    return np.logical_or.reduce([~np.isnan(values) for values in readings.values()])


def sample(column: Column) -> Column:
    """The first distinct values, once each."""
    values = column.values[:_SAMPLE]
    return Column(column.name, values, np.arange(len(values)))


def _fitting(readings: Readings) -> set[str]:
    known = readable(readings)
    return {name for name, values in readings.items() if not np.isnan(values[known]).any()}
