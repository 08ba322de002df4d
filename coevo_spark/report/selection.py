"""The part of a run that is drawn, and how a large run is thinned to fit a page."""

import math
from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import pyarrow.dataset as ds

from coevo_spark.report.input_notes import separate, static
from coevo_spark.report.scan import totals
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import listed
from coevo_spark.store.finished import StoredRun

Pair = tuple[str, str]

_MOST_POINTS = 400
_MOST_PAIRS = 45
_LINKS_IN_A_PICTURE = 60


@dataclass(frozen=True)
class Selection:
    relations: list[str]
    bases: list[str]
    """Those with communities come first, and of them those with a fixed set."""
    size_groups: list[str]
    thresholds: list[float]
    pairs: list[Pair]
    """Pairs of relations in the study's order, but last those that cannot have a leader."""
    ties: list[Pair]
    """Pairs of an activity and a state."""
    periods: int
    lags: int
    stride: int = 1
    """The number of periods that one point of a curve averages."""
    listed: int = 0
    """How many communities the look-up lists. Each set has at least its largest."""
    drawn: int = 0
    """How many of those are drawn one by one."""
    members: int = 0
    """How many members of those may be named."""
    community: tuple[str, int] | None = None
    """The method and number of one community to show in their place."""

    @classmethod
    def whole(cls, run: StoredRun) -> "Selection":
        study, sets = run.info["study"], rows_of(run, "sets")
        relations = study["relations"]
        every = {row["basis"] for row in sets}
        filled = {row["basis"] for row in sets if row["nodes"]}
        fixed = {row["basis"] for row in sets if row["nodes"] and not is_dated(row)}
        bases = [name for name in (*relations, *study["groups"]) if name in every]
        without_order = {*static(run.info), *separate(run.info)}
        return cls(
            relations=list(relations),
            bases=sorted(bases, key=lambda name: (name not in filled, name not in fixed)),
            size_groups=["all", *_size_groups(run)],
            thresholds=[float(value) for value in study["events"]["thresholds"]],
            pairs=sorted(
                combinations(relations, 2), key=lambda pair: bool(without_order & {*pair})
            ),
            ties=ties_of(relations),
            periods=len(rows_of(run, "periods")),
            lags=2 * study["lead_lag"]["max_lag"] + 1,
        )

    def within(self, rows: int) -> "Selection":
        """The fullest selection whose figures hold about this many rows, or else the thinnest."""
        selection = self
        for selection in self._thinner_and_thinner():
            if selection._rows() <= rows:
                break
        drawn = rows // 2 // selection._rows_of_a_community()
        return replace(selection, listed=max(drawn, rows // 20), drawn=drawn, members=rows // 2)

    def left_out_of(self, whole: "Selection") -> list[str]:
        """What a reader must know about the thinning."""
        parts: dict[str, tuple[Sized, Sized]] = {
            "choices of communities": (self.bases, whole.bases),
            "size groups": (self.size_groups[1:], whole.size_groups[1:]),
            "values of λ": (self.thresholds, whole.thresholds),
            "pairs of relations": (self.pairs, whole.pairs),
            "pairs of an activity and a state": (self.ties, whole.ties),
        }
        offered = [
            f"{len(kept)} of the {len(every)} {what}"
            for what, (kept, every) in parts.items()
            if len(kept) < len(every)
        ]
        cuts = [f"the figures offer {listed(offered)}"] if offered else []
        if self.stride > 1:
            cuts.append(f"each point of a curve is the mean of {self.stride} periods")
        return cuts

    def _thinner_and_thinner(self) -> Iterator["Selection"]:
        """Detail goes first, and whole community sets last."""
        thinned = replace(self, pairs=self.pairs[:_MOST_PAIRS], ties=self.ties[:_MOST_PAIRS])
        for points in (_MOST_POINTS, 200, 120):
            yield (thinned := replace(thinned, stride=self._stride_for(points)))
        spread = self.thresholds[:: math.ceil(len(self.thresholds) / 5)]
        yield (thinned := replace(thinned, thresholds=spread))
        yield (thinned := replace(thinned, stride=self._stride_for(60)))
        yield (thinned := replace(thinned, pairs=thinned.pairs[:15], ties=thinned.ties[:10]))
        yield (thinned := replace(thinned, size_groups=["all"]))
        for count in range(len(self.bases) - 1, 0, -1):
            yield (thinned := replace(thinned, bases=self.bases[:count]))

    def _stride_for(self, points: int) -> int:
        return max(1, math.ceil(self.periods / points))

    def _rows(self) -> int:
        """An estimate, with two methods for each basis."""
        points, relations = math.ceil(self.periods / self.stride), len(self.relations)
        curves = len(self.size_groups) * (points + 3) * 4 * (relations + len(self.ties))
        events = len(self.thresholds) * (2 * relations + 10 * len(self.pairs))
        of_set = curves + events + len(self.pairs) * (self.lags + 20)
        of_set += self._rows_of_a_community()
        return 2 * len(self.bases) * of_set + 2 * relations * points

    def _rows_of_a_community(self) -> int:
        return len(self.relations) * (math.ceil(self.periods / self.stride) + _LINKS_IN_A_PICTURE)


def is_dated(of_set: Mapping[str, Any]) -> bool:
    """For a row of `sets`."""
    return of_set.get("steps") is not None


def ties_of(relations: Mapping[str, Mapping[str, Any]]) -> list[Pair]:
    """Each activity with each state, from the relations' settings."""
    return [
        (a, b)
        for a, b in product(relations, relations)
        if (relations[a]["kind"], relations[b]["kind"]) == ("activity", "state")
    ]


def _size_groups(run: StoredRun) -> list[str]:
    """Those that hold a community, from small to large."""
    if "communities" not in run.folders:
        return []
    sizes = totals(run, "communities", ["size", "size_group"], [], ds.scalar(True))
    return list(dict.fromkeys(sizes.sort_by("size")["size_group"].to_pylist()))
