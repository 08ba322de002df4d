"""Which parts of a filter take or give a time. The names are those of `tree.kind`."""

import re
from datetime import datetime
from typing import Any

from coevo_spark.reading.filters import tree
from coevo_spark.reading.filters.tree import alternatives, kind, outermost, siblings

TODAY = {"currentdate", "curdate"}
NOW = {"currenttimestamp", "now", "localtimestamp"}
FROM_EPOCH = {
    "unixtostr": "epoch_s",
    "timestamp_seconds": "epoch_s",
    "timestamp_millis": "epoch_ms",
    "timestamp_micros": "epoch_us",
}
TO_EPOCH = {
    **dict.fromkeys(("strtounix", "unixseconds", "unix_seconds"), 1_000_000),
    **dict.fromkeys(("unixmillis", "unix_millis"), 1000),
    **dict.fromkeys(("unixmicros", "unix_micros"), 1),
}
PARSERS = {"tsordstodate", "strtodate", "strtotime", "try_to_timestamp", "to_timestamp_ntz"}
_TIME_TO_TIME = {
    *PARSERS,
    *("timestrtotime", "tsordsadd", "dateadd", "timestampadd", "addmonths", "lastday", "nextday"),
    *("next_day", "datetrunc", "timestamptrunc", "attimezone", "fromtimezone"),
}
_DIFFERENCES = {"datediff", "timestampdiff", "monthsbetween"}
_OF_FIRST = {
    *_TIME_TO_TIME,
    *TO_EPOCH,
    *("hour", "minute", "second", "day", "dayofmonth", "dayofweek", "dayofyear", "weekday"),
    *("weekofyear", "month", "quarter", "year", "dayname", "monthname", "timetostr", "unixdate"),
}
_OF_LAST = {"extract", "date_part", "datepart"}
_GIVES_TIME = {
    *(_TIME_TO_TIME | TODAY | NOW | FROM_EPOCH.keys() - {"unixtostr"}),
    *("make_date", "make_timestamp", "datefromparts", "timestampfromparts"),
}


def arguments(call: Any) -> list[Any]:
    """With the time first, wherever sqlglot knows which that is."""
    if call.key == "anonymous":
        return list(call.expressions)
    return sorted(call.iter_expressions(), key=lambda argument: argument.arg_key != "this")


def is_time_cast(node: Any) -> bool:
    return node.key in ("cast", "trycast") and node.to.this.name.startswith(("DATE", "TIMESTAMP"))


def gives_time(node: Any) -> bool:
    if node.key in ("add", "sub"):
        left, right = (
            any(map(gives_time, alternatives(side))) for side in (node.this, node.expression)
        )
        if left and right:
            return False
        return left or right or is_length(node.this) != is_length(node.expression)
    return kind(node) in _GIVES_TIME or is_time_cast(node)


def is_length(node: Any) -> bool:
    """Whether it is an interval, or arithmetic on intervals."""
    node = node.unnest()
    parts = [is_length(part) for part in node.iter_expressions()]
    if node.key in ("add", "sub"):
        return all(parts)
    return node.key == "interval" or (node.key in ("mul", "div", "neg") and any(parts))


def takes_time(node: Any) -> bool:
    """Whether the parent needs a time in this node's place."""
    parent = node.parent
    if parent is None:
        return False
    if parent.key in ("add", "sub"):
        other = siblings(node)[0]
        if is_length(other):
            return not is_length(node) and not _is_difference(node.unnest())
        return not is_length(node) and _is_difference(parent)
    if kind(parent) in _DIFFERENCES:
        return node.arg_key != "unit"
    if kind(parent) in _OF_LAST:
        return node is arguments(parent)[-1]
    return (kind(parent) in _OF_FIRST or is_time_cast(parent)) and node is arguments(parent)[0]


def _is_difference(node: Any) -> bool:
    """Whether it takes one time from another, as in `paid - time > INTERVAL 1 DAY`."""
    if node.key != "sub" or is_length(node.expression):
        return False
    outer = outermost(node)
    while tree.is_in(outer, "abs"):
        outer = outermost(outer.parent)
    is_a_length = tree.is_compared(outer) and any(map(is_length, siblings(outer)))
    return is_a_length or gives_time(node.expression)


def looks_like_date(text: str) -> bool:
    return bool(re.match("[0-9]+[-/.][0-9]+[-/.][0-9]+($|[ T])|[0-9]{4}-[0-9]{2}$", text))


def moment(text: str) -> datetime | None:
    """A literal that has the year first. A year or a month stands for its beginning."""
    match = re.fullmatch("([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})([ T].*)?)?)?", text)
    if match:
        year, month, day, clock = match.groups()
        clock = re.sub("^.([0-9]:)", r" 0\1", clock or "")
        text = f"{year}-{month or 1:0>2}-{day or 1:0>2}{clock}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None
