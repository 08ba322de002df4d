"""Where the process starts and ends: exit status, messages and signals."""

import gc
import logging
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from coevo_spark.cli.arguments import parser
from coevo_spark.engine.machine import fit_allocators, quiet_blas
from coevo_spark.errors import CoevoError
from coevo_spark.store.redaction import redact


def main(arguments: Sequence[str] | None = None) -> None:
    """Returns on success, since Databricks takes any exit for a failure."""
    options = parser().parse_args(arguments)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")  # the libraries' notes to programmers
    if getattr(options, "verbose", False):
        _log_to_stderr()
    quiet_blas()
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    with suppress(ValueError):  # a platform may call us on a thread of its own
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        fit_allocators()
        getattr(import_module("coevo_spark.cli.commands"), options.command)(options)
    except CoevoError as error:
        print(f"coevo: {error}", file=sys.stderr)
        sys.exit(2)
    except (KeyboardInterrupt, Exception) as error:
        if _follows_interrupt(error):
            _stop_at_once(can_resume=hasattr(options, "resume"))
        print(redact(traceback.format_exc()), file=sys.stderr)
        sys.exit(1)
    gc.freeze()  # spares the exit a search through all those objects


def job(command: str) -> None:
    """The same command, as the entry point of a Spark job."""
    main([command, *sys.argv[1:]])


def _log_to_stderr() -> None:
    handler, logger = logging.StreamHandler(), logging.getLogger("coevo_spark")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False  # a platform's own handler would repeat each line


def _follows_interrupt(error: BaseException | None) -> bool:
    """Code that Ctrl-C meets at a bad moment, such as halfway into a lock, fails as it unwinds."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _stop_at_once(can_resume: bool) -> NoReturn:
    """A normal exit would wait for the queries under way. The folder is safe at any moment."""
    hint = " --resume goes on from the last finished stage." if can_resume else ""
    print(f"\ncoevo: stopped.{hint}", file=sys.stderr)
    from coevo_spark.engine.apache import kill_jvm

    kill_jvm()
    os._exit(130)
