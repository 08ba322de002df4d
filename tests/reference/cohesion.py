"""Cohesion by its definition: sets of ids, and every two ends compared."""

import hashlib
from math import sqrt
from statistics import NormalDist, fmean, pvariance

import networkx as nx

from tests.reference.naive_cnm import naive_cnm


def tenth_of(pair, seed=0):
    text = " ".join([str(seed), *sorted(pair)])
    return int(hashlib.md5(text.encode()).hexdigest()[:8], 16) % 10


def detect(pairs, k, least_size):
    """By CNM if k is None, and otherwise by CPM."""
    if not pairs:
        return []
    found = (
        naive_cnm(pairs)[0] if k is None else nx.community.k_clique_communities(nx.Graph(pairs), k)
    )
    kept = (sorted(members) for members in found if len(members) >= least_size)
    return [set(ids) for ids in sorted(kept, key=lambda ids: (-len(ids), ids))]


def hidden_tenths(pairs, seed, enough):
    hidden = {}
    for tenth in range(10):
        own = [pair for pair in pairs if tenth_of(pair, seed) == tenth]
        if own and sum(map(len, hidden.values())) < enough:
            hidden[tenth] = own
    return hidden


def numbers(trials):
    """Each trial is some pairs, and the communities that they judge. `low` has no rewiring."""
    trials = list(trials)
    inside, expected, effects = [], [], []
    for pairs, communities in trials:

        def share(a, b, communities=communities):
            return any(a in members and b in members for members in communities)

        ends = [end for pair in pairs for end in pair]
        chance = [
            fmean(share(end, other) for other in ends[:index] + ends[index + 1 :])
            for index, end in enumerate(ends)
        ]
        for index, pair in enumerate(pairs):
            inside.append(share(*pair))
            expected.append(fmean(chance))
            effects.append(inside[-1] - chance[2 * index] - chance[2 * index + 1] + fmean(chance))
    if not inside:
        return {"pairs": 0, "inside": None, "expected": None, "low": None, "high": None}
    count, z = len(inside) / (1 + (len(trials) - 1) / 9), NormalDist().inv_cdf(0.975)
    centre = (count * fmean(inside) + z * z / 2) / (count + z * z) - fmean(expected)
    reach = z * sqrt(count * pvariance(effects) + z * z / 4) / (count + z * z)
    return {
        "pairs": len(inside),
        "inside": fmean(inside),
        "expected": fmean(expected),
        "low": max(-1, centre - reach),
        "high": min(1, centre + reach),
    }


def best_jaccard(members, others):
    return max((len(members & other) / len(members | other) for other in others), default=0)


def of_detected(graphs, basis, k, least_size, seed=0, enough=1000):
    """The numbers by relation, each community's stability, and whether most are fragile.

    `graphs` holds each relation's distinct pairs of ids. The set must have a community.
    """
    own = graphs[basis]
    found = detect(own, k, least_size)
    again = [
        detect([pair for pair in own if tenth_of(pair, seed) != tenth], k, least_size)
        for tenth in range(10)
    ]
    by_relation = {
        name: numbers(
            (hidden, again[tenth]) for tenth, hidden in hidden_tenths(pairs, seed, enough).items()
        )
        for name, pairs in graphs.items()
    }
    stability = [
        fmean(best_jaccard(members, again[tenth]) for tenth in hidden_tenths(own, seed, enough))
        for members in found
    ]
    fragile = [
        nx.is_tree(nx.Graph(own).subgraph(members)) if k in (None, 2) else len(members) == k
        for members in found
    ]
    return by_relation, stability, fmean(fragile) > 0.5


def of_given(graphs, groups):
    return {name: numbers([(pairs, groups)]) for name, pairs in graphs.items()}
