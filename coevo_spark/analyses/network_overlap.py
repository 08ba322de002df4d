"""The table `network_overlap`: the share of all activity that runs along a state, beside chance.

Chance matches a period's senders with its receivers at random, and nobody with themselves. It is
a sum over the live ties, so nothing is sampled.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import ends, look_up, union, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.links import LINKS, Links
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.spells import SPELLS, merged
from coevo_spark.pipeline.stage import stage
from coevo_spark.store.schemas import Table, doubles
from coevo_spark.store.workspace import Rows, Workspace

NETWORK_OVERLAP = Table(
    "network_overlap",
    "activity string, state string, period int",
    f"links AMOUNT, {doubles('directed', 'undirected', 'expected')}, reason string",
    is_summary=True,
)
_PAIR = ["src", "dst"]
_LIVE = "period >= since AND period < until"
_TIED_NODES = "key int, period int, as_sender double, as_receiver double"


@stage("network_overlap", "comparing activity with ties", inputs=[LINKS], tables=[NETWORK_OVERLAP])
def network_overlap(workspace: Workspace, links: Links) -> None:
    timeline = links.timeline

    def write_ties(state: int) -> DataFrame:
        info, pairs = timeline.relations[state], unordered(links.spells(state), "since", "until")
        if not info.directed:
            return pairs
        either_way = merged(pairs, info, len(timeline.periods))
        return workspace.write_scratch(f"ties{state}", either_way, SPELLS)

    def rows_of(activity: int) -> Rows:
        parts = workspace.engine.slices(links.by_period(activity), "period")
        slices = (_Slice(workspace, links, activity, *numbered) for numbered in enumerate(parts))
        return [row for part in slices for row in part.rows(ties)]

    found: list[Rows] = []
    if timeline.states and timeline.activities:
        ties = dict(zip(timeline.states, map_in_parallel(write_ties, timeline.states), strict=True))
        found = map_in_parallel(rows_of, timeline.activities)
    rows = [row for some in found for row in some]
    workspace.write_table("network_overlap", rows, timeline.amount)


@dataclass(frozen=True)
class _Slice:
    """An activity's links in some of the periods."""

    workspace: Workspace
    links: Links
    activity: int
    number: int
    part: DataFrame

    def rows(self, ties: dict[int, DataFrame]) -> Iterator[dict[str, Any]]:
        timeline = self.links.timeline
        periods, amount = len(timeline.periods), timeline.exact_amount
        schema = f"node_period long, sent {amount}, received {amount}"
        sums = self._write("nodes", by_node(self.part, periods), schema)
        nodes = senders_and_receivers(sums, timeline.relations[self.activity], periods)
        by_period = self.workspace.engine.collect(totals(nodes))
        for state, spells in ties.items():
            names = {"activity": timeline.names[self.activity], "state": timeline.names[state]}
            observed = timeline.observed[self.activity] & timeline.observed[state]
            reason = timeline.why_apart(self.activity, state)
            along, tied = self._along(state, spells), self._tied_matches(state, spells, nodes)
            for period, count, matches in by_period:
                same_way, either_way = along.get(period, (0, 0))
                shares = {
                    "directed": float(same_way / count),
                    "undirected": float(either_way / count),
                    "expected": min(1.0, tied.get(period, 0.0) / matches),
                }
                if observed.flags[period]:
                    stored = count if timeline.amount == "long" else float(count)
                    answer = {"reason": reason} if reason else shares
                    yield names | {"period": period, "links": stored} | answer

    def _along(self, state: int, ties: DataFrame) -> dict[int, list[Any]]:
        relations = self.links.timeline.relations
        has_direction = relations[self.activity].directed and relations[state].directed
        one_way = self.links.spells(state) if has_direction else None
        found = links_along(self.part, ties, one_way, relations[state].can_end)
        return {period: sums for period, *sums in self.workspace.engine.collect(found)}

    def _tied_matches(self, state: int, ties: DataFrame, nodes: DataFrame) -> dict[int, float]:
        timeline = self.links.timeline
        nodes = self._write(f"tied{state}", with_ties(nodes, ties), _TIED_NODES)
        found = tied_matches(nodes, ties, timeline.relations[state].can_end, len(timeline.periods))
        return {row.period: row.matches for row in self.workspace.engine.collect(found)}

    def _write(self, name: str, frame: DataFrame, schema: str) -> DataFrame:
        return self.workspace.write_scratch(f"{name}-{self.activity}-{self.number}", frame, schema)


