"""Times that are written out, such as 31/12/2006 23:59 or Dec 31, 2006."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import examples
from coevo_spark.reading.numbers import cell
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.timeline.length import DAY, SECOND
from coevo_spark.timeline.patterns import (
    DAY_FIRST,
    MONTH_FIRST,
    MONTHS,
    SHORT_YEAR_FIRST,
    USUAL_SPELLINGS,
    Spelling,
)

_MOST_SHAPES = 20_000


def count_shapes(source: Opened, key: str) -> Counter[str]:
    """The column's values with every digit made 1. There are few, so the driver can judge them."""
    text = cell(source, key)
    shapes = source.frame.select(F.translate(text, "023456789", "1" * 9).alias("shape"))
    counts = shapes.where("shape IS NOT NULL").groupBy("shape").count()
    commonest = counts.orderBy(F.desc("count"), "shape").limit(_MOST_SHAPES)
    return Counter(dict(map(tuple, source.engine.collect(commonest))))


def settle_spelling(source: Opened, key: str, shapes: Counter[str], hint: str | None) -> Spelling:
    """The usual spelling that fits most values. `hint` names that of the source's other column."""
    spelling = max(USUAL_SPELLINGS, key=lambda it: sum(shapes[s] for s in shapes if it.read(s)))
    if spelling is not DAY_FIRST:
        return spelling
    rivals = [DAY_FIRST, MONTH_FIRST]
    if all(SHORT_YEAR_FIRST.read(shape) for shape in shapes if DAY_FIRST.read(shape)):
        rivals.append(SHORT_YEAR_FIRST)
    return _order_of_day_and_month(source, key, rivals, hint)


def written_form(source: Opened, key: str, spelling: Spelling, shapes: Counter[str]) -> TimeForm:
    values = [parts for parts in map(spelling.read, shapes) if parts]
    finest = (("hour", None), ("day", "1d"), ("month", "1mo"), ("year", "1y"))
    covers = next((span for part, span in finest if any(it.get(part) for it in values)), None)
    text = cell(source, key)
    return TimeForm(spelling.name, _reader(text, spelling), text.isNotNull(), covers)


def _order_of_day_and_month(
    source: Opened, key: str, rivals: list[Spelling], hint: str | None
) -> Spelling:
    """An order is taken only if the values rule out the others."""
    text = cell(source, key)
    date = F.regexp_extract(text, "^[0-9]+[-/.] ?[0-9]+[-/.] ?[0-9]+", 0)
    dates = source.frame.select(date.alias("date")).distinct()
    for at, rival in enumerate(rivals):
        dates = _reader(F.col("date"), rival)(dates).withColumn(f"as{at}", F.col("_micros"))
    readings = [F.col(f"as{at}") for at in range(len(rivals))]
    readable = F.coalesce(*readings).isNotNull()
    counts = dates.agg(
        count_if(F.least(*readings) != F.greatest(*readings)),
        *(F.min(F.when(readable & it.isNull(), F.col("date"))) for it in readings),
    )
    differing, *against = source.engine.collect(counts)[0]
    possible = [rival for rival, value in zip(rivals, against, strict=True) if value is None]
    hinted = [rival for rival in possible if rival.name == hint]
    if len(possible) == 1 or hinted or (possible and not differing):
        return (hinted or possible)[0]
    sample = source.examples(text, date != "")
    rest = re.sub("[^-/.]", "", sample[0])[:1]
    year = "yyyy" if re.match("[0-9]+.[0-9]+.[0-9]{4}", sample[0]) else "yy"
    clock = " H:mm" + ":ss" * (sample[0].count(":") > 1) if ":" in sample[0] else ""
    clock = clock.replace("H", "h") + " a" if sample[0].endswith("m") else clock
    patterns = (f'"{first}{rest}{second}{rest}{year}{clock}"' for first, second in ("dM", "Md"))
    cause = (
        f"does not show whether the day or the month comes first ({examples(sample)})"
        if possible
        else f"has the day first in some rows and the month first in others ({examples(against)})"
    )
    raise source.error(key, f"{cause}. Set time_format = {' or '.join(patterns)}.")


def _reader(text: Column, spelling: Spelling) -> Callable[[DataFrame], DataFrame]:
    return partial(_read, text=text, spelling=spelling)


def _read(frame: DataFrame, text: Column, spelling: Spelling) -> DataFrame:
    # One pass of the expression lines the parts up; what does not match becomes bare bars.
    groups = "|".join(f"${at + 1}" for at in range(len(spelling.parts)))
    lined_up = F.regexp_replace(text, f"(?s)^(?:{spelling.regex}|.+)$", groups)
    split = {
        f"_{part}": F.expr(f"split_part(_parts, '|', {at + 1})")
        for at, part in enumerate(spelling.parts)
    }
    absent = ("month", "day", "hour", "minute", "second", "fraction", "half", "zone")
    frame = frame.withColumn("_parts", lined_up).withColumns(
        {f"_{part}": F.lit("") for part in absent} | split
    )
    micros = F.expr(f"{_midnight_sql(spelling)} + {_time_of_day_sql()}")
    return frame.withColumns({"_micros": micros, "_offset": F.expr(_offset_sql())})


def _number(part: str, default: int = 0) -> str:
    return f"coalesce(try_cast({part} AS LONG), {default}L)"


def _midnight_sql(spelling: Spelling) -> str:
    # Two digits are a year from 1969 to 2068.
    century = "CASE WHEN length(_year) > 2 THEN '' WHEN _year < '69' THEN '20' ELSE '19' END"
    month = _number("_month", 1)
    if spelling.named_month:
        month = f"(instr('{' '.join(MONTHS)}', substr(_month, 1, 3)) + 3) div 4"
    month, day = (f"lpad(CAST({it} AS STRING), 2, '0')" for it in (month, _number("_day", 1)))
    date = f"try_cast(concat({century}, nullif(_year, ''), '-', {month}, '-', {day}) AS DATE)"
    return f"unix_date({date}) * {DAY}L"


def _time_of_day_sql() -> str:
    hour, minute, second = map(_number, ("_hour", "_minute", "_second"))
    hours = (
        f"CASE WHEN _half = '' THEN {hour} WHEN {hour} <= 12 "
        f"THEN {hour} % 12 + CASE WHEN _half = 'p' THEN 12 ELSE 0 END END"
    )
    seconds = f"(({hours}) * 3600 + {minute} * 60 + {second})"
    fraction = _number("rpad(_fraction, 6, '0')")
    is_valid = f"{minute} < 60 AND {second} <= 60 AND {seconds} <= 86400"
    return f"CASE WHEN {is_valid} THEN {seconds} * {SECOND}L + {fraction} END"


def _offset_sql() -> str:
    digits = "translate(_zone, 'zutcgm+-:', '')"
    number = _number(digits)
    minutes = (
        f"CASE WHEN length({digits}) > 2 THEN {number} div 100 * 60 + {number} % 100 "
        f"ELSE {number} * 60 END"
    )
    sign = "CASE WHEN instr(_zone, '-') > 0 THEN -1 ELSE 1 END"
    return f"CASE WHEN _zone != '' THEN ({sign}) * ({minutes}) * {60 * SECOND}L END"
