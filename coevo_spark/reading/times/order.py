"""Which of day, month and year comes first in dates like 05/01/24."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from itertools import pairwise

from pyspark.sql import functions as F

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.sources import FILE, Opened
from coevo_spark.reading.times.century import last_short_year
from coevo_spark.reading.times.neighbours import out_of_line
from coevo_spark.study import Study
from coevo_spark.timeline.patterns import (
    DAY_FIRST,
    MONTH_FIRST,
    MONTHS,
    NAMED_DAY_FIRST,
    NAMED_YEAR_FIRST,
    SHORT_NAMED_DATE,
    SHORT_YEAR_FIRST,
    Spelling,
)

Days = dict[str, date]
"""By their text: the dates that can be read in one order."""

_DATE = (
    "^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{2}(?:[0-9]{2})?|^[0-9]{2}[-/.][0-9]{1,2}[-/.][0-9]"
)
_YEAR = 365  # days
_FEWEST_DAYS = 20  # different days of the month


def infer_order(source: Opened, key: str, study: Study, hint: str | None) -> Spelling:
    """An order is taken only if the values rule out the others, or the `hint` has it."""
    files = _files_by_date(source, key, _DATE, 12)
    last_year = last_short_year(study)
    readings = {
        order: _days(list(files), order, last_year)
        for order in (DAY_FIRST, MONTH_FIRST, SHORT_YEAR_FIRST)
    }
    hinted = _order_named(hint)
    usual = max(readings[DAY_FIRST], readings[MONTH_FIRST], key=len)
    if hinted is None and _must_be_year_first(key, readings[SHORT_YEAR_FIRST], usual):
        return SHORT_YEAR_FIRST
    if hinted is not SHORT_YEAR_FIRST and not _may_be_year_first(readings[SHORT_YEAR_FIRST], usual):
        del readings[SHORT_YEAR_FIRST]
    readable = set().union(*readings.values())
    possible = [order for order, days in readings.items() if len(days) == len(readable)]
    if hinted in possible:
        return hinted
    if not possible:
        found = examples(min(readable - days.keys()) for days in readings.values())
        cause = (
            f"has the day first in some rows and the month first in others ({found}). Export it "
            "again in one order, since no key can tell which one a date like 03/04 has"
        )
        remedy = "Only if the odd ones are typing errors, set"
        raise _unclear_order(source, key, cause, list(readings), remedy)
    order, *others = possible
    if any(readings[other] != readings[order] for other in others):
        rivals = "the year, the day or the month" if SHORT_YEAR_FIRST in possible else None
        cause = (
            f"does not show whether {rivals or 'the day or the month'} comes first "
            f"({examples(sorted(readable))})"
        )
        raise _unclear_order(source, key, cause, possible)
    if key.startswith("time") and order is not SHORT_YEAR_FIRST:
        _refuse_odd_file(source, key, files, order, readings)
    return order


def infer_named_order(
    source: Opened, key: str, shapes: Collection[str], study: Study, hint: str | None
) -> Spelling:
    """For dates like 24-Jan-05, which have the day first unless their values speak against it."""
    orders = (NAMED_DAY_FIRST, NAMED_YEAR_FIRST)
    if hinted := next((order for order in orders if order.name == hint), None):
        return hinted
    others = (shape for shape in shapes if not re.match(f"{SHORT_NAMED_DATE}(?![0-9])", shape))
    if any(map(NAMED_DAY_FIRST.read, others)):  # such as 5-Jan-24 or 05-Jan-2024
        return NAMED_DAY_FIRST
    texts = sorted(_files_by_date(source, key, SHORT_NAMED_DATE, len("24-september-05")))
    usual, year_first = (_days(texts, order, last_short_year(study)) for order in orders)
    if _must_be_year_first(key, year_first, usual):
        return NAMED_YEAR_FIRST
    if _may_be_year_first(year_first, usual) and _span(year_first) < 0.9 * _span(usual):
        cause = f"does not show whether the year or the day comes first ({examples(texts)})"
        raise _unclear_order(source, key, cause, list(orders))
    return NAMED_DAY_FIRST


def _files_by_date(source: Opened, key: str, pattern: str, length: int) -> dict[str, list[int]]:
    # The dates are sought in the few different beginnings, and not in every row.
    starts = source.frame.select(F.substring(source.cell(key), 1, length).alias("start"), FILE)
    dates = starts.distinct().groupBy(F.regexp_extract("start", pattern, 0).alias("date"))
    found = source.engine.collect(dates.agg(F.collect_set(FILE)))
    return {text: files for text, files in found if text}


def _days(texts: list[str], order: Spelling, last_year: int) -> Days:
    days = {}
    for text in texts:
        if parts := order.read(text):
            year = int(parts["year"])
            if len(parts["year"]) == 2:
                year += 2000 if year <= last_year else 1900
            month = parts["month"]
            number = MONTHS.index(month[:3]) + 1 if order.named_month else int(month)
            with suppress(ValueError):
                days[text] = date(year, number, int(parts["day"]))
    return days


def _order_named(hint: str | None) -> Spelling | None:
    """`hint` is a form's name or a pattern."""
    starts = {DAY_FIRST: "dd?[-/.]M", MONTH_FIRST: "MM?[-/.]d", SHORT_YEAR_FIRST: "yy[-/.]M"}
    named = (order for order in starts if re.match(f"{order.name}|{starts[order]}", hint or ""))
    return next(named, None)


