"""The `where` filter: which rows of a source pass."""

import re

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import CoevoError
from coevo_spark.reading.filters.time_syntax import NOW, TODAY
from coevo_spark.reading.filters.times import FilterTimes
from coevo_spark.reading.filters.tree import columns, kind, parse, shown
from coevo_spark.reading.filters.values import unquote_numbers, use_of, value_as
from coevo_spark.reading.formats.names import Wanted
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.study import Study

_CHANGING = {
    *TODAY,
    *NOW,
    *("rand", "randn", "random", "randstr", "uniform", "uuid", "shuffle", "unix_timestamp"),
    *("monotonically_increasing_id", "spark_partition_id", "user", "sessionuser", "session_user"),
    *("reflect", "java_method", "try_reflect"),
}


def columns_in(name: str, where: str | None) -> Wanted:
    names = dict.fromkeys(node.name for node in columns(parse(name, where))) if where else ()
    return {f"where_{index}": column for index, column in enumerate(names)}


def can_change(where: str) -> bool:
    """Whether the same rows may pass differently another time, as with current_date or rand."""
    calls = map(kind, parse("A source", where).walk())
    return any(call in _CHANGING or call.startswith("current") for call in calls)


def mark_passing(name: str, source: Opened, study: Study, forms: dict[str, TimeForm]) -> DataFrame:
    """The source's frame with the column `passes`. `forms` are those of `time` and `until`."""
    where = source.settings.where
    if not where:
        return source.frame.withColumn("passes", F.lit(True))
    keys = {column: key for key, column in columns_in(name, where).items()}
    try:
        frame = _with_passes(name, where, source, study, forms, keys)
        # Over all rows, so that a cast which fails late is reported here too.
        source.engine.collect(frame.agg(count_if(F.col("passes"))))
    except PySparkException as error:
        cause = re.sub(
            r"(where_[0-9]+)_[a-z0-9_]+",
            lambda match: source.names.get(match[1], "..."),
            str(error).partition("\n")[0],
        )
        raise CoevoError(f"{name}: where = {shown(where)} fails: {cause[:300]}") from None
    return frame


def _with_passes(
    name: str,
    where: str,
    source: Opened,
    study: Study,
    forms: dict[str, TimeForm],
    keys: dict[str, str],
) -> DataFrame:
    from sqlglot import exp

    tree = parse(name, where)
    times = FilterTimes(tree, source, study, forms, keys)
    uses = [(node, use_of(node, source, keys)) for node in columns(tree) if not times.takes(node)]
    values = {}
    for node, use in uses:
        key = keys[node.name]
        if f"{key}_{use}" not in values:
            values[f"{key}_{use}"] = value_as(source, key, use)
        if use == "number":
            unquote_numbers(node)
        node.replace(exp.column(f"{key}_{use}"))
    if values:
        times.source = source.with_frame(source.frame.withColumns(values))
    times.rewrite()
    return times.source.frame.withColumn("passes", F.expr(f"coalesce({tree.sql('spark')}, false)"))
