"""Times in a filter. They are read like the column of times, so the session's zone has no say.

Times that are only compared become instants. Functions get timestamps without a zone, which show
the study's wall clock.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfoNotFoundError

from pyspark.sql import Column
from pyspark.sql import functions as F
from sqlglot import Dialect, exp

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.filters import time_syntax as syntax
from coevo_spark.reading.filters.tree import (
    alternatives,
    is_compared,
    is_in,
    is_ordered,
    is_passed_on,
    kind,
    outermost,
    peers,
    sql_node,
    with_brackets,
)
from coevo_spark.reading.filters.values import has_role, is_id
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.columns import clock_reader
from coevo_spark.reading.times.form import TIME_TYPES, TimeForm, day_sql
from coevo_spark.reading.times.infer import are_mostly_numbers, infer_time_format
from coevo_spark.reading.times.until import is_open_end
from coevo_spark.reading.times.written import count_fitting, count_shapes, usual_spelling
from coevo_spark.study import Study
from coevo_spark.timeline.clock import LATEST, Clock, now
from coevo_spark.timeline.length import DAY, HOUR, SECOND
from coevo_spark.timeline.patterns import (
    COMPACT,
    NUMBER_FORMATS,
    SEASON,
    TIME_OF_DAY,
    compile_pattern,
    is_season,
)

_CLOCK_LITERAL = re.compile("([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
_USUAL_PATTERNS = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss")


@dataclass(frozen=True)
class Use:
    """How a part of the filter is to be read."""

    output: str
    """One of instant, wall and clock (a time of day)."""
    time_format: str | None = None
    zone: str | None = None
    """The zone that from_utc_timestamp asks for, in place of the study's."""
    is_lenient: bool = False
    """Whether an unreadable value is null, as in try_cast."""


