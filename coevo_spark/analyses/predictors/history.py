"""What was known of each pair at any instant.

A span has `since` and `until`. It counts for the terms taken at `time` if since <= time < until.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import histories, union, unordered
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.spells import merged
from coevo_spark.model.timeline import Timeline
from coevo_spark.reading.rows import NO_TIME
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import PeriodLength
from coevo_spark.timeline.periods import Periods
from coevo_spark.timeline.steps import step_function

SPANS = "relation int, src int, dst int, since long, until long"
NEVER = -NO_TIME
LIVE = "since <= time AND time < until"


@dataclass(frozen=True)
class History:
    timeline: Timeline
    memory: int
    rows: Sequence[DataFrame]
    """By relation: an activity's kept rows, or a state's `tie_spans`."""

    def links(self, relation: int) -> DataFrame:
        """relation, src, dst, since, until, links: while a link is recent, or a tie live."""
        if relation in self.timeline.states:
            since, until = (self.known_sql(relation, edge) for edge in ("since", "until"))
            links = "1"
        else:
            since, links = self.known_sql(relation, "time"), "links"
            until = f"{since} + {self.memory}L"
        return self.rows[relation].selectExpr(
            f"{relation} AS relation",
            *("src", "dst", f"{since} AS since", f"{until} AS until"),
            f"CAST({links} AS {self.timeline.exact_amount}) AS links",
        )

    def partner_spans(self, relation: int, links: DataFrame) -> DataFrame:
        """From the relation's `links`: while the two are linked either way, with src the lower."""
        pairs = unordered(links, "since", "until")
        if relation in self.timeline.states:
            spans = merged(pairs, self.timeline.relations[relation], NEVER)
        else:
            spans = _chained(pairs, self.memory)
        return spans.selectExpr(f"{relation} AS relation", "src", "dst", "since", "until")

    def known_sql(self, relation: int, stamp: str) -> str:
        """SQL for the first instant whose terms may use what has this stamp."""
        recording = self.timeline.recordings[relation]
        if relation in self.timeline.activities and recording.is_bunched:
            # Unlike a snapshot, a batch of links may be stamped with the start of its interval.
            return f"({stamp} + {recording.resolution}L)"
        if not recording.covers:
            return f"({stamp} + 1L)"
        clock, length = Clock(self.timeline.timezone), PeriodLength.parse(recording.covers)
        start, end = self.timeline.window
        first = length.floor(clock.wall(start - length.mean))
        bounds = Periods.lay_out(clock, length, first, end + 2 * length.mean, start).bounds[:-1]
        lengths = [later - earlier for earlier, later in pairwise(bounds)]
        changes = [
            index for index in range(1, len(lengths)) if lengths[index - 1] != lengths[index]
        ]
        values = [f"{lengths[index]}L" for index in (0, *changes)]
        return f"({stamp} + {step_function(stamp, [bounds[index] for index in changes], values)})"


def tie_spans(rows: DataFrame, state: RelationInfo) -> DataFrame:
    """src, dst, since, until: the stamps at which each tie starts and ends."""
    if not state.has_actions:
        until = f"coalesce(until, {NEVER}L)" if state.has_until else f"{NEVER}L"
        spans = rows.selectExpr("src", "dst", "time AS since", f"{until} AS until")
        return merged(spans, state, NEVER)
    # A last revocation closes each pair's history, and a revocation wins at equal times.
    closing = rows.selectExpr("src", "dst", f"{NEVER}L AS time", "true AS revokes")
    actions = union([rows.select(*closing.columns), closing]).groupBy("src", "dst", "time")
    history = histories("src", "dst", by="time")
    spans = actions.agg(F.max("revokes").alias("revokes")).select(
        "*", F.col("time").alias("since"), F.lead("time").over(history).alias("until")
    )
    return merged(spans.where("NOT revokes"), state, NEVER)


def from_both_ends(spans: DataFrame, *others: str) -> DataFrame:
    """Each span twice, with `node` and `partner` for its ends."""
    return union(
        spans.selectExpr(f"{node} AS node", f"{partner} AS partner", *others)
        for node, partner in (("src", "dst"), ("dst", "src"))
    )


def _chained(links: DataFrame, memory: int) -> DataFrame:
    """Joins spans that all last for `memory`. That needs half the rows that `merged` sorts."""
    history = histories("pair", by="since")

    def is_apart(neighbour: Column, since: Column) -> Column:
        is_near = (neighbour == F.col("pair")) & (F.abs(since - F.col("since")) <= memory)
        return ~F.coalesce(is_near, F.lit(False))

    packed = links.selectExpr(f"src * {2**31}L + dst AS pair", "since")
    edges = packed.select(
        "*",
        is_apart(F.lag("pair").over(history), F.lag("since").over(history)).alias("opens"),
        is_apart(F.lead("pair").over(history), F.lead("since").over(history)).alias("closes"),
    ).where("opens OR closes")
    # Of two edges at one instant, the opening one comes first.
    later = F.lead("since").over(histories("pair", by="since").orderBy("pair", "since", "closes"))
    last = F.when(F.col("closes"), F.col("since")).otherwise(later)
    spans = edges.withColumn("until", last + memory).where("opens")
    return spans.selectExpr(f"pair div {2**31} AS src", f"pair % {2**31} AS dst", "since", "until")
