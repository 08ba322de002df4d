"""Who is in which community, in the forms that make joins with the links cheap."""

from dataclasses import dataclass
from typing import ClassVar

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import ends, look_up
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.relations import RelationInfo

MEMBER_NODES = "key int, node string, circle int, communities int, mask long, ids array<int>"
MASK = "bit_or(shiftleft(1L, id % 64)) AS mask"


def member_nodes(members: DataFrame, nodes: DataFrame) -> DataFrame:
    """The rows of a `Membership`, from `members` (id, node) and `nodes` (key, node)."""
    by_node = members.groupBy("node").agg(
        F.sort_array(F.collect_list("id")).alias("ids"),
        F.count("*").alias("communities"),
        F.expr(MASK),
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

    is_dated: ClassVar[bool] = False

    def slices(
        self, engine: Engine, links: DataFrame, by: str
    ) -> list[tuple["Membership", DataFrame]]:
        """Links with a `period` in slices, each with the members that it may meet."""
        return [(self, part) for part in engine.slices(links, by)]

    def likely_internal(self, changes: DataFrame) -> DataFrame:
        """src, dst, period, links: the sums of all pairs that share a community, and some more."""
        for end in ("src", "dst"):
            changes = look_up(changes, self.nodes.selectExpr(f"key {end}", f"mask {end}_mask"), end)
        likely = changes.where("src_mask & dst_mask != 0")
        return in_many_groups(likely, "src", "dst", "period").agg(F.sum("links").alias("links"))

    def shared(self, pairs: DataFrame) -> DataFrame:
        """src, dst, src_id, dst_id, id: the communities that each of the pairs has in common."""
        members = self.nodes.selectExpr("key", "explode(ids) AS id")
        candidates = look_up(self._by_nearer_end(pairs), members.toDF("near", "id"), "near")
        return look_up(candidates, members.toDF("far", "id"), ["id", "far"])

    def ends_by_circle(self, changes: DataFrame, relation: RelationInfo) -> DataFrame:
        """circle, period, links: each link counts once for each end that it has in the circle."""
        circles = self.nodes.select("key", "circle")
        by_circle = look_up(ends(changes, "period", "links"), circles, "key")
        return in_many_groups(by_circle, "circle", "period").agg(F.sum("links").alias("links"))

    def for_each_community(self, by_circle: DataFrame) -> DataFrame:
        """The rows once for each `id` of their circle."""
        ids = self.nodes.where("key = circle").selectExpr("circle", "explode(ids) AS id")
        return look_up(by_circle, ids, "circle")

    def while_members(self, rows: DataFrame, relation: RelationInfo) -> DataFrame:
        """Links or changes that were joined with their communities, as far as they count there.

        It adds `is_carried`, for a change that is only a member's coming or going with a live tie.
        """
        return rows.withColumn("is_carried", F.lit(False))

    def _by_nearer_end(self, pairs: DataFrame) -> DataFrame:
        pairs = pairs.select("src", "dst").distinct()
        for end in ("src", "dst"):
            nodes = self.nodes.selectExpr(f"key {end}", f"node {end}_id", f"communities {end}_in")
            pairs = look_up(pairs, nodes, end)
        # A hub can be in thousands of communities, so a pair looks among those of its other end.
        return pairs.selectExpr(
            "*", "if(src_in <= dst_in, src, dst) near", "if(src_in <= dst_in, dst, src) far"
        )