def links_along(
    links: DataFrame, ties: DataFrame, one_way: DataFrame | None, can_end: bool
) -> DataFrame:
    """period, and its links along a state in the same direction and in either.

    `ties` are the spells of unordered pairs. `one_way` are the state's own, if directions count.
    """
    pairs = unordered(links, "period", "links", "src < dst AS rises")
    if can_end:
        # Or else each of a busy pair's links would meet each of its spells.
        pairs = look_up(pairs, ties.select(*_PAIR).distinct(), _PAIR)
        pairs = pairs.groupBy(*_PAIR, "period", "rises").agg(F.sum("links").alias("links"))
    spells, same_way = ties.selectExpr("*", "CAST(NULL AS BOOLEAN) AS way"), "way IS NULL"
    if one_way is not None:
        spells = union([spells, unordered(one_way, "since", "until", "src < dst AS way")])
        same_way = "way = rises"
    sums = (
        F.expr(f"sum(if({counts}, links, 0)) AS {name}")
        for counts, name in ((same_way, "same_way"), ("way IS NULL", "either_way"))
    )
    return look_up(pairs, spells, _PAIR).where(_LIVE).groupBy("period").agg(*sums)


def _node_period(node: str, periods: int) -> str:
    """One number groups and joins much faster than two."""
    return f"CAST({node} AS LONG) * {periods} + period AS node_period"


def by_node(links: DataFrame, periods: int) -> DataFrame:
    """node_period, sent, received."""
    both_ends = union(
        links.selectExpr(_node_period(end, periods), f"links AS {own}", f"0 AS {other}")
        for end, own, other in (("src", "sent", "received"), ("dst", "received", "sent"))
    )
    sums = (F.sum(name).alias(name) for name in ("sent", "received"))
    return in_many_groups(both_ends, "node_period").agg(*sums)


def senders_and_receivers(sums: DataFrame, activity: RelationInfo, periods: int) -> DataFrame:
    """Adds key, period, and how often the node is drawn as_sender and as_receiver."""
    sender, receiver = ("sent", "received") if activity.directed else ("sent + received",) * 2
    return sums.selectExpr(
        "*",
        f"CAST(node_period div {periods} AS INT) AS key",
        f"CAST(node_period % {periods} AS INT) AS period",
        f"CAST({sender} AS DOUBLE) AS as_sender",
        f"CAST({receiver} AS DOUBLE) AS as_receiver",
    )


def totals(nodes: DataFrame) -> DataFrame:
    """period, links, matches: the ways to match a sender with another node as the receiver."""
    matches = "sum(as_sender) * sum(as_receiver) - sum(as_sender * as_receiver) AS matches"
    return nodes.groupBy("period").agg(F.sum("sent").alias("links"), F.expr(matches))


def with_ties(nodes: DataFrame, ties: DataFrame) -> DataFrame:
    """The rows from a node's first tie to its last. Most nodes have none."""
    by_key = ends(ties, "since", "until").groupBy("key")
    spans = by_key.agg(F.min("since").alias("since"), F.max("until").alias("until"))
    return look_up(nodes, spans, "key").where(_LIVE)


def tied_matches(nodes: DataFrame, ties: DataFrame, can_end: bool, periods: int) -> DataFrame:
    """period, matches: those of `totals` whose two nodes are tied.

    Only periods in which both ends are active add to this. So a spell is looked for in the active
    periods of its quieter end, which spares a hub, or in its own periods if those are far fewer.
    """
    active = nodes.groupBy("key").count()
    for end in _PAIR:
        ties = look_up(ties, active.toDF(end, f"{end}_active"), end)
    spells = ties.selectExpr(
        "if(src_active <= dst_active, src, dst) AS key",
        "if(src_active <= dst_active, dst, src) AS other",
        "since",
        "until",
        f"{can_end} AND (until - since) * 4 < least(src_active, dst_active) AS is_brief",
    )
    first_ends = [look_up(nodes, spells.where("NOT is_brief"), "key").where(_LIVE)]
    if can_end:
        during = "explode(sequence(since, until - 1)) AS period"
        brief = spells.where("is_brief").selectExpr("key", "other", during)
        first_ends.append(look_up(nodes, brief, ["key", "period"]))
    wanted = union(
        found.selectExpr(_node_period("other", periods), "as_sender sends", "as_receiver gets")
        for found in first_ends
    )
    other_ends = nodes.selectExpr(_node_period("key", periods), "*")
    matches = F.expr("sum(sends * as_receiver + gets * as_sender) AS matches")
    return look_up(wanted, other_ends, "node_period").groupBy("period").agg(matches)
