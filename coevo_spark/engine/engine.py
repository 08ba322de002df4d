"""What the rest of the package needs from a session, whichever engine is behind it."""

import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from pyspark.sql import DataFrame, Row, SparkSession

from coevo_spark.engine import apache, embedded
from coevo_spark.engine.threads import stop_if_interrupted
from coevo_spark.store.locations import Location

_stage: ContextVar[str] = ContextVar("stage", default="checking the folder")
_S3_OPTIONS = {
    "endpoint_override": "fs.s3a.endpoint",
    "region": "fs.s3a.endpoint.region",
    "access_key": "fs.s3a.access.key",
    "secret_key": "fs.s3a.secret.key",
    "session_token": "fs.s3a.session.token",
}
_ROWS_PER_PARTITION = 2_000_000
_ROWS_PER_SLICE, _USUAL_SLICES = 7_000_000, 5
_BYTES_PER_ROW = 400  # of three queries at once


class Engine:
    def __init__(self, spark: SparkSession | None, tunable: bool = False) -> None:
        """None stands for the embedded engine, which then starts at its first use.

        `tunable` says that the session is ours. A caller's settings are never changed.
        """
        self._spark = spark
        self.is_embedded = spark is None or embedded.is_embedded(spark)
        self.is_classic = spark is not None and not apache.is_connect(spark)
        self._tunable = tunable
        self._slices = 1
        # On one machine, queries share its memory, and more at once gain nothing.
        self._slots = threading.BoundedSemaphore(3 if self.shares_our_disk else 8)

    @property
    def spark(self) -> SparkSession:
        return self._spark or embedded.session()

    def describe(self) -> dict[str, str]:
        if self.is_embedded:
            return {"name": "sail", "version": version("pysail")}
        return {"name": "spark" if self.is_classic else "connect", "version": self.spark.version}

    def setting(self, key: str) -> str | None:
        try:
            return self.spark.conf.get(key, None)
        except Exception:  # serverless sessions refuse to show most keys
            return None

    def is_in_utc(self) -> bool:
        return self.setting("spark.sql.session.timeZone") in ("UTC", "Etc/UTC")

    @cached_property
    def shares_our_disk(self) -> bool:
        master = self.setting("spark.master") if self.is_classic else None
        return self.is_embedded or bool(re.fullmatch(r"local(\[.*\])?", master or ""))

    def locate(self, place: Any) -> Location:
        """The driver reaches S3 with the session's own endpoint and keys."""
        if not str(place).startswith("s3") or self.is_embedded:
            return Location.of(place)
        found = {name: self.setting(f"spark.hadoop.{key}") for name, key in _S3_OPTIONS.items()}
        return Location.of(place, {name: value for name, value in found.items() if value})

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
        # Only columns with few values are worth a dictionary.
        limit = "dictionary_page_size_limit" if self.is_embedded else "parquet.dictionary.page.size"
        options = {"compression": "snappy", limit: "4096"}
        if working and self.is_embedded:
            options = {"compression": "none", "dictionary_enabled": "false"}
            options |= {"statistics_enabled": "none", "max_row_group_size": "262144"}
        elif working:
            options = {"compression": "none", "parquet.enable.dictionary": "false"}
        writer = frame.write.mode("append").options(**options)
        with self.query():
            (writer.partitionBy(partition_by) if partition_by else writer).parquet(
                self.path(target)
            )
        target.make_folder()  # Sail writes nothing at all for no rows

    def slices(self, frame: DataFrame, column: str) -> tuple[DataFrame, ...]:
        """The frame in parts that are computed one after another.

        The embedded engine has no shuffle on disk, so it holds a whole aggregation or sort in
        memory. Slice its input by `column`, which must be one of its keys.
        """
        if self._slices == 1:
            return (frame,)
        return tuple(
            frame.where(f"pmod({column}, {self._slices}) = {at}") for at in range(self._slices)
        )

    def collect(self, frame: DataFrame) -> list[Row]:
        """For small summaries only."""
        with self.query():
            return frame.collect()

    def path(self, place: Location, as_glob: bool = False) -> str:
        """The engine's name for a place. Brackets and stars in it stay plain characters."""
        if self.is_embedded:
            return quote(place.uri or f"file://{place.path}", safe="/:@")
        if place.uri or place.is_shared:
            path = place.uri or re.sub("^/dbfs/", "dbfs:/", place.path)
        else:
            path = f"file://{place.path}"
        return re.sub(r"([\[\]{}*?\\])", r"\\\1", path) if as_glob else path

    def fit_to(self, rows: int) -> None:
        """Divide the work to come by the count of rows in its largest table."""
        if self.is_embedded:
            # Each slice scans the input again, so there are few unless memory asks for more.
            needed = math.ceil(rows * _BYTES_PER_ROW / embedded.pool_bytes())
            self._slices = max(1, needed, min(rows // _ROWS_PER_SLICE, _USUAL_SLICES))
        elif self._tunable and self.is_classic:
            cores = self.spark.sparkContext.defaultParallelism
            waves = max(1, math.ceil(rows / (_ROWS_PER_PARTITION * cores)))
            self.spark.conf.set("spark.sql.shuffle.partitions", str(waves * cores))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Names the jobs that are started inside, for Spark's UI."""
        token = _stage.set(name)
        try:
            yield
        finally:
            _stage.reset(token)

    @contextmanager
    def query(self) -> Iterator[None]:
        """Around each action: it waits its turn, and gets its stage's name."""
        with self._slots, self.described():
            stop_if_interrupted()
            yield

    @contextmanager
    def described(self) -> Iterator[None]:
        context, before = None, None
        if self.is_classic:
            with suppress(Exception):  # shared clusters hide the context
                before = self.spark.sparkContext.getLocalProperty("spark.job.description")
                self.spark.sparkContext.setJobDescription(f"coevo: {_stage.get()}")
                context = self.spark.sparkContext
        try:
            yield
        finally:
            if context:
                with suppress(Exception):  # a lost JVM must not hide the query's own error
                    context.setLocalProperty("spark.job.description", before)  # type: ignore[arg-type]
