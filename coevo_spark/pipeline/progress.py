"""Progress by stage, for a person at a terminal."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_TITLES = {
    "read": "reading the logs",
    "graphs": "building detection graphs",
    "detect": "finding communities",
    "network": "measuring the whole network",
    "measure": "measuring communities",
    "trends": "averaging trends",
    "events": "finding events",
    "lead_lag": "testing for leads",
    "report": "drawing the report",
}


class Progress:
    """One line for each finished stage, and below them one for those under way."""

    def __init__(self, terminal: TextIO | None = None) -> None:
        self._terminal = terminal
        self._running: list[str] = []
        self._lock = threading.Lock()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started, outcome = time.perf_counter(), None
        self._running.append(name)
        self._show()
        try:
            yield
            outcome = f"{time.perf_counter() - started:.1f} s"
        finally:
            self._running.remove(name)
            self._show(outcome and f"  {_TITLES[name]:<30}{outcome:>8}\n")

    def reused(self, name: str) -> None:
        self._show(f"  {_TITLES[name]:<30}{'reused':>8}\n")

    def _show(self, finished: str | None = None) -> None:
        if self._terminal is None:
            return
        with self._lock:
            running = ", ".join(_TITLES[name] for name in self._running)[:70]
            self._terminal.write(f"\r\x1b[K{finished or ''}{running and f'  {running} ...'}")
            self._terminal.flush()
