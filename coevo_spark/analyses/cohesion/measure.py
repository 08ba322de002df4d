"""The cohesion of one community set, in every relation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.cohesion.estimate import estimate
from coevo_spark.analyses.cohesion.jaccard import best_jaccard, match_communities
from coevo_spark.analyses.cohesion.pairs import Relations
from coevo_spark.analyses.cohesion.rewiring import rewired, swap_ends
from coevo_spark.analyses.cohesion.sharing import Judged, judge, walk_prefixes
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.methods import Method
from coevo_spark.errors import CoevoError

_NO_COMMUNITIES = "the set has no communities"
_NULLS = dict.fromkeys(("pairs", "inside", "expected", "low", "high", "reason"))


@dataclass(frozen=True, eq=False)
class Cohesion:
    rows: list[dict[str, Any]]
    """For each relation: relation, pairs, inside, expected, low, high and reason."""
    stability: np.ndarray | None = None
    """By community. It is None where nothing was detected again."""
    mean_stability: float | None = None
    """Over members, so that a community weighs as much as its size."""


def cohesion_of_detected(
    relations: Relations, basis: str, method: Method, members: pa.Table, least_size: int
) -> Cohesion:
    """Detects again without each hidden tenth, and lets that tenth's pairs judge the result.

    `members` (community, node) are what `method` found in all pairs of the relation `basis`,
    without the communities under `least_size`.

    >>> cohesion_of_detected(Relations.from_edges(edges), "trust", CNM(), members, 3).rows
    """
    if not len(members):
        return unmeasured(relations.pairs, _NO_COMMUNITIES)
    found, node_count = relations.grouping_of(members), len(relations.ids)
    to_hide = {name: pairs.tenths_to_hide() for name, pairs in relations.pairs.items()}
    judged: dict[str, list[Judged]] = defaultdict(list)
    rewired_inside: dict[str, list[float]] = defaultdict(list)
    matches, own = [], relations.pairs[basis]
    for tenth in sorted(set().union(*to_hide.values())):
        try:
            again = relations.communities_in(own.where(own.tenth != tenth), method, least_size)
        except CoevoError as error:
            return unmeasured(relations.pairs, f"the second detection stopped: {error}")
        for name, pairs in relations.pairs.items():
            if tenth in to_hide[name]:
                judged[name].append(judge(pairs.where(pairs.tenth == tenth), again, node_count))
                drawn = judge(rewired(pairs, tenth), again, node_count)
                rewired_inside[name].append(float(drawn.inside.mean()))
        if tenth in to_hide[basis]:
            matches.append(best_jaccard(found, again, node_count))
    rows = {name: _row(name, judged[name], rewired_inside[name]) for name in relations.pairs}
    rows[basis]["reason"] = _fragility(relations, basis, method, found)
    stability = np.mean(matches, axis=0)
    return Cohesion([*rows.values()], stability, float(np.average(stability, weights=found.sizes)))


def cohesion_of_given(relations: Relations, members: pa.Table) -> Cohesion:
    """All pairs judge given groups, which were not found in them. `members` is (community, node).

    >>> cohesion_of_given(Relations.from_edges(edges), members).rows
    """
    if not len(members):
        return unmeasured(relations.pairs, _NO_COMMUNITIES)
    groups = relations.grouping_of(members)
    return Cohesion(
        [
            _row(name, [judge(pairs, groups, len(relations.ids))] if len(pairs.low) else [])
            for name, pairs in relations.pairs.items()
        ]
    )


def unmeasured(relation_names: Iterable[str], reason: str) -> Cohesion:
    return Cohesion([{"relation": name, **_NULLS, "reason": reason} for name in relation_names])


def load_kernels() -> None:
    """Gets the compiled code ready ahead of its first use."""
    compiled(walk_prefixes)
    compiled(swap_ends)
    compiled(match_communities)


def _row(
    relation: str, judged: Sequence[Judged], rewired_inside: Sequence[float] = ()
) -> dict[str, Any]:
    numbers = (
        estimate(judged, rewired_inside)
        if judged
        else {"pairs": 0, "reason": "the detection graph is empty"}
    )
    return {"relation": relation, **_NULLS, **numbers}


def _fragility(relations: Relations, basis: str, method: Method, found: Grouping) -> str | None:
    graph, nodes = relations.graph_of(relations.pairs[basis])
    in_graph = Grouping(found.community, np.searchsorted(nodes, found.node), found.sizes)
    count, shape = method.count_fragile(graph, in_graph)
    if 2 * count <= len(found.sizes):
        return None
    return (
        f"most communities ({count:,} of {len(found.sizes):,}) are {shape}, "
        "which cannot survive the loss of one pair"
    )
