import pytest

from coevo_spark.engine import graphframes
from coevo_spark.engine.choice import choose
from coevo_spark.store.locations import Location

pytestmark = [pytest.mark.spark_only, pytest.mark.slow]


def test_a_jar_that_refuses_our_settings_is_found_out_at_once(spark, monkeypatch):
    def refuse(*_, **__):
        raise ValueError("Broadcast threshold must be non-negative but got -1.")

    monkeypatch.setattr(graphframes, "_able", set())
    monkeypatch.setattr("graphframes.GraphFrame.connectedComponents", refuse)
    message = str(graphframes.obstacle(choose(spark), "It is needed."))
    assert "before 0.10" in message and "got -1" in message and "--packages" in message


def test_no_checkpoint_goes_to_a_volume(spark, monkeypatch):
    monkeypatch.setenv("DATABRICKS_RUNTIME_VERSION", "15.4")
    monkeypatch.setattr(type(spark.sparkContext), "setCheckpointDir", None)
    path = spark.range(0, 8, 1, 1).selectExpr("id AS src", "id + 1 AS dst")
    with graphframes.components(choose(spark), path, Location.of("/Volumes/a/b/c")) as found:
        assert [row.component for row in found.collect()] == [0] * 9
