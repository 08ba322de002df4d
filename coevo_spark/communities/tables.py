"""The tables that describe the community sets: members, communities, sets and sizes."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import digest, union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.sets import Sets
from coevo_spark.store.schemas import (
    COMMUNITY_KEYS,
    SET,
    SET_KEYS,
    SIZE_GROUP_KEYS,
    Table,
    arrow_schema,
)
from coevo_spark.store.workspace import Rows, Workspace
from coevo_spark.timeline.steps import step_function

TABLES = (
    Table(
        "sets",
        SET_KEYS,
        "communities long, nodes long, coverage double, largest long, modularity double, "
        "reason string, stability double, same_as_basis string, same_as_method string, "
        "resolution double",
        is_summary=True,
    ),
    Table(
        "communities",
        COMMUNITY_KEYS,
        "size long, size_group string, label string, stability double",
    ),
    Table("members", f"{COMMUNITY_KEYS}, node string", ""),
    Table("sizes", SIZE_GROUP_KEYS, "communities long, share double", is_summary=True),
)
_STABILITY = f"{COMMUNITY_KEYS}, stability double"


@dataclass(frozen=True)
class Found:
    basis: str
    method: str
    members: DataFrame
    """community, node, label"""
    file: str
    """The scratch file that holds them."""
    reason_if_empty: str
    graph_nodes: int = 0
    modularity: float | None = None
    resolution: float | None = None
    stability: np.ndarray | None = None
    """By community."""
    mean_stability: float | None = None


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
    sizes = members.groupBy(*SET, "community", "label").agg(F.count("*").alias("size"))
    stability = workspace.write_scratch("stability", _stabilities(sets), _STABILITY)
    communities = stability.join(sizes, [*SET, "community"], "right").withColumn(
        "size_group", F.expr(step_function("size", size_groups[1:], labels))
    )
    # Communities are numbered by their members alone, so equal sets have equal digests.
    by_set = members.groupBy(*SET).agg(F.count_distinct("node"), digest("community", "node"))
    _, totals, groups = in_parallel(
        lambda: workspace.write_table("members", members),
        lambda: {row[:2]: row[2:] for row in workspace.engine.collect(by_set)},
        lambda: workspace.engine.collect(
            workspace.write_table("communities", communities)
            .groupBy(*SET, "size_group")
            .agg(F.count("*").alias("communities"), F.max("size").alias("largest"))
        ),
    )
    set_rows: Rows = []
    size_rows: Rows = []
    first_with: dict[str, tuple[str, str]] = {}
    for found in sets:
        name = found.basis, found.method
        own = [row.asDict() for row in groups if row[:2] == name]
        total = sum(row["communities"] for row in own)
        nodes, members_digest = totals.get(name, (0, None))
        first = first_with.setdefault(members_digest, name) if total else name
        size_rows += [row | {"share": row["communities"] / total} for row in own]
        set_rows.append(
            {
                "basis": found.basis,
                "method": found.method,
                "communities": total,
                "nodes": nodes,
                "coverage": nodes / found.graph_nodes if found.graph_nodes else None,
                "largest": max((row["largest"] for row in own), default=None),
                "modularity": found.modularity,
                "resolution": found.resolution,
                "reason": None if total else found.reason_if_empty,
                "stability": found.mean_stability,
            }
            | ({} if first == name else {"same_as_basis": first[0], "same_as_method": first[1]})
        )
    workspace.write_table("sets", set_rows)
    workspace.write_table("sizes", size_rows)
    filled = [row for row in set_rows if row["communities"]]
    names = [(row["basis"], row["method"]) for row in filled]
    digests = [totals[name][1] for name in names]
    return Sets(names, [row["communities"] for row in filled], digests, size_groups)


def _stabilities(sets: list[Found]) -> pa.Table:
    schema = arrow_schema(_STABILITY)
    parts = [schema.empty_table()]
    for found in sets:
        if (values := found.stability) is not None:
            names = (pa.repeat(name, len(values)) for name in (found.basis, found.method))
            parts.append(pa.table([*names, np.arange(len(values)), values], schema=schema))
    return pa.concat_tables(parts)
