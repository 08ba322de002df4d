"""The tables that describe the community sets: members, communities, sets and sizes."""

from dataclasses import dataclass
from itertools import zip_longest

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.sets import Sets
from coevo_spark.store.schemas import COMMUNITY_KEYS, SET, SET_KEYS, SIZE_GROUP_KEYS, Table
from coevo_spark.store.workspace import Rows, Workspace
from coevo_spark.timeline.steps import step_function

TABLES = (
    Table(
        "sets",
        SET_KEYS,
        "communities long, nodes long, coverage double, largest long, modularity double, "
        "reason string",
        is_summary=True,
    ),
    Table("communities", COMMUNITY_KEYS, "size long, size_group string, label string"),
    Table("members", f"{COMMUNITY_KEYS}, node string", ""),
    Table("sizes", SIZE_GROUP_KEYS, "communities long, share double", is_summary=True),
)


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


def write_tables(workspace: Workspace, sets: list[Found], size_groups: list[int]) -> Sets:
    if not sets:
        return Sets([], [])
    members = union(
        found.members.withColumns({"basis": F.lit(found.basis), "method": F.lit(found.method)})
        for found in sets
    )
    labels = [f"'{name}'" for name in size_group_names(size_groups)]
    communities = (
        members.groupBy(*SET, "community", "label")
        .agg(F.count("*").alias("size"))
        .withColumn("size_group", F.expr(step_function("size", size_groups[1:], labels)))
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
    set_rows: Rows = []
    size_rows: Rows = []
    for found in sets:
        own = [
            row.asDict() for row in groups if (row.basis, row.method) == (found.basis, found.method)
        ]
        total, count = (
            sum(row["communities"] for row in own),
            covered.get((found.basis, found.method), 0),
        )
        size_rows += [row | {"share": row["communities"] / total} for row in own]
        set_rows.append(
            {
                "basis": found.basis,
                "method": found.method,
                "communities": total,
                "nodes": count,
                "coverage": count / found.graph_nodes if found.graph_nodes else None,
                "largest": max((row["largest"] for row in own), default=None),
                "modularity": found.modularity,
                "reason": None if total else found.reason_if_empty,
            }
        )
    workspace.write_table("sets", set_rows)
    workspace.write_table("sizes", size_rows)
    filled = [row for row in set_rows if row["communities"]]
    names = [(row["basis"], row["method"]) for row in filled]
    return Sets(names, [row["communities"] for row in filled])
