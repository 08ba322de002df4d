"""The arithmetic of tie_profile: the cohorts' weights, and the estimates with their intervals."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, combinations_with_replacement, product
from typing import Any

from coevo_spark.analyses.tie_profile.intervals import Mean, compare

SIDES = ("own", "control")
Term = tuple[str, ...]
"""The names of the totals to multiply."""
Sums = Mapping[Term, float]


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


def terms(slots: int) -> list[Term]:
    """The products of a pair's totals whose sums `estimate` needs: the two rates, and the squares
    and products from which their variances follow."""
    found: list[Term] = []
    for slot in range(slots):
        rates = [f"{side}_rate{slot}" for side in SIDES]
        found += [(rate,) for rate in rates]
        found += combinations_with_replacement(sorted([*SIDES, *rates]), 2)
    return list(dict.fromkeys(found))


def estimate(
    by_pair: Sums, by_person: Sums, cohorts: Cohorts, slot: int, link: float = 1.0
) -> dict[str, Any]:
    """One offset's columns, from the sums of `terms`. `link` is a link's usual weight."""
    rates = {side: by_pair[f"{side}_rate{slot}",] for side in SIDES}
    found: dict[str, Any] = {"pairs": cohorts.pairs, "rate": rates["own"]}
    if not cohorts.has_controls:
        return found
    found["control_rate"] = rates["control"]
    found["ratio"] = rates["own"] / rates["control"] if rates["control"] else None
    if cohorts.pairs == 1:
        return found

    def alone(first: str, second: str, sums: Sums = by_pair) -> float:
        """The sum of the products of two sides' errors: each is links less rate times weight."""
        errors = ({f"{side}_rate{slot}": 1.0, side: -rates[side]} for side in (first, second))
        return sum(
            factor * other_factor * sums[min(name, other), max(name, other)]
            for (name, factor), (other, other_factor) in product(*map(dict.items, errors))
        )

    def shared(first: str, second: str) -> float:
        # Each pair is in two people's sums, so its own square is there once too often.
        return alone(first, second, by_person) - alone(first, second)

    own, control = (
        Mean(
            rates[side],
            alone(side, side),
            shared(side, side),
            pairs=1 / by_pair[side, side],
            people=4 / by_person[side, side],
        )
        for side in SIDES
    )
    return found | compare(own, control, shared(*SIDES), link)
