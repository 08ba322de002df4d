"""Jumps and drops, how often they come, and in which relation first."""

import math
from fractions import Fraction
from itertools import combinations, product

KINDS = ("jump", "drop")
ORDERS = ("a_first", "b_first", "same_period")


def study_thresholds(settings):
    thresholds = settings.get("events", {}).get("thresholds", [1.0, 1.5, 2.0, 2.5])
    return [Fraction(str(threshold)) for threshold in thresholds]


def signed_z_squares(signal):
    """z · |z| for each value: unlike z it is a fraction, so comparisons with λ² are exact."""
    if len(set(signal)) < 2:
        return [0] * len(signal)
    mean = Fraction(sum(signal), len(signal))
    variance = sum((value - mean) ** 2 for value in signal) / len(signal)
    return [(value - mean) * abs(value - mean) / variance for value in signal]


def event_rows(series, window, thresholds):
    """The events in one community's series of one relation."""
    rows = [row for row in series if row["period"] in window.complete]
    for row, square in zip(rows, signed_z_squares([row["signal"] for row in rows]), strict=True):
        passed = [threshold for threshold in thresholds if abs(square) > threshold**2]
        if passed:
            yield {
                **{key: row[key] for key in ("basis", "method", "community", "relation", "period")},
                "kind": "jump" if square > 0 else "drop",
                "z": math.copysign(math.sqrt(abs(square)), square),
                "threshold": max(passed),
            }


def event_periods(events, relation, kind, threshold):
    """community -> the periods of its events, for communities that have any."""
    periods = {}
    for row in events:
        if (row["relation"], row["kind"]) == (relation, kind) and row["threshold"] >= threshold:
            periods.setdefault(row["community"], []).append(row["period"])
    return periods


def reachable(threshold, periods):
    return threshold**2 < len(periods) - 1


def event_count_rows(community_set, events, usable, thresholds):
    communities = len(community_set.communities)
    for relation, kind, threshold in product(usable, KINDS, thresholds):
        counts = dict.fromkeys(("communities", "share", "rate"))
        if reachable(threshold, usable[relation]):
            periods = event_periods(events, relation, kind, threshold)
            total = sum(map(len, periods.values()))
            counts = {
                "communities": len(periods),
                "share": Fraction(len(periods), communities),
                "rate": Fraction(total, communities * len(usable[relation])),
            }
        key = {"relation": relation, "kind": kind, "threshold": threshold}
        yield {**community_set.key, **key, **counts}


def order(periods_a, periods_b):
    if min(periods_a) == min(periods_b):
        return "same_period"
    return "a_first" if min(periods_a) < min(periods_b) else "b_first"


def precedence_rows(community_set, events, usable, thresholds):
    for (a, b), kind, threshold in product(combinations(usable, 2), KINDS, thresholds):
        shared = [row for row in events if row["period"] in {*usable[a]} & {*usable[b]}]
        in_a = event_periods(shared, a, kind, threshold)
        in_b = event_periods(shared, b, kind, threshold)
        both = in_a.keys() & in_b.keys()
        observed = [order(in_a[i], in_b[i]) for i in both]
        pairings = [order(in_a[i], in_b[j]) for i in both for j in both]
        counts = {name: observed.count(name) for name in ORDERS}
        for name in ORDERS:
            counts[f"expected_{name}"] = Fraction(pairings.count(name), len(both) or 1)
        if not (reachable(threshold, usable[a]) and reachable(threshold, usable[b])):
            counts = dict.fromkeys(counts)
        yield {**community_set.key, "a": a, "b": b, "kind": kind, "threshold": threshold, **counts}
