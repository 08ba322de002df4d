"""Feather, which is Arrow's own file format."""

from collections.abc import Iterator

import pyarrow as pa

from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import Wanted, positions
from coevo_spark.reading.formats.typed import common_table
from coevo_spark.study import Source


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    reader = pa.ipc.open_file(file.open_seekable())
    places = positions(reader.schema.names, wanted)
    for batch in map(reader.get_batch, range(reader.num_record_batches)):
        yield common_table({key: batch.column(index) for key, index in places.items()})


def column_names(file: File, source: Source) -> list[str]:
    return list(pa.ipc.open_file(file.open_seekable()).schema.names)
