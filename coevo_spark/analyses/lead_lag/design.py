"""What the lead-lag test needs to know about a run."""

import math
from dataclasses import dataclass, field

import numpy as np

from coevo_spark.model.timeline import Timeline
from coevo_spark.study.model import LeadLag
from coevo_spark.timeline.length import SECOND, PeriodLength


@dataclass(frozen=True)
class Design:
    sets: list[tuple[str, str]]  # (basis, method) of the sets that have communities
    relations: list[str]  # in the study's order
    periods: int  # complete ones
    period_seconds: float  # mean length
    resolution_seconds: list[float]  # of each relation's timestamps; infinite if no link starts
    max_lag: int
    alpha: float
    unobserved: dict[int, list[int]] = field(default_factory=dict)  # of the complete periods
    refusals: dict[int, str] = field(default_factory=dict)  # why a relation is in no test

    def shared_periods(self, a: int, b: int) -> np.ndarray:
        """For each complete period, whether both relations were observed in it."""
        observed = np.ones(self.periods, bool)
        observed[[*self.unobserved.get(a, ()), *self.unobserved.get(b, ())]] = False
        return observed


def design_of(timeline: Timeline, sets: list[tuple[str, str]], settings: LeadLag) -> Design:
    resolutions = (recording.resolution_seconds for recording in timeline.recordings)
    relations = range(len(timeline.names))
    return Design(
        sets=sets,
        relations=timeline.names,
        periods=len(timeline.complete),
        period_seconds=PeriodLength.parse(timeline.period).mean / SECOND,
        resolution_seconds=[math.inf if seconds is None else seconds for seconds in resolutions],
        max_lag=settings.max_lag,
        alpha=settings.alpha,
        unobserved={
            index: [rank for rank, period in enumerate(timeline.complete) if not seen.flags[period]]
            for index, seen in enumerate(timeline.observed)
        },
        refusals={index: why for index in relations if (why := timeline.why_no_order(index))},
    )
