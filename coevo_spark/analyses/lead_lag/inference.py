"""From the evidence to the rows of `lead_lag` and `lag_profile`."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from coevo_spark.analyses.lead_lag import limits, student
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.profile import Estimate, Evidence
from coevo_spark.timeline.duration import duration

Row = dict[str, Any]

_FINDINGS = (
    *("communities", "leader", "earlier", "lag", "effect", "low", "high", "p_value", "p_adjusted"),
    *("same_period_p", "detectable", "reason"),
)
_POWER = 0.8
_OWN_SIDE_FACTOR = 3  # keeps reversed verdicts under alpha / 3 where one relation damps the other
# Lags outside the test earn a remark on their own only on much stronger evidence than alpha.
_REMARK_SHARE_OF_ALPHA = 0.02


def infer(
    evidence: Mapping[tuple[int, int, int], Evidence], design: Design
) -> tuple[list[Row], list[Row]]:
    """`evidence` is keyed by the indices of (set, a, b); a missing key has no communities."""
    names = design.relations
    rows: list[Row] = []
    tests: list[tuple[Row, Evidence, int, int]] = []
    lag_profile: list[Row] = []
    obstacles = {
        pair: limits.obstacle(design, *pair) for pair in combinations(range(len(names)), 2)
    }
    for set_id, (basis, method) in enumerate(design.sets):
        for (a, b), obstacle in obstacles.items():
            key = {"basis": basis, "method": method, "a": names[a], "b": names[b]}
            row: Row = {**key, **dict.fromkeys(_FINDINGS), "reason": obstacle}
            rows.append(row)
            if row["reason"]:
                continue
            found = evidence.get((set_id, a, b), Evidence(0))
            row["communities"] = found.communities
            if found.communities < limits.LEAST_COMMUNITIES:
                row["reason"] = (
                    f"the test needs {limits.LEAST_COMMUNITIES} communities in which both "
                    f"relations vary over time, and this set has {row['communities']}"
                )
                continue
            tests.append((row, found, a, b))
            lag_profile += [{**key, **point} for point in _profile_points(found, design)]

    for row, found, a, b in tests:
        row.update(_test(found, design, a, b, family=len(tests)))
    answered = [row for row in rows if row["p_value"] is not None]
    adjusted = holm([row["p_value"] for row in answered], family=len(tests))
    for row, p_adjusted in zip(answered, adjusted, strict=True):
        row["p_adjusted"] = p_adjusted
        row["leader"] = row["earlier"] if p_adjusted < design.alpha else None
    return rows, lag_profile


def holm(p_values: list[float], family: int) -> list[float]:
    """Holm's adjustment. Members of the family that have no p-value count as 1."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (family - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def _profile_points(found: Evidence, design: Design) -> list[Row]:
    lags = range(-design.max_lag, design.max_lag + 1)
    return [
        {"lag": lag, "correlation": estimate.value, **_interval(estimate, design.alpha / 2)}
        for lag, estimate in zip(lags, found.correlations, strict=True)
    ]


def _test(found: Evidence, design: Design, a: int, b: int, family: int) -> Row:
    tried = 2 * (design.max_lag - limits.shortest_lag(design, a, b) + 1)

    def p_value_of(asymmetry: Estimate, excess: Estimate) -> float:
        return min(1.0, max(tried * _p_positive(asymmetry), _OWN_SIDE_FACTOR * _p_positive(excess)))

    lag, strongest, p_value = found.lag, found.strongest, p_value_of(*found.leads[:2])
    effect, tail = found.leads[0], design.alpha / tried
    always: Row = {
        "same_period_p": _p_positive(found.correlations[design.max_lag]),
        "detectable": _margin(effect, tail / family) + _margin(effect, 1 - _POWER),
    }
    # What looks like a lead here may be the echo, even reversed, of a stronger one elsewhere.
    if strongest != lag and (
        p_value < design.alpha
        or p_value_of(*found.leads[2:]) < design.alpha * _REMARK_SHARE_OF_ALPHA
    ):
        return {**always, "reason": _out_of_range(design, a, b, abs(strongest))}
    return {
        **always,
        "earlier": design.relations[a if lag > 0 else b],
        "lag": abs(lag),
        "effect": effect.value,
        **_interval(effect, tail),
        "p_value": p_value,
    }


def _out_of_range(design: Design, a: int, b: int, lag: int) -> str:
    start = f"the strongest asymmetry is at lag {lag}"
    if lag > design.max_lag:
        return f"{start}, beyond max_lag = {design.max_lag}; raise max_lag to test it"
    seconds, coarser = limits.resolution(design, a, b)
    return (
        f"{start}, no longer than the resolution of {coarser}'s timestamps "
        f"({duration(seconds)}), so the way they were recorded could explain it"
    )


def _interval(estimate: Estimate, tail: float) -> Row:
    margin = _margin(estimate, tail)
    return {"low": estimate.value - margin, "high": estimate.value + margin}


def _p_positive(estimate: Estimate) -> float:
    return student.upper_tail(estimate.value / estimate.error, estimate.df)


def _margin(estimate: Estimate, tail: float) -> float:
    return student.critical_value(tail, estimate.df) * estimate.error
