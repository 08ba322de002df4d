"""Who is in which community, in the forms that make joins with the links cheap."""

from dataclasses import dataclass

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import ends, look_up
from coevo_spark.engine.hints import in_many_groups

MEMBER_NODES = "key int, node string, circle int, communities int, mask long, ids array<int>"


def member_nodes(members: DataFrame, nodes: DataFrame) -> DataFrame:
    """The rows of a `Membership`, from `members` (id, node) and `nodes` (key, node)."""
    by_node = members.groupBy("node").agg(
        F.sort_array(F.collect_list("id")).alias("ids"),
        F.count("*").alias("communities"),
        F.expr("bit_or(shiftleft(1L, id % 64)) AS mask"),
    )
    alike = Window.partitionBy(F.expr("array_join(CAST(ids AS ARRAY<STRING>), ',')"))
    return look_up(nodes, by_node, "node").withColumn("circle", F.min("key").over(alike))


@dataclass(frozen=True)
class Membership:
    nodes: DataFrame
    """key, node, circle, communities, mask, ids: one row for each node that is a member.

    A circle is the nodes that have all their communities in common. `communities` counts these,
    and `mask` has a bit for each, so two nodes whose masks share none share no community.
    """

    def likely_internal(self, changes: DataFrame) -> DataFrame:
        """src, dst, period, links: the sums of all pairs that share a community, and some more."""
        for end in ("src", "dst"):
            changes = look_up(changes, self.nodes.selectExpr(f"key {end}", f"mask {end}_mask"), end)
        likely = changes.where("src_mask & dst_mask != 0")
        return in_many_groups(likely, "src", "dst", "period").agg(F.sum("links").alias("links"))

    def shared(self, pairs: DataFrame) -> DataFrame:
        """src, dst, src_id, dst_id, id: the communities that each of the pairs has in common."""
        pairs = pairs.select("src", "dst").distinct()
        for end in ("src", "dst"):
            nodes = self.nodes.selectExpr(f"key {end}", f"node {end}_id", f"communities {end}_in")
            pairs = look_up(pairs, nodes, end)
        # A hub can be in thousands of communities, so a pair looks among those of its other end.
        pairs = pairs.selectExpr(
            "*", "if(src_in <= dst_in, src, dst) near", "if(src_in <= dst_in, dst, src) far"
        )
        members = self.nodes.selectExpr("key", "explode(ids) AS id")
        candidates = look_up(pairs, members.toDF("near", "id"), "near")
        return look_up(candidates, members.toDF("far", "id"), ["id", "far"])

    def ends_by_circle(self, changes: DataFrame) -> DataFrame:
        """circle, period, links: each link counts once for each end that it has in the circle."""
        circles = self.nodes.select("key", "circle")
        by_circle = look_up(ends(changes, "period", "links"), circles, "key")
        return in_many_groups(by_circle, "circle", "period").agg(F.sum("links").alias("links"))

    def for_each_community(self, by_circle: DataFrame) -> DataFrame:
        """The rows once for each `id` of their circle."""
        ids = self.nodes.where("key = circle").selectExpr("circle", "explode(ids) AS id")
        return look_up(by_circle, ids, "circle")
