"""Sail, a Spark Connect engine that runs inside this process and needs no Java."""

import atexit
import os
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from coevo_spark.engine.machine import cores, fit_allocators, memory_bytes
from coevo_spark.engine.port import close_to_others
from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_NEVER = 2**31 - 1
_lock = threading.Lock()
_session: Any = None


def session() -> "SparkSession":
    """The process's one embedded session. It lasts until exit, so that results stay usable."""
    global _session
    with _lock:
        if _session is None or _session.is_stopped:
            _session = _start()
        return _session


def is_embedded(spark: object) -> bool:
    return spark is _session


def pool_bytes() -> int:
    """Past this, sorts and aggregations spill to disk. The rest of the memory is left for what
    the engine does not count: Python, file buffers and the detection kernels."""
    return memory_bytes() * 2 // 5


def require_installed() -> None:
    if missing := [name for name in ("pysail", "pyspark", "grpc") if not find_spec(name)]:
        raise CoevoError(
            f"The embedded engine is not installed: {missing[0]} is missing. Install it with "
            'pip install "coevo-spark[local]" (in a checkout: pip install ".[local]"), '
            "or give a Spark session, --master or --remote."
        )
    if not (pyspark := import_module("pyspark").__version__).startswith(("4.0.", "4.1.", "4.2.")):
        raise CoevoError(
            f"The embedded engine does not run with pyspark {pyspark}. "
            'pip install "coevo-spark[local]" brings versions that fit.'
        )


def _start() -> Any:
    fit_allocators()
    for key, value in _settings().items():
        os.environ.setdefault(key, value)
    require_installed()
    from pysail.spark import SparkConnectServer
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.session import SparkSession

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    address = server.listening_address
    assert address is not None
    # No second connection is possible, so the first must never idle out or go through a proxy.
    options = [("grpc.client_idle_timeout_ms", _NEVER), ("grpc.enable_http_proxy", 0)]
    channel = DefaultChannelBuilder("sc://{}:{}".format(*address), channelOptions=options)
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    spark = SparkSession(connection=channel)
    SparkSession._set_default_and_active_session(spark)
    spark.client.disable_reattachable_execute()
    spark.client.set_retry_policies([])
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.python.sql.dataFrameDebugging.enabled", "false")
    close_to_others(address)
    atexit.register(_stop, spark, server)
    return spark


def _settings() -> dict[str, str]:
    return {
        "RUST_LOG": "off",
        "GRPC_VERBOSITY": "NONE",
        "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(_NEVER),
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": str(cores()),
        # Sail misjudges the sizes of aggregates; see `frames.look_up`.
        "SAIL_OPTIMIZER__ENABLE_JOIN_SWAP": "false",
        "SAIL_EXECUTION__BATCH_SIZE": "32768",
        "SAIL_RUNTIME__MEMORY_POOL__TYPE": "greedy",
        "SAIL_RUNTIME__MEMORY_POOL__GREEDY__MAX_SIZE": str(pool_bytes()),
        "SAIL_RUNTIME__TEMPORARY_FILES__MAX_SIZE": str(1 << 44),
    }


def _stop(spark: Any, server: Any) -> None:
    with suppress(Exception):
        spark.stop()
    server.stop()
