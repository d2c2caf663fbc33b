"""Parsing a table's cells as numbers, dates or durations.

Some texts are ambiguous: 1,234 depends on the decimal mark, and 01/02/2024 on the order of day and
month. Such a choice is a *convention*, and a column's values under one convention are a *reading*.
This module computes every reading, and picks one from evidence in the file, the user's options and
the training file. Without evidence it raises an error rather than guess.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading import dates, numbers
from randfeat._tabular.reading.missing import AMONG_NUMBERS, UNCALCULATED, missing_mask
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array, Column, Table, mask

#: Maps each decimal mark or date order to a column's distinct values as parsed with it. A value
#: that does not parse is NaN.
Readings = dict[str, Array]
#: The number of distinct values that a quick check looks at: a round number that bounds its time.
_SAMPLE = 1000


@dataclass(frozen=True)
class CellParser:
    """A parser of one table's columns as numbers, dates or durations.

    Its methods return one entry for each distinct value of a column, not for each row. Index the
    result with `column.codes` to get the rows.
    """

    table: Table
    options: ReadOptions
    #: The options that the training file was read with, if this table is a later file.
    usual: ReadOptions = field(default_factory=ReadOptions)
    #: The decimal mark or date order that each column had in the training file.
    learnt: dict[str, str] = field(default_factory=dict)
    #: The decimal mark or date order of each column of this table, filled in as it is parsed.
    conventions: dict[str, str] = field(default_factory=dict)
    #: Whether times are converted to UTC, and periods count from 1970, as older models expect.
    absolute_times: bool = False

    def missing_mask(self, column: Column, spellings: frozenset[str] = AMONG_NUMBERS) -> Array:
        """Return a mask of the column's distinct values that stand for a missing value.

        `spellings` are the lower-case texts that count as missing, besides those given to
        --missing. A spreadsheet formula with no stored result raises an InputError.
        """
        if self.table.sheet and (formulas := mask(pc.equal(column.values, UNCALCULATED))).any():
            problem = "stands for a formula that was never calculated; save the file from Excel"
            raise self.table.fault(column, formulas, f"{problem} or LibreOffice")
        return missing_mask(column, spellings, self.options)

    def number_readings(self, column: Column) -> Readings:
        """Parse the column's distinct values as numbers, once for each decimal mark.

        The keys are "point" and, for a column of text, "comma". A value that does not parse is NaN.
        """
        if self.absolute_times and (frequency := self.table.periods.get(column.name)):
            periods = pd.PeriodIndex(column.texts().to_pylist(), freq=frequency)
            return {"point": np.where(periods.isna(), np.nan, periods.asi8)}
        if not column.is_text:
            values = column.values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return {"point": np.where(self.missing_mask(column), np.nan, values)}
        point, comma = numbers.both_readings(self._texts(column))
        return {"point": point, "comma": comma}

    def date_readings(self, column: Column) -> Readings:
        """Parse the column's distinct values as days since 1970, once for each date order.

        The keys are "dmy", "mdy" and "ymd". A value that does not parse is NaN.
        """
        readings = dates.readings(self._texts(column), utc=self.absolute_times)
        return {str(order): days for order, days in readings.items()}

    def durations(self, column: Column) -> Array:
        """Parse the column's distinct values, such as "61:16:00", as durations in seconds.

        A missing value gives NaN. A column that already holds numbers is taken to be in seconds,
        which is how durations from Parquet files and DataFrames arrive.
        """
        if not column.is_text:
            return self.numbers(column)
        seconds = 86_400 * dates.durations(self._texts(column))
        self._require(column, {"": seconds}, "a duration")
        return seconds

    def numbers(self, column: Column, readings: Readings | None = None) -> Array:
        """Parse the column's distinct values as numbers, with NaN where they are missing.

        `readings` is the result of `number_readings`, if the caller has it already. A value that is
        not a finite number, or whose decimal mark cannot be determined, raises an InputError.
        """
        readings = readings or self.number_readings(column)
        self._require(column, readings, "a number")

        def evidence() -> Iterator[set[str]]:
            """Yield sets of likely decimal marks ("point", "comma"), the most reliable set first.

            The sets come from numbers that a workbook stores as numbers, the user's --decimal, the
            file's other columns, and lastly the training file and the delimiter.
            """
            plain = set() if mask(pc.match_substring(column.texts(), ",")).any() else {"point"}
            delimiter = self.table.delimiter
            yield plain if self.table.has_points else set()
            yield {self.options.decimal or ""}
            if self.table.unit == "line":  # a workbook's own numbers would prove a point
                yield self._decimal_marks
            # Where the decimal mark is a comma, spreadsheets separate cells with semicolons.
            if marks := self._as_in_training(column, self.usual.decimal, {"point", "comma"}):
                if delimiter != self.usual.delimiter and delimiter in (";", ","):
                    marks = marks | {"comma" if delimiter == ";" else "point"}
                yield marks
            elif delimiter != ";":
                yield plain

        fix = (
            "has a separator that may mark decimals or thousands, so it can be read "
            "in two ways; pass --decimal point or --decimal comma"
        )
        values = self._choose_reading(column, readings, evidence(), fix)
        if (infinite := ~(np.abs(values) < 1e150) & ~np.isnan(values)).any():
            problem = "is infinite" if np.isinf(values[infinite]).all() else "is too large"
            raise self.table.fault(column, infinite, f"{problem}; correct it or empty the cell")
        return values

    def dates(self, column: Column, readings: Readings | None = None) -> Array:
        """Parse the column's distinct values as days since 1970, with NaN where missing.

        `readings` is the result of `date_readings`, if the caller has it already. A value that is
        not a date, or whose order of day and month cannot be determined, raises an InputError.
        """
        readings = dict(readings or self.date_readings(column))
        self._require(column, readings, "a date")
        known = readable(readings)
        others = [order for order in ("dmy", "mdy") if not np.isnan(readings[order][known]).any()]
        usual_orders = self._as_in_training(column, self.usual.date_order, set(readings))
        given = {self.options.date_order} if self.options.date_order else usual_orders
        if others and given != {"ymd"}:  # a two-digit year rarely comes first
            del readings["ymd"]

        def evidence() -> Iterator[set[str]]:
            yield {self.options.date_order or ""}
            yield self._date_orders
            yield usual_orders

        fix = (
            "can be read in two ways; pass --date-order dmy if the day comes first, "
            "or --date-order mdy if the month does"
        )
        if not any((~np.isnan(days[known])).all() for days in readings.values()):
            usual = min(readings.values(), key=lambda days: np.isnan(days).sum())
            problem = (
                "has its day and month in another order than the column's other dates; "
                "write all dates in one format"
            )
            raise self.table.fault(column, known & np.isnan(usual), problem)
        return self._choose_reading(column, readings, evidence(), fix)

    def _texts(self, column: Column) -> pa.Array:
        """Return the column's distinct values as text, with "nan" for the missing ones."""
        return pc.if_else(self.missing_mask(column), "nan", column.texts())

    def _require(self, column: Column, readings: Readings, what: str) -> None:
        """Raise an InputError if a value of `column` is not missing and yet could not be parsed.

        `readings` maps each format that was tried, such as a decimal point or a decimal comma, to
        the column's distinct values as parsed in it, with NaN for a failure. One format that parses
        a value is enough. `what` names the expected type in the message, such as "a number".
        """
        if (stray := ~readable(readings) & ~self.missing_mask(column)).any():
            raise self.table.fault(
                column,
                stray,
                f"is not {what}; correct it, pass it to --missing if it means a missing value, "
                "or pass the column to --categorical or --drop when you train",
            )

    def _choose_reading(
        self, column: Column, readings: Readings, evidence: Iterator[set[str]], fix: str
    ) -> Array:
        """Choose among the ways to parse a column, and return its parsed distinct values.

        `readings` maps each convention (a decimal mark or a date order) to the values that it
        gives. If only one convention parses the whole column, or all agree, that decides. Otherwise
        `evidence` yields sets of conventions, strongest first, and the first set that holds exactly
        one candidate decides. If none does, an InputError is raised with the advice `fix`.
        """
        if len(fitting := _consistent_conventions(readings)) == 1:
            return readings[self._record_convention(column, fitting.pop())]
        readings = {name: readings[name] for name in fitting} or readings
        lowest = np.fmin.reduce(list(readings.values()))
        unclear = lowest < np.fmax.reduce(list(readings.values()))
        if not unclear.any():
            return lowest
        for conventions in evidence:
            if len(chosen := conventions & set(readings)) == 1:
                return np.where(
                    unclear, readings[self._record_convention(column, chosen.pop())], lowest
                )
        raise self.table.fault(column, unclear, fix)

    def _record_convention(self, column: Column, convention: str) -> str:
        """Store `convention`, the column's decimal mark or date order, and return it unchanged.

        It is stored in `self.conventions`, so that files to test or predict on can later be parsed
        in the same way. The mark "point" is stored only for text files, because numbers that a
        workbook or Parquet file holds in binary do not show how the user would write them.
        """
        if convention != "point" or (self.table.unit == "line" and column.is_text):
            self.conventions[column.name] = convention
        return convention

    def _as_in_training(self, column: Column, given: str | None, among: set[str]) -> set[str]:
        """Return the decimal marks or date orders that the training file suggests for `column`.

        `among` holds the candidates, such as {"point", "comma"}. The result is the one that this
        column had in the training file. If it had none, the result is `given`, the user's --decimal
        or --date-order in training. Without that, it is those of the training file's other columns.
        """
        own = {self.learnt.get(column.name, "")} & among
        return own or ({given} if given else among & set(self.learnt.values()))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return self._proven_conventions(self.number_readings)

    @cached_property
    def _date_orders(self) -> set[str]:
        return self._proven_conventions(self.date_readings, ignore="ymd")

    def _proven_conventions(self, read: Callable[[Column], Readings], ignore: str = "") -> set[str]:
        """Return each decimal mark or date order that is the only one to fit some column of the
        table.

        For example, a column that holds 31/01/2024 shows that the day comes first. `read` parses a
        column once in each candidate format, and the format named `ignore` is left out. Only a
        column's first 1,000 distinct values are checked. A column that had the same format in the
        training file is not counted, since it does not show that the new file is written
        differently.
        """
        proven: set[str] = set()
        for column in self.table.columns:
            if column.is_text and UNCALCULATED not in column.values[:_SAMPLE].to_pylist():
                part = sample(column)
                readings = {name: values for name, values in read(part).items() if name != ignore}
                fitting = _consistent_conventions(readings)
                if len(fitting) == 1 and (readable(readings) | self.missing_mask(part)).all():
                    proven |= fitting - {self.learnt.get(column.name, "")}
        return proven


def readable(readings: Readings) -> Array:
    """Return a mask of the values of a column that could be parsed in at least one format.

    `readings` maps each format that was tried, such as a decimal point or a decimal comma, to the
    values as parsed in it, with NaN for a failure.
    """
    return np.logical_or.reduce([~np.isnan(values) for values in readings.values()])


def sample(column: Column) -> Column:
    """Return a column of the first 1,000 distinct values, one row each, for quick checks."""
    values = column.values[:_SAMPLE]
    return Column(column.name, values, np.arange(len(values)))


def _consistent_conventions(readings: Readings) -> set[str]:
    """Return the names of the number or date formats that fit a whole column.

    `readings` maps each format's name, such as "comma" or "dmy", to the column's values as parsed
    in it, with NaN for a failure. Values that fail in every format are ignored.
    """
    known = readable(readings)
    return {name for name, values in readings.items() if not np.isnan(values[known]).any()}
