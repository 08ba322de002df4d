"""Simulated logs through the whole pipeline."""

from collections import Counter

import pytest

import coevo_spark as coevo
from coevo_spark.simulate.clans import clan_steps
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import DEMO, World


def run(world, folder, spark):
    return coevo.run(write_world(world, folder), folder / "out", spark=spark, report=False)


def test_the_demos_lead_and_changes_are_found(spark, tmp_path):
    result = run(DEMO, tmp_path, spark)
    rows = result.lead_lag.where("leader IS NOT NULL").collect()
    assert [(row.a, row.leader, row.lag) for row in rows] == [("trust", DEMO.leader, DEMO.lag)] * 4
    planted = Counter(
        change for step in list(clan_steps(DEMO))[:9] for change in step.changes.values()
    )
    for row in result.change_summary.where("method = 'tracked' AND change != 'left'").collect():
        assert row["count"] == pytest.approx(planted[row.change], abs=2)
    assert result.change_summary.where("beyond_noise").count() >= 3


def test_noise_gives_the_papers_headline_but_no_verdict(spark, tmp_path):
    result = run(World(scale=0.1, state_signal="level"), tmp_path, spark)
    for row in result.precedence.where("kind = 'jump' AND threshold = 1").collect():
        assert row.b_first > 0.8 * (row.a_first + row.b_first + row.same_period)
    assert [row.leader for row in result.lead_lag.collect()] == [None] * 4
