"""Times that are numbers: epochs, years, spreadsheet days, or time since a study began."""

from datetime import datetime

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.errors import examples
from coevo_spark.reading.times.form import TimeForm, reading
from coevo_spark.reading.times.numbers import SMALL, Numbers
from coevo_spark.study import Study
from coevo_spark.timeline.clock import LATEST, Clock, as_micros, now
from coevo_spark.timeline.length import DAY, SECOND, PeriodLength
from coevo_spark.timeline.patterns import ELAPSED_UNITS, EPOCH_UNITS, PACKAGE_UNITS, TICK_ORIGINS

_EXCEL_EPOCH = as_micros(datetime(1899, 12, 30))
_FIRST_TICKS = as_micros(datetime(1995, 1, 1))
_BARE_DATES = ("yyMMdd", "ddMMyy", "MMddyy", "ddMMyyyy", "MMddyyyy")
_BARE_TIMES = [date + clock for date in _BARE_DATES for clock in ("HHmm", "HHmmss")]
NAME_THE_DATE = 'name the column of dates too, like time = ["date", "time"]'


def infer_unit(key: str, numbers: Numbers, study: Study, may_be_elapsed: bool) -> str:
    least, most = numbers.least, numbers.most
    units = [unit for unit, count in numbers.plausible.items() if count]
    # A few zeros and wild values are strays, which the window's check shows by their dates.
    others = numbers.total - sum(numbers.plausible.values()) - numbers.zeros
    # Small numbers are seconds only if that gives a study, which days or hours would not.
    span = max(DAY, 2 * PeriodLength.parse(study.period).mean)
    found = f"from {examples([least])} to {examples([most])}"
    if numbers.is_whole and 1500 <= least <= most <= 2200:
        return "year"
    if numbers.are_dates(more_digits=2):
        doubt = (
            f"holds dates with an hour, or epochs ({examples([most])}). "
            'Set time_format = "yyyyMMddHH" or "epoch_s".'
        )
    elif len(units) == 1 and others <= min(max(2, numbers.total // 1000), numbers.total // 3):
        if not (doubt := _doubt_of_epochs(numbers, found)):
            return units[0]
        doubt += f', or to "{units[0]}" if they do count from 1970.'
    elif may_be_elapsed and numbers.reach < SMALL and (most - least) * SECOND >= span:
        if not (doubt := _doubt_of_seconds(numbers, found)):
            return "elapsed_s"
        doubt += ' For seconds since the study began, set time_format = "elapsed_s".'
    elif len(units) > 1:
        doubt = (
            f"mixes epochs in several units ({found}). Bring them to one unit. Only if the odd "
            f"ones are mistakes, set time_format to {' or '.join(units)}; those stay wrong."
        )
    else:
        doubt = (
            f"has numbers of no clear unit ({found}). Set time_format: one of "
            f"{', '.join(EPOCH_UNITS)}; year; excel; {', '.join(PACKAGE_UNITS)}; or for time since "
            f"the study began one of {', '.join(ELAPSED_UNITS)}."
        )
        if may_be_elapsed and most <= 240000:
            doubt += f" If they are times of day, {NAME_THE_DATE}."
    raise numbers.source.error(key, doubt)


def _doubt_of_epochs(numbers: Numbers, found: str) -> str:
    for name, origin in TICK_ORIGINS.items():
        first, last = (edge // 10 + as_micros(origin) for edge in (numbers.least, numbers.most))
        if first >= _FIRST_TICKS and last <= now():
            return (
                f"seems to count tenths of a microsecond from the year {origin.year} ({found}). "
                f'Set time_format to "{name}"'
            )
    if numbers.is_whole and (fitting := numbers.fitting(_BARE_TIMES)):
        shown = " or ".join(f'"{pattern}"' for pattern in fitting)
        return (
            f"seems to hold dates and times without separators ({found}). "
            f"Set time_format to {shown}"
        )
    return ""


def _doubt_of_seconds(numbers: Numbers, found: str) -> str:
    if numbers.are_like("HHmmss"):
        return f"seems to hold times of day without a date ({found}). If so, {NAME_THE_DATE}."
    if numbers.is_whole and numbers.are_like(*_BARE_DATES):
        return (
            f"seems to hold dates without separators ({found}). If so, set time_format to a "
            'pattern like "ddMMyyyy" or "yyMMdd".'
        )
    return ""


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
        is_small = 0 < numbers.reach * EPOCH_UNITS[unit] < SMALL * SECOND
        is_elapsed = is_small and not (study.start or study.end)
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
