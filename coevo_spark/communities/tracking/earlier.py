"""Takes the detections of steps back from a finished run, so that --resume need not repeat them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.graph import sorted_ids
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.tracking.detection import Detected
from coevo_spark.communities.tracking.matching import CHANGES
from coevo_spark.model.sets import TRACKED
from coevo_spark.pipeline.earlier import EarlierResult

_TABLES = ("members", "community_steps", "change_counts")


def stored_detections(
    earlier: EarlierResult, basis: str, periods: Iterable[int]
) -> dict[int, Detected]:
    """Of the steps that start in these periods. It is empty if a table of theirs is damaged."""
    periods = list(periods)
    if not periods or not all(map(earlier.has_table, _TABLES)):
        return {}
    of_set = (pc.field("basis") == basis) & (pc.field("method") == TRACKED)
    stays, steps, changes = (earlier.read_table(name, of_set) for name in _TABLES)
    ids, (node,) = sorted_ids([stays["node"]])
    number, since, until = (stays[name].to_numpy() for name in ("community", "since", "until"))
    noise = {(row["period"], row["change"]): row["noise"] for row in changes.to_pylist()}

    def detected(period: int) -> Detected:
        is_member = (since <= period) & (period < until)
        found, numbers = Grouping.with_labels(number[is_member], node[is_member, None])
        own = steps.filter(pc.field("period") == period).sort_by("community")
        rows = np.searchsorted(own["community"].to_numpy(), numbers)
        return Detected(
            pa.table({"community": found.community, "node": ids.take(found.node)}),
            own["stability"].to_numpy()[rows],
            [noise[period, name] for name in CHANGES] if (period, CHANGES[0]) in noise else None,
        )

    return {period: detected(period) for period in periods}
