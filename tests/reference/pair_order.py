"""pair_order and pair_lead, pair by pair and step by step. The calendar is given, not fitted."""

import math
from collections import Counter, defaultdict, namedtuple
from itertools import combinations, groupby, pairwise
from statistics import NormalDist, mean, median

from coevo_spark.analyses.lead_lag.student import critical_value, upper_tail

SECOND, HOUR, DAY = 10**6, 3600 * 10**6, 86_400 * 10**6
WINDOWS = [60, 600, 3600, 21_600, 86_400, 259_200, 604_800, 2_419_200]

Relation = namedtuple("Relation", "name rows is_state directed resolution observed")
"""Rows are dicts, with None for no time. The resolution is 0 or DAY."""
Kind = namedtuple("Kind", "relation change events")
Step = namedtuple("Step", "pair gap a_first excess is_flanked waited blocks reply")


def is_live(rows, instant):
    """For the rows of one direction of a pair."""
    begun = [row for row in rows if row["time"] is None or row["time"] <= instant]
    if begun and "revokes" in begun[0]:
        latest = max(begun, key=lambda row: (row["time"] or -math.inf, row["revokes"]))
        return not latest["revokes"]
    return any(row.get("until") is None or instant < row["until"] for row in begun)


def kinds(relation, can_end):
    """Events map a pair to its instants, and those to the set of senders."""
    by_pair = defaultdict(lambda: defaultdict(list))
    for row in relation.rows:
        by_pair[frozenset((row["src"], row["dst"]))][row["src"]].append(row)
    found = {change: defaultdict(dict) for change in (None, "start", "end")}
    for pair, by_sender in by_pair.items():
        rows = [row for own in by_sender.values() for row in own]
        for time in {row.get(edge) for row in rows for edge in ("time", "until")} - {None}:
            if not relation.is_state:
                found[None][pair][time] = {row["src"] for row in rows if row["time"] == time}
                continue
            before, after = (
                {sender for sender, own in by_sender.items() if is_live(own, instant)}
                for instant in (time - 1, time)
            )
            if bool(before) != bool(after):
                found["start" if after else "end"][pair][time] = before | after
    changes = ["start", "end"][: 1 + can_end] if relation.is_state else [None]
    return [Kind(relation, change, found[change]) for change in changes]


