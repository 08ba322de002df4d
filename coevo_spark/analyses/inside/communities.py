"""The fixed communities and the dated ones, each in the form that the measures take."""

from dataclasses import dataclass

from pyspark.sql import DataFrame

from coevo_spark.communities.detect import FoundCommunities
from coevo_spark.communities.tables import size_group
from coevo_spark.communities.tracking.stage import DatedCommunities
from coevo_spark.engine.frames import look_up, union
from coevo_spark.model.membership import (
    MEMBER_NODES,
    STAYS,
    DatedMembership,
    Membership,
    member_nodes,
)
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace

_SIZES = ("id", "basis", "method", "community", "size", "size_group")


@dataclass(frozen=True)
class Communities:
    sets: Sets
    members: Membership
    sizes: DataFrame
    """id, basis, method, community, size, size_group; if dated, for each period of its life."""


def fixed_communities(
    workspace: Workspace, rows: KeptRows, found: FoundCommunities
) -> Communities | None:
    if not found.sets.names:
        return None
    nodes = member_nodes(found.members(), rows.nodes())
    members = Membership(workspace.write_scratch("members", nodes, MEMBER_NODES))
    return Communities(found.sets, members, found.communities().select(*_SIZES))


def dated_communities(
    workspace: Workspace, rows: KeptRows, found: FoundCommunities, dated: DatedCommunities
) -> Communities | None:
    if not found.sets.names:
        return None
    nodes = member_nodes(found.members().select("id", "node").distinct(), rows.nodes())
    members = DatedMembership(
        workspace.write_scratch("dated-members", nodes, MEMBER_NODES),
        workspace.write_scratch("stays", look_up(found.members(), rows.nodes(), "node"), STAYS),
    )
    periods = union(
        dated.community_steps(one).selectExpr(
            *("basis", "method", "community", "size"),
            f"explode(sequence(period, period + {one.step_length - 1})) AS period",
        )
        for one in dated.sets
        if one.communities
    )
    sizes = found.sets.with_id(periods).withColumn("size_group", size_group(found.sets.size_groups))
    return Communities(found.sets, members, sizes.select(*_SIZES, "period"))
