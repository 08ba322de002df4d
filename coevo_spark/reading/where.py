"""The `where` filter. Text columns take the type of what they are compared with."""

import re
from datetime import datetime
from functools import cache
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.cells import text_or_null
from coevo_spark.reading.formats.names import TEXT_KEYS, Wanted, plain
from coevo_spark.reading.numbers import cell, plain_number
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.infer import infer_time_format
from coevo_spark.study import Relation, Study
from coevo_spark.timeline.clock import Clock

_ORDERINGS = {"gt", "gte", "lt", "lte", "between"}
_COMPARISONS = {*_ORDERINGS, "eq", "neq", "nullsafeeq", "in"}
_CHOICES = {"coalesce", "greatest", "least", "nullif"}
_ARITHMETIC = {
    *("add", "sub", "mul", "div", "intdiv", "mod", "neg", "abs", "round", "floor", "ceil"),
    *("pow", "sqrt", "ln", "log", "exp", "sign"),
}
_TRUE, _FALSE = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
# Fewer than for times and numbers, since "none" can be a kind of thing.
_NULL_WORDS = ("NULL", "null", "NA", "NaN", "NaT", "<NA>", "0000-00-00", "0000-00-00 00:00:00")


def columns_in(name: str, where: str | None) -> Wanted:
    names = dict.fromkeys(node.name for node in _columns(_parse(name, where))) if where else ()
    return {f"where_{at}": column for at, column in enumerate(names)}


def mark_passing(name: str, source: Opened, study: Study) -> DataFrame:
    """The source's frame with the column `passes`."""
    where = source.settings.where
    if not where:
        return source.frame.withColumn("passes", F.lit(True))
    from sqlglot import exp

    tree = exp.Paren(this=_parse(name, where))
    keys = {column: key for key, column in columns_in(name, where).items()}
    typed = cache(lambda key, use: _typed(source, key, use))
    frame, clock, values = source.frame, Clock(study.timezone), {}
    for node in _columns(tree):
        key = keys[node.name]
        if dates := _dates_compared(name, node):
            use = "date"
            if f"{key}_{use}" not in frame.columns:
                frame = _with_instant(frame, source, key, study)
            for literal, moment in dates:
                literal.replace(exp.cast(exp.Literal.number(clock.instant(moment)), "bigint"))
        else:
            use = _use(node, source, keys) if source.types[key] == "string" else "typed"
            values[f"{key}_{use}"] = typed(key, use)
        node.meta["as"] = f"{key}_{use}"
    for node in _columns(tree):
        node.replace(exp.column(node.meta["as"]))
    frame = frame.withColumns(values) if values else frame
    try:
        frame = frame.withColumn("passes", F.expr(f"coalesce({tree.sql('spark')}, false)"))
        # Over all rows, so that a cast which fails late is reported here too.
        source.engine.collect(frame.agg(count_if(F.col("passes"))))
    except PySparkException as error:
        cause = re.sub(
            r"where_([0-9]+)_[a-z]+", lambda it: [*keys][int(it[1])], str(error).partition("\n")[0]
        )
        raise CoevoError(f"{name}: where = {where!r} fails: {cause[:300]}") from None
    return frame


def _parse(name: str, where: str) -> Any:
    import sqlglot

    try:
        tree = sqlglot.condition(where, dialect="spark")
    except (sqlglot.errors.SqlglotError, RecursionError):
        tree = None
    if tree is None or tree.find(sqlglot.exp.Select, sqlglot.exp.AggFunc, sqlglot.exp.Window):
        raise CoevoError(
            f'{name}: where = {where!r} is no SQL condition on one row, like "level >= 2". '
            "Put `backticks` around names with spaces, and 'single quotes' around text."
        )
    return tree


def _columns(tree: Any) -> list[Any]:
    from sqlglot import exp

    return list(tree.find_all(exp.Column, bfs=False))


