"""Counts a relation's rows, and sums up its times."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import digest
from coevo_spark.errors import CoevoError
from coevo_spark.reading.rows import BAD, FILTERED, LINK, NO_TIME, SELF_LINK
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.reading.window import Dates
from coevo_spark.study import Relation, Study
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import HOUR, SECOND, PeriodLength
from coevo_spark.timeline.periods import Periods

_MOST_LINKS = 1e19  # twice this still fits the decimals in which weights are summed


@dataclass(frozen=True)
class Tally:
    by_status: dict[int, int]
    dates: Dates
    is_whole: bool
    """Whether all weights are whole numbers that sum within a long."""
    digest: str
    """Of the rows, in any order."""

    def accounts(self, kept: int) -> dict[str, int]:
        count = self.by_status.get
        return {
            "read": sum(self.by_status.values()),
            "filtered": count(FILTERED, 0),
            "bad": count(BAD, 0),
            "self_links": count(SELF_LINK, 0),
            "outside_window": count(LINK, 0) - kept,
            "kept": kept,
        }


@dataclass(frozen=True)
class Spread:
    """How the kept rows lie in the window."""

    kept: int
    occupied: set[int]
    resolution_seconds: float | None


def tally(
    engine: Engine, rows: DataFrame, relation: Relation, form: TimeForm | None, study: Study
) -> Tally:
    clock = Clock(study.timezone)
    start = clock.instant(study.start) if study.start else NO_TIME + 1
    end = clock.instant(study.end) if study.end else -NO_TIME
    dated = f"CASE WHEN time > {NO_TIME}L THEN time END"
    inside = f"CASE WHEN time >= {start}L AND time < {end}L THEN time END"
    sums = [
        "count(*) AS rows",
        *(f"{edge}({dated}) AS {edge}_dated" for edge in ("min", "max")),
        *(f"{edge}({inside}) AS {edge}_inside" for edge in ("min", "max")),
        "max(links % 1) = 0 AS whole" if relation.weight else "true AS whole",
        f"sum(CAST({'links' if relation.weight else 1} AS DOUBLE)) AS total",
    ]
    hashed = digest(*_value_columns(relation)).alias("digest")
    totals = rows.groupBy("status").agg(*map(F.expr, sums), hashed)
    groups = {row.status: row for row in engine.collect(totals)}

    def span(of: str) -> Any:
        edges = (
            tuple(groups[LINK][f"{edge}_{of}"] for edge in ("min", "max")) if LINK in groups else ()
        )
        return edges if edges and edges[0] is not None else None

    dates = Dates(
        span("dated"), span("inside"), form.covers if form else None, bool(form and form.is_elapsed)
    )
    by_status = {status: row.rows for status, row in groups.items()}
    links = groups.get(LINK)
    if links and links.total >= _MOST_LINKS:
        raise CoevoError(
            f"The weights in {relation.weight!r} sum to {links.total:.3g}, and the limit is "
            f"{_MOST_LINKS:g}. Give them in a larger unit."
        )
    is_whole, hashes = (links.whole and links.total < 1e15, links.digest) if links else (True, "")
    return Tally(by_status, dates, is_whole, f"{by_status.get(LINK)}:{hashes}")


def tally_members(engine: Engine, rows: DataFrame) -> Tally:
    sums = rows.groupBy("status").agg(F.count("*"), digest("label", "key"))
    groups = sorted(map(tuple, engine.collect(sums)))
    by_status = {status: count for status, count, _ in groups}
    return Tally(by_status, Dates(None, None, None, False), True, str(groups))


def kept_rows(rows: DataFrame, relation: Relation, periods: Periods) -> DataFrame:
    """A state's rows from before the window are kept: they are its initial stock."""
    first = NO_TIME if relation.is_state else periods.bounds[0]
    return rows.where(f"status = {LINK} AND time >= {first}L AND time < {periods.bounds[-1]}L")


def spread(engine: Engine, kept: DataFrame, periods: Periods, covers: str | None) -> Spread:
    # Hours show how coarse the times are; where periods are long, so are the steps that matter.
    step = max(HOUR, (periods.bounds[-1] - periods.bounds[0]) // (24 * len(periods)))
    slots = kept.selectExpr(
        "time",
        f"{periods.index_sql('time')} AS period",
        f"(greatest(time, {periods.bounds[0]}L) - ({periods.bounds[0]}L)) div {step}L AS slot",
    )
    counts = slots.groupBy("period", "slot").agg(F.count("*"), F.min("time"), F.max("time"))
    found = [tuple(row) for row in engine.collect(counts)]
    inside = sorted(row for row in found if row[0] >= 0)
    occupied = {row[0] for row in inside}
    return Spread(sum(row[2] for row in found), occupied, _resolution(inside, covers))


def _resolution(slots: list[tuple[Any, ...]], covers: str | None) -> float | None:
    """The usual gap between snapshots, if the rows come in bunches; else the form's own."""
    if not slots:
        return None
    resolution: float = PeriodLength.parse(covers).mean if covers else 0
    gaps = [later[3] - earlier[3] for earlier, later in pairwise(slots)]
    is_bunched = median(row[2] for row in slots) >= 2
    if gaps and is_bunched and 10 * median(row[4] - row[3] for row in slots) <= median(gaps):
        # Snapshots that are taken by a clock drift a little; whole hours take that out.
        resolution = max(resolution, round(median(gaps) / HOUR) * HOUR)
    return resolution / SECOND


def _value_columns(relation: Relation) -> list[Column | str]:
    optional = {"until": relation.until, "revokes": relation.action, "links": relation.weight}
    given = (F.col(name).cast("string") for name, column in optional.items() if column)
    return ["src", "dst", "time", *given]
