"""network_overlap, by matching every sender of a period with every receiver."""

from collections import Counter
from itertools import product

from tests.reference.measures import quotient


def network_overlap_rows(activity, state, links):
    ever_tied = {node for live in links[state.name].values() for pair in live for node in pair}
    for period, pairs in links[activity.name].items():
        if not pairs:
            continue
        live = set(links[state.name][period])
        either_way = live | {pair[::-1] for pair in live}
        same_way = live if activity.directed and state.directed else either_way
        yield {
            "activity": activity.name,
            "state": state.name,
            "period": period,
            "links": pairs.total(),
            "directed": share(pairs, same_way),
            "undirected": share(pairs, either_way),
            "expected": share(matches(pairs, activity.directed, ever_tied), either_way),
        }


def share(pairs, live):
    return quotient(sum(count for pair, count in pairs.items() if pair in live), pairs.total())


def matches(pairs, directed, ever_tied):
    senders, receivers = Counter(), Counter()
    for (src, dst), count in pairs.items():
        senders[src] += count
        receivers[dst] += count
    if not directed:
        senders = receivers = senders + receivers
    return Counter(
        {
            (a, b): senders[a] * receivers[b]
            for a, b in product(senders, receivers)
            if a != b or a not in ever_tied
        }
    )
