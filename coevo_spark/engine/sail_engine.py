"""The embedded engine, Sail. It has no shuffle on disk, so it works in slices."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from pyspark.sql import DataFrame, SparkSession

from coevo_spark.engine import embedded
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.machine import spare_memory
from coevo_spark.engine.sail_server import ServerProcess
from coevo_spark.store.locations import Location
from coevo_spark.study.limits import MAX_EMBEDDED_SERIES_ROWS

_ROWS_PER_SLICE, _USUAL_SLICES = 7_000_000, 5
_BYTES_PER_ROW = 400  # of three queries at once
_FEW_HELD_ROWS = 3_000_000
_FEW_RELATIONS = 8  # more make thousands of small queries, whose buffers add up


class SailEngine(Engine):
    """Its session starts at its first use."""

    name = "sail"
    title = "The embedded engine"
    has_catalog = False
    reads_int96 = False
    max_series_rows = MAX_EMBEDDED_SERIES_ROWS
    shows_file_of_row = False
    # It runs all branches of a union at the same time, each with its own buffers.
    _frames_at_once = 3
    _slices = 1

    @property
    def spark(self) -> SparkSession:
        return embedded.session()

    @property
    def shares_our_disk(self) -> bool:
        return True

    @contextmanager
    def for_one_run(self) -> Iterator[Engine]:
        """Sail keeps about 18 KB for each SQL expression that it has parsed, until its process
        ends. So a run in a long-lived process gets a server that ends with it."""
        engine = _PassingEngine()
        try:
            yield engine
        except Exception:
            if engine.server:
                engine.server.require_alive()
            raise
        finally:
            engine.stop()

    def describe(self) -> dict[str, str]:
        return {"name": self.name, "version": version("pysail")}

    def memory_for_ids(self) -> int:
        return embedded.pool_bytes()

    def locate(self, place: Any) -> Location:
        return Location.of(place)

    def path(self, place: Location, as_glob: bool = False) -> str:
        return quote(place.uri or f"file://{place.path}", safe="/:@")

    def expect(self, relations: int, tracks: bool) -> None:
        # Tracking works beside the engine, and needs the memory that this has freed.
        if tracks or relations > _FEW_RELATIONS:
            spare_memory()

    @contextmanager
    def holding(self, rows: int) -> Iterator[None]:
        """Each query has its own copy of the rows, so with many they run one at a time."""
        with ExitStack() as taken:
            if rows > _FEW_HELD_ROWS:
                for _ in range(self._queries_at_once - 1):
                    taken.enter_context(self._slots)
            yield

    def _divide_work(self, rows: int) -> None:
        # Each slice scans the input again, so there are few unless memory asks for more.
        self._slices = max(1, _slices_for_memory(rows), min(rows // _ROWS_PER_SLICE, _USUAL_SLICES))

    def slices(self, frame: DataFrame, column: str, rows: int = 0) -> tuple[DataFrame, ...]:
        count = max(self._slices, _slices_for_memory(rows))
        if count == 1:
            return (frame,)
        return tuple(frame.where(f"pmod({column}, {count}) = {index}") for index in range(count))

    def _parquet_options(self, working: bool) -> dict[str, str]:
        # Each row group spans nearly all values, so its least and greatest would spare no reading.
        options = {"statistics_enabled": "none"}
        if not working:
            return options | {"compression": "snappy", "dictionary_page_size_limit": "4096"}
        return options | {
            "compression": "none",
            "dictionary_enabled": "false",
            "max_row_group_size": "262144",
        }


class _PassingEngine(SailEngine):
    def __init__(self) -> None:
        super().__init__()
        self.server: ServerProcess | None = None
        self._spark: Any = None
        self._starting, self._is_stopped = threading.Lock(), False

    @property
    def spark(self) -> SparkSession:
        embedded.refuse_fork()
        with self._starting:
            if self._is_stopped:
                raise KeyboardInterrupt  # for the threads that an interrupted run left behind
            if not self._spark:
                server = ServerProcess(embedded.pool_bytes())
                self.server, self._spark = server, embedded.connect(server)
            return self._spark

    def stop(self) -> None:
        with self._starting:
            self._is_stopped = True
            if self.server:
                self.server.stop()
                self._spark.client.close()


def _slices_for_memory(rows: int) -> int:
    return math.ceil(rows * _BYTES_PER_ROW / embedded.pool_bytes())
