import math

import pytest

from coevo_spark.analyses.lead_lag.verdict import verdict

FOUND = {
    **{"a": "trust", "b": "trade", "communities": 2500, "leader": "trade", "lag": 2},
    **{"effect": 0.047, "low": 0.031, "high": 0.062, "p_adjusted": 1e-5},
    **{"same_period_p": 0.4, "detectable": 0.025, "reason": None},
}


def test_a_lead():
    assert verdict(FOUND, "7d") == (
        "Bursts of trade tend to come 2 weeks before bursts of trust (2,500 communities; effect "
        "0.047, interval 0.031 to 0.062; adjusted p < 0.001). This is order in time, not cause."
    )


@pytest.mark.parametrize(
    ("lag", "period", "span"),
    [(1, "1d", "1 day"), (3, "6h", "18 hours"), (2, "3mo", "6 months"), (1, "14d", "2 weeks")],
)
def test_the_lag_is_in_the_studys_units(lag, period, span):
    assert f" {span} before" in verdict(FOUND | {"lag": lag}, period)


@pytest.mark.parametrize("null", [None, math.nan])
def test_a_null_result_says_what_could_have_been_found(null):
    row = FOUND | {"leader": null, "reason": null, "p_adjusted": 0.31}
    text = verdict(row, "7d")
    assert text.startswith("Neither trust nor trade")
    assert "p = 0.31" in text
    assert text.endswith("0.025 would be found 80% of the time.")
    assert "rise together" in verdict(row | {"same_period_p": 1e-6}, "7d")


def test_small_effects_keep_their_digits():
    row = FOUND | {"effect": 0.00041, "detectable": 0.0002}
    assert "effect 0.00041," in verdict(row, "1h")


def test_a_reason():
    row = dict.fromkeys(FOUND) | {"a": "trust", "b": "trade", "reason": "trust has no times"}
    assert verdict(row, "7d") == "No verdict on trust and trade: trust has no times."
