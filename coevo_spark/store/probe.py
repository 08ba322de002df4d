"""Checks that the engine and the driver mean the same folder."""

from coevo_spark.engine.engine import Engine
from coevo_spark.errors import CoevoError
from coevo_spark.store import parquet
from coevo_spark.store.locations import Location

_ROWS = 16


def require_shared(engine: Engine, scratch: Location, shown_as: Location) -> None:
    if engine.shares_our_disk and not scratch.uri:
        return
    try:
        engine.write(engine.spark.range(0, _ROWS, 1, _ROWS), scratch)
        seen = parquet.read(scratch, "id long").num_rows
        cause = f"the engine wrote {_ROWS} rows there, and the driver finds {seen}"
    except Exception as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        seen, cause = 0, f"a trial write failed with: {' '.join(lines[:2])[:400]}"
    if seen != _ROWS:
        raise CoevoError(
            f"The driver and the executors do not share {shown_as}: {cause}. Give an --out that "
            "all of them reach, such as s3a://..., /Volumes/... or a disk mounted on each."
        )
