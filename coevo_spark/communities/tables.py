"""The tables that describe the community sets: members, communities, sets and sizes."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import digest, union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.sets import Sets
from coevo_spark.store import parquet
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
        "resolution double, steps int",
        is_summary=True,
    ),
    Table(
        "communities",
        COMMUNITY_KEYS,
        "size long, size_group string, label string, stability double",
    ),
    Table("members", f"{COMMUNITY_KEYS}, node string, since int", "until int"),
    Table("sizes", SIZE_GROUP_KEYS, "communities long, share double", is_summary=True),
)
_KNOWN = f"{COMMUNITY_KEYS}, stability double, largest_size long, dated_label string"


@dataclass(frozen=True)
class Found:
    basis: str
    method: str
    members: DataFrame
    """community, node, label; in a dated set also since and until."""
    file: str
    """The scratch file that holds them."""
    reason_if_empty: str
    graph_nodes: int = 0
    modularity: float | None = None
    resolution: float | None = None
    stability: np.ndarray | None = None
    """By community."""
    mean_stability: float | None = None
    steps: int | None = None
    """Of a dated set, which also has the next two, by community."""
    largest_sizes: np.ndarray | None = None
    labels: pa.ChunkedArray | None = None


def size_group_names(bounds: list[int]) -> list[str]:
    return [
        f"{low}+" if above is None else str(low) if above == low + 1 else f"{low}-{above - 1}"
        for low, above in zip_longest(bounds, bounds[1:])
    ]


def size_group(bounds: list[int]) -> Column:
    """Of the column `size`. A given group that has shrunk below all bounds stays in the lowest."""
    return F.expr(
        step_function("size", bounds[1:], [f"'{name}'" for name in size_group_names(bounds)])
    )


def write_tables(
    workspace: Workspace, sets: list[Found], size_groups: list[int]
) -> tuple[Sets, Sets]:
    """Gives the fixed sets and the dated ones."""
    if not sets:
        return Sets([], []), Sets([], [])
    members = union(map(_member_rows, sets))
    sizes = members.groupBy(*SET, "community", "label").agg(F.count("*").alias("size"))
    known = workspace.write_scratch("known", _known_on_driver(sets), _KNOWN)
    communities = (
        known.join(sizes, [*SET, "community"], "right")
        .withColumn("size", F.coalesce("largest_size", "size"))
        .withColumn("label", F.coalesce("dated_label", "label"))
        .withColumn("size_group", size_group(size_groups))
    )
    # Communities are numbered by their members alone, so equal sets have equal digests.
    stays = (F.coalesce(edge, F.lit(-1)) for edge in ("since", "until"))
    by_set = members.groupBy(*SET).agg(
        F.count_distinct("node"), digest("community", "node", *stays)
    )
    totals, *_ = in_parallel(
        lambda: {row[:2]: row[2:] for row in workspace.engine.collect(by_set)},
        lambda: workspace.write_table("members", members),
        lambda: workspace.write_table("communities", communities),
    )
    groups = _by_size_group(workspace)
    set_rows: Rows = []
    size_rows: Rows = []
    first_with: dict[str, tuple[str, str]] = {}
    for found in sets:
        name = found.basis, found.method
        own = [row for row in groups if (row["basis"], row["method"]) == name]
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
                "steps": found.steps,
            }
            | ({} if first == name else {"same_as_basis": first[0], "same_as_method": first[1]})
        )
    workspace.write_table("sets", set_rows)
    workspace.write_table("sizes", size_rows)

    def filled(is_dated: bool) -> Sets:
        rows = [row for row in set_rows if row["communities"] and bool(row["steps"]) == is_dated]
        names = [(row["basis"], row["method"]) for row in rows]
        digests = [totals[name][1] for name in names]
        return Sets(names, [row["communities"] for row in rows], digests, size_groups)

    return filled(is_dated=False), filled(is_dated=True)


def _by_size_group(workspace: Workspace) -> Rows:
    """The count of communities, and the size of the largest."""
    keys = [*SET, "size_group"]
    folder, schema = workspace.table_folder("communities"), workspace.tables["communities"]
    by_group = parquet.read(folder, schema, [*keys, "size"]).group_by(keys)
    found = by_group.aggregate([("size", "count"), ("size", "max")]).to_pylist()
    return [row | {"communities": row["size_count"], "largest": row["size_max"]} for row in found]


def _member_rows(found: Found) -> DataFrame:
    columns = {"basis": F.lit(found.basis), "method": F.lit(found.method)}
    if found.steps is None:
        columns |= dict.fromkeys(("since", "until"), F.lit(None).cast("int"))
    return found.members.withColumns(columns)


def _known_on_driver(sets: list[Found]) -> pa.Table:
    """What the rows of members do not tell about each community."""
    schema = arrow_schema(_KNOWN)
    parts = [schema.empty_table()]
    for found in sets:
        known = (found.stability, found.largest_sizes, found.labels)
        count = max((len(values) for values in known if values is not None), default=0)
        names = (pa.repeat(name, count) for name in (found.basis, found.method))
        columns = (pa.nulls(count) if values is None else values for values in known)
        parts.append(pa.table([*names, np.arange(count), *columns], schema.names).cast(schema))
    return pa.concat_tables(parts)