def steps(a, b, shift, log_ratio):
    """The steps, and the number of pairs with both kinds. `shift` moves the coarser stamps."""
    coarser = a if a.relation.resolution >= b.relation.resolution else b

    def span(time):
        """The spans of both logs that hold the time, if both have one."""
        found = [
            next((span for span in kind.relation.observed if span[0] <= time < span[1]), None)
            for kind in (a, b)
        ]
        return found if all(found) else None

    def block(time):
        if not coarser.relation.resolution:
            return time // HOUR * HOUR
        return (time - shift + DAY // 2) // DAY * DAY + shift

    found, pairs = [], 0
    for pair in a.events.keys() & b.events.keys():
        instants = defaultdict(list)
        for kind in (a, b):
            for time, senders in kind.events[pair].items():
                if span(time):
                    instants[time + shift * (kind is coarser)].append((kind, span(time), senders))
        times = {
            id(kind): [time for time in instants if any(e[0] is kind for e in instants[time])]
            for kind in (a, b)
        }
        pairs += all(times.values())
        for early, late in pairwise(sorted(instants)):
            if len(instants[early]) > 1 or len(instants[late]) > 1:
                continue
            [(first, first_span, senders)], [(second, second_span, repliers)] = (
                instants[early],
                instants[late],
            )
            if first is second or first_span != second_span:
                continue
            if not shift and late - early <= unresolved(a, b):
                continue
            ratios = [math.exp(log_ratio(block(time))) for time in (early, late)]
            is_flanked = all(
                min(times[id(other)]) < time < max(times[id(other)])
                for kind, other, time in ((first, second, early), (second, first, late))
                if kind.change
            )
            found.append(
                Step(
                    pair,
                    late - early - abs(shift),
                    first is a,
                    (first is a) - ratios[0] / sum(ratios),
                    is_flanked,
                    waited(times[id(first)], times[id(second)], early, first is a),
                    {id(first): block(early), id(second): block(late)},
                    mean(sender != replier for sender in senders for replier in repliers),
                )
            )
    return found, pairs


def waited(own, others, time, is_a):
    """The length of the other kind's last run before `time`. At equal times, a counts first."""
    events = [(own_time, not is_a, False) for own_time in own if own_time < time]
    events += [(other, is_a, True) for other in others if other < time]
    runs = groupby(sorted(events), key=lambda event: event[2])
    return [0, *(len(list(run)) for is_other, run in runs if is_other)][-1]


def unresolved(a, b):
    resolutions = (a.relation.resolution, b.relation.resolution)
    return max(resolutions) * 11 // 10 if all(resolutions) else max(resolutions)


class Window:
    """The test of the steps in one window. `stretch_of` gives a step's stretch of time."""

    def __init__(self, found, stretch_of):
        self.steps = found
        self.excess = mean(step.excess for step in found) if found else None
        self.groupings = {
            "pair": lambda step: [step.pair],
            "person": lambda step: step.pair,
            "stretch": lambda step: [stretch_of(step)],
            "both": lambda step: [(step.pair, stretch_of(step))],
        }
        sizes = {name: self.squares(name, lambda step: 1) for name in ("pair", "person", "stretch")}
        self.people = (2 * len(found)) ** 2 / (sizes["person"] or 1)
        sizes["person"] -= sizes["pair"]
        self.clusters = {name: len(found) ** 2 / (size or 1) for name, size in sizes.items()}
        self.is_possible = len(found) >= 20 and all(
            clusters >= (2 if name == "person" else 4) for name, clusters in self.clusters.items()
        )

    def squares(self, grouping, value):
        totals = Counter()
        for step in self.steps:
            for cluster in self.groupings[grouping](step):
                totals[cluster] += value(step)
        return sum(total**2 for total in totals.values())

    def spread(self, centre, **signs):
        variance = sum(
            sign * self.squares(grouping, lambda step: step.excess - centre)
            for grouping, sign in signs.items()
        )
        return math.sqrt(max(variance, 1e-9)) / len(self.steps)

    def errors(self):
        for name, spread in (
            ("person", self.spread(self.excess, person=1, pair=-1)),
            ("stretch", self.spread(self.excess, stretch=1, pair=1, both=-1)),
        ):
            clusters = self.clusters[name]
            units = self.people if name == "person" else clusters
            yield spread * math.sqrt(clusters / (clusters - 1)), int(units + 1e-9) - 1

    def tail_by_pair(self, side, truth):
        return NormalDist().cdf(-side * (self.excess - truth) / self.spread(truth, pair=1))

    def p_value(self, side, margin=0.01):
        if not self.is_possible:
            return 1
        return sum(
            max(
                self.tail_by_pair(side, truth),
                *(upper_tail(side * (self.excess - truth) / se, df) for se, df in self.errors()),
            )
            for truth in (-margin, margin)
        )

    def interval(self, tail):
        expected = mean(step.a_first for step in self.steps) - self.excess
        reach = max(se * critical_value(tail, df) for se, df in self.errors())
        edges = []
        for side in (1, -1):
            inside, outside = self.excess, self.excess - 2 * side
            for _ in range(36):
                middle = (inside + outside) / 2
                if self.tail_by_pair(side, middle) > tail:
                    inside = middle
                else:
                    outside = middle
            edges.append(inside)
        if self.clusters["pair"] <= NormalDist().inv_cdf(tail) ** 2:
            edges = [-1, 1]  # no excess, however far off, could be rejected for good
        low, high = min(edges[0], self.excess - reach), max(edges[1], self.excess + reach)
        return max(low, -expected), min(high, 1 - expected)


def tables(all_kinds, log_ratio, stretch, alpha):
    """For a study that is too short for windows past 28 days. `reason` is left out.

    `log_ratio` and `stretch` are functions of the time.
    """
    order, leads = [], []
    for a, b in combinations(all_kinds, 2):
        if a.relation.name != b.relation.name:
            rows, lead = compare(a, b, log_ratio, stretch, alpha)
            order += rows
            leads.append(lead)
    tested = sorted((row for row in leads if "p_value" in row), key=lambda row: row["p_value"])
    for rank, row in enumerate(tested):
        row["p_adjusted"] = min(
            1, max((len(tested) - index) * tested[index]["p_value"] for index in range(rank + 1))
        )
        verdict = row.pop("verdict")
        row |= verdict if row["p_adjusted"] < alpha else dict.fromkeys(verdict)
    return order, leads


def compare(a, b, log_ratio, stretch, alpha):
    key = {"a": a.relation.name, "a_change": a.change, "b": b.relation.name, "b_change": b.change}
    shifts = sorted({0, -unresolved(a, b), unresolved(a, b)}, key=abs)
    variants = [steps(a, b, shift, log_ratio) for shift in shifts]
    rarer = min(a, b, key=lambda kind: count(kind, a, b))

    def test(found, window):
        chosen = [step for step in found if step.gap <= window * SECOND]
        return Window(chosen, lambda step: stretch(step.blocks[id(rarer)]))

    plain, pairs = variants[0]
    tests = {window: test(plain, window) for window in WINDOWS}
    tried = [window for window in WINDOWS if tests[window].is_possible]
    intervals = {window: tests[window].interval(alpha / 2 / len(tried)) for window in tried}

    def shares(window):
        found = tests[window]
        a_first = mean(step.a_first for step in found.steps) if found.steps else None
        return {
            "within_seconds": window,
            "steps": len(found.steps),
            "a_first": a_first,
            "expected": a_first - found.excess if found.steps else None,
        }

    def p_value(window, side):
        subsets = [found for found, _ in variants]
        if a.change or b.change:
            subsets += [[step for step in found if step.is_flanked] for found in subsets]
        p_values = [test(found, window).p_value(side) for found in subsets]
        waits = [step.waited for step in tests[window].steps if step.a_first == (side == 1)]
        if (a if side == 1 else b).change and (finished := sum(wait < 10 for wait in waits)):
            usual = sum(min(wait, 10) for wait in waits) / finished
            by_chance = (usual + 1) / (2 * usual + 1)
            p_values.append(tests[window].p_value(side, 0.01 + by_chance - 0.5))
        return min(1, len(tried) * max(p_values))

    def distance(window):
        return round(max(intervals[window][0], -intervals[window][1]), 8)

    rows = [
        key
        | shares(window)
        | dict(zip(("low", "high"), intervals.get(window, (None, None)), strict=True))
        for window in WINDOWS
    ]
    if not tried:
        return rows, key | {"leader": None, "p_adjusted": None} | (
            {"pairs": pairs} if pairs else {}
        )
    window = max(tried, key=distance)
    side = 1 if round(tests[window].excess, 9) >= 0 else -1
    own = [step for step in tests[window].steps if step.a_first == (side == 1)]
    is_directed = a.relation.directed and b.relation.directed
    opposed = [other for other in tried if p_value(other, -side) < alpha]
    verdict = {
        "leader": (a if side == 1 else b).relation.name,
        "median_gap_seconds": median(step.gap for step in own) / SECOND if own else None,
        "replies": mean(step.reply for step in own) if own and is_directed else None,
        "reversed_within_seconds": max(opposed, key=distance, default=None),
    }
    found = {"pairs": pairs, "p_value": p_value(window, side), "verdict": verdict}
    return rows, key | shares(window) | found


def count(kind, a, b):
    """The kind's events in the time that both logs observed."""
    times = [time for instants in kind.events.values() for time in instants]
    if not kind.relation.is_state:
        times = [row["time"] for row in kind.relation.rows]
    return sum(
        all(any(start <= time < end for start, end in log.relation.observed) for log in (a, b))
        for time in times
    )
