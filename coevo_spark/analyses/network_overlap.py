"""The table `network_overlap`: the share of all activity that runs along a state, beside chance.

Chance matches a period's senders with its receivers at random. It is a sum over the live ties, so
nothing is sampled. Nobody who ever has a tie is matched with themselves. The others may be, which
counts as no tie: that spares a count of every node's links in every period.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import ends, look_up, union, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.packed import Packed
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.links import LINKS, Links
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.spells import SPELLS, merged
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.store.schemas import Table, doubles
from coevo_spark.store.workspace import Workspace

NETWORK_OVERLAP = Table(
    "network_overlap",
    "activity string, state string, period int",
    f"links AMOUNT, {doubles('directed', 'undirected', 'expected')}, reason string",
    is_summary=True,
)
_PAIR = ["src", "dst"]
_LIVE = "period >= since AND period < until"
_TIES = f"state int, {SPELLS}, way boolean"
_NODES = "key int, period int, sent double, received double"
_SUMS = ("links", "directed", "undirected", "tied", "selves")
_NO_STATE = -1


@stage("network_overlap", "comparing activity with ties", inputs=[LINKS], tables=[NETWORK_OVERLAP])
def network_overlap(workspace: Workspace, links: Links) -> None:
    timeline = links.timeline
    rows: list[dict[str, Any]] = []
    if timeline.states and timeline.activities:
        each = (ties_of(links.spells(state), timeline, state) for state in timeline.states)
        ties = workspace.write_scratch("ties", workspace.engine.unions(each), _TIES)
        found = map_in_parallel(partial(_sums, workspace, links, ties), timeline.activities)
        for activity, sums in zip(timeline.activities, found, strict=True):
            for state in timeline.states:
                rows += _rows(timeline, activity, state, sums)
    workspace.write_table("network_overlap", rows, timeline.amount)


def _sums(
    workspace: Workspace, links: Links, ties: DataFrame, activity: int
) -> dict[tuple[int, int], Counter[str]]:
    """By state and period. All states share the queries."""
    timeline, engine, whole = links.timeline, workspace.engine, links.by_period(activity)
    info, periods = timeline.relations[activity], len(timeline.periods)
    can_end = any(timeline.relations[state].can_end for state in timeline.states)
    either_way = ties.where("way IS NULL")
    # A slice by key is taken before anything is computed, so it costs little more than its rows.
    parts = engine.slices(link_ends(whole, info), "key")
    by_key = tuple(by_node(part, either_way, periods) for part in parts)
    stored = workspace.write_scratch(f"nodes{activity}", by_key, _NODES)
    matches = [
        _adding(self_matches(nodes, either_way), "selves").unionByName(
            _adding(tied_matches(nodes, either_way, can_end, periods), "tied")
        )
        for nodes in engine.slices(stored, "period")
    ]
    # Only where ties can end does this hold many rows in memory.
    along = [
        _adding(links_along(part, ties, can_end), "directed", "undirected")
        for part in (engine.slices(whole, "src") if can_end else [whole])
    ]
    counts = whole.groupBy("period").agg(F.sum("links").alias("links"))
    counts = _adding(counts.withColumn("state", F.lit(_NO_STATE)), "links")
    found: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for terms in zip_longest(matches, along, [counts]):
        rows = union(term for term in terms if term is not None)
        totals = rows.groupBy("state", "period").agg(*map(F.sum, _SUMS))
        for state, period, *sums in engine.collect(totals):
            found[state, period].update(dict(zip(_SUMS, sums, strict=True)))
    return found


def _adding(rows: DataFrame, *own: str) -> DataFrame:
    """state, period and `_SUMS`, of which the rows add only to their own."""
    sums = (name if name in own else f"0 AS {name}" for name in _SUMS)
    return rows.selectExpr("state", "period", *sums)


def _rows(
    timeline: Timeline, activity: int, state: int, sums: dict[tuple[int, int], Counter[str]]
) -> Iterator[dict[str, Any]]:
    own, other = timeline.relations[activity], timeline.relations[state]
    reason = timeline.why_apart(activity, state)
    same_way = "directed" if own.directed and other.directed else "undirected"
    for period in timeline.observed[activity] & timeline.observed[state]:
        if not (count := sums[_NO_STATE, period]["links"]):
            continue
        row = {"activity": own.name, "state": other.name, "period": period, "reason": reason}
        row["links"] = count if timeline.amount == "long" else float(count)
        if not reason:
            found = sums[state, period]
            row["directed"] = float(found[same_way] / count)
            row["undirected"] = float(found["undirected"] / count)
            row["expected"] = min(1.0, found["tied"] / (float(count) ** 2 - found["selves"]))
        yield row


def ties_of(spells: DataFrame, timeline: Timeline, state: int) -> DataFrame:
    """The spells of unordered pairs, whose `way` is null. A directed state's own come as well,
    and their `way` tells whether they run from the lower end to the higher."""
    info, found = timeline.relations[state], []
    pairs = unordered(spells, "since", "until")
    if info.directed:
        found.append(unordered(spells, "since", "until", "src < dst AS way"))
        pairs = merged(pairs, info, len(timeline.periods))
    found.append(pairs.selectExpr("*", "CAST(NULL AS BOOLEAN) AS way"))
    return union(found).withColumn("state", F.lit(state))


def links_along(links: DataFrame, ties: DataFrame, can_end: bool) -> DataFrame:
    """state, period, directed, undirected: links along a tie in its direction, or in either."""
    pair = "shiftleft(CAST(src AS LONG), 32) + dst AS pair"
    spells = ties.selectExpr(pair, "state", "since", "until", "way")
    pairs = unordered(links, "period", "links", "src < dst AS rises")
    pairs = pairs.selectExpr(pair, "period", "links", "rises")
    if can_end:
        # Or else each of a busy pair's links would meet each of its spells.
        pairs = look_up(pairs, spells.select("pair").distinct(), "pair")
        pairs = pairs.groupBy("pair", "period", "rises").agg(F.sum("links").alias("links"))
    sums = ("if(way = rises, links, 0) AS directed", "if(way IS NULL, links, 0) AS undirected")
    return look_up(pairs, spells, "pair").where(_LIVE).selectExpr("state", "period", *sums)


def _node_period(node: str, periods: int) -> str:
    return f"{Packed(**{node: 0}, period=periods).number} AS node_period"


def link_ends(links: DataFrame, activity: RelationInfo) -> DataFrame:
    """key, period, sent, received: each link once for either end."""
    shares = ("1D", "0D") if activity.directed else ("0.5D", "0.5D")
    return union(
        links.selectExpr(
            *(f"{end} AS key", "period"),
            f"CAST(links AS DOUBLE) * {sent} AS sent",
            f"CAST(links AS DOUBLE) * {received} AS received",
        )
        for end, (sent, received) in (("src", shares), ("dst", shares[::-1]))
    )


def by_node(each_end: DataFrame, ties: DataFrame, periods: int) -> DataFrame:
    """The sums of `link_ends` for the nodes that ever have a tie. Most have none."""
    both_ends = look_up(each_end, ends(ties).distinct(), "key").selectExpr(
        _node_period("key", periods), "sent", "received"
    )
    sums = (F.sum(name).alias(name) for name in ("sent", "received"))
    return (
        in_many_groups(both_ends, "node_period")
        .agg(*sums)
        .selectExpr("*", *Packed(key=0, period=periods).unpacked("node_period"))
    )


def self_matches(nodes: DataFrame, ties: DataFrame) -> DataFrame:
    """state, period, selves: the ways to match a node as a sender with itself as a receiver."""
    both_ways = nodes.where("sent > 0 AND received > 0")
    tied = look_up(both_ways, ends(ties, "state").distinct(), "key")
    return tied.selectExpr("state", "period", "sent * received AS selves")


def tied_matches(nodes: DataFrame, ties: DataFrame, can_end: bool, periods: int) -> DataFrame:
    """state, period, tied: the ways to match a sender with a receiver that it is tied to.

    Only periods in which both ends are active add to this. So a spell is looked for in the active
    periods of its quieter end, which spares a hub, or in its own periods if those are far fewer.
    """
    active = nodes.groupBy("key").count()
    for end in _PAIR:
        ties = look_up(ties, active.toDF(end, f"{end}_active"), end)
    spells = ties.selectExpr(
        "if(src_active <= dst_active, src, dst) AS key",
        "if(src_active <= dst_active, dst, src) AS other",
        *("state", "since", "until"),
        f"{can_end} AND (until - since) * 4 < least(src_active, dst_active) AS is_brief",
    )
    first_ends = [look_up(nodes, spells.where("NOT is_brief"), "key").where(_LIVE)]
    if can_end:
        during = "explode(sequence(since, until - 1)) AS period"
        brief = spells.where("is_brief").selectExpr("state", "key", "other", during)
        first_ends.append(look_up(nodes, brief, ["key", "period"]))
    wanted = union(
        found.selectExpr(
            "state", _node_period("other", periods), "sent AS sends", "received AS gets"
        )
        for found in first_ends
    )
    other_ends = nodes.selectExpr(_node_period("key", periods), "*")
    matches = "sends * received + gets * sent AS tied"
    return look_up(wanted, other_ends, "node_period").selectExpr("state", "period", matches)
