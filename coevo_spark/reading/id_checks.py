"""Stops where the sources seem to name the same people in different ways."""

from collections.abc import Mapping
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import count_if, ends, look_up, union
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.cells import trimmed
from coevo_spark.reading.formats.names import FILE
from coevo_spark.reading.id_columns import caseless, id_columns, source_bit
from coevo_spark.reading.ids import PADDED, refuse_lost_zeros
from coevo_spark.reading.nodes import Nodes, held_by, neighbour_masks
from coevo_spark.reading.rows import BAD, FILTERED
from coevo_spark.reading.sources import Opened
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study

# Of a source's ids. Fewer may well be different people.
_MOST_CASE_TWINS = 0.001


def used_ids(
    engine: Engine, study: Study, nodes: Nodes, partly_used: Mapping[str, DataFrame]
) -> Nodes:
    """As if there were no filtered or bad rows. `partly_used` has the sources with such rows."""
    names = list(study.sources)
    if not partly_used:
        return nodes
    keys, stale = [], 0
    for name, rows in partly_used.items():
        bit = source_bit(names.index(name))
        used = rows.where(f"status NOT IN ({FILTERED}, {BAD})")
        used = ends(used) if name in study.relations else used.select("key")
        keys.append(used.distinct().selectExpr("key", f"{bit}L AS bit"))
        stale |= bit
    bits = union(keys).groupBy("key").agg(F.bit_or("bit").alias("bits"))
    sources = F.expr(f"(sources & ({~stale}L)) | coalesce(bits, 0L)")
    table = bits.join(nodes.table, "key", "right").withColumn("sources", sources)
    if len(names) == 1:
        return replace(nodes, table=table)
    masks = engine.collect(table.agg(neighbour_masks(len(names))))[0][0]
    return replace(nodes, table=table, neighbours=[mask or 0 for mask in masks])


def case_notices(engine: Engine, study: Study, used: Nodes) -> list[str]:
    """Counts the ids that ignoring case would merge, and stops if they are many."""
    table = used.table.where("sources != 0").withColumn("caseless", caseless())
    twins = table.groupBy("caseless").agg(F.min("node").alias("first"), F.max("node").alias("last"))
    twins = twins.where("first != last")
    if not engine.collect(twins.limit(1)):
        return []
    names, merged = list(study.sources), look_up(table, twins, "caseless")
    counts = [count_if(held_by(index)).alias(f"_{index}") for index in range(len(names))]
    totals, found = (engine.collect(frame.agg(*counts))[0] for frame in (table, merged))
    for index, name in enumerate(names):
        if found[index] > _MOST_CASE_TWINS * totals[index]:
            sample = merged.where(held_by(index)).select("first", "last").distinct()
            pairs = engine.collect(sample.orderBy("first").limit(3))
            shown = "; ".join(f"{examples([one])} and {examples([other])}" for one, other in pairs)
            raise CoevoError(
                f"{name}: {found[index]:,} of its {totals[index]:,} ids differ from another id "
                f'only in case ({shown}). At the top of the study, set id_case = "ignore" if they '
                'are the same nodes, or id_case = "keep" if they are not.'
            )
    return [
        f"In {name}, {count:,} of {total:,} ids differ from another id only in case. They are "
        'kept apart; id_case = "ignore" would merge them.'
        for name, count, total in zip(names, found, totals, strict=True)
        if count
    ]


def separate_relations(engine: Engine, study: Study, used: Nodes) -> list[str]:
    """The relations that have nodes and share none. Stops unless the study allows them."""
    names = list(study.sources)
    filled = [index for index in range(len(study.relations)) if used.neighbours[index]]
    separate = []
    for index, name in enumerate(names):
        others = [other for other in filled if other != index]
        shared = used.neighbours[index] & sum(map(source_bit, others))
        if shared or not others or not used.neighbours[index]:
            continue
        if not study.separate_nodes:
            samples = (
                f"  {names[shown]} has {examples(_sample(engine, used, shown))}"
                for shown in (index, *others)
            )
            raise CoevoError(
                f"{name} shares no node with any {'other ' * (name in study.relations)}relation:\n"
                + "\n".join(samples)
                + "\nCheck that the keys name the right columns, and that all sources use the same "
                "ids. If the nodes do differ, set separate_nodes = true at the top of the study."
            )
        separate += [name] * (name in study.relations)
    return separate


def attribute_notices(engine: Engine, study: Study, used: Nodes) -> list[str]:
    """Counts the people who have no row of attributes, and stops if that is all of them."""
    last = len(study.sources) - 1
    linked = used.table.where(f"(sources & {source_bit(len(study.relations)) - 1}L) != 0")
    people, known = engine.collect(linked.agg(F.count("*"), count_if(held_by(last))))[0]
    if people and not known:
        own, other = (examples(_sample(engine, used, index)) or "none" for index in (last, 0))
        raise CoevoError(
            f"attributes shares no id with the logs: it has {own}, and "
            f"{next(iter(study.relations))} has {other}. Check node and where, and that all "
            "sources use the same ids."
        )
    notice = (
        f"{people - known:,} of the {people:,} people in the logs have no row in attributes, so "
        "their values are missing."
    )
    return [notice] * (known < people)


def check_leading_zeros(workspace: Workspace, sources: list[Opened], nodes: Nodes) -> None:
    node = F.col("node")
    bare = nodes.table.where(node.rlike(PADDED)).select(
        F.regexp_extract(node, "^0+([0-9]+)$", 1).alias("node")
    )
    if not workspace.engine.collect(look_up(nodes.table, bare, "node").limit(1)):
        return
    columns = id_columns(sources)
    digits = union(
        column.source.frame.select(
            (F.col(FILE).cast("long") * len(columns) + number).alias("column"),
            F.regexp_replace(trimmed(column.cell), "[.]0+$", "").alias("node"),
        ).distinct()
        for number, column in enumerate(columns)
    )
    file = "sources/digits"
    workspace.write_scratch(file, digits.where(node.rlike("^[0-9]+$")), "column long, node string")

    def describe(number: int) -> str:
        index, position = divmod(number, len(columns))
        source, key = columns[position].source, columns[position].key
        place = source.files[index] if source.several_files else source.label
        return f"the column {source.names[key]!r} of {place}"

    found = workspace.read_scratch_on_driver(file).sort_by("column").to_pandas()
    refuse_lost_zeros(found, describe)


def _sample(engine: Engine, used: Nodes, index: int) -> list[str]:
    nodes = used.table.where(held_by(index)).select("node")
    return [row.node for row in engine.collect(nodes.orderBy("node").limit(3))]
