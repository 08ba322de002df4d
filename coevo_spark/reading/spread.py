"""How a relation's kept rows lie in the window."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.reading.rows import LINK, NO_TIME
from coevo_spark.study import Relation
from coevo_spark.timeline.length import HOUR, SECOND, PeriodLength
from coevo_spark.timeline.periods import Periods


@dataclass(frozen=True)
class Spread:
    """How the kept rows lie in the window."""

    kept: int
    occupied: set[int]
    resolution_seconds: float | None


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
