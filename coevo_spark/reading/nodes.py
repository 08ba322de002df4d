"""Node ids: their text, and the small integers, or keys, that stand for them from here on."""

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from coevo_spark.engine.embedded import pool_bytes
from coevo_spark.engine.frames import count_if, digest, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.cells import as_text, text_or_null
from coevo_spark.reading.sources import Opened
from coevo_spark.store.workspace import Workspace
from coevo_spark.study.limits import MAX_NODES

ID_KEYS = ("src", "dst", "node")

# What is left of an id that a spreadsheet or a float has rounded, or failed to compute.
_DAMAGED = "^(?:-?[0-9](?:[.,][0-9]+)?E[+][0-9]+|#(?:N/A|REF!|VALUE!|NAME[?]|NUM!|DIV/0!)|#{4,})$"
# R writes 100000 as 1e+05.
_ROUND = "^[1-9]e[+](?:0[5-9]|1[0-4])$"
_THOUSANDS = ",'\u00a0\u202f\u2019"
_SUSPECT = (
    f"{_DAMAGED}|{_ROUND}|^-?[0-9]+[.]0+$|^[0-9]{{1,3}}(?:[.{_THOUSANDS}][0-9]{{3}})+$"
    "|^-?[0-9][.][0-9]+e[+][0-9]+$"
)

_BUCKETS = 256
_BYTES_PER_NODE = 40

Ids = dict[str, Column]


def settle_ids(workspace: Workspace, sources: list[Opened]) -> list[Ids]:
    """Each source's ids as text, for `with_keys`. Keeps the file `nodes`."""
    ids = [{key: _text(it, key) for key in ID_KEYS if key in it.names} for it in sources]
    if (found := _keep_nodes(workspace, "nodes", sources, ids)).suspect:
        ids = [
            {key: _inspected(source, key, text) for key, text in texts.items()}
            for source, texts in zip(sources, ids, strict=True)
        ]
        found = _keep_nodes(workspace, "nodes-mended", sources, ids)
    _refuse_too_many(workspace, found.nodes, found.bytes or 0)
    if found.tidied:
        return ids
    # Each cell is its id as it stands, or no id at all, so the rows need no trimming.
    return [{key: _cell(it, key) for key in texts} for it, texts in zip(sources, ids, strict=True)]


def all_nodes(read: Workspace) -> DataFrame:
    """key, node: every id that the sources hold."""
    return read.read_scratch(read.facts["nodes"]["file"]).select("key", "node")


def with_keys(frame: DataFrame, ids: Ids, nodes: DataFrame) -> DataFrame:
    """Adds each id's key as `NAME_key`, which is null where the cell is empty."""
    for name, text in ids.items():
        keys = nodes.toDF(f"{name}_key", f"{name}_id")
        frame = keys.join(frame.withColumn(f"{name}_id", text), f"{name}_id", "right")
    return frame


def _keep_nodes(workspace: Workspace, file: str, sources: list[Opened], ids: list[Ids]) -> Row:
    # Cells are made distinct first, which leaves few to trim.
    names = union(
        in_many_groups(source.frame.select(key), key)
        .count()
        .select(text.alias("node"), (text != _cell(source, key)).cast("int").alias("tidied"))
        for source, texts in zip(sources, ids, strict=True)
        for key, text in texts.items()
    )
    distinct = names.groupBy("node").agg(F.max("tidied").alias("tidied"))
    # Counting within buckets needs no global sort, and leaves few gaps. Engines look such keys up
    # in an array, not in a hash table.
    bucket = F.pmod(F.xxhash64("node"), F.lit(_BUCKETS)).cast("int")
    rank = F.row_number().over(Window.partitionBy("bucket").orderBy("node")) - 1
    keyed = distinct.withColumn("bucket", bucket).withColumn(
        "key", rank * _BUCKETS + F.col("bucket")
    )
    schema = "key int, node string, tidied int"
    nodes = workspace.write_scratch(file, keyed.where("node IS NOT NULL"), schema)
    found = workspace.engine.collect(
        nodes.agg(
            F.count("*").alias("nodes"),
            F.sum(F.octet_length("node")).alias("bytes"),
            F.max("tidied").alias("tidied"),
            F.max(F.col("node").rlike(_SUSPECT)).alias("suspect"),
            digest("key", "node").alias("digest"),
        )
    )[0]
    workspace.facts["nodes"] = {"file": file, "digest": found.digest}
    return found


def _refuse_too_many(workspace: Workspace, nodes: int, text_bytes: int) -> None:
    if nodes > MAX_NODES:
        raise CoevoError(f"The sources hold {nodes:,} ids; the limit is {MAX_NODES:,}.")
    # The embedded engine holds all ids in memory, once for each end.
    needed = 2 * (text_bytes + nodes * _BYTES_PER_NODE)
    if workspace.engine.is_embedded and needed > pool_bytes():
        raise CoevoError(
            f"The sources hold {nodes:,} ids, which need {needed / 2**30:.2f} GB of memory; the "
            f"embedded engine may use {pool_bytes() / 2**30:.2f} GB. Drop the rows that you do not "
            "need from the files, use a machine with more memory, or run with --master."
        )


def _cell(source: Opened, key: str) -> Column:
    return as_text(F.col(key), source.types[key])


def _text(source: Opened, key: str) -> Column:
    text = _cell(source, key)
    return text_or_null(text) if source.types[key] == "string" else text


def _id_formats(source: Opened) -> dict[str, str]:
    """Whole numbers as pandas and spreadsheets write them: all of a column, and what to remove."""
    marks = f"[{_THOUSANDS}{'.' * source.semicolons}]"
    # pandas adds .0 only in those files that have an empty cell in the column.
    return {
        f"^-?[0-9]{{1,15}}(?:[.]0+){'?' * source.several_files}$": "[.]0+$",
        f"^[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{3}})*$|^0$": marks,
    }


def _inspected(source: Opened, key: str, text: Column) -> Column:
    in_digits = F.when(text.rlike(_ROUND), text).cast("double").cast("long").cast("string")
    text, dresses = F.coalesce(in_digits, text), _id_formats(source)
    damaged = F.regexp_replace(text, "^(-?[0-9][.][0-9]+)e[+]", "$1E+").rlike(_DAMAGED)
    damages, *exceptions = source.aggregate(
        count_if(damaged), *(count_if(~text.rlike(pattern)) for pattern in dresses)
    )
    if damages:
        raise source.error(
            key,
            f"has {damages:,} ids that a spreadsheet or a floating-point type has damaged "
            f"({examples(source.examples(text, damaged))}). They cannot be told apart any more: "
            "export the column again, as text.",
        )
    for dress, others in zip(dresses.values(), exceptions, strict=True):
        if not others:
            return F.regexp_replace(text, dress, "")
    return text
