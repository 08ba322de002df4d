"""The fixed communities and the dated ones, each in the form that the measures take."""

from dataclasses import dataclass

from pyspark.sql import DataFrame

from coevo_spark.communities.detect import FoundCommunities
from coevo_spark.communities.tables import size_group
from coevo_spark.communities.tracking.stage import DatedCommunities
from coevo_spark.engine.frames import look_up, union
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.dated_membership import (
    STAYING_NODES,
    STAYS,
    Blocks,
    DatedMembership,
    staying_nodes,
)
from coevo_spark.model.links import Links
from coevo_spark.model.membership import (
    MEMBER_NODES,
    Membership,
    member_nodes,
)
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace

_SIZES = ("id", "basis", "method", "community", "size", "size_group")


@dataclass(frozen=True)
class Communities:
    sets: Sets
    members: dict[int, Membership]
    """By relation."""
    sizes: DataFrame
    """id, basis, method, community, size, size_group; if dated, for each period of its life."""


def fixed_communities(
    workspace: Workspace, links: Links, found: FoundCommunities
) -> Communities | None:
    if not found.sets.names:
        return None
    nodes = member_nodes(found.members(), links.rows.nodes())
    members = Membership(workspace.write_scratch("members", nodes, MEMBER_NODES))
    return Communities(
        found.sets,
        dict.fromkeys(range(len(links.timeline.names)), members),
        found.communities().select(*_SIZES),
    )


def dated_communities(
    workspace: Workspace, links: Links, found: FoundCommunities, dated: DatedCommunities
) -> Communities | None:
    if not found.sets.names:
        return None
    filled, timeline = [one for one in dated.sets if one.communities], links.timeline
    stays = look_up(found.members(), links.rows.nodes(), "node")

    def membership(blocks: Blocks) -> DatedMembership:
        cut = workspace.write_scratch(f"stays{blocks.count}", blocks.stays(stays), STAYS)
        nodes = workspace.write_scratch(f"staying{blocks.count}", staying_nodes(cut), STAYING_NODES)
        return DatedMembership(nodes, cut.drop("node"), blocks)

    count, step = len(timeline.periods), max(one.step_length for one in filled)
    blocks = [Blocks.of(count, count if info.is_state else step) for info in timeline.relations]
    distinct = {one.blocks: one for one in map_in_parallel(membership, set(blocks))}
    members: dict[int, Membership] = dict(enumerate(distinct[own] for own in blocks))
    periods = union(
        dated.community_steps(one).selectExpr(
            *("basis", "method", "community", "size"),
            f"explode(sequence(period, period + {one.step_length - 1})) AS period",
        )
        for one in filled
    )
    sizes = found.sets.with_id(periods).withColumn("size_group", size_group(found.sets.size_groups))
    return Communities(found.sets, members, sizes.select(*_SIZES, "period"))
