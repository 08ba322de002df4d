"""Failures of an engine or a disk that the user can mend."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location

_REMEDIES = {
    "No space left on device|Disk quota exceeded|File too large": (
        "The disk is full. Free some space for {out} and for temporary files (TMPDIR), "
        "then go on with --resume."
    ),
    "Resources exhausted|Failed to allocate|OutOfMemoryError": (
        "The engine ran out of memory. Give it more, or set a longer period, "
        "then go on with --resume."
    ),
    "(?<=ModuleNotFoundError: )No module named '[a-z_]+'": (
        "The executors' Python lacks it. Install coevo-spark there, or send it along with "
        "--archives, as docs/deployment.md shows."
    ),
    "Permission denied|Read-only file system|ACCESS_DENIED": (
        "Writing to {out} was refused. Check its permissions, or choose another --out."
    ),
}


@contextmanager
def explained(out: Location) -> Iterator[None]:
    try:
        yield
    except CoevoError:
        raise
    except Exception as error:
        for signs, remedy in _REMEDIES.items():
            if sign := re.search(signs, str(error)):
                raise CoevoError(f"{sign.group()}. {remedy.format(out=out)}") from None
        raise
