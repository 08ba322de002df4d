"""The periods, and in which of them each relation can be measured."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain
from operator import and_

from coevo_spark.model.relations import Relations
from coevo_spark.timeline.length import SECOND, PeriodLength
from coevo_spark.timeline.periods import Periods, PeriodSet, Span

LONG_GAP = 1.1
"""Snapshots that are further apart than this many times the usual have a long gap between them."""


@dataclass(frozen=True)
class Recording:
    """How one relation was recorded."""

    resolution_seconds: float | None = 0
    """How coarse its times are. None if no link starts in the window."""
    unobserved: list[Span] = field(default_factory=list)
    """In order, and apart from one another."""
    static: str | None = None
    """Why it shows no change over time, if it cannot."""
    is_separate: bool = False
    """Whether it shares no node with any other relation."""
    covers: str | None = None
    """What a bare stamp stands for, such as "1d" for a date."""
    in_snapshots: bool = False
    """Whether it is a state whose changes show only in lists or surveys, some time after them."""
    long_gaps: list[Span] = field(default_factory=list)
    """From one snapshot to the next, where the resolution does not allow for that much time."""

    @property
    def resolution(self) -> int:
        """In microseconds."""
        return int((self.resolution_seconds or 0) * SECOND)

    @property
    def stamp_length(self) -> int:
        """Of what a bare stamp stands for, on average. It is 0 for a time of day."""
        return PeriodLength.parse(self.covers).mean if self.covers else 0

    @property
    def is_bunched(self) -> bool:
        """Whether its rows come further apart than the form of their stamps makes them."""
        return self.resolution > 1.5 * self.stamp_length


@dataclass(frozen=True)
class Timeline(Relations):
    periods: Periods
    recordings: list[Recording]
    period: str = "7d"
    timezone: str = "UTC"
    group_recordings: dict[str, Recording] = field(default_factory=dict)
    """For each source of dated groups: how coarse its times are."""

    @cached_property
    def observed(self) -> list[PeriodSet]:
        """By relation. In the other periods, its measures are null."""
        return [self.periods.outside(recording.unobserved) for recording in self.recordings]

    @cached_property
    def complete(self) -> PeriodSet:
        return PeriodSet(tuple(self.periods.complete))

    @property
    def window(self) -> Span:
        return self.periods.bounds[0], self.periods.bounds[-1]

    def observed_time(self, relation: int) -> list[Span]:
        """The window without the stretches in which the relation was not recorded."""
        start, end = self.window
        edges = [start, *chain.from_iterable(self.recordings[relation].unobserved), end]
        return [span for span in zip(edges[::2], edges[1::2], strict=True) if span[0] < span[1]]

    def usable(self, *relations: int) -> PeriodSet:
        """The complete periods in which all of these were observed."""
        partly = (self.observed[index] for index in relations if self.recordings[index].unobserved)
        return reduce(and_, partly, self.complete)

    def why_apart(self, *relations: int) -> str | None:
        """Why these relations' links cannot be compared at all."""
        for relation in relations:
            if self.recordings[relation].is_separate:
                return f"{self.names[relation]} shares no node with any other relation"
        return None

    def why_no_order(self, *relations: int) -> str | None:
        """Why no order in time can be told between these relations."""
        static = (self.recordings[relation].static for relation in relations)
        return next(filter(None, static), None) or self.why_apart(*relations)
