"""Tables that are read whole, by the parts of the report that do without them if need be."""

from typing import Any

from coevo_spark.store.finished import StoredRun


def rows_of(run: StoredRun, table: str) -> list[dict[str, Any]]:
    """A table that the run did not write has no rows."""
    return run.read(table).to_pylist() if table in run.folders else []


def periods_of(run: StoredRun) -> list[dict[str, Any]]:
    return sorted(rows_of(run, "periods"), key=lambda row: row["period"])
