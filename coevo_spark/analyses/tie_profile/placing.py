"""The offsets at which the timestamps cannot tell whether activity came before or after a change.

A coarse stamp may mark the start or the end of its interval, so the true time lies up to one
resolution to either side of it.
"""

from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union
from coevo_spark.model.links import Links
from coevo_spark.timeline.length import SECOND

# An overlap of up to this share of a period is ignored: months differ, and snapshots drift.
_TOLERANCE = 0.1


def last_unplaced_offset(engine: Engine, links: Links, state: int, activity: int) -> int:
    """The order is unknown from minus this offset to plus it."""
    timeline = links.timeline
    bounds = timeline.periods.bounds
    # The last period may be cut short.
    period = (bounds[-2] - bounds[0]) / (len(bounds) - 2)
    resolutions = [
        (timeline.recordings[relation].resolution_seconds or 0) * SECOND / period
        for relation in (state, activity)
    ]
    # Stamps k periods apart may be as close as k periods less their scatter within a period.
    scatter = 1.0
    if min(resolutions) > _TOLERANCE:
        scatter = min(scatter, _scatter(engine, links, state, activity) / period)
    return int(sum(resolutions) + scatter - _TOLERANCE)


def _scatter(engine: Engine, links: Links, state: int, activity: int) -> int:
    """How far the two relations' stamps differ in their distance from their period's start."""
    periods = links.timeline.periods
    stamps = [links.rows.of(relation).select("time") for relation in (state, activity)]
    if links.timeline.relations[state].has_until:
        stamps.append(links.rows.of(state).selectExpr("until AS time"))
    by_period = union(stamps).groupBy(F.expr(f"{periods.index_sql('time')} AS period"))
    distances = [
        stamp - periods.bounds[period]
        for period, *extremes in engine.collect(by_period.agg(F.min("time"), F.max("time")))
        if 0 <= period < len(periods)
        for stamp in extremes
    ]
    return int(max(distances) - min(distances))