class FilterTimes:
    """Finds the times in a filter's tree, and then replaces them by columns that it adds."""

    def __init__(self, tree: Any, source: Opened, study: Study, forms: dict[str, TimeForm]) -> None:
        self.source, self._study, self._forms = source, study, forms
        self._clock = Clock(study.timezone)
        self._time_format: str | None = getattr(source.settings, "time_format", None)
        self._shapes_of = cache(lambda key: count_shapes(self.source, key))
        self._added: dict[tuple[str, Use], str] = {}
        self._are_times: dict[tuple[int, bool], bool] = {}
        # The innermost come first, so that an expression is whole by the time that it is read.
        self._nodes = list(tree.walk(bfs=False))[::-1]
        self._uses = {id(node): use for node in self._nodes if (use := self._use(node))}
        self._giving = {id(node) for node in self._nodes if syntax.gives_time(node)}
        self._texts = {id(node): node.sql("spark") for node in self._nodes if self.takes(node)}

    def takes(self, node: Any) -> bool:
        return id(node) in self._uses

    def rewrite(self) -> None:
        for node in self._nodes:
            use, is_time = self._uses.get(id(node)), id(node) in self._giving
            text = self._texts.get(id(node), "")
            if (call := self._call(node)) is not node:
                node = node.replace(call)
            if use and node.is_string:
                node.replace(self._literal(node.name, use))
            elif use and (not is_time or use.output != "wall"):
                node.replace(self._read(node, text, use))
            elif use and _needs_one_type(node):
                node.replace(_without_zone(node))

    def _use(self, node: Any) -> Use | None:
        if node.key in ("null", "identifier", "var", "datatype") or node.is_number:
            return None
        if not node.parent or is_in(node, "interval") or alternatives(node) != [node]:
            return None
        outer = outermost(node)
        if use := _argument_use(outer, self._type(node)):
            return None if node.is_string and use.time_format else use
        group = [node, *peers(node)] if outer is not node or is_compared(node) else [node]
        if _are_clocks(group):
            return Use("clock")
        group_id = (id(outer.parent), True) if is_compared(outer) else (id(outer), False)
        if group_id not in self._are_times:
            self._are_times[group_id] = self._holds_times(group)
        if not self._are_times[group_id]:
            return None
        are_plain = all(part.key in ("column", "null") or part.is_string for part in group)
        return Use("instant" if are_plain and is_compared(outer) else "wall")

    def _holds_times(self, group: list[Any]) -> bool:
        """Whether values that are compared with each other are times."""
        if any(syntax.gives_time(part) or self._type(part) in TIME_TYPES for part in group):
            return True
        keys = [part.meta["key"] for part in group if part.key == "column"]
        texts = [part.name for part in group if part.is_string]
        if not keys or any(part.is_number for part in group):
            return False
        forms = [form.name for form in map(self._own_form, keys) if form]
        if SEASON.name in forms and any(map(is_season, texts)):
            return False  # as text they are in order, and '2009-10' is not taken for October
        ordered = is_ordered(group[0])
        if texts and all(map(syntax.looks_like_date, texts)):
            return ordered or all(syntax.moment(text) and len(text) > 7 for text in texts)
        if texts and not ordered:
            return False
        if any(text.isdigit() and len(text) != 4 for text in texts):
            return any(map(self._is_written, keys))
        are_times = (self._is_dated(key) or self._is_written(key) for key in keys)
        return is_compared(outermost(group[0])) and any(are_times)

    def _type(self, node: Any) -> str | None:
        return self.source.types[node.meta["key"]] if node.key == "column" else None

    def _own_form(self, key: str) -> TimeForm | None:
        """The form of `time` or `until`, if this is their column, or that of their time of day."""
        for role, form in self._forms.items():
            is_clock = form.name.endswith(TIME_OF_DAY.name) and f"{role}_2" not in self.source.names
            if has_role(self.source, key, (role, f"{role}_1") if is_clock else (role,)):
                return form
        return None

    def _is_dated(self, key: str) -> bool:
        """Years, and numbers whose unit the study gives, are compared as the numbers they are."""
        form = self._own_form(key)
        is_plain = self._time_format in NUMBER_FORMATS
        return bool(form and not is_plain and form.name not in ("year", "elapsed_s"))

    def _is_written(self, key: str) -> bool:
        if self.source.types[key] != "string" or is_id(self.source, key):
            return False
        shapes = self._shapes_of(key)
        fitting = count_fitting(usual_spelling(shapes), shapes)
        return 2 * fitting > shapes.total() and not are_mostly_numbers(shapes)

    def _call(self, node: Any) -> Any:
        """What stands for a call, once its argument has been read as `_argument_use` says."""
        name, wall = kind(node), self._clock.wall(now())
        if name in syntax.TODAY:
            return exp.cast(exp.Literal.string(wall.date().isoformat()), "date")
        if name in syntax.NOW:
            return _timestamp(wall)
        if name == "interval":  # the embedded engine would take what follows for a further unit
            return exp.Paren(this=node.copy())
        first = next(iter(syntax.arguments(node)), None)
        if first is None or not any(part.meta.get("is_read") for part in alternatives(first)):
            return _without_zone(first) if first and _is_timestamp_cast(node) else node
        if unit := _epoch_unit(node, first.meta.get("type")):
            return exp.Paren(this=exp.IntDiv(this=first, expression=exp.Literal.number(unit)))
        if name == "unixtostr":
            pattern = exp.Literal.string(_pattern(node) or _USUAL_PATTERNS[1])
            return exp.Anonymous(this="date_format", expressions=[first, pattern])
        if name in ("tsordstodate", "strtodate"):
            return exp.Cast(this=first, to=exp.DataType.build("date"))
        is_done = name in syntax.PARSERS or name in syntax.FROM_EPOCH or _zone(node)
        return first if is_done or _is_timestamp_cast(node) else node

    def _literal(self, text: str, use: Use) -> Any:
        if use.output == "clock":
            hours, minutes, seconds = map(int, f"{text}:0".split(":")[:3])
            return sql_node(f"{hours * HOUR + (minutes * 60 + seconds) * SECOND}L")
        moment = syntax.moment(text)
        if moment is None:
            raise CoevoError(
                f"{self.source.label}: in where, write the date {text!r} like '2006-12-31 13:00'."
            )
        instant = self._clock.instant(moment)
        if use.output == "instant":
            return _marked(sql_node(f"CAST({instant} AS BIGINT)"))
        return _timestamp(self._clock.wall(instant) if moment.tzinfo else moment)

    def _read(self, node: Any, text: str, use: Use) -> Any:
        is_column = node.key == "column" and not node.meta.get("is_read")
        is_plain = use.output == "wall" and use.time_format not in NUMBER_FORMATS
        # A search of text that was made from a time would repeat that time's parsing many times.
        if is_plain and _has_read_time(node):
            return _marked(_without_zone(node))
        key = node.meta["key"] if is_column else self._as_column(node, text)
        if (key, use) not in self._added:
            self._added[key, use] = name = f"{key}_time{len(self._added)}"
            self._add(name, key, use)
        read = _marked(exp.column(self._added[key, use]))
        read.meta["type"] = self.source.types[key]
        return read

    def _as_column(self, node: Any, text: str) -> str:
        """Adds an expression's values to the source, so that they are read like any column's."""
        source, key = self.source, f"where_{len(self.source.names)}_part"
        frame = source.frame.withColumn(key, F.expr(node.sql("spark")))
        kind = frame.schema[key].dataType.typeName()
        kinds = {"integer": "long", "decimal": "double", "timestamp": "timestamp_ntz"}
        kind = kinds.get(kind, kind)
        if kind == "string" and _has_read_time(node):
            kind = "timestamp_ntz"
        self.source = replace(
            source,
            frame=frame.withColumn(key, F.col(key).cast(kind)),
            types=source.types | {key: kind},
            names=source.names | {key: text},
        )
        return key

    def _add(self, name: str, key: str, use: Use) -> None:
        source = self.source
        is_end = has_role(source, key, ("until",))
        is_open = is_open_end(source, key, self._forms.get("time") if is_end else None)
        if use.output == "clock":
            form = TimeForm("", clock_reader(source, [key]), source.cell(key).isNotNull())
            frame = form.read(source.frame).withColumn(name, F.col("_micros"))
        else:
            form = self._form(key, use)
            read = form.with_instant if use.output == "instant" or use.zone else form.with_wall
            frame = read(source.frame, name, Clock("UTC") if use.zone else self._clock)
        if use.zone:
            frame = frame.withColumn(name, F.expr(Clock(use.zone).wall_sql(name)))
        frame = frame.withColumn(name, F.when(is_open, LATEST).otherwise(F.col(name)))
        # A value that is no time would fail the filter, and its row would vanish.
        is_undated = form.is_elapsed and not use.time_format
        strays = F.when(
            form.is_given & (F.col(name).isNull() | F.lit(is_undated)), source.cell(key)
        )
        if not use.is_lenient and (stray := source.with_frame(frame).aggregate(F.min(strays))[0]):
            remedy = "use try_cast in where to leave their rows out"
            remedy = "set start, which they count from" if is_undated else remedy
            raise source.error(
                key,
                f"is compared with a date, or used as one, in where, but holds {examples([stray])}."
                f" Mend these values, or {remedy}.",
            )
        if use.output == "wall":
            is_date = source.types[key] == "date"
            frame = frame.withColumn(name, F.expr(day_sql(name)) if is_date else _shown(name))
        self.source = source.with_frame(frame)

    def _form(self, key: str, use: Use) -> TimeForm:
        if not use.time_format and (own := self._own_form(key)):
            return own
        time_format, source = use.time_format, self.source
        if not time_format and self._time_format and self._time_format not in NUMBER_FORMATS:
            shapes = self._shapes_of(key)
            if 2 * count_fitting(compile_pattern(self._time_format), shapes) > shapes.total():
                time_format = self._time_format
        hint = self._forms["time"].name if "time" in self._forms else None
        hint = None if hint in ("year", COMPACT.name) else hint
        ended = source.with_column(key, F.when(~is_open_end(source, key, None), F.col(key)))
        return infer_time_format(ended, key, time_format, self._study, hint)


