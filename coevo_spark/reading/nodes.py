"""Node ids, and the small integers, or keys, that stand for them from here on."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import digest, look_up, pick, union
from coevo_spark.errors import CoevoError
from coevo_spark.reading.id_columns import (
    IdColumn,
    id_columns,
    ids_as_written,
    source_bit,
    spellings,
)
from coevo_spark.reading.ids import PADDED, UNUSUAL
from coevo_spark.reading.lists import MAY_BE_LIST, refuse_lists
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.totals import MAY_BE_LABEL
from coevo_spark.store.workspace import Workspace
from coevo_spark.study.limits import MAX_NODES

_BUCKETS = 256
_BYTES_PER_NODE = 40
_SCHEMA = "key int, node string, caseless string, sources long"


@dataclass(frozen=True)
class Nodes:
    """The ids of all sources, and what their text gives cause to check."""

    table: DataFrame
    """key, node, caseless (null if that is lower(node)), and sources (a mask of `source_bit`)."""
    keys: list[tuple[IdColumn, DataFrame]]
    """For each column of ids: key, cell."""
    digest: str
    neighbours: list[int]
    """For each source, the mask of all sources that hold one of its ids."""
    has_case: bool
    has_padding: bool
    has_labels: bool
    """Whether an id could be the label of a summary line."""

    def with_keys(self, frame: DataFrame, source: int) -> DataFrame:
        """Adds each id's key as `NAME_key`, which is null where the cell is empty."""
        for column, keys in self.keys:
            if column.index == source:
                frame = column.with_keys(frame, keys)
        return frame


def assign_keys(workspace: Workspace, sources: list[Opened], ignore_case: bool) -> Nodes:
    """Writes the working file `nodes`. Where each cell is its own id, that takes one pass."""
    columns = id_columns(sources)
    table, found = _keep_nodes(workspace, ids_as_written(columns), len(sources))
    needs_spellings = (
        found.is_unusual
        or (ignore_case and found.has_case)
        or any(column.is_float for column in columns)
    )
    if needs_spellings or found.has_lists:
        numbered = (
            column.distinct().withColumn("id_column", F.lit(number))
            for number, column in enumerate(columns)
        )
        cells = workspace.write_scratch(
            "sources/cells", union(numbered), "id_column int, cell string"
        )
        refuse_lists(columns, cells)
    if needs_spellings:
        spelled = spellings(workspace, columns, cells, ignore_case)
        bits = pick("id_column", [source_bit(column.index) for column in columns]).cast("long")
        workspace.place("nodes").delete()
        table, found = _keep_nodes(workspace, spelled.withColumn("bit", bits), len(sources))
        # One cell can be two ids in two columns.
        keyed = look_up(spelled, all_nodes(workspace), "node")
        keyed = workspace.write_scratch(
            "sources/keys", keyed, "id_column int, key int, cell string"
        )
        keys = [keyed.where(f"id_column = {number}") for number in range(len(columns))]
    else:
        keys = [table.withColumnRenamed("node", "cell")] * len(columns)
    _refuse_too_many(workspace, found.nodes, found.bytes or 0)
    return Nodes(
        table,
        list(zip(columns, keys, strict=True)),
        found.digest,
        [mask or 0 for mask in found.neighbours],
        *map(bool, (found.has_case, found.has_padding, found.has_labels)),
    )


def all_nodes(read: Workspace) -> DataFrame:
    """key, node: every id that the sources hold."""
    return read.read_scratch("nodes").select("key", "node")


def held_by(index: int) -> Column:
    """Whether the source with this index holds a row of `Nodes.table`."""
    return F.expr(f"(sources & {source_bit(index)}L) != 0")


def neighbour_masks(sources: int) -> Column:
    """The aggregate that gives `Nodes.neighbours`."""
    masks = (F.bit_or(F.when(held_by(index), F.col("sources"))) for index in range(sources))
    return F.array(*masks).alias("neighbours")


def _keep_nodes(workspace: Workspace, names: DataFrame, sources: int) -> tuple[DataFrame, Row]:
    caseless = F.max("caseless") if "caseless" in names.columns else F.lit(None)
    distinct = names.groupBy("node").agg(
        F.bit_or("bit").alias("sources"), caseless.alias("caseless")
    )
    # Counting within buckets needs no global sort, and leaves few gaps. Engines look such keys up
    # in an array, not in a hash table.
    bucket = F.pmod(F.xxhash64("node"), F.lit(_BUCKETS)).cast("int")
    rank = F.row_number().over(Window.partitionBy("bucket").orderBy("node")) - 1
    keyed = distinct.withColumn("bucket", bucket).withColumn(
        "key", rank * _BUCKETS + F.col("bucket")
    )
    table = workspace.write_scratch("nodes", keyed.where("node IS NOT NULL"), _SCHEMA)
    patterns = {
        "is_unusual": UNUSUAL,
        "has_lists": MAY_BE_LIST,
        "has_case": "[A-Z]|[^ -~]",
        "has_padding": PADDED,
        "has_labels": MAY_BE_LABEL,
    }
    # Most ids are plain numbers, which one search clears of all the patterns.
    others = table.where(~F.col("node").rlike("^[1-9][0-9]*$")).agg(
        *(F.max(F.col("node").rlike(pattern)).alias(name) for name, pattern in patterns.items())
    )
    totals = table.agg(
        F.count("*").alias("nodes"),
        F.sum(F.octet_length("node")).alias("bytes"),
        digest("key", "node").alias("digest"),
        neighbour_masks(sources),
    )
    return table, workspace.engine.collect(totals.crossJoin(others))[0]


def _refuse_too_many(workspace: Workspace, nodes: int, text_bytes: int) -> None:
    if nodes > MAX_NODES:
        raise CoevoError(f"The sources hold {nodes:,} ids; the limit is {MAX_NODES:,}.")
    # The embedded engine holds all ids in memory, once for each end.
    needed = 2 * (text_bytes + nodes * _BYTES_PER_NODE)
    memory = workspace.engine.memory_for_ids()
    if memory is not None and needed > memory:
        raise CoevoError(
            f"The sources hold {nodes:,} ids, which need {needed / 2**30:.2f} GB of memory; the "
            f"embedded engine may use {memory / 2**30:.2f} GB. Drop the rows that you do not "
            "need from the files, use a machine with more memory, or run with --master."
        )
