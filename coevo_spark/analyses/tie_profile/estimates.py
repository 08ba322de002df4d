"""The arithmetic of tie_profile: the cohorts' weights, and the estimates with their intervals."""

import math
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist
from typing import Any

_Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Cohorts:
    """For starts or for ends: weights that average the changed pairs, and the controls in the
    same mix of cohorts."""

    pairs: int
    own: dict[int, float]
    control: dict[int, float]

    @property
    def has_controls(self) -> bool:
        return any(self.control.values())


def weigh(spans: Iterable[Any], cohorts: range, allowed: Container[int]) -> dict[bool, Cohorts]:
    """`spans` counts the pairs by starts, changed, and their first and last cohort."""
    step: Counter[tuple[bool, bool, int]] = Counter()
    for starts, changed, first, last, count in spans:
        step[starts, changed, first] += count
        step[starts, changed, last + 1] -= count
    groups = {}
    for starts in (True, False):
        changes, controls = (
            list(accumulate(step[starts, role, cohort] for cohort in cohorts))
            for role in (True, False)
        )
        changes = [own * (cohort in allowed) for cohort, own in zip(cohorts, changes, strict=True)]
        matched = [own if others else 0 for own, others in zip(changes, controls, strict=True)]
        counted = matched if any(matched) else changes
        if pairs := sum(counted):
            groups[starts] = Cohorts(
                pairs,
                {cohort: bool(own) / pairs for cohort, own in zip(cohorts, counted, strict=True)},
                {
                    cohort: own / pairs / others if own else 0.0
                    for cohort, own, others in zip(cohorts, matched, controls, strict=True)
                },
            )
    return groups


def terms(slots: int) -> list[str]:
    """SQL for what `estimate` needs summed: the rates, and the squares and products from which
    their variance follows."""
    sums = ["own * own", "own * control", "control * control"]
    for slot in range(slots):
        products = (f"gap{slot} * {factor}" for factor in (f"gap{slot}", "own", "control"))
        sums += [f"rate{slot}", f"gap{slot}", *products]
    return sums


def estimate(
    pairs: list[float], people: list[float], cohorts: Cohorts, slot: int
) -> dict[str, Any]:
    """`pairs` and `people` are the sums of `terms` at the two levels."""
    rate, gap = pairs[3 + 5 * slot : 5 + 5 * slot]
    if not cohorts.has_controls:
        return {"pairs": cohorts.pairs, "rate": rate}
    control_rate = max(0.0, rate - gap)

    def squares(sums: list[float]) -> float:
        """Σ (gap - rate·own + control_rate·control)² over the units."""
        own_own, own_control, control_control = sums[:3]
        gap_gap, gap_own, gap_control = sums[5 + 5 * slot : 8 + 5 * slot]
        return (
            gap_gap
            + rate**2 * own_own
            + control_rate**2 * control_control
            - 2 * (rate * gap_own - control_rate * gap_control + rate * control_rate * own_control)
        )

    # Each pair is in two people's sums, so its own square is there once too often.
    variance = max(0.0, squares(pairs), squares(people) - squares(pairs))
    margin = _Z_95 * math.sqrt(variance)
    interval = {"low": gap - margin, "high": gap + margin} if cohorts.pairs > 1 else {}
    return {"pairs": cohorts.pairs, "rate": rate, "control_rate": control_rate} | interval
