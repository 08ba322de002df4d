"""The history of detected or of given communities, with all steps' nodes numbered alike."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from coevo_spark.communities.graph import sorted_ids
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.tracking.detection import Detected
from coevo_spark.communities.tracking.history import History, StepCommunities, follow
from coevo_spark.model.sets import Step


def follow_detected(steps: Sequence[Step], detected: Sequence[Detected]) -> History:
    ids, nodes = sorted_ids([found.members["node"] for found in detected])

    def by_step() -> Iterator[StepCommunities]:
        for step, found, node in zip(steps, detected, nodes, strict=True):
            community = found.members["community"].to_numpy()
            grouping = Grouping(community, node.astype(np.int64), np.bincount(community))
            yield StepCommunities(step, grouping, found.stability)

    return follow(by_step(), ids)


def follow_given(stays: pa.Table, steps: Sequence[Step], least_size: int) -> History:
    """`stays` has label, node, since and until, and no two of one member overlap.

    A group counts from the step in which it has `least_size` members, until it has none.
    """
    labels, (label,) = sorted_ids([stays["label"]])
    ids, (node,) = sorted_ids([stays["node"]])
    since, until = (stays[edge].to_numpy() for edge in ("since", "until"))

    def by_step() -> Iterator[StepCommunities]:
        counts = np.zeros(len(labels), bool)
        for step in steps:
            is_member = (since < step[1]) & (until >= step[1])
            sizes = np.bincount(label[is_member], minlength=len(labels))
            counts = sizes >= np.where(counts, 1, least_size)
            is_member &= counts[label]
            grouping, own_labels = Grouping.with_labels(label[is_member], node[is_member, None])
            yield StepCommunities(step, grouping, label=own_labels)

    return follow(by_step(), ids, labels)
