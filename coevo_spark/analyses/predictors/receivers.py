"""The cases and controls of `link` and `start`: whom a sender chose, and whom else they could.

A person drawn from the whole population almost never has a link to the sender, and so says little
about the terms. Candidates are therefore sampled by circle, each with a known chance, which the
offset makes up for. A candidate's circle never depends on who the receiver is.
"""

from collections.abc import Mapping

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.history import LIVE, History, from_both_ends
from coevo_spark.analyses.predictors.limits import Limits
from coevo_spark.analyses.predictors.models import Model
from coevo_spark.analyses.predictors.population import Blocks, with_draw
from coevo_spark.engine.frames import look_up, pick, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.timeline.steps import step_function

CASES = (
    "event long, model int, stratum int, node int, receiver int, time long, draw long, "
    "own int, buckets long, has_circles boolean"
)
CONTACTS = "event long, time long, relation int, other int, circle int, draw long"

_OWN, _OTHER, _TWO_STEPS, _REST = range(4)
"""The circles: partners in the model's own relation, other partners, theirs, and all others."""
_SPANS_PER_PARTNER = 20


def events(history: History, model: Model) -> DataFrame:
    """src, dst, time: the links or the starts of ties in observed periods."""
    assert model.relation is not None
    timeline, stamp = history.timeline, "time" if model.outcome == "link" else "since"
    start, end = timeline.window
    rows = history.rows[model.relation].selectExpr("src", "dst", f"{stamp} AS time")
    if timeline.relations[model.relation].has_snapshots:
        # The first list holds ties that began at any time before it.
        rows = rows.agg(F.min("time").alias("listed")).crossJoin(rows).where("time > listed")
        rows = rows.drop("listed")
    if gaps := timeline.recordings[model.relation].long_gaps:
        # Such a tie may have begun before its terms are taken.
        cuts = [edge + 1 for gap in gaps for edge in gap]
        rows = rows.where(step_function("time", cuts, ["true", *["false", "true"] * len(gaps)]))
    period = timeline.periods.index_sql("time")
    is_observed = timeline.observed[model.relation].contains_sql(period)
    return rows.where(f"time >= {start}L AND time < {end}L AND {is_observed}")


def cases(
    events: DataFrame, people: DataFrame, model: Model, most: int, buckets: int, limits: Limits
) -> DataFrame:
    """At most so many of the events. One of `buckets` of the population gives each its controls."""
    drawn = with_draw(with_draw(events, people, "src"), people, "dst")
    ends = "src_draw, dst_draw"
    if model.is_undirected:
        ends = f"least({ends}), greatest({ends})"
    sample = drawn.withColumn("lot", F.expr(f"xxhash64({ends}, time)")).orderBy("lot").limit(most)
    sides = [("src", "dst"), ("dst", "src")][: 1 + model.is_undirected]
    structs = ", ".join(
        f"named_struct('node', {node}, 'receiver', {other}, 'draw', xxhash64(lot, {node}_draw))"
        for node, other in sides
    )
    sided = sample.selectExpr("time", f"inline(array({structs}))")
    senders = sided.join(people.selectExpr("key AS node", "spans", "partners"), "node")
    order = Window.partitionBy(F.expr("pmod(node, 1)")).orderBy("time", "draw")
    is_hub = f"partners > {limits.hub} OR spans > {limits.hub * _SPANS_PER_PARTNER}"
    return senders.withColumn("stratum", F.row_number().over(order) - 1).selectExpr(
        f"{model.index * 2**32}L + stratum AS event",
        f"{model.index} AS model",
        *("stratum", "node", "receiver", f"time - {model.lag}L AS time", "draw"),
        f"{model.relation} AS own",
        f"{buckets}L AS buckets",
        f"{buckets > 1} AND NOT ({is_hub}) AS has_circles",
    )


def contacts(cases: DataFrame, partners: DataFrame) -> DataFrame:
    """The partners of each case's sender, once for each relation."""
    spans = from_both_ends(partners, "relation", "since", "until")
    found = look_up(spans, cases.where("has_circles"), "node").where(LIVE)
    circle = f"IF(relation = own, {_OWN}, {_OTHER}) AS circle"
    return found.selectExpr("event", "time", "relation", "partner AS other", circle, "draw")


def go_betweens(contacts: DataFrame, people: DataFrame, limits: Limits) -> DataFrame:
    """Some of each case's contacts, among those whose own partners are few enough to list."""
    most = limits.hub // 5
    modest = people.where(f"partners <= {most} AND spans <= {most * _SPANS_PER_PARTNER}")
    lot = F.xxhash64("other_draw", "relation", "draw")
    rank = F.row_number().over(Window.partitionBy("event").orderBy(lot))
    ranked = with_draw(contacts, modest, "other").withColumn("rank", rank)
    return ranked.where(f"rank <= {limits.go_betweens}").drop("rank", "other_draw")


def circles(contacts: DataFrame, go_betweens: DataFrame, partners: DataFrame) -> DataFrame:
    """event, other, circle: those near the sender, some of them more than once."""
    spans = from_both_ends(partners, "relation", "since", "until")
    through = go_betweens.selectExpr("event", "time", "relation", "other AS node")
    further = look_up(spans, through, ["node", "relation"]).where(LIVE)
    further = further.selectExpr("event", "partner AS other", f"{_TWO_STEPS} AS circle")
    return union([contacts.select("event", "other", "circle"), further])


def from_population(
    cases: DataFrame, people: DataFrame, buckets: Mapping[int, int], blocks: Blocks | None
) -> DataFrame:
    """event, other, circle: the people in each case's bucket. `buckets` is by model.

    With `blocks`, those who have no partner around that time are left out already.
    """
    found = []
    for count in set(buckets.values()):
        own = cases.where(f"buckets = {count}").selectExpr(
            "event", "time", f"pmod(draw, {count}) AS bucket"
        )
        placed = people.selectExpr("key AS other", "blocks", f"pmod(draw, {count}) AS bucket")
        pairs = look_up(placed, own, "bucket")
        found.append(pairs.where(f"(blocks & {blocks.bit_sql('time')}) != 0") if blocks else pairs)
    return union(found).selectExpr("event", "other", f"{_REST} AS circle")


def choices(cases: DataFrame, offered: DataFrame, people: DataFrame, limits: Limits) -> DataFrame:
    """Each case's receiver and its controls, from the people `offered` in any circle."""
    receivers = cases.selectExpr("event", "receiver AS other", f"{_REST} AS circle")
    nearest = in_many_groups(union([offered, receivers]), "event", "other").agg(
        F.min("circle").alias("circle")
    )
    sizes = nearest.withColumn("size", F.count("*").over(Window.partitionBy("event", "circle")))
    rows = look_up(with_draw(sizes, people, "other"), cases, "event").where("other != node")
    quota = pick("circle", [float(limits.contacts)] * _REST + [0.0])
    chance = F.least(F.greatest(quota / F.col("size"), 1 / F.col("buckets")), F.lit(1.0))
    is_drawn = f"circle = {_REST} OR pmod(xxhash64(draw, other_draw), {2**30}) < chance * {2**30}"
    kept = rows.withColumn("chance", chance).where(f"other = receiver OR {is_drawn}")
    return kept.selectExpr(
        *("model", "stratum", "node", "other", "CAST(NULL AS LONG) AS community", "time"),
        *("other = receiver AS is_case", "0 - ln(chance) AS offset"),
    )
