"""Dated sets with Python sets: their steps, their matching, and their measures by period."""

from collections import Counter
from itertools import count

from tests.reference import communities, measures, summaries
from tests.reference.analysis import (
    SERIES_KEYS,
    activities_with_states,
    both_observed,
    read_study,
    with_floats,
)
from tests.reference.links import links_by_period, live_pairs
from tests.reference.observed import is_static, null_unless_observed, observed_window
from tests.reference.rows import unordered

TABLES = ("members", "community_steps", "flows", "series", "overlap", "trends", "overlap_trends")


def best(nodes, others):
    """The position of the one that shares most, and how many; ties go to the smallest member."""
    ranked = sorted((-len(nodes & other), min(other), index) for index, other in enumerate(others))
    return (ranked[0][2], -ranked[0][0]) if ranked and ranked[0][0] else (None, 0)


def follow(steps):
    """From [(since, until, [(label, nodes)])] to community_steps with their nodes, and flows."""
    rows, flows, before, numbers = [], [], [], count()
    for position, (since, until, found) in enumerate(steps):
        found = sorted(found, key=lambda one: (-len(one[1]), sorted(one[1]), one[0] or ""))
        old, new = [row["nodes"] for row in before], [nodes for _, nodes in found]
        after = []
        for index, (label, nodes) in enumerate(found):
            parent, shared = best(nodes, old)
            if label is not None:
                same = next((row for row in before if row["label"] == label), None)
            else:
                is_mutual = parent is not None and best(old[parent], new)[0] == index
                is_same = is_mutual and shared >= max(2, min(len(nodes), len(old[parent])) / 2)
                same = before[parent] if is_same else None
            row = {"label": label, "period": since, "until": until, "nodes": nodes}
            row |= {"size": len(nodes), "fate": None, "successor": None}
            if same:
                number = same["community"]
                same |= {"fate": "continues", "successor": number}
                row |= {"community": number, "origin": "continues", "predecessor": number}
                row |= {"joined": len(nodes - same["nodes"]), "left": len(same["nodes"] - nodes)}
            else:
                is_split = shared > len(nodes) / 2
                row |= {
                    "community": next(numbers),
                    "origin": "split" if is_split else "born" if position else "initial",
                    "predecessor": before[parent]["community"] if is_split else None,
                    "joined": len(nodes),
                    "left": 0,
                }
            after.append(row)
        for row in (row for row in before if not row["fate"]):
            heir, shared = best(row["nodes"], new)
            merges = shared > row["size"] / 2
            row["fate"] = "merges" if merges else "dissolves"
            row["successor"] = after[heir]["community"] if merges else None
        moves = Counter(
            (source, target)
            for node in set().union(*old, *new)
            for source in [row["community"] for row in before if node in row["nodes"]] or [None]
            for target in [row["community"] for row in after if node in row["nodes"]] or [None]
        )
        if position:
            flows += [
                {"period": since, "source": source, "target": target, "nodes": nodes}
                for (source, target), nodes in moves.items()
            ]
        rows, before = rows + after, after
    return rows, flows


def stays(rows):
    periods = {
        (row["community"], node, period)
        for row in rows
        for node in row["nodes"]
        for period in range(row["period"], row["until"])
    }
    for community, node, since in periods:
        if (community, node, since - 1) not in periods:
            until = next(end for end in count(since) if (community, node, end) not in periods)
            yield {"community": community, "node": node, "since": since, "until": until}


def tracked_steps(relation, window, seen, links, settings):
    keys, options = settings["tracking"], settings.get("communities", {})
    every, observed = keys["every"], {period.number for period in seen.periods}
    reach = every if relation.is_state else max(every, keys.get("window", every))
    for since in range(0, len(window.periods) - every + 1, every):
        last = window.periods[since + every - 1]
        is_cut = last == window.periods[-1] and not last.complete
        if is_cut or not observed >= set(range(max(0, since + every - reach), since + every)):
            continue
        totals = Counter()
        if relation.is_state:
            live = {unordered(*pair) for pair in live_pairs(relation, last.close)}
            grants = [
                link for link in relation.links if link.time < last.close and not link.revokes
            ]
            totals.update(
                pair for link in grants if (pair := unordered(link.src, link.dst)) in live
            )
        else:
            for period in range(max(0, since + every - keys.get("window", every)), since + every):
                for pair, weight in links[period].items():
                    totals[unordered(*pair)] += weight
        edges = sorted(pair for pair, total in totals.items() if total >= keys.get("min_links", 1))
        found = communities.found_set(relation.name, keys["method"], edges, options)
        yield since, since + every, [(None, one.nodes) for one in found.communities]


def given_steps(rows, window, least):
    counted = set()
    for period in window.periods:
        groups = {}
        for row in rows:
            if row["time"] < period.close and (not row["end"] or row["end"] >= period.close):
                groups.setdefault(row["group"], set()).add(row["node"])
        counted = {
            label for label, nodes in groups.items() if len(nodes) >= least or label in counted
        }
        yield period.number, period.number + 1, [(label, groups[label]) for label in counted]


def analyse_dated(case, groups):
    """The dated sets' rows of TABLES. `groups` names the dated ones, with time and end."""
    relations, window = read_study(case)
    settings = case.settings
    bounds = settings.get("communities", {}).get("size_groups", [3, 4, 10])
    links = {relation.name: links_by_period(relation, window) for relation in relations}
    seen = {relation.name: observed_window(relation, window, settings) for relation in relations}
    sets = {(name, "given"): given_steps(case.groups[name], window, min(bounds)) for name in groups}
    for relation in (relation for relation in relations if relation.detect):
        own = seen[relation.name], links[relation.name]
        sets[relation.name, "tracked"] = tracked_steps(relation, window, *own, settings)
    signal = settings.get("events", {}).get("state_signal", "change")

    tables = {name: [] for name in TABLES}
    for (basis, method), steps in sets.items():
        key = {"basis": basis, "method": method}
        rows, flows = follow(list(steps))
        tables["flows"] += [key | row for row in flows]
        tables["members"] += [key | row for row in stays(rows)]
        series, overlap, lives = [], [], []
        for row in rows:
            nodes, own = row.pop("nodes"), range(row["period"], row.pop("until"))
            tables["community_steps"].append(key | row)
            # For the trends, each step of a community is one community with its own size group.
            group = communities.size_group(max(len(nodes), min(bounds)), bounds)
            community = communities.Community(key | {"community": len(lives)}, nodes, group, None)
            lives.append((community, row["community"]))
            for relation in relations:
                found = measures.series_rows(community, relation, links, window, signal)
                more = {"signal": None} if is_static(relation, window) else {}
                found = [one | more for one in found if one["period"] in own]
                series += null_unless_observed(found, seen[relation.name], SERIES_KEYS)
            for activity, state in activities_with_states(relations):
                found = measures.overlap_rows(community, activity, state, links)
                overlap += [
                    one for one in both_observed(found, window, seen) if one["period"] in own
                ]
        as_set = communities.CommunitySet(key, [community for community, _ in lives])
        tables["trends"] += summaries.trend_rows(as_set, series)
        tables["overlap_trends"] += summaries.overlap_trend_rows(as_set, overlap)
        for name, found in (("series", series), ("overlap", overlap)):
            tables[name] += [one | {"community": lives[one["community"]][1]} for one in found]
    return {name: list(map(with_floats, rows)) for name, rows in tables.items()}, set(sets)
