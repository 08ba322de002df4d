"""Checks, before any work, that the driver and the engine can both use the result folder."""

import uuid

import pyarrow as pa

from coevo_spark.engine.engine import Engine
from coevo_spark.errors import CoevoError
from coevo_spark.store import parquet
from coevo_spark.store.finished import WORK_FOLDER
from coevo_spark.store.locations import Location

_ROWS = 16


def require_usable(root: Location) -> None:
    """Try what finishing a run will ask of a store: to write, move, list and delete."""
    if not root.uri:
        return
    trial = root / f"{WORK_FOLDER}/trial-{uuid.uuid4().hex[:12]}"
    try:
        (trial / "first").write_bytes(b"trial")
        (trial / "first").move_to(trial / "folder/second")
        if list(trial.entries()) != ["folder"]:
            raise OSError("a listing does not show what was written")
        trial.delete()
        trial.parent.delete_if_empty()
    except (OSError, pa.ArrowException) as error:
        raise CoevoError(
            f"The driver cannot write, move, list and delete files in {root}: {_cause(error)}. "
            "docs/deployment.md tells where it looks for credentials."
        ) from None


def require_shared(engine: Engine, scratch: Location, shown_as: Location) -> None:
    if engine.shares_our_disk and not scratch.uri:
        return
    try:
        engine.write(engine.spark.range(0, _ROWS, 1, _ROWS), scratch)
        seen = parquet.read(scratch, "id long").num_rows
        cause = f"the engine wrote {_ROWS} rows there, and the driver finds {seen}"
    except CoevoError:
        raise
    except Exception as error:
        seen, cause = 0, f"a trial write failed with: {_cause(error)}"
    if seen != _ROWS:
        raise CoevoError(
            f"The driver and the executors do not share {shown_as}: {cause}. Give an --out that "
            "all of them reach, such as s3a://..., /Volumes/... or a disk mounted on each."
        )


def _cause(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return " ".join(lines[:2])[:400]
