"""What the rest of the package needs from a session, whichever kind it is."""

import logging
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from pyspark.sql import DataFrame, Row, SparkSession

from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import stop_if_interrupted
from coevo_spark.store.locations import Location

log = logging.getLogger(__name__)

current_stage: ContextVar[str] = ContextVar("stage", default="checking the folder")


class Engine(ABC):
    """One subclass for each kind of session. The defaults are those of Apache Spark."""

    name: str
    """As run.json records it."""
    title: str
    """As a message starts a sentence with it."""
    has_catalog = True
    reads_int96 = True
    """Whether it takes the old timestamps of Parquet for instants."""
    max_series_rows: int | None = None
    shows_file_of_row = True
    _frames_at_once: int | None = None

    def __init__(self) -> None:
        # On one machine, queries share its memory, and more at once gain nothing.
        self._queries_at_once = 3 if self.shares_our_disk else 8
        self._slots = threading.BoundedSemaphore(self._queries_at_once)
        self._fitting, self._most_rows = threading.Lock(), -1

    @property
    @abstractmethod
    def spark(self) -> SparkSession: ...

    @property
    def shares_our_disk(self) -> bool:
        return False

    def for_one_run(self) -> AbstractContextManager["Engine"]:
        """An engine for a run that needs none of this session's frames or tables."""
        return nullcontext(self)

    def describe(self) -> dict[str, str]:
        return {"name": self.name, "version": self.spark.version}

    def memory_for_ids(self) -> int | None:
        """The bytes that all distinct ids must fit in. None where they may spill to disk."""
        return None

    def setting(self, key: str) -> str | None:
        try:
            return self.spark.conf.get(key, None)
        except Exception:  # serverless sessions refuse to show most keys
            return None

    def is_in_utc(self) -> bool:
        return self.setting("spark.sql.session.timeZone") in ("UTC", "Etc/UTC")

    def locate(self, place: Any) -> Location:
        """The driver reaches a store with the session's own endpoint and credentials."""
        return Location.of(place, self.setting)

    def path(self, place: Location, as_glob: bool = False) -> str:
        """The engine's name for a place. Brackets and stars in it stay plain characters."""
        if place.uri or place.is_shared:
            path = place.uri or re.sub("^/dbfs/", "dbfs:/", place.path)
        else:
            path = f"file://{place.path}"
        return re.sub(r"([\[\]{}*?\\])", r"\\\1", path) if as_glob else path

    def read(self, source: Location | Sequence[Location], schema: Any) -> DataFrame:
        """Parquet, with its schema declared: that saves a job, and holds for an empty folder."""
        places = [source] if isinstance(source, Location) else source
        paths = [self.path(place, as_glob=True) for place in places]
        return self.spark.read.schema(schema).parquet(*paths)

    def write(
        self,
        frame: DataFrame,
        target: Location,
        partition_by: str | None = None,
        working: bool = False,
    ) -> None:
        """Add Parquet files to the folder.

        `working` files are soon gone, so encoding them does not pay.
        """
        writer = frame.write.mode("append").options(**self._parquet_options(working))
        if partition_by:
            writer = writer.partitionBy(partition_by)
        with self.query(f"write {target.name}"):
            writer.parquet(self.path(target))
        target.make_folder()  # Sail writes nothing at all for no rows

    def collect(self, frame: DataFrame) -> list[Row]:
        """For small summaries only."""
        # Asking a Connect frame for its columns takes a call to the server.
        columns = frame.columns[:4] if log.isEnabledFor(logging.DEBUG) else ()
        with self.query(f"collect {', '.join(columns)[:60]}"):
            return frame.collect()

    def expect(self, relations: int, tracks: bool) -> None:  # noqa: B027
        """Call before the first query, with what the study has."""

    def holding(self, rows: int) -> AbstractContextManager[None]:
        """Around queries that each join with so many rows, however their input is sliced."""
        return nullcontext()

    def fit_to(self, rows: int) -> None:
        """Divide the work to come by the count of rows in the largest table so far."""
        with self._fitting:
            if rows > self._most_rows:
                self._most_rows = rows
                self._divide_work(rows)

    def _divide_work(self, rows: int) -> None:  # noqa: B027
        """A session that is not ours is left as it is."""

    def slices(self, frame: DataFrame, column: str, rows: int = 0) -> tuple[DataFrame, ...]:
        """The frame in parts that are computed one after another, to bound the memory.

        Slice the input of a large aggregation or sort by `column`, which must be one of its keys.
        Give `rows` where the work may hold more than the largest table does.
        """
        return (frame,)

    def unions(self, frames: Iterable[DataFrame]) -> tuple[DataFrame, ...]:
        """The frames as one, or as a few that are computed one after another."""
        frames = list(frames)
        step = self._frames_at_once or len(frames) or 1
        return tuple(union(frames[first : first + step]) for first in range(0, len(frames), step))

    @contextmanager
    def query(self, purpose: str) -> Iterator[None]:
        """Around each action: it waits its turn, gets its stage's name, and is logged."""
        with self._slots, self.named_after_stage():
            stop_if_interrupted()
            started = time.perf_counter()
            yield
            log.debug("%s: %s, %.2f s", current_stage.get(), purpose, time.perf_counter() - started)

    def named_after_stage(self) -> AbstractContextManager[None]:
        """Names the jobs that are started inside, where the engine has a UI."""
        return nullcontext()

    def _parquet_options(self, working: bool) -> dict[str, str]:
        if working:
            return {"compression": "none", "parquet.enable.dictionary": "false"}
        # Only columns with few values are worth a dictionary.
        return {"compression": "snappy", "parquet.dictionary.page.size": "4096"}
