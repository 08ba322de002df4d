"""The stage `events`: periods in which a community's signal leaves its usual range."""

from decimal import Decimal

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.precedence import store_counts_and_precedence
from coevo_spark.engine.frames import look_up, pick, position, quotient
from coevo_spark.model.links import Links
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace

_BIG = "DECIMAL(38,0)"
_EXACT = f"CAST(CAST(signal AS LONG) AS {_BIG})"
# This close to a threshold, rounding could decide. Whole signals are then compared in integers;
# a fractional one counts as on the threshold.
_NEAR_WHOLE, _NEAR_FRACTION = "1e-6", "1e-11"


def find_events(workspace: Workspace, links: Links, sets: Sets, measure: Workspace) -> None:
    events = workspace.write_table(
        "events", _events(links, sets, measure.read_table("series")) if sets.names else []
    )
    store_counts_and_precedence(workspace, links, sets, events)


def _events(links: Links, sets: Sets, series: DataFrame) -> DataFrame:
    n, relations = links.periods.complete_count, len(links.names)
    curve = F.col("id").cast("long") * relations + position("relation", links.names)
    signals = sets.with_id(series.where(links.periods.is_complete_sql())).select(
        curve.alias("curve"), "period", "signal"
    )
    thresholds = links.study.events.thresholds
    scored = look_up(signals, _usual(links, signals), "curve").selectExpr(
        "*", f"{quotient('signal - mean', 'deviation')} AS z"
    )
    candidates = scored.where(
        f"abs(signal - mean) > ({thresholds[0]:f}D - {_NEAR_WHOLE}) * deviation"
    )
    highest = " ".join(f"WHEN {_passes_sql(it, n)} THEN {it:f}D" for it in reversed(thresholds))
    events = candidates.selectExpr(
        *("period", "z", "if(z > 0, 'jump', 'drop') AS kind", f"CASE {highest} END AS threshold"),
        *(f"curve div {relations} AS id", f"curve % {relations} AS relation_id"),
    )
    named = events.withColumn("relation", pick("relation_id", links.names))
    return sets.with_names(named.where("threshold IS NOT NULL"))


def _usual(links: Links, signals: DataFrame) -> DataFrame:
    """The mean and deviation of each curve that varies, and its exact sums if it is whole."""
    n = links.periods.complete_count
    wholes = [at for at, is_whole in enumerate(links.is_whole) if is_whole]
    exact = F.when((F.col("curve") % len(links.names)).isin(wholes), F.expr(_EXACT))
    # Most signals are 0, and their part follows from their count.
    sums = (
        signals.where("signal != 0")
        .withColumn("exact", exact)
        .groupBy("curve")
        .agg(
            F.expr(f"CAST(count(*) AS DOUBLE) / {max(n, 1)}D AS share"),
            F.avg("signal").alias("average"),
            F.var_pop("signal").alias("variance"),
            F.sum("exact").alias("total"),
            F.expr("sum(exact * exact) AS squares"),
            F.expr(f"count(*) < {n} OR max(signal) > min(signal) AS varies"),
        )
    )
    return sums.where("varies").selectExpr(
        *("curve", "total", "squares", "average * share AS mean"),
        "sqrt(share * (variance + (1 - share) * average * average)) AS deviation",
    )


def _passes_sql(threshold: Decimal, n: int) -> str:
    """|x - μ| > λσ, which in integers is (n·x - Σx)² > λ²·(n·Σx² - (Σx)²)."""
    above, below = threshold.as_integer_ratio()
    distance = f"({n} * {_EXACT} - total)"
    exact = (
        f"{distance} * {distance} * CAST({below**2} AS {_BIG}) > "
        f"({n} * squares - total * total) * CAST({above**2} AS {_BIG})"
    )
    is_near = f"abs(abs(z) - {threshold:f}D) < {_NEAR_WHOLE}"
    fits = f"deviation * {max(above, below) * n}D < 1e18"
    return (
        f"CASE WHEN {is_near} AND total IS NOT NULL AND {fits} THEN {exact} "
        f"ELSE abs(z) > {threshold:f}D + {_NEAR_FRACTION} END"
    )