def _dates_compared(name: str, node: Any) -> list[tuple[Any, datetime]]:
    """The dates that a column is compared with, if it is compared with nothing else."""
    node = _with_brackets(node)
    if not node.parent or node.parent.key not in _COMPARISONS:
        return []
    is_ordered, dates = node.parent.key in _ORDERINGS, []
    for other in (it for it in node.parent.iter_expressions() if it is not node):
        literal = other.this if other.key in ("cast", "trycast") else other
        text = literal.name if literal.is_string else ""
        text += "-01" if is_ordered and re.fullmatch("[0-9]{4}-[0-9]{2}", text) else ""
        if not re.match("[0-9]+[-/.][0-9]+[-/.][0-9]+($|[ T])", text):
            return []
        try:
            dates.append((other, datetime.fromisoformat(text)))
        except ValueError:
            if not is_ordered:
                return []
            raise CoevoError(
                f"{name}: in where, write the date {text!r} like '2006-12-31 13:00'."
            ) from None
    return dates


def _with_instant(frame: DataFrame, source: Opened, key: str, study: Study) -> DataFrame:
    """Adds `KEY_date`, read like the column of times, so that the session's zone has no say."""
    settings = source.settings
    given = settings.time_format if isinstance(settings, Relation) else None
    is_time = _is_among(source, key, ("time", "until"))
    form = infer_time_format(source, key, given if is_time else None, study)
    frame = form.with_instant(frame, f"{key}_date", Clock(study.timezone))
    stray = form.is_given & (F.col(f"{key}_date").isNull() | F.lit(form.is_elapsed))
    example = source.engine.collect(frame.agg(F.min(F.when(stray, cell(source, key)))))[0][0]
    if example is not None:
        raise _uncomparable(source, key, "date", [example])
    return frame


def _with_brackets(node: Any) -> Any:
    while node.parent and node.parent.key == "paren":
        node = node.parent
    return node


def _is_among(source: Opened, key: str, roles: tuple[str, ...]) -> bool:
    return plain(source.names[key]) in {plain(source.names.get(role, "")) for role in roles}


def _use(node: Any, source: Opened, keys: dict[str, str]) -> str:
    """How the filter uses a text column: as text, optional text, number or boolean."""
    is_id = _is_among(source, keys[node.name], TEXT_KEYS)
    node = _with_brackets(node)
    context = node.parent.key if node.parent else "and"
    if context in ("and", "or", "not"):
        return "boolean"
    if context in _ARITHMETIC:
        return "number"
    others = [it for it in node.parent.iter_expressions() if it is not node]
    if any(it.key == "boolean" for it in others):
        return "boolean"
    if context in ("is", "cast") and not is_id:
        return "optional"
    if context not in _COMPARISONS | _CHOICES or any(it.is_string for it in others):
        return "text"
    if any(it.is_number or it.key in _ARITHMETIC for it in others):
        return "number"
    # Columns compared with each other are numbers if all of them can be, unless they are ids.
    compared = [keys[column.name] for column in _columns(node.parent)]
    if any(_is_among(source, key, TEXT_KEYS) for key in compared):
        return "text"
    strays = (
        cell(source, key).isNotNull() & plain_number(source, key).isNull() for key in compared
    )
    return "optional" if any(source.aggregate(*map(count_if, strays))) else "number"


def _typed(source: Opened, key: str, use: str) -> Column:
    if use == "typed":
        return F.col(key)
    if use in ("text", "optional"):
        text = text_or_null(F.col(key))
        return text if use == "text" else F.when(~text.isin(*_NULL_WORDS), text)
    text = cell(source, key)
    if use == "boolean":
        value = F.when(text.isin(*_TRUE), True).when(text.isin(*_FALSE), False)
    else:
        value = plain_number(source, key)
    # A value that cannot be compared would fail the filter, and its row would vanish.
    stray = text.isNotNull() & value.isNull()
    strays, inexact = source.aggregate(
        count_if(stray), count_if(~value.cast("string").rlike("^[+-]?[0-9]{1,18}$"))
    )
    if strays:
        raise _uncomparable(source, key, use, source.examples(text, stray))
    return value.cast("double" if inexact else "long") if use == "number" else value


def _uncomparable(source: Opened, key: str, use: str, strays: list[Any]) -> CoevoError:
    found = examples(strays)
    remedy = (
        "set start and end" if use == "date" else "compare with 'text', or use try_cast in where"
    )
    return source.error(
        key,
        f"is compared with a {use} in where, but holds {found}. Mend these values, or {remedy}.",
    )
