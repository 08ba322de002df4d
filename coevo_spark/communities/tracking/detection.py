"""All that is detected for one step. It needs no other step's result, so steps run side by side."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.cohesion.jaccard import best_jaccard
from coevo_spark.analyses.cohesion.pairs import Pairs, Relations
from coevo_spark.communities.graph import sorted_ids
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.methods import Method
from coevo_spark.communities.tracking import noise
from coevo_spark.communities.tracking.matching import match


@dataclass(frozen=True, eq=False)
class Detected:
    members: pa.Table
    """community, node. Communities are numbered by falling size, and then by their ids."""
    stability: np.ndarray
    """By community."""
    noise: list[int] | None
    """The changes since the step before that noise alone gives. None in the first step."""


@dataclass(frozen=True)
class Detector:
    method: Method
    least_size: int
    seed: int
    is_state: bool

    def detect(self, edges: pa.Table, edges_before: pa.Table | None) -> Detected:
        """From the distinct pairs (src_id, dst_id) of this step, and of the one before it."""
        tables = [edges] if edges_before is None else [edges, edges_before]
        ids, (now, *before) = _numbered(tables)
        nodes = Relations(ids, {})
        # Unlike numpy's newer generators, this one gives the same numbers in every version.
        random = np.random.RandomState(self.seed)
        pairs = _as_pairs(now, random.randint(10, size=len(now), dtype=np.int8))
        found = nodes.communities_in(pairs, self.method, self.least_size)

        def again(other: Pairs) -> Grouping:
            return nodes.communities_in(other, self.method, self.least_size, found)

        matches = [
            best_jaccard(found, again(pairs.where(pairs.tenth != tenth)), len(ids))
            for tenth in pairs.tenths_to_hide()
        ]
        members = pa.table({"community": found.community, "node": ids.take(found.node)})
        stability = np.mean(matches, axis=0) if matches else np.zeros(0)
        if not before:
            return Detected(members, stability, None)
        by_chance = noise.changed_at_random if self.is_state else noise.dealt_again
        first, second = (again(_as_pairs(dealt)) for dealt in by_chance(before[0], now, random))
        return Detected(members, stability, match(first, second, len(ids)).changes())


def _numbered(tables: list[pa.Table]) -> tuple[pa.Array, list[np.ndarray]]:
    """The sorted ids, and each table's pairs in order, each as its two nodes in one number."""
    ids, ends = sorted_ids([table[end] for table in tables for end in ("src_id", "dst_id")])
    pairs = [
        np.sort(np.minimum(src, dst).astype(np.int64) << 32 | np.maximum(src, dst))
        for src, dst in zip(ends[::2], ends[1::2], strict=True)
    ]
    return ids, pairs


def _as_pairs(packed: np.ndarray, tenth: np.ndarray | None = None) -> Pairs:
    tenth = np.zeros(len(packed), np.int8) if tenth is None else tenth
    return Pairs((packed >> 32).astype(np.int32), packed.astype(np.int32), tenth)
