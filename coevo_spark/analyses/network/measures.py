"""Connectivity with all nodes as one community, and the nodes that networks share."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import ends, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.packed import Packed
from coevo_spark.model.levels import connectivity_sql, every_period, null_outside
from coevo_spark.model.timeline import Timeline

# A node's periods are bits, so that its many links shrink to a row for every 62 periods.
_WORD = 62
PRESENCE = "relation int, key int, word int, bits long"


def activity_marks(links: DataFrame) -> DataFrame:
    """key, word, bits: for each end of a link, the bit of its period."""
    marks = links.selectExpr("*", f"CAST(period div {_WORD} AS INT) AS word")
    return ends(marks, "word", f"shiftleft(1L, period % {_WORD}) AS bits")


def state_marks(spells: DataFrame) -> DataFrame:
    """key, word, bits: for each end of a spell, a bit for each period that it lasts through."""
    spans = spells.selectExpr("src", "dst", "greatest(since, 0) since", "until")
    words = f"explode(sequence(since div {_WORD}, (until - 1) div {_WORD})) AS word"
    low, high = (f"CAST({edge} - word * {_WORD} AS INT)" for edge in ("since", "until"))
    bits = f"shiftleft(1L, least({high}, {_WORD})) - shiftleft(1L, greatest({low}, 0))"
    return ends(spans.where("since < until").selectExpr("*", words), "word", f"{bits} AS bits")


def words_for(periods: int) -> int:
    return -(-periods // _WORD)


def presence(marks: DataFrame, periods: int) -> DataFrame:
    """key, word, bits: the periods in which each node has a link."""
    packed = Packed(key=0, word=words_for(periods))
    keyed = marks.selectExpr(f"{packed.number} AS key_word", "bits")
    found = in_many_groups(keyed, "key_word").agg(F.bit_or("bits").alias("bits"))
    return found.selectExpr(*packed.unpacked("key_word"), "bits")


def network(
    timeline: Timeline, relation: int, links: DataFrame, present: DataFrame, nodes: int
) -> DataFrame:
    """One relation's rows of `network`, from its links by period and its `presence`."""
    info, periods = timeline.relations[relation], len(timeline.periods)
    by_bit = (f"sum(shiftright(bits, {bit}) & 1)" for bit in range(min(_WORD, periods)))
    active = (
        present.groupBy("word")
        .agg(F.expr(f"array({', '.join(by_bit)}) AS counts"))
        .selectExpr("word", "posexplode(counts) AS (bit, active_nodes)")
        .selectExpr(f"word * {_WORD} + bit AS period", "active_nodes")
    )
    sums = links.groupBy("period").agg(F.sum("links").alias("links"))
    parts = [(sums.withColumn("id", F.lit(0)), {"links": "links"})]
    rows = (
        every_period(periods, info, sums.sparkSession.range(1), parts)
        .join(active, "period", "left")
        .selectExpr("period", "links", "coalesce(active_nodes, 0) AS active_nodes")
        .selectExpr(
            "*",
            f"{connectivity_sql(info, 'links', f'{nodes}L')} AS connectivity",
            f"{connectivity_sql(info, 'links', 'active_nodes')} AS active_connectivity",
        )
        .withColumn("relation", F.lit(info.name))
    )
    measures = ("links", "connectivity", "active_nodes", "active_connectivity")
    return null_outside(timeline.observed[relation], rows, *measures)


def nodes_by_sets(node_sets: Sequence[DataFrame]) -> DataFrame:
    """sets, count: the nodes that are in just the sets whose bits are on. Each set has `key`."""
    marked = union(
        nodes.selectExpr("key", f"{1 << bit}L AS sets") for bit, nodes in enumerate(node_sets)
    )
    return marked.groupBy("key").agg(F.expr("bit_or(sets) AS sets")).groupBy("sets").count()
