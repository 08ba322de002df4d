"""Sessions that we start on Apache Spark: on a master, or through Spark Connect."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from coevo_spark.engine.local_tuning import LOCAL_TUNING
from coevo_spark.engine.machine import cores, memory_bytes, on_databricks
from coevo_spark.errors import CoevoError

_GRAPHFRAMES_JARS = {
    "3": "io.graphframes:graphframes-spark3_2.12:0.11.0",
    "4": "io.graphframes:graphframes-spark4_2.13:0.12.3",
}
_ours: list[Any] = []


class GraphFramesMissing(CoevoError):
    """The session could run GraphFrames, but was started without its jar."""


def graphframes_coordinates(spark_version: str) -> str:
    return _GRAPHFRAMES_JARS["3" if spark_version.startswith("3") else "4"]


def is_connect(spark: Any) -> bool:
    return "connect" in type(spark).__module__


def on_master(master: str, with_graphframes: bool) -> Any:
    pyspark = _import_pyspark()
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise CoevoError("--master needs Java 17. Install it, or leave --master out.")
    settings = _settings(local=master.startswith("local"))
    if with_graphframes:
        settings["spark.jars.packages"] = graphframes_coordinates(pyspark.__version__)
    builder = pyspark.sql.SparkSession.builder.master(master).appName("coevo")
    # The JVM inherits stderr and greets on it before any log level can be set.
    with _Silenced() as output:
        try:
            _ours.append(builder.config(map=settings).getOrCreate())
            return _ours[-1]
        except Exception as error:
            cause = str(error).strip().splitlines()[:2] + output.tail()
    raise CoevoError(f"Apache Spark did not start on --master {master}:\n" + "\n".join(cause))


def from_platform() -> tuple[Any, bool] | None:
    """The session that spark-submit or Databricks has prepared, and whether we may tune it."""
    if not (on_databricks() or {"PYSPARK_GATEWAY_PORT", "SPARK_REMOTE"} & os.environ.keys()):
        return None
    spark = _import_pyspark().sql.SparkSession.builder.getOrCreate()
    if on_databricks() or is_connect(spark):
        return spark, False
    _ours.append(spark)
    return spark, not spark.sparkContext.getConf().contains("spark.sql.shuffle.partitions")


def stop() -> None:
    """End the session that we started, and its JVM, so that no process outlives ours."""
    while _ours:
        with suppress(Exception):  # a JVM that has died cannot be asked to stop
            _ours.pop().stop()
        kill_jvm()


def kill_jvm() -> None:
    context = getattr(sys.modules.get("pyspark"), "SparkContext", None)
    if process := getattr(context and context._gateway, "proc", None):
        context._gateway = context._jvm = None  # type: ignore[union-attr]
        # py4j's collector may still be talking to it, and would log the lost line as an error.
        logging.getLogger("py4j").setLevel(logging.CRITICAL)
        logging.getLogger().addFilter(lambda record: "py4j" not in record.pathname)
        process.terminate()  # its shutdown hooks remove its temporary files
        try:
            process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            process.kill()


def through_connect(url: str) -> Any:
    _import_pyspark()
    try:
        from pyspark.sql.connect.session import SparkSession

        spark = SparkSession.builder.remote(url).create()
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        _ask_once(spark)
    except ImportError as error:
        raise CoevoError(f'--remote needs pip install "pyspark[connect]" ({error}).') from None
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise CoevoError(f"No Spark Connect server answers at --remote {url} : {cause}") from None
    return spark


def _ask_once(spark: Any) -> None:
    """Fail within seconds on a wrong address, which the client would retry for ten minutes."""
    import grpc

    try:
        grpc.channel_ready_future(spark.client._channel).result(timeout=10)
    except grpc.FutureTimeoutError:
        with suppress(AttributeError):  # pyspark 4 calls the server once more at exit
            spark.client.set_retry_policies([])
        raise ConnectionError("no connection within 10 s") from None
    spark.range(1).collect()


def _settings(local: bool) -> dict[str, str]:
    settings = {
        "spark.log.level": "OFF",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.autoBroadcastJoinThreshold": "64m",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
    }
    if not local:
        return settings
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return settings | {
        # Spark's ports take no password either, so a laptop run keeps them off the network.
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.driver.memory": f"{max(1024, memory_bytes() // 2**20 * 2 // 5)}m",
        "spark.driver.maxResultSize": "0",
        "spark.sql.shuffle.partitions": str(cores()),
        **LOCAL_TUNING,
    }


def _import_pyspark() -> Any:
    try:
        import pyspark.sql
    except ImportError:
        raise CoevoError(
            'pyspark is not installed. Install it with pip install "coevo-spark[local]" '
            '(in a checkout: pip install ".[local]"), or the version that your cluster runs.'
        ) from None
    return pyspark


class _Silenced:
    """Sends stderr and stdout to a temporary file, for us and the processes that we start."""

    def __enter__(self) -> "_Silenced":
        self._file = tempfile.TemporaryFile()
        self._saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        for descriptor in self._saved:
            os.dup2(self._file.fileno(), descriptor)
        return self

    def tail(self) -> list[str]:
        self._file.seek(0)
        lines = self._file.read().decode(errors="replace").splitlines()
        return [line for line in lines if not line.startswith("\tat ")][-3:]

    def __exit__(self, *_: object) -> None:
        for descriptor, saved in self._saved.items():
            os.dup2(saved, descriptor)
            os.close(saved)
        self._file.close()
