"""Parquet as the driver reads and writes it, for what is small."""

import json
import posixpath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import arrow_schema


def data_files(folder: Location) -> list[str]:
    """The folder's Parquet files, without the markers and checksums that engines leave."""
    names = folder.files()
    # Databricks leaves the files of failed tasks in place, and lists the good ones in a marker.
    markers = [
        folder / name for name in names if posixpath.basename(name).startswith("_committed_")
    ]
    committed = {name for it in markers for name in json.loads(it.read_bytes()).get("added", ())}
    return [
        name
        for name in names
        if name.endswith(".parquet")
        and not any(part[0] in "._" for part in name.split("/"))
        and not (markers and "-tid-" in name and posixpath.basename(name) not in committed)
    ]


def read(
    folder: Location, schema: str, columns: list[str] | None = None, where: Any = None
) -> pa.Table:
    """`where` is a pyarrow expression, which is applied while reading."""
    import pyarrow.dataset as ds

    files = [(folder / name).path for name in data_files(folder)]
    dataset = ds.dataset(
        files,
        arrow_schema(schema),
        "parquet",
        folder.filesystem,
        ds.HivePartitioning(pa.schema({"period": pa.int32()})),
        partition_base_dir=folder.path,
    )
    return dataset.to_table(columns, where)


def write(table: pa.Table, folder: Location) -> None:
    folder.make_folder()
    file = folder / "part-0.parquet"
    pq.write_table(table, file.path, filesystem=file.filesystem, row_group_size=1 << 18)
