"""The kinds of value that a study holds, each with its check."""

import codecs
import os
import re
from datetime import date, datetime, time
from decimal import Decimal
from difflib import get_close_matches
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator

from coevo_spark.communities.methods import METHODS
from coevo_spark.communities.methods.leiden import is_resolution
from coevo_spark.timeline.length import PeriodLength
from coevo_spark.timeline.patterns import NUMBER_FORMATS, compile_pattern


def _period(text: str) -> str:
    return str(PeriodLength.parse(text))


def _method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"should be {' or '.join(map(repr, sorted(METHODS)))}, not {name!r}")
    return name


def _resolution(value: Any) -> float | str:
    if not is_resolution(value):
        raise ValueError(f'should be "auto" or a positive number, such as 1, not {value!r}')
    return value if value == "auto" else float(value)


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        near = get_close_matches(name, available_timezones(), n=1)
        hint = f'did you mean "{near[0]}"?' if near else 'use a name like "Europe/Berlin"'
        raise ValueError(f"{name!r} is no time zone; {hint}") from None
    return name


def _moment(value: Any) -> datetime:
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            value = None
    if not isinstance(value, date):
        raise ValueError("must be a date like 2006-01-01 or a time like 2006-01-01T05:00:00")
    if not 2 <= value.year <= 9998:
        raise ValueError("must lie between the years 2 and 9998; leave it out to set no bound")
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def _encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ValueError(f'{name!r} is no encoding; use a name like "utf-8" or "cp1252"') from None
    return codecs.lookup(name).name


def _delimiter(text: str) -> str:
    text = "\t" if text == r"\t" else text
    if len(text) != 1 or not text.isascii() or text in '"\r\n\0':
        raise ValueError('must be one ASCII character, such as ";" or "\\t"')
    return text


def _time_format(text: str) -> str:
    if text not in NUMBER_FORMATS:
        compile_pattern(text)
    return text


def _time_columns(value: Any) -> str | list[str]:
    names = list(value) if isinstance(value, list | tuple) else [value]
    if not (1 <= len(names) <= 6 and all(isinstance(name, str) and name for name in names)):
        raise ValueError(
            'must be a column\'s name, or a list like ["date", "time"] or ["year", "month", "day"]'
        )
    return names if len(names) > 1 else names[0]


def _time_columns_or_false(value: Any) -> str | list[str] | bool:
    try:
        return value is not False and _time_columns(value)
    except ValueError as error:
        raise ValueError(f"{error}; or false for a state with no times") from None


def _separator(value: Any) -> str | bool:
    if value is False or (isinstance(value, str) and value):
        return "\t" if value == r"\t" else value
    raise ValueError('must be the text between ids, such as ",", or false if cells are no lists')


def _stretch(value: Any) -> Any:
    if not (isinstance(value, list | tuple) and len(value) == 2):
        raise ValueError("must list stretches as [from, to], like [[2006-03-01, 2006-03-08]]")
    edges = [edge if type(edge) in (int, float) else _moment(edge) for edge in value]
    first, last = (
        edge.replace(tzinfo=None) if isinstance(edge, datetime) else edge for edge in edges
    )
    if isinstance(first, datetime) != isinstance(last, datetime) or not first < last:
        raise ValueError("a stretch must end after it starts, and be two dates or two numbers")
    return edges


def _action_value(value: Any) -> Any:
    # Logs often code actions as 1 and 0, or as true and false.
    if isinstance(value, bool | int):
        return str(value).lower()
    return value.strip() if isinstance(value, str) else value


def _location(value: Any) -> Any:
    if isinstance(value, str) and re.search("[\0\r\n]", value):
        raise ValueError("holds a line break; write a path with backslashes in single quotes")
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def as_list(value: Any) -> Any:
    """A single value stands for the list of it."""
    return [value] if isinstance(value, str | int | float | Decimal) else value


def whole_number(least: int, most: int) -> Any:
    return Field(strict=True, ge=least, le=most)


Name = Annotated[str, Field(min_length=1)]
Place = Annotated[str, BeforeValidator(_location), Field(min_length=1)]
Period = Annotated[str, AfterValidator(_period)]
MethodName = Annotated[str, AfterValidator(_method)]
Resolution = Annotated[Any, PlainValidator(_resolution)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Delimiter = Annotated[str, AfterValidator(_delimiter)]
TimeFormat = Annotated[str, AfterValidator(_time_format)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
TimeColumn = Annotated[Any, PlainValidator(_time_columns_or_false)]
TimeColumns = Annotated[Any, PlainValidator(_time_columns)]
Separator = Annotated[Any, PlainValidator(_separator)]
Stretch = Annotated[Any, PlainValidator(_stretch)]
ActionValues = Annotated[
    list[Annotated[str, BeforeValidator(_action_value)]], BeforeValidator(as_list)
]
Threshold = Annotated[
    Decimal, Field(ge=0, le=100, decimal_places=6), PlainSerializer(float, when_used="json")
]
