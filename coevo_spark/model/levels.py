"""From rows that exist only where something happens, to a value for every period."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import quotient, running_sum, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.relations import RelationInfo
from coevo_spark.timeline.periods import PeriodSet


def every_period(
    periods: int,
    relation: RelationInfo,
    units: DataFrame,
    parts: list[tuple[DataFrame, dict[str, str]]],
    has_periods: bool = False,
) -> DataFrame:
    """Sums for each `id` of `units` and each period, zeros too.

    Each part is a frame, with its column for each sum that it adds to. A state's rows are
    changes, so its sums run on from the initial stock in period -1, and the period's own change
    is kept beside each as NAME_change. If `units` `has_periods`, only those are sure to get a row.
    """
    first = "0" if relation.is_state else f"explode(sequence(0, {periods - 1}))"
    zeros = units.selectExpr("id", "period" if has_periods else f"{first} AS period")
    sums = [name for _, adds in parts for name in adds]
    # A union and one aggregation can spill to disk, where an outer join could not.
    rows = union(
        rows.selectExpr("id", "period", *(f"{adds.get(name, 0)} AS {name}" for name in sums))
        for rows, adds in [*parts, (zeros, {})]
    )
    totals = in_many_groups(rows, "id", "period").agg(*(F.sum(name).alias(name) for name in sums))
    if not relation.is_state:
        return totals
    # Most periods bring no change, so the sums run over the others and are then repeated.
    history = Window.partitionBy("id").orderBy("period")
    following = F.coalesce(F.lead("period").over(history), F.lit(periods))
    steps = totals.select(
        "*",
        (F.col("period") + 1 if has_periods else following).alias("next"),
        *(running_sum(name, history).alias(f"{name}_level") for name in sums),
    ).where("period >= 0")
    return steps.selectExpr("*", "explode(sequence(period, next - 1)) AS now").selectExpr(
        "id",
        "now AS period",
        *(f"{name}_level AS {name}" for name in sums),
        *(f"if(now = period, {name}, 0) AS {name}_change" for name in sums),
    )


def connectivity_sql(relation: RelationInfo, count: str, nodes: str) -> str:
    """Links for each possible pair of nodes."""
    pairs = f"CAST({nodes} AS DOUBLE) * ({nodes} - 1)"
    return quotient(count, pairs if relation.directed else f"{pairs} * 0.5D")


def null_outside(observed: PeriodSet, frame: DataFrame, *measures: str) -> DataFrame:
    """Where a relation was not recorded, its measures are unknown rather than zero."""
    if observed.is_all:
        return frame
    is_observed = F.expr(observed.contains_sql())
    return frame.withColumns({name: F.when(is_observed, F.col(name)) for name in measures})
