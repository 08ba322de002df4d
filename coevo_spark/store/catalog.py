"""Results as tables in a catalog."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from coevo_spark.engine.engine import Engine

_MARK = "coevo.result"
_PART = r"(?:`[^`]+`|[^.`]+)"


def require_room(engine: "Engine", names: Iterable[str], schema: str, overwrite: bool) -> None:
    """Refuse a schema that is not there, or that holds tables of these names that may not go."""
    if not engine.has_catalog:
        raise CoevoError(f"{engine.title} keeps no catalog to publish to. Run on Spark.")
    quoted = _quoted(schema)
    if not engine.spark.catalog.databaseExists(quoted):
        raise CoevoError(f"The catalog has no schema {schema}. Create it first.")
    for name in names:
        if not engine.spark.catalog.tableExists(table := f"{quoted}.{name}"):
            continue
        if _MARK not in {
            row[0] for row in engine.spark.sql(f"SHOW TBLPROPERTIES {table}").collect()
        }:
            raise CoevoError(
                f"The table {schema}.{name} is in the way, and no run published it. "
                "Publish to another schema."
            )
        if not overwrite:
            raise CoevoError(f"{schema} holds the tables of a run. Replace them with --overwrite.")


def publish(engine: "Engine", tables: dict[str, "DataFrame"], schema: str, overwrite: bool) -> None:
    require_room(engine, tables, schema, overwrite)
    for name, frame in tables.items():
        table = f"{_quoted(schema)}.{name}"
        frame.write.mode("overwrite").option("overwriteSchema", "true").saveAsTable(table)
        engine.spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('{_MARK}' = 'true')").collect()


def _quoted(schema: str) -> str:
    if not re.fullmatch(rf"{_PART}(?:\.{_PART})?", schema):
        raise CoevoError(f"{schema!r} is no schema. Give one like main.guilds.")
    return ".".join(f"`{part.strip('`')}`" for part in re.findall(_PART, schema))
