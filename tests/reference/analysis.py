"""The whole analysis, slowly and in exact arithmetic, for the product to be compared with."""

from fractions import Fraction
from itertools import product

from tests.reference import communities, events, measures, summaries
from tests.reference.links import detection_graph, links_by_period
from tests.reference.network_overlap import network_overlap_rows
from tests.reference.observed import is_static, null_unless_observed, observed_window
from tests.reference.rows import ACCOUNTS, instant, keep_inside, read_relation, wall_clock
from tests.reference.window import find_window, study_zone

TABLES = (
    "periods",
    "sets",
    "communities",
    "members",
    "internal_links",
    "series",
    "overlap",
    "events",
    "network",
    "network_overlap",
    "node_overlap",
    "sizes",
    "trends",
    "overlap_trends",
    "trend_summary",
    "event_counts",
    "precedence",
)
SERIES_KEYS = ("basis", "method", "community", "relation", "period", "size")


def analyse(case):
    """Return (table name -> list of rows, relation name -> account of its rows)."""
    zone = study_zone(case.settings)
    relations, window = read_study(case)
    links = {relation.name: links_by_period(relation, window) for relation in relations}
    graphs = {
        relation.name: detection_graph(
            relation, instant(relation.options.get("detect_at", window.end), zone)
        )
        for relation in relations
        if relation.detect
    }

    tables = {name: [] for name in TABLES}
    tables["periods"] += period_rows(window, zone)
    seen = {
        relation.name: observed_window(relation, window, case.settings) for relation in relations
    }
    static = {relation.name for relation in relations if is_static(relation, window)}
    for row in measures.network_rows(relations, links, window):
        tables["network"] += null_unless_observed([row], seen[row["relation"]], SERIES_KEYS)
    for activity, state in activities_with_states(relations):
        rows = network_overlap_rows(activity, state, links)
        tables["network_overlap"] += both_observed(rows, window, seen)
    tables["node_overlap"] += measures.node_overlap_rows(relations, graphs)
    for community_set in community_sets(case, graphs):
        tables["sets"].append(communities.set_row(community_set))
        if community_set.communities:
            of_set = set_tables(
                community_set, relations, links, window, seen, static, case.settings
            )
            for name, rows in of_set.items():
                tables[name] += rows
    tables["trend_summary"] += summaries.trend_summary_rows(
        tables["trends"], tables["overlap_trends"], window, static
    )

    accounts = {
        relation.name: {name: relation.account[name] for name in ACCOUNTS} for relation in relations
    }
    return {name: [with_floats(row) for row in rows] for name, rows in tables.items()}, accounts


def read_study(case):
    zone = study_zone(case.settings)
    relations = [
        read_relation(name, options, case.relations[name], zone)
        for name, options in case.settings["relations"].items()
    ]
    window = find_window(case.settings, relations)
    for relation in relations:
        keep_inside(relation, window)
    return relations, window


def period_rows(window, zone):
    for period in window.periods:
        yield {
            "period": period.number,
            "start": wall_clock(period.start, zone),
            "end": wall_clock(period.close, zone),
            "complete": period.complete,
        }


def community_sets(case, graphs):
    options = case.settings.get("communities", {})
    for name, edges in graphs.items():
        for method in options.get("methods", ["cnm", "cpm"]):
            yield communities.found_set(name, method, edges, options)
    for name, columns in case.settings.get("groups", {}).items():
        yield communities.given_set(name, case.groups[name], columns, options)


def set_tables(community_set, relations, links, window, seen, static, settings):
    thresholds = events.study_thresholds(settings)
    state_signal = settings.get("events", {}).get("state_signal", "change")

    tables = {name: [] for name in TABLES}
    for community in community_set.communities:
        tables["communities"].append(communities.community_row(community))
        stay = {**community.key, "since": None, "until": None}
        tables["members"] += [{**stay, "node": node} for node in sorted(community.nodes)]
        for relation in relations:
            series = list(measures.series_rows(community, relation, links, window, state_signal))
            series = null_unless_observed(series, seen[relation.name], SERIES_KEYS)
            if relation.name in static:
                series = [row | {"signal": None} for row in series]
            else:
                tables["events"] += events.event_rows(series, seen[relation.name], thresholds)
            tables["series"] += series
            tables["internal_links"] += measures.internal_link_rows(community, relation, links)
        for activity, state in activities_with_states(relations):
            rows = measures.overlap_rows(community, activity, state, links)
            tables["overlap"] += both_observed(rows, window, seen)

    tables["sizes"] += communities.size_rows(community_set)
    tables["trends"] += summaries.trend_rows(community_set, tables["series"])
    tables["overlap_trends"] += summaries.overlap_trend_rows(community_set, tables["overlap"])
    usable = {name: [] if name in static else own.complete for name, own in seen.items()}
    tables["event_counts"] += events.event_count_rows(
        community_set, tables["events"], usable, thresholds
    )
    tables["precedence"] += events.precedence_rows(
        community_set, tables["events"], usable, thresholds
    )
    return tables


def activities_with_states(relations):
    return [(a, b) for a, b in product(relations, relations) if not a.is_state and b.is_state]


def both_observed(rows, window, seen):
    return [
        row
        for row in rows
        if all(
            window.periods[row["period"]] in seen[row[role]].periods
            for role in ("activity", "state")
        )
    ]


def with_floats(row):
    return {
        column: float(value) if isinstance(value, Fraction) else value
        for column, value in row.items()
    }
