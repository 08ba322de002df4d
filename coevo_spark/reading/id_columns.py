"""The sources' columns of ids. The engine finds their unusual cells, and the driver reads those."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.reading.cells import as_text
from coevo_spark.reading.decoding import naming_source
from coevo_spark.reading.formats.names import ID_KEYS
from coevo_spark.reading.ids import FORMATTED, UNUSUAL, Cells, cell_texts, ids_of, without_case
from coevo_spark.reading.sources import Opened
from coevo_spark.store.workspace import Workspace

_SPELLINGS = "id_column int, cell string, node string, caseless string"


@dataclass(frozen=True)
class IdColumn:
    index: int
    """Its source's, among the study's."""
    source: Opened
    key: str

    @property
    def cell(self) -> Column:
        return self.source.text(self.key)

    @property
    def kind(self) -> str:
        return self.source.types[self.key]

    @property
    def is_float(self) -> bool:
        return self.kind in ("float", "double")

    def distinct(self) -> DataFrame:
        """Each `cell` once."""
        values = in_many_groups(self.source.frame.select(self.key), self.key).count()
        return values.select(self.cell.alias("cell"))

    def with_keys(self, frame: DataFrame, keys: DataFrame) -> DataFrame:
        """`keys` has the `key` of each `cell`. Integers are matched as they are, not as text."""
        name, value, cell = f"{self.key}_id", self.cell, F.col("cell")
        if self.kind == "long":
            value, cell = F.col(self.key), F.expr("try_cast(cell AS LONG)")
            keys = keys.where(cell.cast("string") == F.col("cell"))
        keys = keys.select(F.col("key").alias(f"{self.key}_key"), cell.alias(name))
        return keys.join(frame.withColumn(name, value), name, "right")


def id_columns(sources: list[Opened]) -> list[IdColumn]:
    return [
        IdColumn(index, source, key)
        for index, source in enumerate(sources)
        for key in ID_KEYS
        if key in source.names
    ]


def ids_as_written(columns: list[IdColumn]) -> DataFrame:
    """node, bit: each cell with the sources that hold it, once for each type that it has."""
    by_type = defaultdict(list)
    for column in columns:
        own = f"{column.key} AS value", f"{source_bit(column.index)}L AS bit"
        by_type[column.kind].append(column.source.frame.selectExpr(*own))
    return union(
        in_many_groups(union(frames), "value")
        .agg(F.bit_or("bit").alias("bit"))
        .select(as_text(F.col("value"), kind).alias("node"), "bit")
        for kind, frames in by_type.items()
    )


def source_bit(index: int) -> int:
    """Relations come first and have a bit each. Groups past the 62nd source share the last."""
    return 1 << min(index, 62)


def spellings(
    workspace: Workspace, columns: list[IdColumn], cells: DataFrame, ignore_case: bool
) -> DataFrame:
    """Adds `node` and `caseless` to `cells`, whose `id_column` is an index into `columns`."""
    cell, number = F.col("cell"), F.col("id_column")
    formatted = workspace.engine.collect(
        cells.where(cell.rlike(FORMATTED)).select(number).distinct()
    )
    whole = [row[0] for row in formatted]
    whole += [index for index, column in enumerate(columns) if column.is_float]
    is_unusual = cell.rlike(UNUSUAL) | number.isin(-1, *whole)
    workspace.write_scratch(
        "sources/unusual", cells.where(is_unusual), "id_column int, cell string"
    )
    unusual = workspace.read_scratch_on_driver("sources/unusual").drop_null()
    read = workspace.write_scratch("sources/spelled", _read(unusual, columns), _SPELLINGS)
    plain = cells.where(~is_unusual).withColumns(
        {"node": cell, "caseless": F.lit(None).cast("string")}
    )
    spelled = union([read, plain])
    return spelled.withColumn("node", caseless()) if ignore_case else spelled


def caseless() -> Column:
    """Ids that the driver has not seen are ASCII, on whose lower case all engines agree."""
    return F.coalesce("caseless", F.lower("node"))


def _read(unusual: pa.Table, columns: list[IdColumn]) -> pa.Table:
    unusual = unusual.sort_by("id_column")
    cells = []
    for number, column in enumerate(columns):
        texts = unusual["cell"].filter(pc.equal(unusual["id_column"], number)).combine_chunks()
        source = column.source
        if column.is_float:  # only frames and tables bring floats this far
            with naming_source(source.label):
                texts = cell_texts(texts.cast(pa.type_for_alias(column.kind)))
        error = partial(source.error, column.key)
        cells.append(Cells(texts, error, source.semicolons, source.several_files))
    ids = ids_of(cells)
    return unusual.append_column("node", pa.chunked_array(ids)).append_column(
        "caseless", pa.chunked_array(map(without_case, ids))
    )
