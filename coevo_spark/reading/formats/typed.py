"""Parquet, Arrow and pandas columns, brought to the few types that every engine reads alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import ID_KEYS, Wanted, positions
from coevo_spark.reading.ids import cell_texts, flattened, from_pandas
from coevo_spark.study import Source

SPARK_TYPES = {
    pa.string(): "string",
    pa.int32(): "int",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.bool_(): "boolean",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp_ntz",
    pa.timestamp("us", "UTC"): "timestamp",
}
_LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)
_PLAIN_IDS = (pa.string(), pa.int32(), pa.int64())
_BATCH_ROWS = 1 << 18


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    parquet = open_parquet(file)
    names = _names(parquet, wanted)
    # Spark's old timestamp type holds instants, though Arrow gives it no zone.
    instants = {column.name for column in parquet.schema if column.physical_type == "INT96"}
    for batch in parquet.iter_batches(_BATCH_ROWS, columns=list(set(names.values()))):
        columns = {key: batch.column(name) for key, name in names.items()}
        for key in (key for key, name in names.items() if name in instants):
            columns[key] = columns[key].cast(pa.timestamp("us", "UTC"))
        yield common_table(columns)


def column_names(file: File, source: Source) -> list[str]:
    return list(open_parquet(file).schema_arrow.names)


def open_parquet(file: File) -> pq.ParquetFile:
    return pq.ParquetFile(file.open_seekable(), coerce_int96_timestamp_unit="us")


def plain_columns(file: File, wanted: Wanted, int96: bool) -> dict[str, tuple[str, str]] | None:
    """The wanted columns' names and Spark types, if the engine can read them as they are."""
    parquet = open_parquet(file)
    if parquet.num_row_groups:  # Apache Spark comes without Brotli, and without split streams
        group = parquet.metadata.row_group(0)
        chunks = map(group.column, range(group.num_columns))
        used = {way for chunk in chunks for way in (chunk.compression, *chunk.encodings)}
        if used & {"BROTLI", "BYTE_STREAM_SPLIT"}:
            return None
    physical = {column.name: column.physical_type for column in parquet.schema}
    columns = {}
    for key, name in _names(parquet, wanted).items():
        kind = parquet.schema_arrow.field(name).type
        if physical.get(name) == "INT96":
            kind = pa.timestamp("us", "UTC") if int96 else None
        elif kind == pa.large_string():
            kind = pa.string()
        # Engines take names without regard to case, and do not agree on odd characters.
        is_clear = name.isidentifier() and [*map(str.lower, physical)].count(name.lower()) == 1
        if kind not in (_PLAIN_IDS if key in ID_KEYS else SPARK_TYPES) or not is_clear:
            return None
        columns[key] = (name, SPARK_TYPES[kind])
    return columns


def decode_pandas(frame: Any, wanted: Wanted) -> Iterator[pa.Table]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    places = positions([str(name) for name in frame.columns], wanted)
    table = common_table({key: frame.iloc[:, index] for key, index in places.items()})
    for start in range(0, len(table), _BATCH_ROWS):
        yield table.slice(start, _BATCH_ROWS)


def _names(parquet: pq.ParquetFile, wanted: Wanted) -> dict[str, str]:
    names = parquet.schema_arrow.names
    return {key: names[index] for key, index in positions(names, wanted).items()}


def common_table(columns: dict[str, Any]) -> pa.Table:
    """From Arrow or pandas columns. Where `dst` holds lists, each of their ids gets a row."""
    rows = None
    if "dst" in columns:
        columns["dst"], rows = _flattened(columns["dst"])
    for key, column in columns.items():
        if key in ID_KEYS and not _holds_integers(column):
            column = cell_texts(column)
        else:
            column = _common(column if isinstance(column, pa.Array) else from_pandas(column))
        columns[key] = column if rows is None or key == "dst" else column.take(rows)
    return pa.table(columns)


def _holds_integers(column: Any) -> bool:
    is_arrow = isinstance(column, pa.Array)
    return bool(pa.types.is_integer(column.type) if is_arrow else column.dtype.kind in "iu")


def _flattened(column: Any) -> tuple[Any, Any]:
    """The ids and the row of each, or the column and None if it holds no lists."""
    if isinstance(column, _LISTS):
        # A missing list keeps its row, which is then a bad one.
        ids, missing = column.flatten(), pc.indices_nonzero(column.is_null()).cast(pa.int64())
        owners = np.repeat(np.arange(len(column)), pc.list_value_length(column).fill_null(0))
        return pa.concat_arrays([ids, pa.nulls(len(missing), ids.type)]), np.append(owners, missing)
    if not isinstance(column, pa.Array) and column.dtype.kind == "O":
        ids, rows = flattened(column.tolist())
        if rows is not None:
            return type(column)(ids, dtype=object, name=column.name), pa.array(rows, pa.int64())
    return column, None


def _common(column: Any) -> Any:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _common(column.cast(kind.value_type))
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    if pa.types.is_date(kind):
        return column.cast(pa.date32(), safe=False)
    if pa.types.is_duration(kind):
        micros = column.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return pc.divide(micros.cast(pa.float64(), safe=False), 1e6)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return column.cast(pa.int64())
    if kind in SPARK_TYPES:
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        raise CoevoError(f"a column of the type {kind} holds no ids, times or numbers.") from None
