"""Periods in which a community's signal leaves its usual range: |x - μ| > λσ."""

from collections.abc import Sequence
from decimal import Decimal

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up, pick, position, quotient
from coevo_spark.engine.packed import Packed
from coevo_spark.model.sets import Sets
from coevo_spark.model.timeline import Timeline

_BIG = "DECIMAL(38,0)"
_EXACT = f"CAST(CAST(signal AS LONG) AS {_BIG})"
# This close to a threshold, rounding could decide. Whole signals are then compared in integers;
# a fractional one counts as on the threshold.
_NEAR_WHOLE, _NEAR_FRACTION = "1e-6", "1e-11"


def find_events(
    timeline: Timeline, sets: Sets, series: DataFrame, thresholds: Sequence[Decimal]
) -> DataFrame:
    """The rows of `events`. A signal is null where its relation was not observed."""
    curve = Packed(id=0, relation_id=len(timeline.names))
    signals = (
        sets.with_id(series.where(timeline.complete.contains_sql()))
        .withColumn("relation_id", position("relation", timeline.names))
        .selectExpr(f"{curve.number} AS curve", "period", "signal")
    )
    scored = look_up(signals, _usual_range(timeline, signals), "curve").selectExpr(
        "*", f"{quotient('signal - mean', 'deviation')} AS z"
    )
    candidates = scored.where(
        f"abs(signal - mean) > ({thresholds[0]:f}D - {_NEAR_WHOLE}) * deviation"
    )
    highest = " ".join(f"WHEN {_passes_sql(level)} THEN {level:f}D" for level in thresholds[::-1])
    events = candidates.selectExpr(
        *("period", "z", "if(z > 0, 'jump', 'drop') AS kind", f"CASE {highest} END AS threshold"),
        *curve.unpacked("curve"),
    )
    named = events.withColumn("relation", pick("relation_id", timeline.names))
    return sets.with_names(named.where("threshold IS NOT NULL"))


def why_no_events(timeline: Timeline, threshold: Decimal, *relations: int) -> str | None:
    """Among n values, none lies more than √(n - 1) standard deviations from their mean."""
    for relation in relations:
        if static := timeline.recordings[relation].static:
            return static
    for counted in ((), *([relation] for relation in relations)):
        if threshold**2 >= (n := len(timeline.usable(*counted))) - 1:
            found = f"{timeline.names[counted[0]]} was recorded in" if counted else "there are"
            return (
                f"z can pass {float(threshold):g} only with {int(threshold**2) + 2} or more "
                f"complete periods, and {found} {n}; use a shorter period or a longer log"
            )
    return None


def _usual_range(timeline: Timeline, signals: DataFrame) -> DataFrame:
    """The mean and deviation of each curve that varies, and its exact sums if it is whole."""
    relations = range(len(timeline.names))
    relation_id = f"curve % {len(relations)}"
    wholes = [index for index in relations if timeline.relations[index].is_whole]
    exact = F.when(F.expr(relation_id).isin(wholes), F.expr(_EXACT))
    periods = [max(1, len(timeline.usable(index))) for index in relations]
    # Most signals are 0, and their part follows from their count.
    sums = (
        signals.where("signal != 0")
        .withColumn("exact", exact)
        .groupBy("curve")
        .agg(
            F.count("*").alias("filled"),
            F.avg("signal").alias("average"),
            F.var_pop("signal").alias("variance"),
            F.sum("exact").alias("total"),
            F.expr("sum(exact * exact) AS squares"),
            F.expr("max(signal) > min(signal) AS differ"),
        )
        .withColumn("n", pick(F.expr(relation_id), periods))
    )
    return (
        sums.where("filled < n OR differ")
        .selectExpr("*", "CAST(filled AS DOUBLE) / n AS share")
        .selectExpr(
            *("curve", "n", "total", "squares", "average * share AS mean"),
            "sqrt(share * (variance + (1 - share) * average * average)) AS deviation",
        )
    )


def _passes_sql(threshold: Decimal) -> str:
    """|x - μ| > λσ, which in integers is (n·x - Σx)² > λ²·(n·Σx² - (Σx)²)."""
    above, below = threshold.as_integer_ratio()
    distance = f"(n * {_EXACT} - total)"
    exact = (
        f"{distance} * {distance} * CAST({below**2} AS {_BIG}) > "
        f"(n * squares - total * total) * CAST({above**2} AS {_BIG})"
    )
    is_near = f"abs(abs(z) - {threshold:f}D) < {_NEAR_WHOLE}"
    fits = f"deviation * n * {max(above, below)}D < 1e18"
    return (
        f"CASE WHEN {is_near} AND total IS NOT NULL AND {fits} THEN {exact} "
        f"ELSE abs(z) > {threshold:f}D + {_NEAR_FRACTION} END"
    )
