"""Written times as regular expressions: the usual spellings, and Spark's datetime patterns.

Engines differ in their own pattern parsers, and those depend on the session's zone. So a spelling
is a regular expression in the syntax that Python, Java and Rust share, with a part to each group.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from coevo_spark.timeline.length import DAY, HOUR, SECOND

EPOCH_UNITS = {"epoch_s": SECOND, "epoch_ms": 1000, "epoch_us": 1, "epoch_ns": 0.001}
ELAPSED_UNITS = {
    "elapsed_ms": 1000,
    "elapsed_s": SECOND,
    "elapsed_min": 60 * SECOND,
    "elapsed_h": HOUR,
    "elapsed_d": DAY,
    "elapsed_w": 7 * DAY,
}
# How statistics packages count on the wall clock: from which day, and in which unit.
PACKAGE_UNITS = {
    "stata_tc": (datetime(1960, 1, 1), 1000),
    "stata_td": (datetime(1960, 1, 1), DAY),
    "sas_datetime": (datetime(1960, 1, 1), SECOND),
    "sas_date": (datetime(1960, 1, 1), DAY),
    "spss": (datetime(1582, 10, 14), SECOND),
}
# .NET and Windows count tenths of a microsecond, from these days.
TICK_ORIGINS = {"dotnet_ticks": datetime(1, 1, 1), "filetime": datetime(1601, 1, 1)}
NUMBER_FORMATS = ("year", "excel", *PACKAGE_UNITS, *TICK_ORIGINS, *EPOCH_UNITS, *ELAPSED_UNITS)

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_SPACE = "[ \u00a0\u202f]"
_ZONE = "(?:(?:z|utc|gmt)?[+-][0-9]{1,2}(?::?[0-9]{2})?|z|utc|gmt)"


@dataclass(frozen=True)
class Spelling:
    name: str
    regex: str
    """Matches a whole value in lower case."""
    parts: tuple[str, ...]
    """What each group holds: year, month, day, hour, minute, second, fraction, half or zone."""
    named_month: bool = False

    def read(self, text: str) -> dict[str, str] | None:
        match = re.fullmatch(self.regex, text.lower())
        return dict(zip(self.parts, match.groups(""), strict=True)) if match else None


def _spelling(name: str, template: str) -> Spelling:
    """`template` is a regular expression whose groups are written (<part>...)."""
    parts = tuple(re.findall(r"\(<(\w+)>", template))
    return Spelling(name, re.sub(r"\(<\w+>", "(", template), parts, _MONTH_NAME in template)


_YEAR, _SHORT_YEAR = "(<year>[0-9]{4})", "(<year>[0-9]{4}|[0-9]{2})"
_MONTH, _DAY = "(<month>[0-9]{1,2})", "(<day>[0-9]{1,2})"
_NAMED = f"(<month>{_MONTH_NAME})[.]?"
_SECONDS = "(<second>[0-9]{2})(?:[.,](<fraction>[0-9]{1,9}))?"
_CLOCK = f"(<hour>[0-9]{{1,2}})[:.](<minute>[0-9]{{2}})(?:[:.]{_SECONDS})?"
_OFFSET = f"(?:{_SPACE}?(<zone>{_ZONE})(?: [(]?[a-z ]+[)]?)?)?"
_TIME_OF_DAY = f"{_CLOCK}(?:{_SPACE}?(<half>[ap])[.]?m[.]?)?{_OFFSET}"
_TIME = f"(?:(?:t|:|,?{_SPACE}+){_TIME_OF_DAY})?"
_ON_WEEKDAY = f"(?:{_WEEKDAY},? +)?"

YEAR_FIRST = _spelling("year-month-day", f"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}{_TIME}")
DAY_FIRST = _spelling("day/month/year", f"{_DAY}[-/.] ?{_MONTH}[-/.] ?{_SHORT_YEAR}{_TIME}")
MONTH_FIRST = _spelling("month/day/year", f"{_MONTH}[-/.] ?{_DAY}[-/.] ?{_SHORT_YEAR}{_TIME}")
SHORT_YEAR_FIRST = _spelling(
    "yy-month-day", f"(<year>[0-9]{{2}})[-/.] ?{_MONTH}[-/.] ?{_DAY}{_TIME}"
)
NAMED_DAY_FIRST = _spelling(
    "day month-name year",
    f"{_ON_WEEKDAY}{_DAY}(?:st|nd|rd|th|[.])?[-/ ]?{_NAMED}[-/, ]*{_SHORT_YEAR}{_TIME}",
)
NAMED_YEAR_FIRST = _spelling(
    "yy month-name day", f"(<year>[0-9]{{2}})[-/. ]?{_NAMED}[-/ ]?{_DAY}{_TIME}"
)
# The start of a value that may be either of those two, such as 24-jan-05.
SHORT_NAMED_DATE = f"^[0-9]{{2}}[-/. ]?(?:{_MONTH_NAME})[.]?[-/ ]?[0-9]{{1,2}}"
# Spreadsheets and pandas put a day of no meaning before a time of day.
TIME_OF_DAY = _spelling(
    "time of day", f"(?:[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[t ]|0 days )?{_TIME_OF_DAY}"
)
COMPACT = _spelling(
    "yyyyMMdd",
    f"{_YEAR}(<month>[0-9]{{2}})(<day>[0-9]{{2}})"
    f"(?:[t _]?(<hour>[0-9]{{2}}):?(<minute>[0-9]{{2}})(?::?{_SECONDS})?{_OFFSET})?(?:[.]0)?",
)
YEAR_MONTH = _spelling("year-month", f"{_YEAR}[-/]{_MONTH}")
SEASON = _spelling("season", f"{_YEAR}[-/\u2013][0-9]{{1,4}}")
USUAL_SPELLINGS = (
    YEAR_FIRST,
    DAY_FIRST,
    NAMED_DAY_FIRST,
    _spelling(
        "month-name day year",
        f"{_ON_WEEKDAY}{_NAMED}[-/ ]+{_DAY}(?:st|nd|rd|th)?[-/, ]+{_SHORT_YEAR}{_TIME}",
    ),
    _spelling("year month-name day", f"{_YEAR}[-/ ]{_NAMED}[-/ ]{_DAY}{_TIME}"),
    _spelling(
        "month-name day time year",
        f"{_ON_WEEKDAY}{_NAMED} +{_DAY} {_CLOCK}(?: (<zone>{_ZONE}))? {_YEAR}",
    ),
    YEAR_MONTH,
    _spelling("month-name year", f"{_NAMED}[-/ ]{_YEAR}"),
    COMPACT,
)


def is_season(text: str) -> bool:
    """Whether a year is followed by the end of the next, as in 2008-09 or 2008/2009."""
    return bool(SEASON.read(text)) and str(int(text[:4]) + 1).endswith(text[5:])


def spelling_of_columns(count: int, named_month: bool) -> Spelling:
    """For year, month, day, hour, minute and second, or the first few, with spaces between."""
    month = _NAMED if named_month else _MONTH
    hour, minute, second = (f"(<{part}>[0-9]{{1,2}})" for part in ("hour", "minute", "second"))
    parts = [_SHORT_YEAR, month, _DAY, hour, minute, f"{second}(?:[.,](<fraction>[0-9]+))?"]
    if count == 4:
        parts[3] = f"{hour}(?::(<minute>[0-9]{{2}})(?::{_SECONDS})?)?"
    names = ("year", "month", "day", "hour", "minute", "second")
    return _spelling(", ".join(names[:count]), " ".join(parts[:count]))


_LETTERS = {
    "y": "year",
    "u": "year",
    "M": "month",
    "L": "month",
    "d": "day",
    "H": "hour",
    "h": "hour",
    "m": "minute",
    "s": "second",
}
_TOKEN = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)


def compile_pattern(pattern: str) -> Spelling:
    """The spelling for a Spark datetime pattern. ValueError says what is wrong with it."""
    if pattern == SEASON.name:
        return SEASON
    tokens = [match.group() for match in _TOKEN.finditer(pattern)]
    following = [*tokens[1:], ""]
    template = "".join(map(_translate, tokens, following))
    spelling = _spelling(pattern, template)
    parts = set(spelling.parts)
    if "year" not in parts or ("day" in parts and "month" not in parts):
        raise ValueError(_pattern_help(f"{pattern!r} lacks a year (yyyy) or a month (M)"))
    if len(parts) < len(spelling.parts):
        raise ValueError(_pattern_help(f"{pattern!r} names a part twice; M is month, m is minute"))
    if "half" not in parts and any(token.startswith("h") for token in tokens):
        raise ValueError(_pattern_help("h is the 12-hour clock and needs a (AM, PM); or use H"))
    try:
        re.compile(spelling.regex)
    except (re.error, RecursionError):
        raise ValueError(_pattern_help(f"{pattern!r} has unmatched brackets")) from None
    return spelling


def _translate(token: str, following: str) -> str:
    letter, width = token[0], len(token)
    if letter in "ML" and width >= 3:
        return _NAMED
    if letter in "yu":
        return f"(<year>[0-9]{{{2 if width == 2 else 4}}})"
    if letter in _LETTERS and width <= 2:
        # Spreadsheets drop leading zeros, which is harmless where a separator follows.
        fixed = width == 2 and (letter in "ms" or following[:1] in _LETTERS)
        return f"(<{_LETTERS[letter]}>[0-9]{{{'2' if fixed else '1,2'}}})"
    if letter in "XxZzO":
        return f"(<zone>{_ZONE})"
    special = {
        "S": "(<fraction>[0-9]{1,9})",
        "a": "(<half>[ap])m",
        "E": _WEEKDAY,
        "[": "(?:",
        "]": ")?",
        " ": _SPACE,
    }
    if letter in special:
        return special[letter]
    if letter == "%" or (letter.isascii() and letter.isalpha()):
        raise ValueError(_pattern_help(f"{token!r} has no meaning in a time pattern here"))
    literal = (token[1:-1].replace("''", "'") or "'") if letter == "'" else token
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", literal.lower())


def _pattern_help(cause: str) -> str:
    return (
        f'{cause}. Give a Spark pattern like "d/M/yyyy H:mm:ss" (letters y M d H h m s S a E X), '
        f"or one of season, {', '.join(NUMBER_FORMATS)}"
    )
