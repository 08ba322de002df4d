"""All that is detected for one step. It needs no other step's result, so steps run side by side."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.cohesion.jaccard import best_jaccard
from coevo_spark.analyses.cohesion.pairs import Pairs, Relations
from coevo_spark.communities.graph import sorted_ids
from coevo_spark.communities.methods import Method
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
        matches = [
            best_jaccard(found, nodes.communities_in(rest, self.method, self.least_size), len(ids))
            for rest in (pairs.where(pairs.tenth != tenth) for tenth in pairs.tenths_to_hide())
        ]
        members = pa.table({"community": found.community, "node": ids.take(found.node)})
        stability = np.mean(matches, axis=0) if matches else np.zeros(0)
        if not before:
            return Detected(members, stability, None)
        first, second = (
            nodes.communities_in(_as_pairs(dealt), self.method, self.least_size)
            for dealt in dealt_again(before[0], now, random, keep_counts=not self.is_state)
        )
        return Detected(members, stability, match(first, second, len(ids)).changes())


def dealt_again(
    before: np.ndarray, now: np.ndarray, random: np.random.RandomState, keep_counts: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The two steps' pairs, where each that only one of them has goes to either at random.

    If nothing but chance decides in which step a pair shows, these are as likely as the real ones.
    An activity's steps keep their counts, since a busier month alone changes what is detected. A
    state's do not: its growth is a change of the ties themselves.
    """
    both = np.intersect1d(before, now, assume_unique=True)
    others = random.permutation(np.setxor1d(before, now, assume_unique=True))
    cut = len(before) - len(both) if keep_counts else len(others) // 2
    first, second = (np.sort(np.concatenate([both, own])) for own in np.split(others, [cut]))
    return first, second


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
