"""The detection graphs of all relations in memory, with one numbering of their nodes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.graph import Graph, degrees, sorted_ids
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.methods import Method
from coevo_spark.communities.sorted_arrays import distinct_pairs

ENOUGH_PAIRS = 1_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """By pair: its lower node, its higher node, and the tenth that it is hidden with."""

    low: np.ndarray
    high: np.ndarray
    tenth: np.ndarray

    def tenths_to_hide(self) -> list[int]:
        """The first tenths that together hold enough pairs, or all. Empty ones are left out."""
        counts = np.bincount(self.tenth)
        held_before = counts.cumsum() - counts
        return np.flatnonzero((counts > 0) & (held_before < ENOUGH_PAIRS)).tolist()

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.low[chosen], self.high[chosen], self.tenth[chosen])


@dataclass(frozen=True, eq=False)
class Relations:
    """Any number of threads may use one at a time."""

    ids: pa.Array  # sorted; a node's number is its position here
    pairs: dict[str, Pairs]

    @classmethod
    def from_edges(cls, edges: Mapping[str, pa.Table]) -> "Relations":
        """From each relation's distinct pairs, with the columns `src_id`, `dst_id` and `tenth`."""
        columns = [table[end] for table in edges.values() for end in ("src_id", "dst_id")]
        ids, ends = sorted_ids(columns)
        pairs = {}
        for (name, table), src, dst in zip(edges.items(), ends[::2], ends[1::2], strict=True):
            low, high = np.minimum(src, dst), np.maximum(src, dst)
            unsorted = Pairs(low, high, table["tenth"].to_numpy().astype(np.int8))
            pairs[name] = unsorted.where(np.argsort(low.astype(np.int64) << 32 | high))
        return cls(ids, pairs)

    def graph_of(self, pairs: Pairs) -> tuple[Graph, np.ndarray]:
        """The graph of these pairs alone, and the number that each of its nodes has here."""
        is_linked = degrees(pairs.low, pairs.high, len(self.ids)) > 0
        nodes, number = np.flatnonzero(is_linked), is_linked.cumsum(dtype=np.int32) - np.int32(1)
        graph = Graph(self.ids.take(nodes), number[pairs.low], number[pairs.high], len(pairs.low))
        return graph, nodes

    def communities_in(
        self, pairs: Pairs, method: Method, least_size: int, earlier: Grouping | None = None
    ) -> Grouping:
        """What the method finds in these pairs alone, with the nodes numbered as they are here.

        `earlier` is what it found in pairs much like them.
        """
        graph, nodes = self.graph_of(pairs)
        whole = method.detect_again(graph, earlier) if earlier else method.detect(graph)
        found = whole.at_least(least_size)
        return Grouping(found.community, nodes[found.node], found.sizes, 0, whole.resolution)

    def grouping_of(self, members: pa.Table) -> Grouping:
        """From the columns `community` and `node`, without the members that have no pair."""
        node = pc.index_in(members["node"].cast(self.ids.type), self.ids)
        community = members["community"].filter(node.is_valid()).to_numpy()
        community, node = distinct_pairs(community, node.drop_null().to_numpy())
        return Grouping(community.astype(np.int64), node.astype(np.int64), np.bincount(community))
