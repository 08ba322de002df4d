"""A graph in memory."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.sorted_arrays import distinct_pairs
from coevo_spark.errors import CoevoError

MOST_EDGES = 2**30 - 1  # the ends of edges are numbered in 32 bits


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple undirected graph. Any number of threads may use one at a time."""

    ids: pa.Array  # sorted by code point, so that comparing node numbers compares ids
    low: np.ndarray  # by edge: its lower node
    high: np.ndarray
    total_edges: int  # the whole graph's, of which this one may be some connected components

    @classmethod
    def from_ids(cls, src: pa.Array | pa.ChunkedArray, dst: pa.Array | pa.ChunkedArray) -> "Graph":
        """Drops repeats and self-links, and with them any node that has no other link."""
        if len(src) != len(dst) or src.null_count or dst.null_count:
            raise ValueError("src and dst must have the same length and no nulls")
        ids, ends = encode_ids([src, dst])
        a, b = ends[: len(src)], ends[len(src) :]
        a, b = a[a != b], b[a != b]
        number = np.zeros(len(ids), np.int32)
        by_id = pc.sort_indices(ids).to_numpy()
        by_id = by_id[degrees(a, b, len(ids))[by_id] > 0]
        number[by_id] = np.arange(len(by_id), dtype=np.int32)
        a, b = number[a], number[b]
        low, high = distinct_pairs(np.minimum(a, b), np.maximum(a, b))
        if len(low) > MOST_EDGES:
            raise too_many_edges(len(low), MOST_EDGES)
        return cls(_compact(ids.take(by_id)), low, high, len(low))

    @property
    def node_count(self) -> int:
        return len(self.ids)

    @property
    def edge_count(self) -> int:
        return len(self.low)

    def as_part_of(self, total_edges: int) -> "Graph":
        """As some connected components of a graph with this many edges."""
        if total_edges < self.edge_count:
            raise ValueError(f"total_edges is {total_edges}, but this part has {self.edge_count}")
        return replace(self, total_edges=int(total_edges))


def degrees(low: np.ndarray, high: np.ndarray, node_count: int) -> np.ndarray:
    return np.bincount(low, minlength=node_count) + np.bincount(high, minlength=node_count)


def encode_ids(columns: list[pa.Array | pa.ChunkedArray]) -> tuple[pa.Array, np.ndarray]:
    """The distinct ids, and for the columns end to end each value's position among them."""
    chunks = [
        chunk.cast(pa.large_string())
        for column in columns
        for chunk in (column.chunks if isinstance(column, pa.ChunkedArray) else [column])
        if len(chunk)
    ]
    if not chunks:
        return pa.array([], pa.large_string()), np.zeros(0, np.int32)
    encoded = pa.chunked_array(chunks).dictionary_encode().chunks
    return encoded[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in encoded])


def sorted_ids(columns: list[pa.Array | pa.ChunkedArray]) -> tuple[pa.Array, list[np.ndarray]]:
    """The distinct ids in order, and for each column its values' positions among them."""
    ids, positions = encode_ids(columns)
    by_id = pc.sort_indices(ids).to_numpy()
    number = np.empty(len(ids), np.int32)
    number[by_id] = np.arange(len(ids), dtype=np.int32)
    ends = np.cumsum([len(column) for column in columns], dtype=int)
    return ids.take(by_id), np.split(number[positions], ends)[:-1]


def _compact(ids: pa.Array) -> pa.Array:
    """As `string`, which Spark expects, unless they are too long for it."""
    return ids.cast(pa.string()) if ids.nbytes < 2**31 else ids


def too_many_edges(edges: int, most: int) -> CoevoError:
    return CoevoError(
        f"The graph has {edges:,} edges, and detection takes at most {most:,}. "
        "Use a higher min_links to thin it."
    )
