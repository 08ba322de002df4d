"""What is measured on one community, or on the whole network, period by period.

`links` is always relation name -> period -> pair -> number of links.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from tests.reference.links import BEFORE_START, ends, linked_nodes


def quotient(numerator, denominator):
    return Fraction(numerator) / denominator if denominator else None


def connectivity(links, size, relation):
    ordered_pairs = size * (size - 1)
    return quotient(links, ordered_pairs if relation.directed else ordered_pairs // 2)


def with_ends_inside(how_many, community, pairs):
    return Counter(
        {
            (src, dst): links
            for (src, dst), links in pairs.items()
            if (src in community.nodes) + (dst in community.nodes) == how_many
        }
    )


def series_rows(community, relation, links, window, state_signal):
    by_period = links[relation.name]
    for period in window.periods:
        inside = with_ends_inside(2, community, by_period[period.number])
        internal = inside.total()
        peripheral = with_ends_inside(1, community, by_period[period.number]).total()
        signal = internal
        if relation.is_state and state_signal == "change":
            signal -= with_ends_inside(2, community, by_period[period.number - 1]).total()
        yield {
            **community.key,
            "relation": relation.name,
            "period": period.number,
            "size": len(community.nodes),
            "internal": internal,
            "internal_pairs": len(inside),
            "peripheral": peripheral,
            "connectivity": connectivity(internal, len(community.nodes), relation),
            "ratio": quotient(peripheral, internal),
            "signal": signal,
        }


def internal_link_rows(community, relation, links):
    by_period = links[relation.name]
    for period, pairs in by_period.items():
        counts = with_ends_inside(2, community, pairs)
        if relation.is_state and period != BEFORE_START:
            counts.subtract(with_ends_inside(2, community, by_period[period - 1]))
        key = {**community.key, "relation": relation.name, "period": period}
        for (src, dst), count in counts.items():
            if count != 0:
                yield {**key, "src": src, "dst": dst, "links": count}


def overlap_rows(community, activity, state, links):
    for period, pairs in links[activity.name].items():
        inside = with_ends_inside(2, community, pairs)
        if not inside:
            continue
        live = links[state.name][period]
        same_way = sum(count for pair, count in inside.items() if pair in live)
        either_way = sum(
            count for pair, count in inside.items() if pair in live or pair[::-1] in live
        )
        if not (activity.directed and state.directed):
            same_way = either_way
        yield {
            **community.key,
            "activity": activity.name,
            "state": state.name,
            "period": period,
            "links": inside.total(),
            "directed": quotient(same_way, inside.total()),
            "undirected": quotient(either_way, inside.total()),
        }


def network_rows(relations, links, window):
    everyone = {node for relation in relations for node in linked_nodes(relation)}
    for relation in relations:
        for period in window.periods:
            pairs = links[relation.name][period.number]
            active = len(ends(pairs))
            yield {
                "relation": relation.name,
                "period": period.number,
                "links": pairs.total(),
                "connectivity": connectivity(pairs.total(), len(everyone), relation),
                "active_nodes": active,
                "active_connectivity": connectivity(pairs.total(), active, relation),
            }


def node_overlap_rows(relations, graphs):
    node_sets = {}
    for relation in relations:
        node_sets[relation.name] = linked_nodes(relation)
        if relation.detect and relation.min_links > 1:
            node_sets[f"{relation.name}:reduced"] = ends(graphs[relation.name])
    for (a, in_a), (b, in_b) in combinations(node_sets.items(), 2):
        shared = len(in_a & in_b)
        yield {"a": a, "b": b, "nodes_a": len(in_a), "nodes_b": len(in_b), "shared": shared}
