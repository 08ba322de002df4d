"""Connected components by GraphFrames. Only this module needs a classic session and a jar."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from pyspark.sql import DataFrame

from coevo_spark.engine.apache import GraphFramesMissing, graphframes_coordinates
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.spark_engines import ClassicEngine
from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location

# The checkpoint folder is a setting of the whole context, so calls take turns.
_turn = threading.Lock()
_able: WeakSet[Any] = WeakSet()


def obstacle(engine: Engine, need: str) -> CoevoError | None:
    """Why this engine cannot run GraphFrames, as an error that starts with `need`."""
    if not isinstance(engine, ClassicEngine):
        return CoevoError(
            f"{need} {engine.title} cannot run GraphFrames: use Apache Spark, through --master or "
            "spark-submit."
        )
    if engine.spark in _able:
        return None
    remedy = f"Start it with --packages {graphframes_coordinates(engine.spark.version)}"
    try:
        graph = _graph(engine.spark.range(0).selectExpr("id AS src", "id AS dst"))
    except ImportError as error:
        return CoevoError(f"{need} GraphFrames' Python package does not load: {error}")
    except Exception:
        return GraphFramesMissing(f"{need} This session lacks GraphFrames. {remedy}")
    try:
        with engine.named_after_stage():
            _connect(graph, is_local=True).unpersist()
    except Exception as error:
        cause = " ".join(str(error).split("\n\t")[0].split())[:300]
        return CoevoError(
            f"{need} This session's GraphFrames failed a trial, as jars before 0.10 do ({cause}). "
            + remedy
        )
    _able.add(engine.spark)
    return None


@contextmanager
def components(engine: Engine, edges: DataFrame, scratch: Location) -> Iterator[DataFrame]:
    """id, component for the ends of `edges`: long src and dst, read from stored files.

    The result lives only inside the block, which has to store it.
    """
    with _turn, _checkpoints_in(engine, scratch) as is_set, engine.named_after_stage():
        found = _connect(_graph(edges), is_local=not is_set)
        try:
            yield found
        finally:
            found.unpersist()


def _graph(edges: DataFrame) -> Any:
    from graphframes import GraphFrame

    vertices = edges.selectExpr("explode(array(src, dst)) AS id").distinct()
    return GraphFrame(vertices, edges.select("src", "dst"))


def _connect(graph: Any, is_local: bool) -> DataFrame:
    # Without its broadcast join, GraphFrames leaves the session's adaptive execution on.
    return graph.connectedComponents(broadcastThreshold=-1, use_local_checkpoints=is_local)


@contextmanager
def _checkpoints_in(engine: Engine, folder: Location) -> Iterator[bool]:
    """Whether checkpoints have a shared folder, where they survive a lost executor.

    The session's own folder comes first. Checkpoints are RDDs, which may not reach a volume of
    Databricks, so with results there they stay on the executors' disks.
    """
    context: Any = engine.spark.sparkContext
    if (has_own := bool(context.getCheckpointDir())) or folder.is_in_volume:
        yield has_own
        return
    context.setCheckpointDir(engine.path(folder))
    try:
        yield True
    finally:
        context.setCheckpointDir(None)
