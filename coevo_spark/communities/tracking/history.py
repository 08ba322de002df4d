"""Follows communities from step to step, and gives each a number that it keeps."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.tracking.matching import FATES, NONE, ORIGINS, Matching, match
from coevo_spark.model.sets import Step

_Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class StepCommunities:
    """Their nodes are positions in the sorted ids of all steps."""

    step: Step
    grouping: Grouping
    stability: np.ndarray | None = None
    """By community, if they were detected."""
    label: np.ndarray | None = None
    """By community, if they were given: a position in the list of all labels."""


@dataclass(frozen=True, eq=False)
class History:
    """The tables lack only the set's name."""

    members: pa.Table
    community_steps: pa.Table
    flows: pa.Table
    changes: dict[int, list[int]]
    """The counts of CHANGES, by the first period of the later step."""


def follow(
    by_step: Iterable[StepCommunities], ids: pa.Array, labels: pa.Array | None = None
) -> History:
    """There must be a step. Only two are held at a time."""
    stays, steps, flows, changes = _Stays(), [], [], {}
    earlier, numbers, highest = None, np.zeros(0, np.int64), NONE
    for current in by_step:
        sizes, period = current.grouping.sizes, current.step[0]
        matching = _match(earlier, current, len(ids))
        is_new = matching.origin != ORIGINS.index("continues")
        before = np.append(numbers, NONE)
        numbers = np.where(is_new, highest + is_new.cumsum(), before[matching.predecessor])
        highest += int(is_new.sum())
        after = np.append(numbers, NONE)
        if earlier:
            steps[-1] |= {"fate": matching.fate, "successor": after[matching.successor]}
            flows.append(_flows(period, matching, before, after))
            changes[period] = matching.changes()
        nothing = np.full(len(sizes), NONE)
        steps.append(
            {
                "community": numbers,
                "label": nothing if current.label is None else current.label,
                "period": np.full(len(sizes), period),
                "size": sizes,
                "joined": sizes - matching.stayed,
                "left": matching.left,
                "origin": matching.origin if earlier else np.zeros(len(sizes), np.int64),
                "predecessor": before[matching.predecessor],
                "fate": nothing,
                "successor": nothing,
                "stability": nothing if current.stability is None else current.stability,
            }
        )
        stays.add(current.step, numbers[current.grouping.community], current.grouping.node)
        earlier = current
    names = {"origin": pa.array(ORIGINS), "fate": pa.array(FATES)}
    names["label"] = pa.array([], pa.string()) if labels is None else labels
    no_flows = dict.fromkeys(("period", "source", "target", "nodes"), np.zeros(0, np.int64))
    return History(
        _table(stays.closed(), {"node": ids}),
        _table(steps, names),
        _table([no_flows, *flows], {}),
        changes,
    )


def _match(earlier: StepCommunities | None, later: StepCommunities, node_count: int) -> Matching:
    if earlier is None:
        return match(Grouping.from_node_labels(np.zeros(0, np.int32)), later.grouping, node_count)
    same_as = None
    if earlier.label is not None and later.label is not None:
        same_as = np.full(len(later.label), NONE)
        _, old, new = np.intersect1d(earlier.label, later.label, True, return_indices=True)
        same_as[new] = old
    return match(earlier.grouping, later.grouping, node_count, same_as)


def _flows(period: int, matching: Matching, before: np.ndarray, after: np.ndarray) -> _Columns:
    flows = matching.flows
    return {
        "period": np.full(len(flows.nodes), period),
        "source": before[flows.source],
        "target": after[flows.target],
        "nodes": flows.nodes,
    }


def _table(parts: list[_Columns], texts: dict[str, pa.Array]) -> pa.Table:
    """NONE becomes null. A column that `texts` names holds positions in that array."""
    columns = {}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        column = pa.array(values, mask=values == NONE)
        columns[name] = texts[name].take(column) if name in texts else column
    return pa.table(columns)


class _Stays:
    """Joins a member's consecutive steps in one community. A skipped step ends every stay."""

    def __init__(self) -> None:
        self._open = self._since = np.zeros(0, np.int64)
        self._until = 0
        self._closed: list[_Columns] = []

    def add(self, step: Step, community: np.ndarray, node: np.ndarray) -> None:
        members = np.sort(community << 32 | node)
        since = np.full(len(members), step[0])
        goes_on = np.zeros(len(self._open), bool)
        if step[0] == self._until and len(members):
            place = np.searchsorted(members, self._open).clip(max=len(members) - 1)
            goes_on = members[place] == self._open
            since[place[goes_on]] = self._since[goes_on]
        self._closed.append(self._rows(~goes_on))
        self._open, self._since, self._until = members, since, step[1]

    def closed(self) -> list[_Columns]:
        return [*self._closed, self._rows(np.ones(len(self._open), bool))]

    def _rows(self, chosen: np.ndarray) -> _Columns:
        members = self._open[chosen]
        return {
            "community": members >> 32,
            "node": members & 0xFFFFFFFF,
            "since": self._since[chosen],
            "until": np.full(len(members), self._until),
        }
