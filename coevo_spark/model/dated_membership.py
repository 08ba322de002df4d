"""Who is in which community and when, for sets whose members come and go."""

import math
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import ends, look_up, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.membership import MASK, Membership
from coevo_spark.model.relations import RelationInfo

STAYS = "key long, id int, since int, until int, node string"
STAYING_NODES = "key long, node string, communities int, mask long"
_MOST_BLOCKS = 32
_ENDS = ("src", "dst")


@dataclass(frozen=True)
class Blocks:
    """Runs of periods, in each of which a node has a key of its own.

    A link then meets only the stays of its own block, and not all that its ends ever had. A
    state's changes last, so for it there is one block.
    """

    length: int
    count: int

    @classmethod
    def of(cls, periods: int, step_length: int) -> "Blocks":
        length = step_length * math.ceil(periods / (step_length * _MOST_BLOCKS))
        return cls(length, math.ceil(periods / length))

    def stays(self, stays: DataFrame) -> DataFrame:
        """key, node, id, since, until: cut where blocks meet."""
        if self.count == 1:
            return stays
        blocks = f"explode(sequence(since div {self.length}, (until - 1) div {self.length}))"
        return stays.selectExpr("*", f"{blocks} AS block").selectExpr(
            *("node", "id", f"key * {self.count}L + block AS key"),
            f"greatest(since, block * {self.length}) AS since",
            f"least(until, (block + 1) * {self.length}) AS until",
        )

    def keyed(self, links: DataFrame) -> DataFrame:
        """With the keys that src and dst have in the block of `period`."""
        block = f"period div {self.length}" if self.count > 1 else "0"
        return links.withColumns({end: F.expr(f"{end} * {self.count}L + {block}") for end in _ENDS})

    def unkeyed(self, links: DataFrame) -> DataFrame:
        return links.withColumns({end: F.expr(f"{end} div {self.count}") for end in _ENDS})


def staying_nodes(stays: DataFrame) -> DataFrame:
    """The `nodes` of a `DatedMembership`, from key, node and id."""
    return in_many_groups(stays, "key").agg(
        F.max("node").alias("node"), F.count("*").alias("communities"), F.expr(MASK)
    )


@dataclass(frozen=True)
class DatedMembership(Membership):
    """`nodes` knows only in which communities a key ever is, and has no circles.

    So whatever is found for a pair or a node also gets the `since` and `until` of each stay.
    """

    stays: DataFrame
    """key, id, since, until: a member in the periods since to until - 1."""
    blocks: Blocks

    is_dated = True

    def slices(
        self, engine: Engine, links: DataFrame, by: str
    ) -> list[tuple[Membership, DataFrame]]:
        """Where there are blocks enough, they divide the members too."""
        parts = engine.slices(links, f"period div {self.blocks.length}")
        if not 1 < len(parts) <= self.blocks.count:
            return super().slices(engine, links, by)
        block = f"key % {self.blocks.count}"
        nodes, stays = (engine.slices(rows, block) for rows in (self.nodes, self.stays))
        return [
            (replace(self, nodes=own_nodes, stays=own_stays), part)
            for own_nodes, own_stays, part in zip(nodes, stays, parts, strict=True)
        ]

    def likely_internal(self, changes: DataFrame) -> DataFrame:
        return self.blocks.unkeyed(super().likely_internal(self.blocks.keyed(changes)))

    def shared(self, pairs: DataFrame) -> DataFrame:
        near = self.stays.toDF("near", "id", "near_since", "near_until")
        far = self.stays.toDF("far", "id", "far_since", "far_until")
        pairs = self._by_nearer_end(self.blocks.keyed(pairs))
        both = look_up(look_up(pairs, near, "near"), far, ["id", "far"])
        return (
            self.blocks.unkeyed(both)
            .selectExpr(
                "*",
                "greatest(near_since, far_since) AS since",
                "least(near_until, far_until) AS until",
            )
            .where("since < until")
        )

    def ends_by_circle(self, changes: DataFrame, relation: RelationInfo) -> DataFrame:
        """Hardly any two nodes have the same stays, so the circles here are the communities."""
        both_ends = ends(self.blocks.keyed(changes), "period", "links")
        touching = self.while_members(look_up(both_ends, self.stays, "key"), relation)
        by_community = in_many_groups(
            touching.withColumnRenamed("id", "circle"), "circle", "period"
        )
        return by_community.agg(F.sum("links").alias("links"))

    def for_each_community(self, by_circle: DataFrame) -> DataFrame:
        return by_circle.withColumnRenamed("circle", "id")

    def while_members(self, rows: DataFrame, relation: RelationInfo) -> DataFrame:
        rows = rows.where("period < until").withColumn("is_carried", F.expr("period < since"))
        if not relation.is_state:
            return rows.where("NOT is_carried")
        # A state's earlier changes come in with the member, and all of them go out again.
        coming = rows.withColumn("period", F.greatest("period", "since"))
        going = rows.withColumns(
            {"is_carried": F.lit(True), "period": F.col("until"), "links": -F.col("links")}
        )
        return union([coming, going])
