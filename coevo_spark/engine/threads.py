"""Runs independent steps at the same time, so that one's planning overlaps another's work."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Shared by all threads of one run, and set once it is interrupted.
_interrupted: ContextVar[threading.Event | None] = ContextVar("interrupted", default=None)


def in_parallel(*steps: Callable[[], Any], most: int = 8) -> list[Any]:
    """The steps' results, in order. If some fail, the first one's error is raised."""
    if len(steps) <= 1:
        return [step() for step in steps]
    interrupted = _interrupted.get() or threading.Event()
    token = _interrupted.set(interrupted)
    pool = ThreadPoolExecutor(min(most, len(steps)), thread_name_prefix="coevo")
    try:
        futures = [pool.submit(copy_context().run, step) for step in steps]
        return [future.result() for future in futures]
    except KeyboardInterrupt:
        interrupted.set()
        raise
    finally:
        # After an error, steps under way finish first: none may write to a folder we have left.
        pool.shutdown(wait=not interrupted.is_set(), cancel_futures=True)
        _interrupted.reset(token)


def map_in_parallel(
    step: Callable[[Item], Value], items: Iterable[Item], most: int = 8
) -> list[Value]:
    return in_parallel(*(partial(step, item) for item in items), most=most)


def in_background(step: Callable[[], Any]) -> None:
    """Start a step whose result is cached. If it fails, it will again where it is needed."""

    def quietly() -> None:
        with suppress(Exception):
            step()

    # No daemon: exiting in the middle of a compilation can crash the process.
    threading.Thread(target=quietly).start()


def stop_if_interrupted() -> None:
    """Ctrl-C reaches the main thread only; the others call this before each piece of work."""
    interrupted = _interrupted.get()
    if interrupted and interrupted.is_set():
        raise KeyboardInterrupt
