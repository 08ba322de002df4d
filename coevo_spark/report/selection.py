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
_LINKS_IN_A_PICTURE = 100


@dataclass(frozen=True)
class Selection:
    relations: list[str]
    bases: list[str]
    """Those with communities come first."""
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
    featured: int = 3
    """How many of a set's largest, and of its most eventful, communities are shown one by one."""
    community: tuple[str, int] | None = None
    """The method and number of one community to show in their place."""

    @classmethod
    def whole(cls, run: StoredRun) -> "Selection":
        study, sets = run.info["study"], rows_of(run, "sets")
        relations = study["relations"]
        every = {row["basis"] for row in sets}
        filled = {row["basis"] for row in sets if row["nodes"]}
        bases = [name for name in (*relations, *study["groups"]) if name in every]
        without_order = {*static(run.info), *separate(run.info)}
        return cls(
            relations=list(relations),
            bases=sorted(bases, key=lambda name: name not in filled),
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
        return selection

    def left_out_of(self, whole: "Selection") -> list[str]:
        """What a reader must know about the thinning."""
        parts: dict[str, tuple[Sized, Sized]] = {
            "community bases": (self.bases, whole.bases),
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
        if self.featured < whole.featured:
            cuts.append("fewer communities are shown one by one")
        if self.stride > 1:
            cuts.append(f"each point of a curve is the mean of {self.stride} periods")
        return cuts

    def _thinner_and_thinner(self) -> Iterator["Selection"]:
        """Detail goes first, and whole community sets last."""
        thinned = replace(self, pairs=self.pairs[:_MOST_PAIRS], ties=self.ties[:_MOST_PAIRS])
        for points in (_MOST_POINTS, 200, 120):
            yield (thinned := replace(thinned, stride=self._stride_for(points)))
        yield (thinned := replace(thinned, featured=1))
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
        one_community = relations * (points * (1 + len(self.thresholds) // 8) + _LINKS_IN_A_PICTURE)
        of_set = curves + events + len(self.pairs) * (self.lags + 20)
        of_set += 2 * self.featured * one_community
        return 2 * len(self.bases) * of_set + 2 * relations * points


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
