"""From sums over steps to the rows of `pair_order` and `pair_lead`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from coevo_spark.analyses.lead_lag.inference import holm
from coevo_spark.analyses.pair_order import design
from coevo_spark.analyses.pair_order.design import Kind, Variant
from coevo_spark.analyses.pair_order.estimates import LEAST_STEPS, Estimate, Sums
from coevo_spark.analyses.pair_order.verdict import events_of
from coevo_spark.timeline.duration import duration
from coevo_spark.timeline.length import SECOND

Row = dict[str, Any]

MARGIN = 0.01
"""A lead must exceed one percentage point: the calendar is never fitted perfectly."""

_FINDINGS = (
    *("pairs", "leader", "within_seconds", "steps", "a_first", "expected", "median_gap_seconds"),
    *("replies", "p_value", "p_adjusted", "reversed_within_seconds", "reason"),
)
_NOT_FLANKED = (
    "that is not shown among the changes with an event of the other kind both before and after "
    "them, so a burst that both share could explain it"
)
_HEAD_START = (
    "a tie changes only once and so falls early in any burst that both share, which could explain "
    "a lead of this size"
)


@dataclass(frozen=True)
class Comparison:
    a: Kind
    b: Kind
    variants: list[Variant]
    """The stamps as they are come first. There is none if there was nothing to look at."""
    obstacle: str | None = None


def obstacle(a: Kind, b: Kind, has_events: Sequence[bool], windows: Sequence[int]) -> str | None:
    """Why two kinds cannot be compared, as far as that shows before any step is found."""
    for kind in (a, b):
        if not has_events[kind.index]:
            return f"there are no {_events(kind)} with a time in the window"
    if not design.common_time(a.observed, b.observed):
        return f"{a.relation} and {b.relation} were never recorded at the same time"
    if design.unresolved_gap(a, b) >= windows[-1]:
        return f"no window is longer than {_resolution(a, b)}"
    return None


def infer(
    comparisons: Sequence[Comparison],
    sums: Mapping[tuple[int, bool], Sums],
    windows: Sequence[int],
    alpha: float,
) -> tuple[list[Row], list[Row]]:
    """The rows of `pair_order`, and of `pair_lead` without the median gaps and the replies."""
    findings = [_Finding(comparison, sums, windows, alpha) for comparison in comparisons]
    leads = [finding.lead_row() for finding in findings]
    tested = [index for index, row in enumerate(leads) if row["p_value"] is not None]
    adjusted = holm([leads[index]["p_value"] for index in tested], len(tested))
    for index, p_adjusted in zip(tested, adjusted, strict=True):
        leads[index]["p_adjusted"] = p_adjusted
        leads[index] |= findings[index].verdict() if p_adjusted < alpha else findings[index].doubt()
    return [row for finding in findings for row in finding.order_rows()], leads


class _Finding:
    """What the steps of one comparison show. Windows are known by their positions."""

    def __init__(
        self,
        comparison: Comparison,
        sums: Mapping[tuple[int, bool], Sums],
        windows: Sequence[int],
        alpha: float,
    ) -> None:
        self._comparison, self._sums, self._windows, self._alpha = comparison, sums, windows, alpha
        self._a, self._b = a, b = comparison.a, comparison.b
        self._key = {"a": a.relation, "a_change": a.change, "b": b.relation, "b_change": b.change}
        plain = sums.get((comparison.variants[0].index, False)) if comparison.variants else None
        self._pairs = plain.pairs if plain else 0
        self._estimates = [Estimate(moments) for moments in plain.moments] if plain else []
        tried = [index for index, found in enumerate(self._estimates) if found.is_testable]
        self._tried = len(tried)
        self._intervals = {
            index: interval
            for index in tried
            if (interval := self._estimates[index].interval(alpha / 2 / len(tried)))
        }

    def order_rows(self) -> list[Row]:
        rows = []
        for index in range(len(self._windows)):
            low, high = self._intervals.get(index, (None, None))
            rows.append({**self._key, **self._shares(index), "low": low, "high": high})
        return rows

    def lead_row(self) -> Row:
        row = {**self._key, **dict.fromkeys(_FINDINGS)}
        if self._comparison.obstacle:
            return row | {"reason": self._comparison.obstacle}
        if not self._intervals:
            return row | {"pairs": self._pairs, "reason": self._why_untested()}
        window, side = self._strongest()
        found = {"pairs": self._pairs, "p_value": self._p_value(window, side)}
        return row | self._shares(window) | found

    def verdict(self) -> Row:
        _, side = self._strongest()
        opposed = [index for index in self._intervals if self._p_value(index, -side) < self._alpha]
        reversed_ = max(opposed, key=self._distance, default=None)
        return {
            "leader": (self._a if side > 0 else self._b).relation,
            "reversed_within_seconds": None if reversed_ is None else self._seconds(reversed_),
        }

    def doubt(self) -> Row:
        """Says so where the steps as they stand show a lead that fails a further check."""
        window, side = self._strongest()
        failed = [why for why, p_value in self._checks(window, side) if p_value >= self._alpha]
        if not failed or failed[0] is None:
            return {}
        leading = _events(self._a if side > 0 else self._b)
        return {"reason": f"{leading} seem to come first, but {failed[0]}"}

    def _strongest(self) -> tuple[int, int]:
        """The window whose interval lies furthest from zero, and 1 if a is ahead there, else -1."""
        window = max(self._intervals, key=self._distance)
        return window, 1 if round(self._estimates[window].excess, 9) >= 0 else -1

    def _distance(self, window: int) -> float:
        low, high = self._intervals[window]
        return round(max(low, -high), 9)  # so that the order of summation cannot break a tie

    def _p_value(self, window: int, side: int) -> float:
        """A lead must pass every check, so the largest p-value counts."""
        return max(p_value for _, p_value in self._checks(window, side))

    def _checks(self, window: int, side: int) -> Iterator[tuple[str | None, float]]:
        """What the failure of each check means, and its p-value. The plain steps come first."""

        def p_value(sums: Sums | None, margin: float = MARGIN) -> float:
            found = Estimate(sums.moments[window]).p_value(side, margin) if sums else 1.0
            return min(1.0, self._tried * found)

        variants = self._comparison.variants
        moved = (
            f"that is not shown once the timestamps of {variants[0].coarser.relation} are moved "
            f"by their resolution ({duration(variants[0].coarseness / SECOND)}), so the way they "
            "were recorded could explain it"
        )
        for variant in variants:
            yield moved if variant.shift else None, p_value(self._sums.get((variant.index, False)))
        for variant in variants if self._a.change or self._b.change else ():
            yield _NOT_FLANKED, p_value(self._sums.get((variant.index, True)))
        plain = self._sums[variants[0].index, False]
        if (self._a if side > 0 else self._b).change and side in plain.head_starts:
            yield _HEAD_START, p_value(plain, MARGIN + plain.head_starts[side][window])

    def _shares(self, window: int) -> Row:
        found = self._estimates[window] if self._estimates else None
        return {
            "within_seconds": self._seconds(window),
            "steps": found.steps if found else 0,
            "a_first": found.a_first if found else None,
            "expected": found.expected if found else None,
        }

    def _seconds(self, window: int) -> int:
        return self._windows[window] // SECOND

    def _why_untested(self) -> str:
        if not self._pairs:
            return (
                f"no two people have both {_events(self._a)} and {_events(self._b)} while both "
                "were recorded"
            )
        widest = self._estimates[-1]
        if widest.steps < LEAST_STEPS:
            longer = f" and longer than {_resolution(self._a, self._b)}"
            return (
                f"the test needs {LEAST_STEPS} steps of at most {duration(self._seconds(-1))}"
                f"{longer if design.unresolved_gap(self._a, self._b) else ''}, and the logs have "
                f"{widest.steps}"
            )
        few = ("pairs", "people", "stretches of time")[widest.too_few[0]]
        return f"most of the steps come from too few {few}"


def _events(kind: Kind) -> str:
    return events_of(kind.relation, kind.change)


def _resolution(a: Kind, b: Kind) -> str:
    coarser = a if a.resolution >= b.resolution else b
    length = duration(coarser.resolution / SECOND)
    return f"the resolution of the timestamps of {coarser.relation} ({length})"
