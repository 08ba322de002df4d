import itertools

import pytest

from coevo_spark.analyses.pair_order.design import Log
from coevo_spark.analyses.pair_order.stage import order_tables
from coevo_spark.engine.choice import choose
from coevo_spark.reading.rows import NO_TIME
from coevo_spark.store.locations import Location
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.clock import Clock

_TYPES = {"src": "int", "dst": "int", "time": "long", "until": "long", "revokes": "boolean"}


@pytest.fixture
def engine(spark):
    return choose(spark)


@pytest.fixture
def tables_of(engine, tmp_path):
    """The two tables, from the reference's `Relation`s."""
    folders = (Location.of(tmp_path / str(number)) for number in itertools.count())

    def run(relations, window, zone="UTC"):
        folder = next(folders)
        workspace, logs = Workspace(engine, folder, folder), []
        for name, rows, is_state, directed, resolution, observed in relations:
            columns = rows[0] if rows else ("src", "dst", "time")
            stored = [row | {"time": NO_TIME} if row["time"] is None else row for row in rows]
            schema = ", ".join(f"{column} {_TYPES[column]}" for column in columns)
            frame = workspace.write_scratch(f"log {len(logs)}", stored, schema)
            logs.append(Log(name, frame, is_state, directed, resolution / 1e6, observed))
        return order_tables(workspace, logs, window, Clock(zone), 0.05)

    return run
