"""The stage `trends`: the communities' curves by size group, and each curve's summary."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import quotient, rows_sql, union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.store.schemas import SET
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.periods import Periods

_GROUP = [*SET, "size_group"]
_CURVES = ("connectivity", "ratio_sum", "ratio_mean", "ratio_pooled")
_OVERLAP_CURVES = ("directed_mean", "undirected_mean", "directed_pooled", "undirected_pooled")


def measure_trends(workspace: Workspace, periods: Periods, measure: Workspace) -> None:
    trends, overlaps = in_parallel(
        lambda: workspace.write_table("trends", _trends(measure.read_table("series"))),
        lambda: workspace.write_table(
            "overlap_trends", _overlap_trends(measure.read_table("overlap"))
        ),
    )
    points = union(
        [
            _points(trends, "relation", "CAST(NULL AS STRING)", _CURVES),
            _points(overlaps, "activity", "state", _OVERLAP_CURVES),
        ]
    )
    workspace.write_table("trend_summary", _summary(points, periods))


def _by_size_group(frame: DataFrame, keys: list[str], sums: dict[str, str]) -> DataFrame:
    """The sums for each size group and for "all", which is summed from the groups."""
    groups = frame.groupBy(*_GROUP, *keys).agg(
        *(F.expr(sql).alias(name) for name, sql in sums.items())
    )
    twice = groups.withColumn("size_group", F.explode(F.array("size_group", F.lit("all"))))
    return twice.groupBy(*_GROUP, *keys).agg(*(F.sum(name).alias(name) for name in sums))


def _trends(series: DataFrame) -> DataFrame:
    sums = {
        "communities": "count(*)",
        "connectivities": "sum(connectivity)",
        "ratio_sum": "sum(ratio)",
        "ratios": "count(ratio)",
        "internal": "sum(internal)",
        "peripheral": "sum(peripheral)",
    }
    return _by_size_group(series, ["relation", "period"], sums).selectExpr(
        "*",
        f"{quotient('connectivities', 'communities')} AS connectivity",
        f"{quotient('ratio_sum', 'ratios')} AS ratio_mean",
        f"{quotient('peripheral', 'internal')} AS ratio_pooled",
    )


def _overlap_trends(overlap: DataFrame) -> DataFrame:
    ways = ("directed", "undirected")
    sums = {"communities": "count(*)", "total": "sum(links)"}
    sums |= {f"{way}_shares": f"sum({way})" for way in ways}
    sums |= {f"{way}_links": f"sum({way} * links)" for way in ways}
    return _by_size_group(overlap, ["activity", "state", "period"], sums).selectExpr(
        "*",
        *(f"{quotient(f'{way}_shares', 'communities')} AS {way}_mean" for way in ways),
        *(f"{quotient(f'{way}_links', 'total')} AS {way}_pooled" for way in ways),
    )


def _points(table: DataFrame, relation: str, state: str, curves: tuple[str, ...]) -> DataFrame:
    values = rows_sql("measure, value", *(f"'{name}', {name}" for name in curves))
    return table.selectExpr(
        *_GROUP,
        f"{relation} AS relation",
        f"{state} AS state",
        "period",
        values,
    )


def _summary(points: DataFrame, periods: Periods) -> DataFrame:
    complete = points.withColumn("value", F.expr(f"if({periods.is_complete_sql()}, value, NULL)"))
    slope = (
        "CASE WHEN max(value) > min(value) THEN regr_slope(value, period) "
        "WHEN count(value) > 1 THEN 0D END"
    )
    return complete.groupBy(*_GROUP, "relation", "state", "measure").agg(
        F.avg("value").alias("mean"), F.max("value").alias("maximum"), F.expr(slope).alias("slope")
    )
