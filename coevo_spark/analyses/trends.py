"""The communities' curves by size group, and each curve's mean, maximum and slope."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.inside.stage import ALL_SERIES, OVERLAP
from coevo_spark.engine.frames import quotient, rows_sql, union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import TIMELINE
from coevo_spark.store.schemas import SET, SIZE_GROUP_KEYS, Table, doubles
from coevo_spark.store.workspace import Workspace

_GROUP = [*SET, "size_group"]
_CURVES = ("connectivity", "ratio_sum", "ratio_mean", "ratio_pooled")
_OVERLAP_CURVES = ("directed_mean", "undirected_mean", "directed_pooled", "undirected_pooled")
_TABLES = (
    Table(
        "trends",
        f"{SIZE_GROUP_KEYS}, relation string, period int",
        f"communities long, {doubles(*_CURVES)}",
        is_summary=True,
    ),
    Table(
        "overlap_trends",
        f"{SIZE_GROUP_KEYS}, activity string, state string, period int",
        doubles(*_OVERLAP_CURVES),
        is_summary=True,
    ),
    Table(
        "trend_summary",
        f"{SIZE_GROUP_KEYS}, relation string, state string, measure string",
        f"{doubles('mean', 'maximum', 'slope')}, reason string",
        is_summary=True,
    ),
)


@stage("trends", "averaging trends", inputs=[TIMELINE, ALL_SERIES, OVERLAP], tables=_TABLES)
def trends(workspace: Workspace, timeline: Timeline, series: DataFrame, overlap: DataFrame) -> None:
    curves, overlaps = in_parallel(
        lambda: workspace.write_table("trends", mean_curves(series)),
        lambda: workspace.write_table("overlap_trends", mean_overlaps(overlap)),
    )
    workspace.write_table("trend_summary", curve_summaries(timeline, curves, overlaps))


def curve_summaries(timeline: Timeline, curves: DataFrame, overlaps: DataFrame) -> DataFrame:
    """Over the complete periods. A curve is null where its relations were not observed."""
    points = union(
        [
            _points(curves, "relation", "CAST(NULL AS STRING)", _CURVES),
            _points(overlaps, "activity", "state", _OVERLAP_CURVES),
        ]
    )
    value = F.expr(f"if({timeline.complete.contains_sql()}, value, NULL)")
    slope = (
        "CASE WHEN max(value) > min(value) THEN regr_slope(value, period) "
        "WHEN count(value) > 1 THEN 0D END"
    )
    return (
        points.withColumn("value", value)
        .groupBy(*_GROUP, "relation", "state", "measure")
        .agg(F.expr("avg(value) mean"), F.expr("max(value) maximum"), F.expr(slope).alias("slope"))
        .withColumn("reason", _why_no_slope(timeline))
        .withColumn("slope", F.expr("if(reason IS NULL, slope, NULL)"))
    )


def _why_no_slope(timeline: Timeline) -> Column:
    reason = F.when(F.lit(False), F.lit(""))
    for index, name in enumerate(timeline.names):
        if apart := timeline.why_apart(index):
            in_overlap = F.col("state").isNotNull() & F.lit(name).isin(
                F.col("relation"), F.col("state")
            )
            reason = reason.when(in_overlap, F.lit(apart))
        if static := timeline.recordings[index].static:
            reason = reason.when(F.col("relation") == F.lit(name), F.lit(static))
        elif not timeline.usable(index) and timeline.complete:
            unrecorded = f"{name} was recorded in no complete period"
            reason = reason.when(F.col("relation") == F.lit(name), F.lit(unrecorded))
    return reason


def _by_size_group(frame: DataFrame, keys: list[str], sums: dict[str, str]) -> DataFrame:
    """The sums for each size group and for "all", which is summed from the groups."""
    groups = frame.groupBy(*_GROUP, *keys).agg(
        *(F.expr(sql).alias(name) for name, sql in sums.items())
    )
    twice = groups.withColumn("size_group", F.explode(F.array("size_group", F.lit("all"))))
    return twice.groupBy(*_GROUP, *keys).agg(*(F.sum(name).alias(name) for name in sums))


def mean_curves(series: DataFrame) -> DataFrame:
    sums = {
        "communities": "count(*)",
        "connectivities": "sum(connectivity)",
        "with_pairs": "count(connectivity)",
        "ratio_sum": "sum(ratio)",
        "ratios": "count(ratio)",
        "internal": "sum(internal)",
        "peripheral": "sum(peripheral)",
    }
    return _by_size_group(series, ["relation", "period"], sums).selectExpr(
        "*",
        f"{quotient('connectivities', 'with_pairs')} AS connectivity",
        f"{quotient('ratio_sum', 'ratios')} AS ratio_mean",
        f"{quotient('peripheral', 'internal')} AS ratio_pooled",
    )


def mean_overlaps(overlap: DataFrame) -> DataFrame:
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