def _argument_use(node: Any, column_type: str | None) -> Use | None:
    """How a function, or arithmetic with an interval, needs its argument."""
    call = node.parent
    if call is None:
        return None
    is_first = node is syntax.arguments(call)[0]
    if is_first and kind(call) in syntax.FROM_EPOCH:
        return Use("wall", syntax.FROM_EPOCH[kind(call)])
    if is_first and _epoch_unit(call, column_type):
        return Use("instant", _own_pattern(call))
    if not syntax.takes_time(node):
        return None
    # sqlglot puts a cast of its own into from_utc_timestamp.
    if zone := _zone(call) or (_is_timestamp_cast(call) and _zone(call.parent)):
        return Use("wall", zone=zone) if not _is_timestamp_cast(node) else None
    is_lenient = call.sql("spark").upper().startswith("TRY_")
    pattern = _own_pattern(call) if kind(call) in syntax.PARSERS else None
    return Use("wall", pattern, is_lenient=is_lenient)


def _epoch_unit(call: Any, column_type: str | None) -> int | None:
    is_cast = call.key in ("cast", "trycast") and call.to.is_type("int", "bigint", "double")
    return SECOND if is_cast and column_type == "timestamp" else syntax.TO_EPOCH.get(kind(call))


def _pattern(call: Any) -> str | None:
    """As the user wrote it: sqlglot keeps patterns in a notation of its own."""
    if call.key == "anonymous":
        return next((str(part.name) for part in call.expressions[1:] if part.is_string), None)
    quoted = Dialect.get_or_raise("spark").generator().format_time(call)
    return str(sql_node(quoted).name) if quoted else None


