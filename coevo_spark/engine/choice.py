"""Chooses the engine for a run."""

import sys
from typing import TYPE_CHECKING, Any

from coevo_spark.engine import apache, embedded

if TYPE_CHECKING:
    from coevo_spark.engine.engine import Engine


def choose(
    spark: Any = None,
    master: str | None = None,
    remote: str | None = None,
    with_graphframes: bool = False,
) -> "Engine":
    """The session given or asked for; else the one that is running; else the embedded engine."""
    tunable = False
    if spark is None and master:
        spark, tunable = apache.on_master(master, with_graphframes), True
    elif spark is None and remote:
        spark = apache.through_connect(remote)
    elif spark is None and (spark := _running_session()) is None:
        spark, tunable = apache.from_platform() or (None, False)
        if spark is None:
            embedded.require_installed()

    from coevo_spark.engine.engine import Engine
    from coevo_spark.engine.sail_engine import SailEngine
    from coevo_spark.engine.spark_engines import ClassicEngine, ConnectEngine

    if isinstance(spark, Engine):
        return spark
    if spark is None or embedded.is_embedded(spark):
        return SailEngine()
    return ConnectEngine(spark) if apache.is_connect(spark) else ClassicEngine(spark, tunable)


def _running_session() -> Any:
    if "pyspark.sql" not in sys.modules:
        return None
    try:
        spark = sys.modules["pyspark.sql"].SparkSession.active()
    except Exception:  # pyspark's way of saying that there is none
        return None
    return None if getattr(spark, "is_stopped", False) else spark
