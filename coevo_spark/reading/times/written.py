"""Times that are written out, such as 31/12/2006 23:59 or Dec 31, 2006."""

from collections import Counter
from functools import partial

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.reading.numbers import cell
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.century import century_sql
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.study import Study
from coevo_spark.timeline.length import DAY, SECOND
from coevo_spark.timeline.patterns import (
    MONTHS,
    SHORT_NAMED_DATE,
    TIME_OF_DAY,
    USUAL_SPELLINGS,
    Spelling,
)

_MOST_SHAPES = 20_000


def count_shapes(source: Opened, key: str) -> Counter[str]:
    """The column's values with every digit made 1. There are few, so the driver can judge them.

    A date like 24-jan-05 keeps its digits, since only they can tell which end is the year.
    """
    text = cell(source, key)
    texts = source.frame.select(text.alias("text"))
    texts = texts.withColumn("date", F.regexp_extract("text", SHORT_NAMED_DATE, 0))
    rest = "translate(substr(text, length(date) + 1), '023456789', '111111111')"
    shapes = texts.selectExpr(f"concat(date, {rest}) AS shape")
    counts = shapes.where("shape IS NOT NULL").groupBy("shape").count()
    commonest = counts.orderBy(F.desc("count"), "shape").limit(_MOST_SHAPES)
    return Counter(dict(map(tuple, source.engine.collect(commonest))))


def usual_spelling(shapes: Counter[str]) -> Spelling:
    """The one that fits most values. It is DAY_FIRST for any order of day and month."""
    return max(USUAL_SPELLINGS, key=lambda spelling: count_fitting(spelling, shapes))


def count_fitting(spelling: Spelling, shapes: Counter[str]) -> int:
    return sum(count for shape, count in shapes.items() if spelling.read(shape))


def written_form(
    source: Opened, key: str, spelling: Spelling, shapes: Counter[str], study: Study
) -> TimeForm:
    values = [parts for parts in map(spelling.read, shapes) if parts]
    finest = (("hour", None), ("day", "1d"), ("month", "1mo"), ("year", "1y"))
    covers = next((span for part, span in finest if any(value.get(part) for value in values)), None)
    text = cell(source, key)
    read = partial(_read, text=text, spelling=spelling, century=century_sql(source, key, study))
    return TimeForm(spelling.name, read, F.coalesce(text != "-inf", F.lit(False)), covers)


def read_time_of_day(frame: DataFrame, text: Column) -> DataFrame:
    """Adds `_micros` since midnight, and `_offset`."""
    micros = F.when(F.col("_hour") != "", F.expr(_time_of_day_sql()))
    frame = _with_parts(frame, text, TIME_OF_DAY)
    return frame.withColumns({"_micros": micros, "_offset": F.expr(_offset_sql())})


def _read(frame: DataFrame, text: Column, spelling: Spelling, century: str) -> DataFrame:
    micros = F.expr(f"{_midnight_sql(spelling, century)} + {_time_of_day_sql()}")
    frame = _with_parts(frame, text, spelling)
    return frame.withColumns({"_micros": micros, "_offset": F.expr(_offset_sql())})


def _with_parts(frame: DataFrame, text: Column, spelling: Spelling) -> DataFrame:
    # One pass of the expression lines the parts up; what does not match becomes bare bars.
    groups = "|".join(f"${index + 1}" for index in range(len(spelling.parts)))
    lined_up = F.regexp_replace(text, f"(?s)^(?:{spelling.regex}|.+)$", groups)
    split = {
        f"_{part}": F.expr(f"split_part(_parts, '|', {index + 1})")
        for index, part in enumerate(spelling.parts)
    }
    absent = ("month", "day", "hour", "minute", "second", "fraction", "half", "zone")
    return frame.withColumn("_parts", lined_up).withColumns(
        {f"_{part}": F.lit("") for part in absent} | split
    )


def _number(part: str, default: int = 0) -> str:
    return f"coalesce(try_cast({part} AS LONG), {default}L)"


def _midnight_sql(spelling: Spelling, century: str) -> str:
    century = f"CASE WHEN length(_year) > 2 THEN '' ELSE {century} END"
    month = _number("_month", 1)
    if spelling.named_month:
        month = f"(instr('{' '.join(MONTHS)}', substr(_month, 1, 3)) + 3) div 4"
    month, day = (f"lpad(CAST({n} AS STRING), 2, '0')" for n in (month, _number("_day", 1)))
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
