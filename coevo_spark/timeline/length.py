"""The length of a period, such as 7d or 1mo."""

import calendar
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

SECOND = 1_000_000
HOUR = 3_600 * SECOND
DAY = 24 * HOUR

_HOURS = {"h": 1, "d": 24, "w": 168}
_MONTHS = {"mo": 1, "y": 12}
_UNIT_WORDS = {"h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_MEAN_MONTH = 2_629_746 * SECOND


@dataclass(frozen=True)
class PeriodLength:
    count: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> "PeriodLength":
        match = re.fullmatch(r"\s*([1-9][0-9]{0,4})\s*(h|d|w|mo|y)\s*", text)
        if not match:
            raise ValueError(f'must be a count and h, d, w, mo or y, like "7d"; not {text!r}')
        return cls(int(match[1]), match[2])

    def __str__(self) -> str:
        return f"{self.count}{self.unit}"

    def in_words(self, periods: int = 1) -> str:
        """The length of so many periods, such as "14 days"."""
        amount = periods * self.count
        return f"{amount:,} {_UNIT_WORDS[self.unit]}{'' if amount == 1 else 's'}"

    @property
    def mean(self) -> int:
        """The mean length in microseconds."""
        if self.unit in _HOURS:
            return self.count * _HOURS[self.unit] * HOUR
        return self.count * _MONTHS[self.unit] * _MEAN_MONTH

    def after(self, start: datetime, periods: int) -> datetime:
        """The wall-clock time so many periods after `start`. OverflowError past the year 9999."""
        if self.unit in _HOURS:
            return start + timedelta(hours=periods * self.count * _HOURS[self.unit])
        years, month = divmod(start.month - 1 + periods * self.count * _MONTHS[self.unit], 12)
        year = start.year + years
        if year > datetime.max.year:
            raise OverflowError
        day = min(start.day, calendar.monthrange(year, month + 1)[1])
        return start.replace(year=year, month=month + 1, day=day)

    def floor(self, moment: datetime) -> datetime:
        """The midnight that begins the day of `moment`, or its month or year for those units."""
        month = 1 if self.unit == "y" else moment.month
        return datetime(moment.year, month, 1 if self.unit in _MONTHS else moment.day)
