"""Calendar features: the time of day, weekday, day of month and day of year of a date.

A target often depends on these cycles, which a model cannot easily learn from a count of days. So
the encoder adds them as extra inputs for each column of dates.
"""

from typing import Literal, TypeAlias

import numpy as np

from randfeat._tabular.reading.table import Array

Part: TypeAlias = Literal["time of day", "weekday", "day of month", "day of year"]
#: The length of each feature's cycle, in days.
_PERIODS: dict[Part, int] = {"time of day": 1, "weekday": 7, "day of month": 31, "day of year": 365}
#: The number of input columns that `part_inputs` makes for each feature.
WIDTHS: dict[Part, int] = {"time of day": 3, "weekday": 7, "day of month": 1, "day of year": 3}


def useful_parts(days: Array) -> list[Part]:
    """Choose which of time of day, weekday, day of month and day of year to add as inputs.

    `days` holds a column's dates, as days since 1970. A feature is chosen if it varies among the
    dates and they span at least two of its cycles, such as two weeks for the weekday. If all dates
    are at least 28 days apart, only the day of year is considered.
    """
    days = np.unique(days)
    monthly = np.diff(days).min() >= 28  # then the weekday and the day vary only by accident
    parts: list[Part] = ["day of year"] if monthly else list(_PERIODS)
    return [p for p in parts if np.ptp(days) >= 2 * _PERIODS[p] and np.ptp(_phase(days, p)) > 1e-6]


def part_inputs(days: Array, part: Part) -> list[Array]:
    """Encode one calendar feature of the dates (days since 1970) as a list of input columns.

    The weekday is one-hot. Any other feature is its position in the cycle, scaled to about unit
    variance. The time of day and the day of the year wrap round smoothly, so they also get the sine
    and cosine of that position.
    """
    phase = _phase(days, part)
    if part == "weekday":
        return [np.round(7 * phase) == day for day in range(7)]
    inputs = [np.sqrt(12) * (phase - 0.5), np.sin(2 * np.pi * phase), np.cos(2 * np.pi * phase)]
    return inputs[: WIDTHS[part]]


def _phase(days: Array, part: Part) -> Array:
    """Return the fraction of its day, week, month or year that has passed at each date, in [0, 1).

    `days` holds the dates as days since 1970. `part` selects the cycle: "time of day", "weekday",
    "day of month" or "day of year". Weeks start on Monday.
    """
    whole = np.floor(days).astype(np.int64)
    if part == "time of day":
        return days - whole
    if part == "weekday":
        return (whole + 3) % 7 / 7  # 1970-01-01 was a Thursday
    months = whole.astype("datetime64[D]").astype("datetime64[M]")
    in_month = (whole - months.astype("datetime64[D]").astype(np.int64)) / 31
    # By month and day, so that a holiday has the same phase in a leap year.
    return in_month if part == "day of month" else (months.astype(np.int64) % 12 + in_month) / 12
