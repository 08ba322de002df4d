"""Verdicts, reasons and their limits, without Spark."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration import lead_lag_row, set_evidence, weekly_counts
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.inference import holm, infer
from coevo_spark.simulate.world import World

DAY = 86_400
DAILY = Design([("guilds", "given")], ["trust", "trade"], 37, DAY, [1, 1], 4, 0.05)
LEAD = World(leader="trade", share=1)


def row_of(world, **changes):
    design = replace(DAILY, **changes)
    return infer({(0, 0, 1): set_evidence(weekly_counts(world, 500), design)}, design)[0][0]


def reason(**changes):
    return infer({}, replace(DAILY, **changes))[0][0]["reason"]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6], family=4) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.01, 0.5], family=5) == pytest.approx([0.05, 1])


def test_a_leader_needs_the_adjusted_p_value():
    evidence = set_evidence(weekly_counts(LEAD, 60), DAILY)
    p = infer({(0, 0, 1): evidence}, DAILY)[0][0]["p_value"]
    design = replace(DAILY, sets=[("x", "cnm"), ("x", "cpm")], alpha=1.5 * p)
    assert infer({(0, 0, 1): evidence}, design)[0][0]["leader"] == "trade"
    row = infer({(0, 0, 1): evidence, (1, 0, 1): evidence}, design)[0][0]
    assert (row["leader"], row["p_adjusted"]) == (None, 2 * p)


def test_the_effect_is_the_difference_of_two_points_of_the_profile():
    (row,), profile = infer({(0, 0, 1): set_evidence(weekly_counts(LEAD, 500), DAILY)}, DAILY)
    correlation = {point["lag"]: point["correlation"] for point in profile}
    assert max(correlation, key=correlation.get) == -2  # trade is b
    assert row["effect"] == pytest.approx(correlation[-2] - correlation[2])
    assert 0 < row["low"] < row["effect"] < row["high"]


def test_swapping_the_relations_or_reversing_time_swaps_the_leader():
    series = weekly_counts(LEAD, 500)
    row = lead_lag_row(series)
    for mirrored in (series[::-1], series[:, :, ::-1]):
        other = lead_lag_row(mirrored)
        assert (other["leader"], other["lag"]) == ("trust", 2)
        assert other["effect"] == pytest.approx(row["effect"])


def test_coupling_shows_in_the_same_period_only():
    row = row_of(World(coupling=0.6))
    assert row["leader"] is None
    assert row["same_period_p"] < 1e-6
    assert row_of(World())["same_period_p"] > 0.01


def test_one_burst_each_is_enough():
    series = np.zeros((2, 200, 37))
    week = np.random.default_rng(0).integers(34, size=200)
    series[1, np.arange(200), week] = 20
    series[0, np.arange(200), week + 3] = 3
    row = lead_lag_row(series)
    assert (row["leader"], row["lag"]) == ("trade", 3)


def test_damping_is_not_a_lead_the_other_way():
    trust, trade = weekly_counts(World(), 2500)
    trust[:, 2:] *= trade[:, :-2] <= trade.mean(axis=1, keepdims=True)
    row = lead_lag_row(np.array([trust, trade]))
    assert (row["earlier"], row["lag"]) == ("trust", 2)
    assert row["low"] > 0
    assert row["leader"] is None


def test_a_giant_community_counts_once():
    series = weekly_counts(World(), 500)
    series[:, :1] = weekly_counts(replace(LEAD, strength=1), 1)
    row = lead_lag_row(series)
    series[:, 0] *= 1e6
    assert lead_lag_row(series) == pytest.approx(row)


def test_communities_that_only_follow_the_calendar_say_nothing():
    rng = np.random.default_rng(0)
    calendar = rng.random(39)
    row = lead_lag_row(np.array([calendar[2:], calendar[:-2]])[:, None] * rng.random((50, 1)))
    assert (row["communities"], row["p_value"]) == (0, None)


def test_the_least_number_of_communities():
    series = np.random.default_rng(0).poisson(5.0, (2, 20, 37)).astype(float)
    assert lead_lag_row(series)["reason"] is None
    assert lead_lag_row(series[:, :19])["reason"].endswith("this set has 19")


def test_a_lead_beyond_max_lag_is_pointed_out():
    row = row_of(replace(LEAD, lag=6))
    assert (row["leader"], row["p_value"]) == (None, None)
    assert "at lag 6, beyond max_lag = 4" in row["reason"]
    assert row_of(replace(LEAD, lag=6), max_lag=6)["leader"] == "trade"


def test_a_lead_must_be_longer_than_the_resolution():
    row = row_of(replace(LEAD, lag=1), resolution_seconds=[DAY, 1])
    assert (row["leader"], row["p_value"]) == (None, None)
    assert "resolution of trust's timestamps (1 day)" in row["reason"]
    assert row_of(replace(LEAD, lag=1), resolution_seconds=[3600, 1])["leader"] == "trade"
    assert row_of(replace(LEAD, lag=2), resolution_seconds=[DAY, 1])["leader"] == "trade"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"periods": 4, "period_seconds": 7 * DAY}, 'period = "1d" would give about 28'),
        ({"periods": 4, "period_seconds": 365.25 * DAY}, 'period = "3mo" would give about 16'),
        ({"periods": 11}, "needs 12 complete periods"),
        ({"periods": 11, "resolution_seconds": [DAY, 1]}, "max_lag = 3 would do"),
        ({"periods": 5, "resolution_seconds": [DAY, 1]}, "a longer log"),
        ({"periods": 12}, "needs 20 communities"),
        ({"resolution_seconds": [1, math.inf]}, "no link of trade starts inside the window"),
        ({"refusals": {1: "trade has no times"}}, "trade has no times"),
        ({"resolution_seconds": [1, 7 * DAY]}, "resolution of trade's timestamps (7 days)"),
        ({"resolution_seconds": [1, 40 * DAY]}, "the log is too short for a longer lag"),
    ],
)
def test_reasons(changes, words):
    assert words in reason(**changes)
