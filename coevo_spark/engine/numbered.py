"""Reads Parquet files so that each row tells which file it is from."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union
from coevo_spark.store.locations import Location

# Up to here, a scan for each file is cheap to plan.
_FEW_FILES = 32


def can_number(engine: Engine, files: int) -> bool:
    """The embedded engine does not show a row's file, so it needs a scan for each."""
    return files <= _FEW_FILES or engine.shows_file_of_row


def read_numbered(
    engine: Engine, places: Mapping[int, Location], schema: str, column: str
) -> DataFrame:
    """The files' rows, with the file's key in `places` as `column`."""
    if len(places) <= _FEW_FILES:
        return union(
            engine.read(place, schema).withColumn(column, F.lit(number))
            for number, place in places.items()
        )
    rows = engine.read(list(places.values()), schema).withColumn(
        column, F.col("_metadata.file_path")
    )
    numbers = {_without_host(engine.path(place)): number for number, place in places.items()}
    uris = [row[0] for row in engine.collect(rows.select(column).distinct())]
    lines = "\n".join(f"{numbers[_without_host(unquote(uri))]} {uri}" for uri in uris)
    table = engine.spark.range(1).select(F.explode(F.split(F.lit(lines), "\n")).alias("line"))
    table = table.select(
        F.regexp_extract("line", " (.*)", 1).alias(column),
        F.expr("try_cast(substring_index(line, ' ', 1) AS INT)").alias(f"{column} number"),
    )
    joined = rows.join(F.broadcast(table), column).drop(column)
    return joined.withColumnRenamed(f"{column} number", column)


def _without_host(uri: str) -> str:
    return re.sub("^[a-z0-9]+:(//[^/]*)?", "", uri)
