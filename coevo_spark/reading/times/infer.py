"""Infers a time column's form from all its values."""

import re
from collections import Counter

from pyspark.sql import functions as F

from coevo_spark.errors import examples
from coevo_spark.reading.numbers import number_pattern
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.counted import NAME_THE_DATE, counted_form, infer_unit
from coevo_spark.reading.times.form import (
    PLAIN_ISO,
    TIME_TYPES,
    TimeForm,
    plain_iso_form,
    typed_form,
)
from coevo_spark.reading.times.numbers import Numbers
from coevo_spark.reading.times.order import infer_named_order, infer_order
from coevo_spark.reading.times.written import (
    count_fitting,
    count_shapes,
    usual_spelling,
    written_form,
)
from coevo_spark.study import Study
from coevo_spark.timeline.patterns import (
    COMPACT,
    DAY_FIRST,
    NAMED_DAY_FIRST,
    NUMBER_FORMATS,
    PACKAGE_UNITS,
    SEASON,
    TICK_ORIGINS,
    TIME_OF_DAY,
    YEAR_MONTH,
    compile_pattern,
    is_season,
)

_DIGITS = "^[0-9]+$"
_NUMBER = re.compile(f"{number_pattern('.')}|{number_pattern(',')}")


def infer_time_format(
    source: Opened, key: str, time_format: str | None, study: Study, hint: str | None = None
) -> TimeForm:
    """`hint` names the form of the source's other time column, for values that leave it open."""
    kind = source.types[key]
    if kind in TIME_TYPES:
        return typed_form(key, kind)
    if time_format and time_format not in NUMBER_FORMATS:
        spelling = compile_pattern(time_format)
        return written_form(source, key, spelling, count_shapes(source, key), study)

    patterns = _quick_patterns(source, key) if kind == "string" else {_DIGITS}
    if not time_format and len(patterns) == 1 and patterns <= PLAIN_ISO.keys():
        return plain_iso_form(key, patterns.pop(), source.engine.is_in_utc())
    numbers = Numbers.of(source, key, as_integers=True) if _DIGITS in patterns else None
    if numbers is None or numbers.total < numbers.given:
        shapes = count_shapes(source, key)
        if not time_format and not are_mostly_numbers(shapes):
            return _usual_form(source, key, shapes, study, hint)
        numbers = Numbers.of(source, key, as_integers=False)

    if not time_format and (
        hint in ("elapsed_s", "year", "excel", *PACKAGE_UNITS, *TICK_ORIGINS) or not numbers.total
    ):
        time_format = hint if hint in NUMBER_FORMATS else "epoch_s"
    if time_format:
        return counted_form(time_format, numbers, study)
    if hint == COMPACT.name or any(numbers.are_dates(more) for more in (0, 4, 6)):
        return written_form(source, key, COMPACT, count_shapes(source, key), study)
    return counted_form(infer_unit(key, numbers, study, may_be_elapsed=not hint), numbers, study)


def are_mostly_numbers(shapes: Counter[str]) -> bool:
    return (
        2 * sum(count for shape, count in shapes.items() if _NUMBER.match(shape)) > shapes.total()
    )


def _usual_form(
    source: Opened, key: str, shapes: Counter[str], study: Study, hint: str | None
) -> TimeForm:
    spelling = usual_spelling(shapes)
    if count_fitting(TIME_OF_DAY, shapes) > count_fitting(spelling, shapes):
        text = source.cell(key)
        found = examples(source.examples(text, text.isNotNull()))
        raise source.error(key, f"holds times of day without a date ({found}), so {NAME_THE_DATE}.")
    if spelling is DAY_FIRST:
        spelling = infer_order(source, key, study, hint)
    elif spelling is NAMED_DAY_FIRST:
        spelling = infer_named_order(source, key, shapes, study, hint)
    elif 2 * count_fitting(SEASON, shapes) > shapes.total() and _are_seasons(source, key, hint):
        spelling = SEASON
    return written_form(source, key, spelling, shapes, study)


def _are_seasons(source: Opened, key: str, hint: str | None) -> bool:
    text = source.cell(key)
    found = source.examples(text, text.rlike(f"^{SEASON.regex}$"), most=1000)
    # A filter compares them with literals, which are read as months.
    if key.startswith("where") or not all(map(is_season, found)):
        return False
    if hint == SEASON.name or not all(1 <= int(value[5:]) <= 12 for value in found):
        return True
    if len(found) > 1 and hint != YEAR_MONTH.name:
        raise source.error(
            key,
            f'holds seasons or months ({examples(found)}). Set time_format = "season" to date '
            f'each to the start of its first year, or "yyyy{found[0][4]}MM" for months.',
        )
    return False


def _quick_patterns(source: Opened, key: str) -> set[str]:
    """Those that the column's values have, and "" if any has none of them."""
    patterns, text = [*PLAIN_ISO, _DIGITS, ""], F.col(key)
    first = F.when(text.isNull(), None)
    for index, pattern in enumerate(patterns):
        first = first.when(text.rlike(pattern), index)
    found = source.engine.collect(source.frame.select(first.alias("pattern")).distinct())
    return {patterns[index] for (index,) in found if index is not None}
