"""What became of one step's communities in the next, by the members that they share."""

from dataclasses import dataclass

import numpy as np

from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.sorted_arrays import differs_from_previous
from coevo_spark.errors import CoevoError

NONE = -1
ORIGINS = ("initial", "continues", "split", "born")
FATES = ("continues", "merges", "dissolves")
CHANGES = ("born", "split", "merges", "dissolves", "left")
"""What is counted between two steps. The last is the members who left a continuing community."""
_MOST_COMPARISONS = 50_000_000


@dataclass(frozen=True, eq=False)
class Flows:
    """The nodes that a community of the earlier step shares with one of the later."""

    source: np.ndarray
    target: np.ndarray
    nodes: np.ndarray


@dataclass(frozen=True, eq=False)
class Matching:
    """Communities are positions in their own step's grouping."""

    flows: Flows
    """With NONE for the members who come from no community, or go to none."""
    fate: np.ndarray
    """By earlier community, as a position in FATES."""
    successor: np.ndarray
    origin: np.ndarray
    """By later community, as a position in ORIGINS."""
    predecessor: np.ndarray
    stayed: np.ndarray
    """By later community that continues: the members that it had before too."""
    left: np.ndarray

    def changes(self) -> list[int]:
        """In the order of CHANGES."""
        origins = (self.origin == ORIGINS.index(name) for name in ("born", "split"))
        fates = (self.fate == FATES.index(name) for name in ("merges", "dissolves"))
        return [int(counted.sum()) for counted in (*origins, *fates, self.left)]


def match(
    before: Grouping, after: Grouping, node_count: int, same_as: np.ndarray | None = None
) -> Matching:
    """Nodes must be numbered in the order of their ids, which breaks ties.

    For given groups, `same_as` has each later group's earlier position, or NONE. Their labels then
    say which continue, and their members do not.
    """
    shared = _shared(before, after, node_count)
    heir, to_heir = _best(shared.source, shared.target, shared.nodes, before, after)
    parent, from_parent = _best(shared.target, shared.source, shared.nodes, after, before)
    if same_as is None:
        is_chosen = (parent != NONE) & (_pick(heir, parent) == np.arange(len(parent)))
        smaller = np.minimum(after.sizes, _pick(before.sizes, parent))
        is_same = is_chosen & (from_parent >= 2) & (2 * from_parent >= smaller)
        same_as = np.where(is_same, parent, NONE)
    continues = same_as != NONE

    successor = np.where(2 * to_heir > before.sizes, heir, NONE)
    fate = np.where(successor != NONE, FATES.index("merges"), FATES.index("dissolves"))
    successor[same_as[continues]] = np.flatnonzero(continues)
    fate[same_as[continues]] = FATES.index("continues")

    predecessor = np.where(2 * from_parent > after.sizes, parent, NONE)
    origin = np.where(predecessor != NONE, ORIGINS.index("split"), ORIGINS.index("born"))
    predecessor[continues], origin[continues] = same_as[continues], ORIGINS.index("continues")

    stayed = np.zeros(len(after.sizes), np.int64)
    is_kept = same_as[shared.target] == shared.source
    stayed[shared.target[is_kept]] = shared.nodes[is_kept]
    left = np.where(continues, _pick(before.sizes, same_as) - stayed, 0)
    flows = _with_outsiders(shared, before, after, node_count)
    return Matching(flows, fate, successor, origin, predecessor, stayed, left)


def _pick(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """NONE gives NONE."""
    return np.append(values, NONE)[positions]


def _shared(before: Grouping, after: Grouping, node_count: int) -> Flows:
    """Only communities that share a node are compared, so the work follows the members."""
    counts = np.bincount(after.node, minlength=node_count)
    by_node = np.sort(after.node << 32 | after.community) & 0xFFFFFFFF
    repeats = counts[before.node]
    if (total := int(repeats.sum())) > max(_MOST_COMPARISONS, 2 * len(repeats)):
        raise CoevoError(
            f"Some people are in so many communities at once that matching two steps takes "
            f"{total:,} comparisons; the limit is {_MOST_COMPARISONS:,}. Leave those people out "
            "with where, or track communities that do not overlap."
        )
    firsts = (counts.cumsum() - counts)[before.node] - (repeats.cumsum() - repeats)
    targets = by_node[np.repeat(firsts, repeats) + np.arange(total)]
    pairs = np.sort(np.repeat(before.community, repeats) << 32 | targets)
    starts = np.flatnonzero(differs_from_previous(pairs))
    return Flows(pairs[starts] >> 32, pairs[starts] & 0xFFFFFFFF, np.diff(starts, append=total))


def _best(
    own: np.ndarray, other: np.ndarray, nodes: np.ndarray, owns: Grouping, others: Grouping
) -> tuple[np.ndarray, np.ndarray]:
    """For each of `owns`: the one of `others` that it shares most with, and how many."""
    smallest_member = others.node[others.sizes.cumsum() - others.sizes]
    order = np.lexsort((other, smallest_member[other], -nodes, own))
    firsts = order[differs_from_previous(own[order])]
    best, most = np.full(len(owns.sizes), NONE), np.zeros(len(owns.sizes), np.int64)
    best[own[firsts]], most[own[firsts]] = other[firsts], nodes[firsts]
    return best, most


def _with_outsiders(shared: Flows, before: Grouping, after: Grouping, node_count: int) -> Flows:
    def outside(own: Grouping, other: Grouping) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        is_outside = np.bincount(other.node, minlength=node_count)[own.node] == 0
        counts = np.bincount(own.community[is_outside])
        having = np.flatnonzero(counts)
        return having, np.full(len(having), NONE), counts[having]

    sources, nowhere, lost = outside(before, after)
    targets, from_nowhere, gained = outside(after, before)
    return Flows(
        np.concatenate([shared.source, sources, from_nowhere]),
        np.concatenate([shared.target, nowhere, targets]),
        np.concatenate([shared.nodes, lost, gained]),
    )
