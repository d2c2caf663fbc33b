"""The parts of a date that a target may depend on, as inputs."""

from typing import Literal, TypeAlias

import numpy as np

from randfeat._tabular.reading.table import Array

Part: TypeAlias = Literal["time of day", "weekday", "day of month", "day of year"]
#: After how many days each part comes round again.
_PERIODS: dict[Part, int] = {"time of day": 1, "weekday": 7, "day of month": 31, "day of year": 365}
WIDTHS: dict[Part, int] = {"time of day": 3, "weekday": 7, "day of month": 1, "day of year": 3}


def useful_parts(days: Array) -> list[Part]:
    """Those that come round twice in these dates, and vary: a series of Mondays has no weekday."""
    days = np.unique(days)
    monthly = np.diff(days).min() >= 28  # then the weekday and the day vary only by accident
    parts: list[Part] = ["day of year"] if monthly else list(_PERIODS)
    return [p for p in parts if np.ptp(days) >= 2 * _PERIODS[p] and np.ptp(_phase(days, p)) > 1e-6]


def part_inputs(days: Array, part: Part) -> list[Array]:
    """A weekday is one-hot. Any other part is a number of about unit variance.

    The time of day and the day of the year wrap round smoothly, so they get a sine and cosine too.
    """
    phase = _phase(days, part)
    if part == "weekday":
        return [np.round(7 * phase) == day for day in range(7)]
    inputs = [np.sqrt(12) * (phase - 0.5), np.sin(2 * np.pi * phase), np.cos(2 * np.pi * phase)]
    return inputs[: WIDTHS[part]]


def _phase(days: Array, part: Part) -> Array:
    """That part of each date, from 0 up to 1. Weeks start on Monday."""
    whole = np.floor(days).astype(np.int64)
    if part == "time of day":
        return days - whole
    if part == "weekday":
        return (whole + 3) % 7 / 7
    months = whole.astype("datetime64[D]").astype("datetime64[M]")
    in_month = (whole - months.astype("datetime64[D]").astype(np.int64)) / 31
    # By month and day, so that a holiday has the same phase in a leap year.
    return in_month if part == "day of month" else (months.astype(np.int64) % 12 + in_month) / 12
