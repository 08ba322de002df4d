"""Times that are numbers: epochs, years, spreadsheet days, or time since a study began."""

import math
from dataclasses import dataclass
from datetime import datetime

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import examples
from coevo_spark.reading.numbers import plain_number
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.false_epochs import refuse_false_epochs
from coevo_spark.reading.times.form import TimeForm, reading
from coevo_spark.study import Study
from coevo_spark.timeline.clock import LATEST, Clock, as_micros
from coevo_spark.timeline.length import DAY, SECOND, PeriodLength
from coevo_spark.timeline.patterns import ELAPSED_UNITS, EPOCH_UNITS, PACKAGE_UNITS, TICK_ORIGINS

# Below this a number is no epoch by itself: as seconds it would be before March 1973.
_SMALL = 1e8
# Each unit takes the next three powers of ten; its own stand for the years 1973 to 2100.
_MAGNITUDES = dict(zip(EPOCH_UNITS, (1e8, 1e11, 1e14, 1e17), strict=True))
_PLAUSIBLE = 41
_EXCEL_EPOCH = as_micros(datetime(1899, 12, 30))
# Of seconds that are truly counted, about a third look like a time of day, and fewer like a date.
_NEARLY_ALL = 0.95
NAME_THE_DATE = 'name the column of dates too, like time = ["date", "time"]'


@dataclass(frozen=True)
class Numbers:
    """A numeric column, and what all its values say about their unit."""

    value: Column
    is_given: Column
    strays: int
    """Values that are no number."""
    total: int
    least: float
    most: float
    is_whole: bool
    small: int
    zeros: int
    plausible: dict[str, int]
    like_clocks: int
    """Values that could be hours, minutes and seconds, as 54826 for 05:48:26."""
    like_dates: int
    """Small values that could be dates without their separators, as 311206 or 12312006."""

    @classmethod
    def of(cls, source: Opened, key: str, as_integers: bool) -> "Numbers":
        kind = source.types[key]
        if kind in ("float", "double"):
            is_given = F.coalesce(~F.isnan(key) & (F.col(key) != -math.inf), F.lit(False))
            value = F.when(is_given & (F.col(key) != math.inf), F.col(key).cast("double"))
        elif as_integers or kind == "long":
            value, is_given = F.expr(f"try_cast({key} AS LONG)"), F.col(key).isNotNull()
        else:
            # A spreadsheet's 1.25964E+09 has lost hours, so it is unreadable.
            is_rounded = F.col(key).cast("string").rlike("^ *[0-9](?:[.,][0-9]{1,5})?E[+]")
            value = F.when(~is_rounded, plain_number(source, key).cast("double"))
            is_given = F.coalesce(source.cell(key) != "-inf", F.lit(False))
        size = F.abs(F.col("_number").cast("double"))
        found = source.with_column("_number", value).aggregate(
            count_if(is_given),
            F.count("_number"),
            F.min("_number"),
            F.max("_number"),
            count_if(size % 1 != 0),
            count_if(size < _SMALL),
            count_if(size == 0),
            *(F.count(F.when(size < _SMALL, F.when(like, 1))) for like in _lookalikes(size)),
            *(count_if(size.between(low, low * _PLAUSIBLE)) for low in _MAGNITUDES.values()),
        )
        given, total, least, most, fractions, small, zeros, clocks, dates, *plausible = found
        units = dict(zip(_MAGNITUDES, plausible, strict=True))
        return cls(
            value, is_given, given - total, total, least or 0, most or 0, not fractions,
            small, zeros, units, clocks, dates,
        )  # fmt: skip

    @property
    def are_clocks(self) -> bool:
        return self.like_clocks >= _NEARLY_ALL * self.total

    def are_dates(self, source: Opened, more_digits: int) -> bool:
        """Whether most are 20061231 followed by so many digits. The rest may be marks for none."""
        first, last = (date * 10**more_digits for date in (19000101, 21000101))
        if not self.is_whole or self.most < first or self.least >= last:
            return False
        date = F.floor(F.col("_number") / 10**more_digits)
        in_years = date.between(19000101, 21000101) | (date == 99991231)
        is_date = in_years & (date % 10000).between(101, 1231) & (date % 100).between(1, 31)
        numbered = source.with_column("_number", self.value)
        return bool(2 * numbered.aggregate(count_if(is_date))[0] > self.total - self.zeros)


def _lookalikes(size: Column) -> tuple[Column, Column]:
    """Whether a number looks like a time of day, and whether like a date."""

    def pair(place: int) -> Column:
        return F.floor(size / 10**place) % 100

    def is_day_and_month(place: int) -> Column:
        both = pair(place), pair(place + 2)
        return F.least(*both).between(1, 12) & (F.greatest(*both) <= 31)

    is_short_date = (size >= 10101) & (is_day_and_month(2) | is_day_and_month(0))
    is_long_date = is_day_and_month(4) & pair(2).between(19, 20)
    return (
        (size <= 240000) & (pair(0) < 60) & (pair(2) < 60),
        F.when(size < 1e6, is_short_date).otherwise(is_long_date),
    )


