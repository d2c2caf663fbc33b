"""Parsing texts as dates and times, in days since 1970-01-01.

A time without a date becomes a fraction of a day, and a duration becomes a number of days. Where
the order of day and month is ambiguous, every order is computed, and `cells` chooses one.
"""

import warnings
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading.options import DateOrder
from randfeat._tabular.reading.table import Array, mask

Clock: TypeAlias = Literal["UTC", "local time"]

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_ZONE = r"Z|UTC|GMT|[-+]\d\d(?::?\d\d)?"
_THEN_TIME = rf"(?:(?:T|,? +){_TIME} ?(?:{_ZONE})?)?"
_ZONED = rf"(?i)(?P<time>\d(?:T|,? +){_TIME}) ?(?P<zone>{_ZONE})$"
_DURATION = r"^(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$"
#: Rewrites as an ISO date both 20240131 and pandas's weeks, which are dated by their first day.
_RESPELT = {
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:\.0)?$": r"\1-\2-\3",
    r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$": r"\1",
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = rf"\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?{_THEN_TIME}|-\d\d|Q[1-4])"
_WORDED = (
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[- /]?{_MONTH},?[- /]?|{_MONTH} {_DAY},? )"
    rf"(?:\d\d){{1,2}}{_THEN_TIME}|{_MONTH}[- ]\d{{4}}"
)
#: A date such as 01/02/2024 or 1.2.2024, whose order of day and month is not evident.
_ALL_DIGITS = (
    rf"(?i)^(\d\d?)([-/]|\.(?=\d\d?\.\d{{4}}|\d\d\.\d\d))(\d\d?)\2(\d{{4}}|\d\d)({_THEN_TIME})$"
)
#: These formats are tried before pandas's general parser, which is far slower.
_COMMON = ("%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p", "%d-%b-%Y", "%d %b %Y")


def readings(cells: pa.Array, *, utc: bool) -> dict[DateOrder, Array]:
    """Parse the texts in `cells` as dates, in days since 1970, once for each possible date order.

    The result maps "dmy", "mdy" and "ymd" (orders of day, month and year) to an array, with NaN for
    a text that is not a date in that order. A time with a time zone keeps the hour and day that are
    written, unless `utc` is true, which converts it to UTC.
    """
    for pattern, iso in (_RESPELT | ({} if utc else {_ZONED: r"\1"})).items():
        if mask(pc.match_substring_regex(cells, pattern)).any():  # far quicker than replacing
            cells = pc.replace_substring_regex(cells, pattern, iso)
    texts = pd.Series(pd.arrays.ArrowStringArray(cells))
    plain = texts.where(texts.str.fullmatch(f"{_YEAR_FIRST}|{_WORDED}", case=False))
    plain = plain.fillna(("1970-01-01 " + texts).where(texts.str.fullmatch(_TIME, case=False)))
    certain = _days(plain)
    if (rest := np.isnan(certain)).any():
        certain[rest] = durations(cells.filter(rest))
    found: dict[DateOrder, Array] = {order: certain.copy() for order in ("dmy", "mdy", "ymd")}
    parts = texts[texts.str.match(r"\d\d?[-/.]\d\d?[-/.]\d\d")].str.extract(_ALL_DIGITS).dropna()
    if len(parts):
        first, mark, second, third, time = (parts[group] for group in range(5))
        for order, year, month, day in (
            ("dmy", third, second, first),
            ("mdy", third, first.where(mark != "."), second),  # nobody writes month.day.year
            ("ymd", first.where(third.str.len() == 2), second, third),
        ):
            # As in strptime, the two-digit years 69 to 99 are 1969 to 1999.
            century = np.where(year.fillna("") < "69", "20", "19")
            year = year.where(year.fillna("").str.len() == 4, century.astype(object) + year)
            valid = month.str.zfill(2).between("01", "12").fillna(False)
            iso = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + time
            found[order][parts.index] = _days(iso.where(valid))  # type: ignore[index]
    return found


def durations(cells: pa.Array) -> Array:
    """Parse texts such as "61:16:00" and "2 days, 13:16:00" as days. Any other text gives NaN."""
    days = np.full(len(cells), np.nan)
    if (found := mask(pc.match_substring_regex(cells, _DURATION))).any():
        parts = cells.filter(found).to_pandas().str.extract(_DURATION).astype(float).fillna(0)
        days[found] = parts.to_numpy() @ [86_400, 3600, 60, 1] / 86_400
    return days


def clock(cells: pa.Array) -> Clock | None:
    """Return "UTC" if every time zone in the texts is UTC, and "local time" if any is not.

    Return None if no text has a time zone.
    """
    zones = pc.struct_field(pc.extract_regex(cells, _ZONED), "zone").drop_null()
    if not len(zones):
        return None
    return "local time" if mask(pc.match_substring_regex(zones, "[1-9]")).any() else "UTC"


def _days(texts: pd.Series) -> Array:
    """Parse unambiguous date texts as days since 1970, with NaN for those that are not dates."""
    # pandas 2 has no dates after 2262, yet files often hold 9999-12-31. The calendar repeats every
    # 400 years (146,097 days), so remote years are shifted into range and the days added back.
    remote = texts.str.match(r"(?:0\d|1[0-7]|2[2-9]|[3-9]\d)\d\d\D", na=False).to_numpy(bool)
    turns = np.zeros(len(texts))
    if remote.any():
        turns[remote], years = np.divmod(texts[remote].str[:4].astype(int) - 1800, 400)
        texts = texts.mask(remote, (years + 1800).astype(str) + texts[remote].str[4:])
    days = _parse(texts, "ISO8601")
    no_month = texts.str.match(r"\d{4}\D(1[3-9]|[2-9]\d)", na=False)  # pandas would swap in the day
    rest = np.isnan(days) & texts.notna().to_numpy() & ~no_month.to_numpy(bool)
    for form in (*_COMMON, "mixed"):
        if rest.any():
            days[rest] = _parse(texts[rest], form)
            rest &= np.isnan(days)
    return days + 146_097 * turns


def _parse(texts: pd.Series, form: str) -> Array:
    """Parse texts in pandas's date format `form` as days since 1970, with NaN where that fails."""
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    since = moments.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
    return since / np.timedelta64(1, "D")
