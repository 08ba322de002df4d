"""A time in several columns: a date and a time of day, or year, month, day and so on."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.form import TimeForm, reading
from coevo_spark.reading.times.infer import are_mostly_numbers, infer_time_format
from coevo_spark.reading.times.numbers import Numbers
from coevo_spark.reading.times.written import (
    count_fitting,
    count_shapes,
    read_time_of_day,
    written_form,
)
from coevo_spark.study import Study
from coevo_spark.timeline.clock import LATEST, Clock
from coevo_spark.timeline.length import DAY, HOUR, SECOND
from coevo_spark.timeline.patterns import (
    NUMBER_FORMATS,
    Spelling,
    compile_pattern,
    spelling_of_columns,
)

Reader = Callable[[DataFrame], DataFrame]


def keys_of(source: Opened, role: str) -> list[str]:
    """The keys of the columns that the study names for `role`, such as time_0 and time_1."""
    return [key for key in source.names if re.fullmatch(f"{role}(_[0-9]+)?", key)]


def shown_names(source: Opened, role: str) -> str:
    return " ".join(source.names[key] for key in keys_of(source, role))


def shown_cells(source: Opened, role: str) -> Column:
    """A row's cells as text, with spaces between them where there are several."""
    keys = [role] if role in source.types else keys_of(source, role)
    texts = [source.text(key) for key in keys]
    return _joined(texts, " ") if len(texts) > 1 else [*texts, F.lit(None).cast("string")][0]


def form_of_columns(
    source: Opened, role: str, time_format: str | None, study: Study, hint: str | None = None
) -> TimeForm:
    first, *others = keys = keys_of(source, role)
    if not others:
        return infer_time_format(source, first, time_format, study, hint)
    is_counted = time_format in NUMBER_FORMATS and time_format != "year"
    if not is_counted and _holds_years(source, first):
        spellings = [spelling_of_columns(len(keys), named) for named in (False, True)]
        return _joined_form(source, keys, spellings, study)
    if time_format and time_format not in NUMBER_FORMATS:
        spelling = compile_pattern(time_format)
        if "hour" in spelling.parts:
            return _joined_form(source, keys, [spelling], study)
    date = infer_time_format(source, first, time_format, study, hint)
    read = partial(
        _read_both, date=date, read_clock=clock_reader(source, others), clock=Clock(study.timezone)
    )
    return replace(date, name=f"{date.name} and a time of day", read=read, covers=None)


def clock_reader(source: Opened, keys: list[str]) -> Reader:
    """For a time of day in one column, or in columns of hours, minutes and seconds."""
    if len(keys) > 1:
        parts = (F.regexp_replace(_whole(source, key), "^([0-9])$", "0$1") for key in keys)
        return partial(read_time_of_day, text=_joined(list(parts), ":"))
    shapes = count_shapes(source, keys[0])
    if not are_mostly_numbers(shapes):
        return partial(read_time_of_day, text=source.cell(keys[0]))
    numbers = Numbers.of(source, keys[0], as_integers=False)
    digits = len(re.split("[.,]", max(shapes, key=lambda s: (len(s), s)))[0])
    value = F.when(numbers.value.between(0, 240000), numbers.value.cast("double"))
    if numbers.most < 1:  # a spreadsheet's fraction of a day
        micros = F.round(value * 86_400_000).cast("long") * 1000
    elif numbers.most < 86_400 and not numbers.are_like("HHmmss"):
        micros = F.round(value * SECOND).cast("long")
    elif digits <= 2:
        micros = F.when(value % 1 == 0, value.cast("long") * HOUR)
    else:
        value = value * 100 if digits <= 4 else value
        hours, minutes, seconds = F.floor(value / 10000), F.floor(value / 100) % 100, value % 100
        total = F.round((hours * 3600 + minutes * 60 + seconds) * SECOND).cast("long")
        micros = F.when((minutes < 60) & (seconds < 61), total)
    return reading(F.when(micros <= DAY, micros), is_wall=True)


def _holds_years(source: Opened, key: str) -> bool:
    commonest = count_shapes(source, key).most_common(1)
    return any(re.fullmatch("(11|1111)([.]1)?", shape) for shape, _ in commonest)


def _joined_form(
    source: Opened, keys: list[str], spellings: list[Spelling], study: Study
) -> TimeForm:
    key = f"{keys[0]}_joined"
    text = _joined([_whole(source, part) for part in keys], " ")
    text = F.when(source.cell(keys[0]).isNotNull(), text)
    joined = replace(source.with_column(key, text), types=source.types | {key: "string"})
    shapes = count_shapes(joined, key)
    spelling = max(spellings, key=lambda spelling: count_fitting(spelling, shapes))
    form = written_form(joined, key, spelling, shapes, study)
    return replace(
        form, read=lambda frame: form.read(frame.withColumn(key, text)), is_given=text.isNotNull()
    )


def _whole(source: Opened, key: str) -> Column:
    """pandas writes 4.0 in a column that has an empty cell."""
    return F.regexp_replace(source.cell(key), "^([0-9]+)[.]0$", "$1")


def _joined(texts: list[Column], separator: str) -> Column:
    return F.concat_ws(separator, *(F.coalesce(text, F.lit("")) for text in texts))


def _read_both(frame: DataFrame, date: TimeForm, read_clock: Reader, clock: Clock) -> DataFrame:
    # A date that is stored as an instant is a midnight, either in UTC or on the study's clock.
    day = f"CASE WHEN pmod(_micros, {DAY}L) = 0 THEN _micros ELSE _date - pmod(_date, {DAY}L) END"
    frame = date.with_wall(frame, "_date", clock).withColumn("_date", F.expr(day))
    # The date that stands for "never" needs no time of day.
    micros = f"CASE WHEN _date >= {LATEST}L THEN _date ELSE _date + _micros END"
    offset = F.lit(0).cast("long") if date.is_elapsed else F.col("_offset")
    return read_clock(frame).withColumns({"_micros": F.expr(micros), "_offset": offset})
