import math

import pytest

from coevo_spark.analyses.lead_lag.student import critical_value, upper_tail


@pytest.mark.parametrize("t", [-30, -1, 0, 1e-9, 0.3, 1, 2.5, 40])
def test_closed_forms(t):
    assert upper_tail(t, 1) == pytest.approx(math.atan2(1, t) / math.pi, rel=1e-11)
    assert upper_tail(t, 2) == pytest.approx(0.5 - t / (2 * math.sqrt(2 + t * t)), rel=1e-11)


@pytest.mark.parametrize(
    ("tail", "df", "t"),
    [(0.025, 10, 2.228), (0.005, 5, 4.032), (0.2, 30, 0.854), (0.001, 120, 3.16)],
)
def test_printed_tables(tail, df, t):
    assert critical_value(tail, df) == pytest.approx(t, abs=1e-3)


@pytest.mark.parametrize("df", [1, 4, 13, 600])
@pytest.mark.parametrize("tail", [0.5, 0.2, 1e-3, 1e-15])
def test_critical_value_inverts_the_tail(tail, df):
    assert upper_tail(critical_value(tail, df), df) == pytest.approx(tail, rel=1e-10, abs=0)