def infer_unit(
    source: Opened, key: str, numbers: Numbers, study: Study, may_be_elapsed: bool
) -> str:
    least, most = numbers.least, numbers.most
    if numbers.is_whole and 1500 <= least <= most <= 2200:
        return "year"
    if numbers.are_dates(source, more_digits=2):
        raise source.error(
            key,
            f"holds dates with an hour, or epochs ({examples([most])}). "
            'Set time_format = "yyyyMMddHH" or "epoch_s".',
        )
    units = [unit for unit, count in numbers.plausible.items() if count]
    # A few zeros and wild values are strays, which the window's check shows by their dates.
    others = numbers.total - sum(numbers.plausible.values()) - numbers.zeros
    if len(units) == 1 and others <= min(max(2, numbers.total // 1000), numbers.total // 3):
        if numbers.is_whole:
            refuse_false_epochs(source, key, numbers.value, int(least), int(most), units[0])
        return units[0]
    # Small numbers are seconds only if that gives a study, which days or hours would not.
    span = max(DAY, 2 * PeriodLength.parse(study.period).mean)
    found = f"from {examples([least])} to {examples([most])}"
    if may_be_elapsed and numbers.small == numbers.total and (most - least) * SECOND >= span:
        if numbers.are_clocks:
            raise source.error(
                key,
                f"seems to hold times of day without a date ({found}). If so, {NAME_THE_DATE}. "
                'For seconds since the study began, set time_format = "elapsed_s".',
            )
        if numbers.is_whole and numbers.like_dates >= _NEARLY_ALL * numbers.total:
            raise source.error(
                key,
                f"seems to hold dates without separators ({found}). Set time_format to a pattern "
                'like "ddMMyyyy" or "yyMMdd", or to "elapsed_s" for seconds since the study began.',
            )
        return "elapsed_s"
    if len(units) > 1:
        raise source.error(
            key,
            f"mixes epochs in several units ({found}). Bring them to one unit. Only if the odd "
            f"ones are mistakes, set time_format to {' or '.join(units)}; those stay wrong.",
        )
    raise source.error(
        key,
        f"has numbers of no clear unit ({found}). "
        f"Set time_format: one of {', '.join(EPOCH_UNITS)}; year; excel; "
        f"{', '.join(PACKAGE_UNITS)}; or for time since the study began one of "
        f"{', '.join(ELAPSED_UNITS)}."
        + f" If they are times of day, {NAME_THE_DATE}."
        * (may_be_elapsed and most <= 240000),
    )


def counted_form(unit: str, numbers: Numbers, study: Study) -> TimeForm:
    value, covers, is_elapsed, is_wall = numbers.value, None, False, False
    if unit == "year":
        year = F.when(value.between(2, 9999) & (value % 1 == 0), value.cast("int"))
        micros = F.unix_date(F.make_date(year, F.lit(1), F.lit(1))).cast("long") * DAY
        covers, is_wall = "1y", True
    elif unit == "excel":
        millis = F.when(value.between(61, 2_958_000), F.round(value * 86_400_000.0).cast("long"))
        micros = millis * 1000 + _EXCEL_EPOCH
        covers, is_wall = "1d" if numbers.is_whole else None, True
    elif unit in PACKAGE_UNITS:
        origin, step = PACKAGE_UNITS[unit]
        micros = _scaled(value, step, numbers.is_whole) + as_micros(origin)
        covers, is_wall = "1d" if step == DAY and numbers.is_whole else None, True
    elif unit in TICK_ORIGINS:
        micros = _scaled(value, 0.1, numbers.is_whole) + as_micros(TICK_ORIGINS[unit])
        micros = F.when((value > 0) & (micros <= LATEST), micros)
        is_wall = unit == "dotnet_ticks"
    elif unit in EPOCH_UNITS:
        micros = _scaled(value, EPOCH_UNITS[unit], numbers.is_whole)
        reach = max(-numbers.least, numbers.most) * EPOCH_UNITS[unit]
        is_elapsed = 0 < reach < _SMALL * SECOND and not (study.start or study.end)
    else:
        micros = _scaled(value, ELAPSED_UNITS[unit], numbers.is_whole)
        if numbers.is_whole and unit in ("elapsed_h", "elapsed_d", "elapsed_w"):
            covers = f"1{unit[-1]}"
        is_elapsed = study.start is None
        if study.start:
            clock = Clock(study.timezone)
            start, is_wall = clock.instant(study.start), ELAPSED_UNITS[unit] >= DAY
            micros = micros + (as_micros(clock.wall(start)) if is_wall else start)
    return TimeForm(unit, reading(micros, is_wall), numbers.is_given, covers, is_elapsed)


def _scaled(value: Column, micros: float, is_whole: bool) -> Column:
    """Null where the time would be past the year 9999, well before a long overflows."""
    whole = value.cast("long")
    if micros < 1:
        divisor = round(1 / micros)
        quotient = (whole - F.pmod(whole, F.lit(divisor))).cast("decimal(20,0)") / divisor
        return F.when(value.between(-9e18, 9e18), quotient.cast("long"))
    scaled = whole * int(micros) if is_whole else F.round(value * float(micros)).cast("long")
    return F.when(value.between(-LATEST // int(micros), LATEST // int(micros)), scaled)
