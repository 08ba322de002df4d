"""A row of `lead_lag` in plain words."""

import math
from collections.abc import Mapping
from typing import Any

from coevo_spark.timeline.length import PeriodLength

_CLEAR_SAME_PERIOD = 0.001


def verdict(row: Mapping[str, Any], period: str) -> str:
    """What the row says about order in time. `period` is the study's, such as "7d"."""
    row = {name: value if value == value else None for name, value in row.items()}  # pandas' NaN
    return finding(row, period) + (" This is order in time, not cause." if row["leader"] else "")


def finding(row: Mapping[str, Any], period: str) -> str:
    """The verdict without its warning, for a text that gives several."""
    a, b = row["a"], row["b"]
    if row["reason"]:
        return f"No verdict on {a} and {b}: {row['reason']}.{_same_period(row)}"
    lag = lag_in_words(int(row["lag"]), period)
    communities = f"{int(row['communities']):,} communities"
    decimals = max(3, 1 - math.floor(math.log10(row["detectable"])))
    size, low, high, detectable = (
        f"{row[name]:.{decimals}f}" for name in ("effect", "low", "high", "detectable")
    )
    effect = f"{size}, interval {low} to {high}"
    p = _p("adjusted p", row["p_adjusted"])
    if row["leader"]:
        follower = b if row["leader"] == a else a
        return (
            f"Bursts of {row['leader']} tend to come {lag} before bursts of {follower} "
            f"({communities}; effect {effect}; {p})."
        )
    return (
        f"Neither {a} nor {b} was found to come first ({communities}; largest effect {effect}; "
        f"{p}); an effect of {detectable} would be found 80% of the time."
        f"{_same_period(row)}"
    )


def rise_together(row: Mapping[str, Any]) -> bool:
    return row["same_period_p"] is not None and row["same_period_p"] < _CLEAR_SAME_PERIOD


def _same_period(row: Mapping[str, Any]) -> str:
    if rise_together(row):
        return f" They do rise together within a period ({_p('p', row['same_period_p'])})."
    return ""


def _p(name: str, p: float) -> str:
    return f"{name} < 0.001" if p < 0.001 else f"{name} = {p:.2g}"


def lag_in_words(periods: int, period: str) -> str:
    length = PeriodLength.parse(period)
    if length.unit == "d" and length.count % 7 == 0:
        length = PeriodLength(length.count // 7, "w")
    return length.in_words(periods)
