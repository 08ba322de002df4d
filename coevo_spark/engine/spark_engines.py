"""Apache Spark: a classic session with its JVM, or one through Spark Connect."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from pyspark.sql import SparkSession

from coevo_spark.engine.engine import Engine, current_stage

_ROWS_PER_PARTITION = 2_000_000


class ConnectEngine(Engine):
    name = "connect"
    title = "A Spark Connect session"

    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark
        super().__init__()

    @property
    def spark(self) -> SparkSession:
        return self._spark


class ClassicEngine(Engine):
    name = "spark"
    title = "Apache Spark"

    def __init__(self, spark: SparkSession, tunable: bool = False) -> None:
        """`tunable` says that the session is ours. A caller's settings are never changed."""
        self._spark, self._tunable = spark, tunable
        super().__init__()

    @property
    def spark(self) -> SparkSession:
        return self._spark

    @cached_property
    def shares_our_disk(self) -> bool:
        return bool(re.fullmatch(r"local(\[.*\])?", self.setting("spark.master") or ""))

    def _divide_work(self, rows: int) -> None:
        if self._tunable:
            cores = self.spark.sparkContext.defaultParallelism
            waves = max(1, math.ceil(rows / (_ROWS_PER_PARTITION * cores)))
            self.spark.conf.set("spark.sql.shuffle.partitions", str(waves * cores))

    @contextmanager
    def named_after_stage(self) -> Iterator[None]:
        context, before = None, None
        with suppress(Exception):  # shared clusters hide the context
            before = self.spark.sparkContext.getLocalProperty("spark.job.description")
            self.spark.sparkContext.setJobDescription(f"coevo: {current_stage.get()}")
            context = self.spark.sparkContext
        try:
            yield
        finally:
            if context:
                with suppress(Exception):  # a lost JVM must not hide the query's own error
                    context.setLocalProperty("spark.job.description", before)  # type: ignore[arg-type]
