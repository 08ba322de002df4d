"""Sail's server, in this process or in one of its own."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from coevo_spark.engine.machine import cores, fit_allocators, quiet_blas
from coevo_spark.engine.port import close_to_others
from coevo_spark.errors import CoevoError

NEVER = 2**31 - 1


class Server:
    """It serves from threads of this process."""

    def __init__(self, pool_bytes: int) -> None:
        fit_allocators()
        for key, value in _settings(pool_bytes).items():
            os.environ.setdefault(key, value)
        from pysail.spark import SparkConnectServer

        self._server = SparkConnectServer("127.0.0.1", 0)
        self._server.start()
        assert self._server.listening_address is not None
        self.port = self._server.listening_address[1]

    def serve_only(self, client_ports: set[int]) -> None:
        close_to_others(self.port, client_ports)

    def stop(self) -> None:
        self._server.stop()


class ServerProcess:
    """The same in a child process, which takes its memory and its queries with it when it ends."""

    def __init__(self, pool_bytes: int) -> None:
        self._spill = tempfile.TemporaryDirectory(prefix="coevo-")
        places = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "TMPDIR": self._spill.name}
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(pool_bytes)],
            env=os.environ | places,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # so that Ctrl-C reaches only us
        )
        self.port = int(self._answer())

    def serve_only(self, client_ports: set[int]) -> None:
        print(*client_ports, file=self._process.stdin, flush=True)
        self._answer()

    def require_alive(self) -> None:
        if (status := self._process.poll()) is not None:
            raise CoevoError(
                f"The embedded engine's process ended with status {status}. If it ran out of "
                "memory, set COEVO_MEMORY_GB to what is free, then go on with resume=True."
            )

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._spill.cleanup()

    def _answer(self) -> str:
        if not (line := self._process.stdout.readline()):
            self._process.wait()
            self.require_alive()
        return line


@contextmanager
def keeping_ctrl_c() -> Iterator[None]:
    """Around a server's start and first answer. Sail takes Ctrl-C as its order to stop, so the
    earlier handler is put back. The module `signal` could do that only on the main thread."""
    handler, number = ctypes.c_void_p, ctypes.c_int
    get = ctypes.PYFUNCTYPE(handler, number)(("PyOS_getsig", ctypes.pythonapi))
    put = ctypes.PYFUNCTYPE(handler, number, handler)(("PyOS_setsig", ctypes.pythonapi))
    earlier = get(signal.SIGINT)
    try:
        yield
    finally:
        put(signal.SIGINT, earlier)


def _settings(pool_bytes: int) -> dict[str, str]:
    return {
        "RUST_LOG": "off",
        "TOKIO_WORKER_THREADS": str(max(2, cores())),
        "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(NEVER),
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": str(cores()),
        # Sail misjudges the sizes of aggregates; see `frames.look_up`.
        "SAIL_OPTIMIZER__ENABLE_JOIN_SWAP": "false",
        "SAIL_EXECUTION__BATCH_SIZE": "32768",
        "SAIL_RUNTIME__MEMORY_POOL__TYPE": "greedy",
        "SAIL_RUNTIME__MEMORY_POOL__GREEDY__MAX_SIZE": str(pool_bytes),
        "SAIL_RUNTIME__TEMPORARY_FILES__MAX_SIZE": str(1 << 44),
    }


def _serve_parent() -> None:
    """The other side of `ServerProcess`. It ends with its parent, who holds its input open."""
    quiet_blas()
    server = Server(int(sys.argv[1]))
    print(server.port, flush=True)
    server.serve_only(set(map(int, sys.stdin.readline().split())))
    print("closed", flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _serve_parent()
