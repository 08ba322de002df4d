"""The `where` filter: which rows of a source pass.

`filters/` is imported only where there is a filter, since sqlglot is slow to load.
"""

import re

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import CoevoError
from coevo_spark.reading.formats.names import Wanted
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.study import Study

_CHANGING = {
    *("curdate", "now", "localtimestamp"),
    *("rand", "randn", "random", "randstr", "uniform", "uuid", "shuffle", "unix_timestamp"),
    *("monotonically_increasing_id", "spark_partition_id", "user", "sessionuser", "session_user"),
    *("reflect", "java_method", "try_reflect"),
}


def columns_in(name: str, where: str | None) -> Wanted:
    if not where:
        return {}
    from coevo_spark.reading.filters.tree import columns, parse

    return {node.meta["key"]: node.name for node in columns(parse(name, where))}


def can_change(where: str) -> bool:
    """Whether the same rows may pass differently another time, as with current_date or rand."""
    from coevo_spark.reading.filters.tree import kind, parse

    calls = map(kind, parse("A source", where).walk())
    return any(call in _CHANGING or call.startswith("current") for call in calls)


def mark_passing(name: str, source: Opened, study: Study, forms: dict[str, TimeForm]) -> DataFrame:
    """The source's frame with the column `passes`. `forms` are those of `time` and `until`."""
    where = source.settings.where
    if not where:
        return source.frame.withColumn("passes", F.lit(True))
    from coevo_spark.reading.filters import times, tree, values

    condition = tree.parse(name, where)
    columns = tree.columns(condition)
    try:
        timed = times.FilterTimes(condition, source, study, forms)
        timed.source = values.with_values(source, [own for own in columns if not timed.takes(own)])
        timed.rewrite()
        passes = F.expr(f"coalesce({condition.sql('spark')}, false)")
        frame = timed.source.frame.withColumn("passes", passes)
        # Over all rows, so that a cast which fails late is reported here too.
        source.engine.collect(frame.agg(count_if(F.col("passes"))))
    except PySparkException as error:
        cause = re.sub(
            r"(where_[0-9]+)_[a-z0-9_]+",
            lambda match: source.names.get(match[1], "..."),
            str(error).partition("\n")[0],
        )
        raise CoevoError(f"{name}: where = {tree.shown(where)} fails: {cause[:300]}") from None
    return frame