def _own_pattern(call: Any) -> str | None:
    pattern = _pattern(call)
    if pattern is None or pattern in _USUAL_PATTERNS:
        return None
    try:
        compile_pattern(pattern)
    except ValueError as error:
        raise CoevoError(f"In where, {error}.") from None
    return pattern


def _zone(call: Any) -> str | None:
    """The zone that a call of from_utc_timestamp names."""
    if call is not None and call.key == "attimezone" and call.args["zone"].is_string:
        with suppress(ZoneInfoNotFoundError, ValueError):
            Clock(call.args["zone"].name).wall(0)
            return str(call.args["zone"].name)
    return None


def _are_clocks(group: list[Any]) -> bool:
    others = [part for part in group if part.key != "column"]
    are_clocks = all(part.is_string and _CLOCK_LITERAL.fullmatch(part.name) for part in others)
    return 0 < len(others) < len(group) and are_clocks and is_ordered(group[0])


def _is_timestamp_cast(node: Any) -> bool:
    return syntax.is_time_cast(node) and not node.to.is_type("date")


def _needs_one_type(node: Any) -> bool:
    """Engines differ on a date among timestamps, and on a date with hours added."""
    node = with_brackets(node)
    return is_passed_on(node) or (is_in(node, "add", "sub") and syntax.takes_time(node))


def _has_read_time(node: Any) -> bool:
    return any(part.meta.get("is_read") for part in node.walk())


def _marked(node: Any) -> Any:
    node.meta["is_read"] = True
    return node


def _without_zone(node: Any) -> Any:
    return exp.Cast(this=node.copy(), to=exp.DataType.build("timestamp_ntz", dialect="spark"))


def _timestamp(wall: datetime) -> Any:
    return sql_node(f"CAST('{wall.isoformat(' ')}' AS TIMESTAMP_NTZ)")


def _shown(micros: str) -> Column:
    """Wall-clock microseconds as a timestamp without a zone."""
    into_day = f"pmod({micros}, {DAY}L)"
    seconds = f"CAST({into_day} % {60 * SECOND} / {SECOND}D AS DECIMAL(16, 6))"
    clock = f"0, 0, CAST({into_day} div {60 * SECOND} AS INT), {seconds}"
    return F.expr(f"CAST({day_sql(micros)} AS TIMESTAMP_NTZ) + make_dt_interval({clock})")
