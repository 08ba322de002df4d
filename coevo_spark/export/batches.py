"""A stored table in batches, so that its size does not matter."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.store.finished import StoredRun
from coevo_spark.store.parquet import data_files
from coevo_spark.store.schemas import arrow_schema

BATCH_ROWS = 1 << 17
MOST_SORTED = 1 << 20  # all that a spreadsheet can hold


class TableBatches:
    """A table that is small enough comes sorted, so that equal runs give equal files."""

    def __init__(self, stored: StoredRun, name: str) -> None:
        self._folder = stored.folder_of(name)
        self._files = sorted(data_files(self._folder), key=lambda file: _period_of(file) or 0)
        self.schema = arrow_schema(stored.info["tables"][name])
        self.rows = sum(self._count(file) for file in self._files)

    def __iter__(self) -> Iterator[pa.Table]:
        if self.rows > MOST_SORTED:
            yield from self._as_stored()
            return
        whole = pa.concat_tables([self.schema.empty_table(), *self._as_stored()])
        whole = whole.combine_chunks().sort_by([(name, "ascending") for name in self.schema.names])
        for start in range(0, self.rows, BATCH_ROWS):
            yield whole.slice(start, BATCH_ROWS)

    def _as_stored(self) -> Iterator[pa.Table]:
        for file in self._files:
            with self._open(file) as content:
                for batch in content.iter_batches(BATCH_ROWS):
                    table = pa.Table.from_batches([batch])
                    if (period := _period_of(file)) is not None:
                        table = table.append_column("period", pa.repeat(period, len(table)))
                    yield table.select(self.schema.names).cast(self.schema)

    def _count(self, file: str) -> int:
        with self._open(file) as content:
            return int(content.metadata.num_rows)

    def _open(self, file: str) -> pq.ParquetFile:
        return pq.ParquetFile((self._folder / file).path, filesystem=self._folder.filesystem)


def _period_of(file: str) -> int | None:
    """A partitioned table has this column in the names of its folders alone."""
    found = re.match("period=(-?[0-9]+)/", file)
    return int(found[1]) if found else None
