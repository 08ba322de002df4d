"""The tables that describe the community sets: members, communities, sets and sizes."""

from dataclasses import dataclass
from itertools import zip_longest

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.store.schemas import SET
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Communities
from coevo_spark.timeline.steps import step_function


@dataclass(frozen=True)
class Found:
    basis: str
    method: str
    members: DataFrame
    """community, node, label"""
    reason_if_empty: str
    graph_nodes: int = 0
    modularity: float | None = None


def size_group_names(bounds: list[int]) -> list[str]:
    return [
        f"{low}+" if above is None else str(low) if above == low + 1 else f"{low}-{above - 1}"
        for low, above in zip_longest(bounds, bounds[1:])
    ]


def store_tables(workspace: Workspace, sets: list[Found], settings: Communities) -> None:
    """The fact `sets` lists basis, method and count of communities for each set that has any."""
    if not sets:
        for name in ("members", "communities", "sets", "sizes"):
            workspace.write_table(name, [])
        workspace.facts["sets"] = []
        return
    members = union(
        it.members.withColumns({"basis": F.lit(it.basis), "method": F.lit(it.method)})
        for it in sets
    )
    names = [f"'{name}'" for name in size_group_names(settings.size_groups)]
    communities = (
        members.groupBy(*SET, "community", "label")
        .agg(F.count("*").alias("size"))
        .withColumn("size_group", F.expr(step_function("size", settings.size_groups[1:], names)))
    )
    _, nodes, groups = in_parallel(
        lambda: workspace.write_table("members", members),
        lambda: workspace.engine.collect(members.groupBy(*SET).agg(F.count_distinct("node"))),
        lambda: workspace.engine.collect(
            workspace.write_table("communities", communities)
            .groupBy(*SET, "size_group")
            .agg(F.count("*").alias("communities"), F.max("size").alias("largest"))
        ),
    )
    covered = {(basis, method): count for basis, method, count in nodes}
    set_rows, size_rows = [], []
    for it in sets:
        own = [row.asDict() for row in groups if (row.basis, row.method) == (it.basis, it.method)]
        total, count = sum(row["communities"] for row in own), covered.get((it.basis, it.method), 0)
        size_rows += [row | {"share": row["communities"] / total} for row in own]
        set_rows.append(
            {
                "basis": it.basis,
                "method": it.method,
                "communities": total,
                "nodes": count,
                "coverage": count / it.graph_nodes if it.graph_nodes else None,
                "largest": max((row["largest"] for row in own), default=None),
                "modularity": it.modularity,
                "reason": None if total else it.reason_if_empty,
            }
        )
    workspace.write_table("sets", set_rows)
    workspace.write_table("sizes", size_rows)
    workspace.facts["sets"] = [
        [row[key] for key in (*SET, "communities")] for row in set_rows if row["communities"]
    ]
