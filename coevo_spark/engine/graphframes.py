"""Connected components by GraphFrames. Only this module needs a classic session and a jar."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyspark.sql import DataFrame

from coevo_spark.engine.apache import GraphFramesMissing, graphframes_coordinates
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.spark_engines import ClassicEngine
from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location

# The checkpoint folder is a setting of the whole context, so calls take turns.
_turn = threading.Lock()


def obstacle(engine: Engine, need: str) -> CoevoError | None:
    """Why this engine cannot run GraphFrames, as an error that starts with `need`."""
    if not isinstance(engine, ClassicEngine):
        return CoevoError(
            f"{need} {engine.title} cannot run GraphFrames: use Apache Spark, through --master or "
            "spark-submit."
        )
    try:
        _jvm(engine).java.lang.Thread.currentThread().getContextClassLoader().loadClass(
            "org.graphframes.GraphFrame"
        )
    except Exception:
        return GraphFramesMissing(
            f"{need} This session lacks GraphFrames. Start it with "
            f"--packages {graphframes_coordinates(engine.spark.version)}"
        )
    return None


@contextmanager
def components(engine: Engine, edges: DataFrame, scratch: Location) -> Iterator[DataFrame]:
    """id, component for the ends of `edges`: long src and dst, read from stored files.

    The result lives only inside the block, which has to store it.
    """
    vertices = edges.selectExpr("explode(array(src, dst)) AS id").distinct()
    links: Any = edges.select("src", "dst")
    with _turn, _checkpoints_in(engine, scratch), engine.named_after_stage():
        graph = _jvm(engine).org.graphframes.GraphFrame.apply(vertices._jdf, links._jdf)
        # Without its broadcast join, GraphFrames leaves the session's adaptive execution on.
        found = graph.connectedComponents().setBroadcastThreshold(-1).run()
        try:
            yield DataFrame(found, engine.spark)
        finally:
            found.unpersist()


def _jvm(engine: Engine) -> Any:
    return engine.spark.sparkContext._jvm


@contextmanager
def _checkpoints_in(engine: Engine, folder: Location) -> Iterator[None]:
    """Checkpoints on shared storage survive a lost executor. The caller's folder is put back."""
    context = engine.spark.sparkContext._jsc.sc()
    before = context.getCheckpointDir()
    context.setCheckpointDir(engine.path(folder))
    try:
        yield
    finally:
        getattr(context, "checkpointDir_$eq")(before)