def _must_be_year_first(key: str, year_first: Days, usual: Days) -> bool:
    """Whether the `usual` order can only be wrong. Where it takes the last days of months for
    years, it gives a few dates around 1930 and then none until 2001."""
    if not key.startswith("time"):  # other dates may well lie around 2030
        return False
    if len(year_first) < len(usual) or len({day.day for day in year_first.values()}) < _FEWEST_DAYS:
        return False
    return max(_gaps(usual)) > 60 * _YEAR and _span(year_first) < 20 * _YEAR


def _may_be_year_first(year_first: Days, usual: Days) -> bool:
    """Days that are taken for years scatter a log over decades, so the wrong order is the wider."""
    if not year_first or len(usual) < 0.9 * len(year_first):
        return len(year_first) > len(usual)
    # Yearly and monthly data have the first or the last day of a month in front.
    if {day.year for day in year_first.values()} <= {2001, 1928, 1929, 1930, 1931}:
        return False
    is_monthly = len(usual) > 12 and max(_gaps(usual)) <= 31 and min(_gaps(usual)) >= 28
    return (
        not is_monthly
        and len(year_first) >= 0.9 * len(usual)
        and _span(year_first) <= 1.1 * _span(usual)
    )


def _gaps(days: Days) -> list[int]:
    return [(later - day).days for day, later in pairwise(sorted(set(days.values())))] or [0]


def _span(days: Days) -> int:
    return sum(_gaps(days))


def _refuse_odd_file(
    source: Opened,
    key: str,
    files: dict[str, list[int]],
    order: Spelling,
    readings: dict[Spelling, Days],
) -> None:
    other = MONTH_FIRST if order is DAY_FIRST else DAY_FIRST
    texts = defaultdict(list)
    for text in sorted(readings[order]):
        for file in files[text]:
            texts[file].append(text)
    days = {
        file: {readings[order][text].toordinal() for text in own} for file, own in texts.items()
    }
    swapped = {
        file: {readings[other][text].toordinal() for text in own}
        for file, own in texts.items()
        if readings[other].keys() >= set(own)
    }
    if odd := out_of_line(days, swapped):
        file = min(odd, key=source.files.__getitem__)
        cause = (
            f"has the {order.parts[0]} first, but {source.files[file]} fits between the other "
            f"files only with the {other.parts[0]} first ({examples(texts[file])}). Save that "
            "file's dates like the others'"
        )
        raise _unclear_order(source, key, cause, [order], "If they are so already, set")


def _unclear_order(
    source: Opened, key: str, cause: str, orders: list[Spelling], remedy: str = "Set"
) -> CoevoError:
    text = source.cell(key)
    is_date = text.rlike(SHORT_NAMED_DATE if orders[0].named_month else _DATE)
    sample = source.examples(text, is_date)[0]
    shown = " or ".join(f'"{_pattern(sample, order)}"' for order in orders)
    if key.startswith("where"):
        call = f"to_timestamp({source.names[key]}, PATTERN)"
        return source.error(key, f"{cause}. In where, write {call} with {shown}.")
    return source.error(key, f"{cause}. {remedy} time_format = {shown}.")


def _pattern(sample: str, order: Spelling) -> str:
    """The one that reads a value like this in that order."""
    fields = list(re.finditer("[0-9]+|[a-z]+", sample))
    mark = sample[fields[0].end() : fields[1].start()]
    letters = {"day": "dd", "month": "MMM"} if order.named_month else {"day": "d", "month": "M"}
    letters["year"] = "yyyy" if len(fields[2][0]) == 4 else "yy"
    clock = " H:mm" + ":ss" * (sample.count(":") > 1) if ":" in sample else ""
    clock = clock.replace("H", "h") + " a" if sample.endswith("m") else clock
    return mark.join(letters[part] for part in order.parts[:3]) + clock
