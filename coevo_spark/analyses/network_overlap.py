"""The table `network_overlap`: the share of all activity that runs along a state, beside chance.

Chance matches a period's senders with its receivers at random. It is a sum over the live ties, so
nothing is sampled. Nobody who ever has a tie is matched with themselves. The others may be, which
counts as no tie: that spares a count of every node's links in every period.
"""

from collections.abc import Iterator
from itertools import product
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
_NODES = "key int, period int, sent double, received double"


@stage("network_overlap", "comparing activity with ties", inputs=[LINKS], tables=[NETWORK_OVERLAP])
def network_overlap(workspace: Workspace, links: Links) -> None:
    timeline = links.timeline

    def write_ties(state: int) -> DataFrame:
        info, pairs = timeline.relations[state], unordered(links.spells(state), "since", "until")
        if not info.directed:
            return pairs
        either_way = merged(pairs, info, len(timeline.periods))
        return workspace.write_scratch(f"ties{state}", either_way, SPELLS)

    def rows_of(case: tuple[int, int]) -> Rows:
        activity, state = case
        parts = workspace.engine.slices(links.by_period(activity), "period")
        return [
            row
            for number, part in enumerate(parts)
            for row in _rows(workspace, links, activity, state, ties[state], part, number)
        ]

    states = timeline.states if timeline.activities else []
    ties = dict(zip(states, map_in_parallel(write_ties, states), strict=True))
    found = map_in_parallel(rows_of, list(product(timeline.activities, states)))
    rows = [row for some in found for row in some]
    workspace.write_table("network_overlap", rows, timeline.amount)


def _rows(
    workspace: Workspace,
    links: Links,
    activity: int,
    state: int,
    ties: DataFrame,
    part: DataFrame,
    number: int,
) -> Iterator[dict[str, Any]]:
    """For the periods of `part`, a slice of the activity's links."""
    timeline, collect = links.timeline, workspace.engine.collect
    own, other = timeline.relations[activity], timeline.relations[state]
    periods, reason = len(timeline.periods), timeline.why_apart(activity, state)
    nodes = workspace.write_scratch(
        f"nodes{activity}-{state}-{number}", by_node(part, ties, own, periods), _NODES
    )
    one_way = links.spells(state) if own.directed and other.directed else None
    along = {row.period: row for row in collect(links_along(part, ties, one_way, other.can_end))}
    tied = dict(map(tuple, collect(tied_matches(nodes, ties, other.can_end, periods))))
    selves = dict(map(tuple, collect(self_matches(nodes))))
    observed = timeline.observed[activity] & timeline.observed[state]
    for period, count in collect(part.groupBy("period").agg(F.sum("links"))):
        if not observed.flags[period]:
            continue
        row = {"activity": own.name, "state": other.name, "period": period, "reason": reason}
        row["links"] = count if timeline.amount == "long" else float(count)
        if not reason:
            for way in ("directed", "undirected"):
                row[way] = float(along[period][way] / count) if period in along else 0.0
            matches = float(count) ** 2 - selves.get(period, 0.0)
            row["expected"] = min(1.0, tied.get(period, 0.0) / matches)
        yield row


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
        for counts, name in ((same_way, "directed"), ("way IS NULL", "undirected"))
    )
    return look_up(pairs, spells, _PAIR).where(_LIVE).groupBy("period").agg(*sums)


def _node_period(node: str, periods: int) -> str:
    """One number groups and joins much faster than two."""
    return f"CAST({node} AS LONG) * {periods} + period AS node_period"


def by_node(links: DataFrame, ties: DataFrame, activity: RelationInfo, periods: int) -> DataFrame:
    """key, period, sent, received: for the nodes that ever have a tie. Most have none."""
    tied = ends(ties).distinct()
    shares = ("1D", "0D") if activity.directed else ("0.5D", "0.5D")
    both_ends = union(
        look_up(links.selectExpr(f"{end} AS key", "period", "links"), tied, "key").selectExpr(
            _node_period("key", periods),
            f"CAST(links AS DOUBLE) * {sent} AS sent",
            f"CAST(links AS DOUBLE) * {received} AS received",
        )
        for end, (sent, received) in (("src", shares), ("dst", shares[::-1]))
    )
    sums = (F.sum(name).alias(name) for name in ("sent", "received"))
    return (
        in_many_groups(both_ends, "node_period")
        .agg(*sums)
        .selectExpr("*", f"node_period div {periods} AS key", f"node_period % {periods} AS period")
    )


def self_matches(nodes: DataFrame) -> DataFrame:
    """period, and the ways to match a node as a sender with itself as a receiver."""
    return nodes.groupBy("period").agg(F.expr("sum(sent * received) AS matches"))


def tied_matches(nodes: DataFrame, ties: DataFrame, can_end: bool, periods: int) -> DataFrame:
    """period, and the ways to match a sender with a receiver that it is tied to.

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
        found.selectExpr(_node_period("other", periods), "sent AS sends", "received AS gets")
        for found in first_ends
    )
    other_ends = nodes.selectExpr(_node_period("key", periods), "*")
    matches = F.expr("sum(sends * received + gets * sent) AS matches")
    return look_up(wanted, other_ends, "node_period").groupBy("period").agg(matches)
