"""Parquet as the driver reads and writes it, for what is small."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import arrow_schema


def data_files(folder: Location) -> list[str]:
    """The folder's Parquet files, without the markers and checksums that engines leave."""
    names = folder.files()
    dead = uncommitted(folder, names)
    return [
        name
        for name in names
        if name.endswith(".parquet")
        and not any(part[0] in "._" for part in name.split("/"))
        and name not in dead
    ]


def uncommitted(folder: Location, names: Iterable[str]) -> set[str]:
    """Those of a folder's files that Databricks' markers say are no data.

    It leaves the files of failed tasks and overwritten tables in place. A write marks its start
    with `_started_ID`, and lists what it added and removed in `_committed_ID`.
    """
    by_folder = defaultdict(list)
    for name in names:
        inner, base = posixpath.split(name)
        by_folder[inner].append(base)
    return {
        posixpath.join(inner, base)
        for inner, bases in by_folder.items()
        for base in _uncommitted_in(folder / inner, bases)
    }


def _uncommitted_in(folder: Location, names: list[str]) -> set[str]:
    markers = [name for name in names if name.startswith(("_committed_", "_started_"))]
    added, removed = set(), set()
    for marker in (name for name in markers if name.startswith("_committed_")):
        try:
            lists = json.loads((folder / marker).read_bytes())
            added.update(lists.get("added", ()))
            removed.update(lists.get("removed", ()))
        except (ValueError, AttributeError, TypeError):
            raise CoevoError(
                f"{folder / marker} should list the folder's live files, but cannot be read. "
                "Copy the folder again once it is completely written."
            ) from None
    writes = {marker.rpartition("_")[2] for marker in markers}
    # VACUUM deletes the markers of old writes, whose files stay live.
    is_vacuumed = any(write.startswith("vacuum") for write in writes)
    for name in names if markers else ():
        write = re.search("-tid-([0-9]+)", name)
        if write and name not in added and (write[1] in writes or not is_vacuumed):
            removed.add(name)
    return removed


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
