import math

import pytest

from coevo_spark.analyses.pair_order.verdict import verdict
from coevo_spark.timeline.duration import duration

ROW = {
    **{"a": "trade", "a_change": None, "b": "message", "b_change": None, "pairs": 6567},
    **{"leader": "message", "within_seconds": 3600, "steps": 6315, "a_first": 0.394},
    **{"expected": 0.497, "median_gap_seconds": 860.5, "p_adjusted": 1e-9},
    **{"reversed_within_seconds": math.nan, "reason": None},
}


def test_a_lead_is_told_from_the_leader_s_side():
    assert verdict(ROW) == (
        "Between the same two people, message links tend to come before trade links. Where one "
        "follows the other within 1 hour, message links are first in 60.6% of 6,315 cases, "
        "typically by 14 minutes, against 50.3% by chance (6,567 pairs; adjusted p < 0.001). "
        "This is order in time, not cause."
    )


@pytest.mark.parametrize(
    ("change", "leader", "meaning"),
    [
        ("start", "trust", "more message links after their trust tie starts than before"),
        ("end", "message", "more message links before their trust tie ends than after"),
    ],
)
def test_a_change_of_a_tie_is_named_and_explained(change, leader, meaning):
    text = verdict(ROW | {"a": "trust", "a_change": change, "leader": leader})
    assert f"{change}s of trust ties" in text
    assert meaning in text


def test_a_share_under_half_is_not_called_a_tendency():
    text = verdict(ROW | {"a_first": 0.55, "expected": 0.7})
    assert "come before trade links more often than the calendar explains" in text


def test_a_reversed_window_is_mentioned():
    text = verdict(ROW | {"reversed_within_seconds": 86_400.0})
    assert "Within 1 day the order is the reverse: there, trade links are first" in text


def test_no_leader_and_no_test_read_differently():
    assert "neither trade links nor message" in verdict(ROW | {"leader": None, "p_adjusted": 0.3})
    assert verdict(ROW | {"reason": "why"}) == "No verdict on trade links and message links: why."


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0.25, "0.25 seconds"),
        (351.5, "5.9 minutes"),
        (2_419_200, "28 days"),
        (7_862_400, "3 months"),
    ],
)
def test_durations(seconds, text):
    assert duration(seconds) == text
