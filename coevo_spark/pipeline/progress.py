"""Progress by stage, for a person at a terminal."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


class Progress:
    """One line for each finished stage, and below them one for those under way."""

    def __init__(self, terminal: TextIO | None = None) -> None:
        self._terminal = terminal
        self._running: list[str] = []
        self._lock = threading.Lock()

    @contextmanager
    def stage(self, title: str) -> Iterator[None]:
        started, outcome = time.perf_counter(), None
        self._running.append(title)
        self._show()
        try:
            yield
            outcome = f"{time.perf_counter() - started:.1f} s"
        finally:
            self._running.remove(title)
            self._show(outcome and f"  {title:<30}{outcome:>8}\n")

    def reused(self, title: str) -> None:
        self._show(f"  {title:<30}{'reused':>8}\n")

    def _show(self, finished: str | None = None) -> None:
        if self._terminal is None:
            return
        with self._lock:
            running = ", ".join(self._running)[:70]
            self._terminal.write(f"\r\x1b[K{finished or ''}{running and f'  {running} ...'}")
            self._terminal.flush()
