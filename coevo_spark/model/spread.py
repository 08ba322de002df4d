"""How a relation's kept rows lie in the window."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.model.relations import RelationInfo
from coevo_spark.timeline.length import HOUR, SECOND, PeriodLength
from coevo_spark.timeline.periods import Periods

_LEAST_IN_SURVEY = 20


class Slot(NamedTuple):
    """The rows of an hour, or of a 24th of a period if that is longer and they are no lists."""

    first: int
    last: int
    rows: int
    period: int


@dataclass(frozen=True)
class Spread:
    kept: int
    effective: int
    """The kept rows that have a weight, or that have not ended before the window."""
    ended: int
    """Those whose `until` lies in the window."""
    slots: list[Slot]
    """Those in the window that hold rows, in order."""
    resolution_seconds: float | None
    has_lists: bool
    """Whether the rows of each time list all that is live then."""

    @property
    def occupied(self) -> set[int]:
        return {slot.period for slot in self.slots}


def slot_totals(kept: DataFrame, relation: RelationInfo, periods: Periods) -> DataFrame:
    """What `spread` needs."""
    start, end = periods.bounds[0], periods.bounds[-1]
    # Hours show how coarse the times are; where periods are long, so are the steps that matter.
    step = HOUR if relation.has_snapshots else max(HOUR, (end - start) // (24 * len(periods)))
    idle, ended = "max(0L)", "max(0L)"
    if relation.has_until and not relation.has_snapshots:  # lists show how it was recorded
        idle = f"count(if(until < {start}L, 1, NULL))"
        ended = f"count(if(until >= {start}L AND until < {end}L, 1, NULL))"
    elif relation.has_weights:
        idle = "count(if(links = 0, 1, NULL))"
    slotted = kept.selectExpr(
        "*",
        f"{periods.index_sql('time')} AS period",
        f"(greatest(time, {start}L) - ({start}L)) div {step}L AS slot",
    )
    sums = ("min(time) first", "max(time) last", "count(*) rows", f"{idle} idle", f"{ended} ended")
    return slotted.groupBy("period", "slot").agg(*map(F.expr, sums))


def spread(
    found: list[Row], relation: RelationInfo, periods: Periods, covers: str | None
) -> Spread:
    slots = sorted(Slot(row.first, row.last, row.rows, row.period) for row in found)
    slots = [slot for slot in slots if slot.period >= 0]
    total, idle_rows, ends = (sum(row[name] for row in found) for name in ("rows", "idle", "ended"))
    since = periods.bounds[0] if relation.is_state else None
    resolution = _resolution(slots, covers, since)
    return Spread(total, total - idle_rows, ends, slots, resolution, relation.has_snapshots)


def _resolution(slots: list[Slot], covers: str | None, since: int | None) -> float | None:
    """The usual gap between snapshots, if the rows come in bunches; else the format's own."""
    if not slots:
        return None
    resolution: float = PeriodLength.parse(covers).mean if covers else 0
    gaps = [later.first - earlier.first for earlier, later in pairwise(slots)]
    if since is not None and not gaps and slots[0].rows >= _LEAST_IN_SURVEY:
        gaps = [slots[0].first - since]  # one survey holds the changes of all the time before it
    is_bunched = median(slot.rows for slot in slots) >= 2
    if (
        gaps
        and is_bunched
        and 10 * median(slot.last - slot.first for slot in slots) <= median(gaps)
    ):
        # Snapshots that are taken by a clock drift a little; whole hours take that out.
        resolution = max(resolution, round(median(gaps) / HOUR) * HOUR)
    return resolution / SECOND
