"""How many events of each kind fall into each cell of time. The calendar is fitted to these."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.analyses.pair_order.design import Kind
from coevo_spark.engine.frames import count_if
from coevo_spark.timeline.clock import Clock, as_micros
from coevo_spark.timeline.length import DAY, HOUR, SECOND
from coevo_spark.timeline.periods import Span
from coevo_spark.timeline.steps import step_function

CELLS = "kind int, cell int, events long, first long, last long"

LEAST_OF_GIANT = 1_000
_GIANT_SHARE, _GIANT_TIMES_MEAN = 0.05, 20
_WIDTHS = (HOUR, 600 * SECOND, 60 * SECOND, 10 * SECOND)
_LEAST_CELLS = 200
_SAMPLE = 100_000


@dataclass(frozen=True)
class Cells:
    """The cells in which one kind has events, in order."""

    cell: np.ndarray
    events: np.ndarray
    first: np.ndarray
    """The time of each cell's first event."""
    last: np.ndarray

    @property
    def total(self) -> int:
        return int(self.events.sum())

    def only(self, chosen: np.ndarray) -> "Cells":
        return Cells(*(column[chosen] for column in vars(self).values()))


def cell_width(window: Span) -> int:
    """An hour, unless the study is short."""
    fitting = (width for width in _WIDTHS if width * _LEAST_CELLS <= window[1] - window[0])
    return next(fitting, SECOND)


def in_cells(events: DataFrame, kinds: Sequence[Kind], window: Span, clock: Clock) -> DataFrame:
    """The window's events, each with its `cell`.

    Cells are the hours of the clock, cut again wherever the recording of a log starts or stops.
    """
    width = cell_width(window)
    origin = window[0] - as_micros(clock.wall(window[0])) % width
    cuts = sorted({edge for kind in kinds for span in kind.observed for edge in span} - {*window})
    cuts_passed = step_function("time", cuts, [str(count) for count in range(len(cuts) + 1)])
    return events.where(f"time >= {window[0]}L AND time < {window[1]}L").selectExpr(
        "*", f"CAST((time - ({origin}L)) div {width}L + ({cuts_passed}) AS INT) AS cell"
    )


def cell_counts(events: DataFrame, giants: Sequence[int] = ()) -> DataFrame:
    """The events of `giants` are not counted: one bot must not set everybody's calendar."""
    count = F.count("*")
    if giants:
        count = count_if(~(F.col("src").isin(*giants) | F.col("dst").isin(*giants)))
    return events.groupBy("kind", "cell").agg(
        count.alias("events"), F.min("time").alias("first"), F.max("time").alias("last")
    )


def busy_people(events: DataFrame, totals: Sequence[int]) -> DataFrame:
    """For each kind: its people, the ends of its events, and those who might be giants.

    Of a kind with a large total, the events at a sample of its instants show that well enough.
    """
    one_in = [str(max(1, total // _SAMPLE)) for total in totals]
    rate = step_function("kind", range(1, len(totals)), one_in)
    sample = events.where(f"pmod(xxhash64(time), {rate}) = 0")
    people = (
        sample.selectExpr("kind", "explode(array(src, dst)) AS key")
        .groupBy("kind", "key")
        .agg(F.count("*").alias("events"))
    )
    busy = F.when(F.col("events") >= LEAST_OF_GIANT, F.struct("key", "events"))
    return people.groupBy("kind").agg(
        F.count("*").alias("people"),
        F.sum("events").alias("ends"),
        F.collect_list(busy).alias("busy"),
    )


def giants_among(kinds: Iterable[Row]) -> list[int]:
    """From `busy_people`: who is in over 5% of a kind's events, at over 20 times the mean."""
    return sorted(
        {
            key
            for kind in kinds
            for key, events in kind.busy
            if events > kind.ends * max(_GIANT_SHARE / 2, _GIANT_TIMES_MEAN / kind.people)
        }
    )


def by_kind(counts: pa.Table, kinds: Sequence[Kind]) -> list[Cells]:
    """From `cell_counts`, on the driver."""
    counts = counts.sort_by("cell")
    cells = Cells(*(counts[name].to_numpy() for name in ("cell", "events", "first", "last")))
    kind_of_cell = counts["kind"].to_numpy()
    return [cells.only(kind_of_cell == kind.index) for kind in kinds]


def grain(cells: Cells, clock: Clock) -> int:
    """The longest part of a day that divides the first and the last stamp of every cell."""
    stamps = wall_times(np.concatenate([cells.first, cells.last]), clock)
    return math.gcd(DAY, int(np.gcd.reduce(stamps)))


def wall_times(instants: np.ndarray, clock: Clock) -> np.ndarray:
    """What the clock showed. It is asked week by week, and singly only around a change."""

    def offsets(times: np.ndarray) -> np.ndarray:
        return np.array([as_micros(clock.wall(time)) - time for time in times.tolist()], np.int64)

    week = 7 * DAY
    weeks, position = np.unique(instants // week * week, return_inverse=True)
    offset = offsets(weeks)[position]
    changes = offset != offsets(weeks + week)[position]
    offset[changes] = offsets(instants[changes])
    return instants + offset
