"""What a method finds in a graph: its communities, in their canonical order."""

from dataclasses import dataclass

import numpy as np

from coevo_spark.communities.sorted_arrays import differs_from_previous, distinct_pairs


@dataclass(frozen=True, eq=False)
class Grouping:
    """One entry of `community` and `node` for each membership, sorted by both.

    Communities are numbered from 0 by falling size, then by their sorted lists of ids.
    """

    community: np.ndarray
    node: np.ndarray  # positions in the graph's `ids`
    sizes: np.ndarray  # by community
    modularity_numerator: int = 0  # 4m² times the modularity; parts of a graph add up
    resolution: float | None = None  # at which they were found, if the method has one

    @classmethod
    def from_node_labels(cls, labels: np.ndarray) -> "Grouping":
        """Node i has the label `labels[i]`, and the nodes of one label make one community."""
        return cls.from_labelled_rows(labels, np.arange(len(labels), dtype=np.int32)[:, None])

    @classmethod
    def from_labelled_rows(cls, labels: np.ndarray, rows_of_nodes: np.ndarray) -> "Grouping":
        """The nodes in all rows of one label make one community."""
        return cls.with_labels(labels, rows_of_nodes)[0]

    @classmethod
    def with_labels(
        cls, labels: np.ndarray, rows_of_nodes: np.ndarray
    ) -> tuple["Grouping", np.ndarray]:
        """As `from_labelled_rows`, with each community's label."""
        label, node = distinct_pairs(labels[:, None], rows_of_nodes)
        starts = np.flatnonzero(differs_from_previous(label))
        sizes = np.diff(starts, append=len(label))
        by_size = np.argsort(-sizes, kind="stable")
        starts, sizes = starts[by_size], sizes[by_size].astype(np.int64)
        size_changes = np.flatnonzero(differs_from_previous(sizes))
        for size, same_size in zip(
            sizes[size_changes], np.split(starts, size_changes)[1:], strict=True
        ):
            same_size[:] = same_size[_order_of_rows(node[same_size[:, None] + np.arange(size)])]
        rows = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(len(node))
        community = np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)
        return cls(community, node[rows].astype(np.int64), sizes), label[starts]

    def at_least(self, size: int) -> "Grouping":
        """Without the smaller communities, and so without a modularity."""
        sizes = self.sizes[self.sizes >= size]
        kept = slice(sizes.sum())
        return Grouping(self.community[kept], self.node[kept], sizes)


def _order_of_rows(rows: np.ndarray) -> np.ndarray:
    # As big-endian bytes, a row compares as its list of numbers does.
    as_bytes = rows.astype(">u4").view(f"S{4 * rows.shape[1]}").ravel()
    return np.argsort(as_bytes, kind="stable")
