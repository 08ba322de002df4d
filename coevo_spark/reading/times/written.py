"""Times that are written out, such as 31/12/2006 23:59 or Dec 31, 2006."""

import re
from collections import Counter
from collections.abc import Collection

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.century import century_sql
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.study import Study
from coevo_spark.timeline.length import DAY, SECOND
from coevo_spark.timeline.patterns import MONTHS, TIME_OF_DAY, USUAL_SPELLINGS, Spelling

Places = dict[str, tuple[int, int]]
"""Where each part that the values have starts and ends."""

_MOST_SHAPES = 20_000


def count_shapes(source: Opened, key: str) -> Counter[str]:
    """The column's values with every digit made 1. There are few, so the driver can judge them."""
    shapes = source.frame.select(F.translate(source.cell(key), "023456789", "1" * 9).alias("shape"))
    commonest = shapes.groupBy("shape").count().orderBy(F.desc("count"), "shape")
    found = source.engine.collect(commonest.limit(_MOST_SHAPES))
    return Counter({shape: count for shape, count in found if shape is not None})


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
    text = source.cell(key)
    century, places = century_sql(source, key, study), _fixed_places(spelling, shapes)

    def read(frame: DataFrame) -> DataFrame:
        frame = _with_midnight(_with_parts(frame, text, spelling, places), spelling, century)
        return _with_time_of_day(frame, "_midnight", places or spelling.parts)

    return TimeForm(spelling.name, read, F.coalesce(text != "-inf", F.lit(False)), covers)


def read_time_of_day(frame: DataFrame, text: Column) -> DataFrame:
    """Adds `_micros` since midnight, and `_offset`."""
    frame = _with_parts(frame, text, TIME_OF_DAY, {})
    return _with_time_of_day(frame, "CASE WHEN _hour != '' THEN 0 END", TIME_OF_DAY.parts)


def _fixed_places(spelling: Spelling, shapes: Counter[str]) -> Places:
    """Empty unless all values fit, and have their parts in the same places."""
    # With other digits as well, since a pattern can ask for the very digit 1.
    texts = (text for shape in shapes for text in (shape, shape.replace("1", "2")))
    matches = (re.fullmatch(spelling.regex, text) for text in texts)
    found, *others = {match.regs[1:] if match else () for match in matches} or {()}
    if others or len(shapes) + 1 >= _MOST_SHAPES:
        return {}
    return {part: span for part, span in zip(spelling.parts, found, strict=False) if span[1] > 0}


def _with_parts(frame: DataFrame, text: Column, spelling: Spelling, places: Places) -> DataFrame:
    """Adds the text of each part, such as `_year`, which is empty where there is none."""
    if places:
        cuts = {
            part: f"substr(_text, {start + 1}, {end - start})"
            for part, (start, end) in places.items()
        }
    else:
        # One pass of the expression lines the parts up; what does not match becomes bare bars.
        numbers = dict(enumerate(spelling.parts, 1))
        groups = "|".join(f"${number}" for number in numbers)
        text = F.regexp_replace(text, f"(?s)^(?:{spelling.regex}|.+)$", groups)
        cuts = {part: f"split_part(_text, '|', {number})" for number, part in numbers.items()}
    parts = ("year", "month", "day", "hour", "minute", "second", "fraction", "half", "zone")
    columns = {f"_{part}": cuts.get(part, "''") for part in parts}
    return _with_sql(frame.withColumn("_text", text), **columns)


def _number(part: str, default: int = 0) -> str:
    return f"coalesce(try_cast({part} AS LONG), {default}L)"


def _with_midnight(frame: DataFrame, spelling: Spelling, century: str) -> DataFrame:
    year = f"try_cast(_year AS INT) + CASE WHEN length(_year) > 2 THEN 0 ELSE {century} END"
    month = _number("_month", 1)
    if spelling.named_month:
        month = f"(instr('{' '.join(MONTHS)}', substr(_month, 1, 3)) + 3) div 4"
    # make_date may fail the query for a date that does not exist, so it only gets first days.
    first = "make_date(_year, CAST(CASE WHEN _month BETWEEN 1 AND 12 THEN _month END AS INT), 1)"
    exists = "_day BETWEEN 1 AND day(last_day(_first))"
    frame = _with_sql(frame, _year=year, _month=month, _day=_number("_day", 1))
    midnight = f"CASE WHEN {exists} THEN (unix_date(_first) + _day - 1) * {DAY}L END"
    return _with_sql(_with_sql(frame, _first=first), _midnight=midnight)


def _with_time_of_day(frame: DataFrame, midnight: str, parts: Collection[str]) -> DataFrame:
    """No work is spent on what is not among the `parts`."""
    of_half = "WHEN _h <= 12 THEN _h % 12 + CASE WHEN _half = 'p' THEN 12 ELSE 0 END"
    hours = f"CASE WHEN _half = '' THEN _h {of_half} END" if "half" in parts else "_h"
    fraction = _number("rpad(_fraction, 6, '0')") if "fraction" in parts else "0"
    offset = _offset_sql() if "zone" in parts else "CAST(NULL AS LONG)"
    frame = _with_sql(frame, _h=_number("_hour"), _m=_number("_minute"), _s=_number("_second"))
    frame = _with_sql(frame, _seconds=f"({hours}) * 3600 + _m * 60 + _s", _fraction=fraction)
    is_valid = "_m < 60 AND _s <= 60 AND _seconds <= 86400"
    micros = f"{midnight} + CASE WHEN {is_valid} THEN _seconds * {SECOND}L + _fraction END"
    return _with_sql(frame, _micros=micros, _offset=offset)


def _with_sql(frame: DataFrame, **columns: str) -> DataFrame:
    """Each is computed once, however often a later step names it."""
    return frame.withColumns({name: F.expr(sql) for name, sql in columns.items()})


def _offset_sql() -> str:
    digits = "translate(_zone, 'zutcgm+-:', '')"
    number = _number(digits)
    minutes = (
        f"CASE WHEN length({digits}) > 2 THEN {number} div 100 * 60 + {number} % 100 "
        f"ELSE {number} * 60 END"
    )
    sign = "CASE WHEN instr(_zone, '-') > 0 THEN -1 ELSE 1 END"
    return f"CASE WHEN _zone != '' THEN ({sign}) * ({minutes}) * {60 * SECOND}L END"
