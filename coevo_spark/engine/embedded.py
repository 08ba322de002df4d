"""Sessions on Sail, a Spark Connect engine that needs no Java."""

import atexit
import os
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from coevo_spark.engine.machine import memory_bytes
from coevo_spark.engine.port import client_ports
from coevo_spark.engine.sail_server import NEVER, Server, ServerProcess, keeping_ctrl_c
from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_lock = threading.Lock()
_session: Any = None
_ours: WeakSet[Any] = WeakSet()
_first_process: int | None = None


def session() -> "SparkSession":
    """The session inside this process. It lasts until exit, so that results stay usable."""
    global _session
    refuse_fork()
    with _lock:
        if _session is None or _session.is_stopped:
            _session = _start()
        return _session


def is_embedded(spark: object) -> bool:
    return spark in _ours


def pool_bytes() -> int:
    """Past this, sorts and aggregations spill to disk. The rest of the memory is left for what
    the engine does not count: Python, file buffers and the detection kernels."""
    return memory_bytes() * 2 // 5


def refuse_fork() -> None:
    """Call before a session is used. A fork has none of the threads that it would wait for."""
    global _first_process
    _first_process = _first_process or os.getpid()
    if _first_process != os.getpid():
        raise CoevoError(
            "The embedded engine cannot run in a fork of a process that has used it. Start the "
            'workers with multiprocessing.get_context("spawn").Pool(), or use threads.'
        )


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


def connect(server: Server | ServerProcess) -> Any:
    """The server's one session. If that fails, the server is stopped."""
    try:
        spark = _open_session(server.port)
        server.serve_only(client_ports(server.port))
    except BaseException:
        server.stop()
        raise
    _ours.add(spark)
    return spark


def _open_session(port: int) -> Any:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.session import SparkSession

    # No second connection is possible, so the first must never idle out or go through a proxy.
    options = [("grpc.client_idle_timeout_ms", NEVER), ("grpc.enable_http_proxy", 0)]
    channel = DefaultChannelBuilder(f"sc://127.0.0.1:{port}", channelOptions=options)
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    spark = SparkSession(connection=channel)
    # Or else the client is kept until exit, and then calls a server that may be gone.
    if ask_at_exit := getattr(spark.client, "_cleanup_ml_cache", None):
        atexit.unregister(ask_at_exit)
    spark.client.disable_reattachable_execute()
    spark.client.set_retry_policies([])
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.python.sql.dataFrameDebugging.enabled", "false")
    return spark


def _start() -> Any:
    require_installed()
    with keeping_ctrl_c():
        spark = connect(server := Server(pool_bytes()))
    spark._set_default_and_active_session(spark)
    atexit.register(_stop, spark, server)
    return spark


def _stop(spark: Any, server: Server) -> None:
    if _first_process == os.getpid():
        with suppress(Exception):
            spark.stop()
        server.stop()
