"""Detects steps on a cluster's executors, one task for each. The result is the driver's."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from coevo_spark.communities.tracking.detection import Detected, Detector
from coevo_spark.engine.frames import look_up
from coevo_spark.errors import CoevoError
from coevo_spark.store.workspace import Workspace

_RESULTS = "period int, result binary, error string"


def executors_can_detect(workspace: Workspace) -> bool:
    """Whether they have this package and its compiler."""

    def look(batches: Any) -> Any:
        from importlib.util import find_spec

        for _ in batches:
            is_ready = all(map(find_spec, ("coevo_spark", "numba")))
            yield pa.RecordBatch.from_pydict({"is_ready": [is_ready]})

    task = workspace.engine.spark.range(0, 1, 1, 1)
    return bool(workspace.engine.collect(task.mapInArrow(look, "is_ready boolean"))[0][0])


def detect_on_executors(
    workspace: Workspace,
    name: str,
    detector: Detector,
    edges: DataFrame,
    previous: Mapping[int, int | None],
) -> dict[int, Detected]:
    """`edges` has period, src_id and dst_id, and `name` starts the names of the working files.

    `previous` has the first period of each step to detect, and that of the step before it.
    """
    parts = [
        {"period": period, "task": task}
        for task, before in previous.items()
        for period in {task, before} - {None}
    ]
    tasks = workspace.write_scratch(f"{name}-tasks", parts, "period int, task int")

    def detect(rows: Any) -> Any:
        import pandas as pd

        task = int(rows["task"].iloc[0])
        own, before = (
            pa.Table.from_pandas(rows[(rows["period"] == task) == is_own], preserve_index=False)
            for is_own in (True, False)
        )
        try:
            found = detector.detect(own, None if previous[task] is None else before)
        except CoevoError as error:
            return pd.DataFrame({"period": [task], "result": [None], "error": [str(error)]})
        return pd.DataFrame({"period": [task], "result": [_as_bytes(found)], "error": [None]})

    results = look_up(edges, tasks, "period").groupBy("task").applyInPandas(detect, _RESULTS)
    workspace.write_scratch(f"{name}-results", results, _RESULTS)
    rows = workspace.read_scratch_on_driver(f"{name}-results").to_pylist()
    if errors := [row["error"] for row in rows if row["error"]]:
        raise CoevoError(min(errors))
    return {row["period"]: _from_bytes(row["result"]) for row in rows}


def _as_bytes(found: Detected) -> bytes:
    # A pickled array would tie the executors to the driver's version of numpy.
    others = json.dumps([found.stability.tolist(), found.noise])
    members, sink = (
        found.members.replace_schema_metadata({"others": others}),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(sink, members.schema) as writer:
        writer.write_table(members)
    return bytes(sink.getvalue())


def _from_bytes(data: bytes) -> Detected:
    members = pa.ipc.open_stream(data).read_all()
    stability, noise = json.loads(members.schema.metadata[b"others"])
    return Detected(members.replace_schema_metadata(None), np.array(stability, float), noise)
