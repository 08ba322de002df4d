"""Which models a study has, and the periods or steps that each can use."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median_low

from coevo_spark.model.sets import GIVEN, DatedSet
from coevo_spark.model.timeline import LONG_GAP, Recording, Timeline
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import PeriodLength
from coevo_spark.timeline.periods import Periods

OF_RECEIVERS = ("link", "start")
OF_PEOPLE = ("quit", "leave")


@dataclass(frozen=True)
class Model:
    outcome: str
    of: str | None
    relation: int | None = None
    dated: DatedSet | None = None
    is_undirected: bool = False
    lag: int = 0
    """How long before a case its terms are taken."""
    starts: list[int] = field(default_factory=list)
    """Where strata are periods or steps: the start of each, and then the end of the last."""
    known: dict[int, int] = field(default_factory=dict)
    """The strata that can be used, each with the instant from which its outcome is known."""
    in_snapshots: bool = False
    """Whether a stratum may lack cases only because no snapshot was taken in it."""
    has_risks: bool = False
    reason: str | None = None
    """Why it cannot be fitted, whatever the links are."""
    index: int = 0

    @property
    def weight(self) -> float:
        return 0.5 if self.is_undirected else 1.0

    @property
    def label(self) -> dict[str, str | None]:
        return {"outcome": self.outcome, "of": self.of}

    @property
    def next_stratum(self) -> int:
        """The one after the log, which `risks` are about."""
        return len(self.starts) - 1

    def stratum_sql(self, instant: str) -> str:
        """SQL for the last stratum that has started by the instant, or -1."""
        return position_sql(instant, self.starts)


def position_sql(value: str, ascending: list[int]) -> str:
    """SQL for the position of the last of `ascending` that is at most the value, or -1."""
    return Periods(ascending, [True] * (len(ascending) - 1)).index_sql(f"({value})")


def study_models(
    timeline: Timeline, dated: Sequence[DatedSet], silence: PeriodLength
) -> list[Model]:
    models = [
        *(model for index in range(len(timeline.names)) for model in _of_pairs(timeline, index)),
        *([_quit(timeline, silence)] if timeline.activities else []),
        *(_leave(timeline, one) for one in dated),
    ]
    return [replace(model, index=index) for index, model in enumerate(models)]


def _lag_of_state(recording: Recording) -> int:
    """The snapshot before is history already: from its instant, or from its bare date's end."""
    if recording.covers and recording.is_bunched:
        return recording.resolution - recording.stamp_length
    return max(0, recording.resolution - 1)


def _of_pairs(timeline: Timeline, index: int) -> Iterator[Model]:
    info, recording = timeline.relations[index], timeline.recordings[index]
    model = Model(
        "start" if info.is_state else "link",
        info.name,
        index,
        is_undirected=not info.directed,
        lag=_lag_of_state(recording) if info.is_state else recording.resolution,
        reason=recording.static,
    )
    if recording.static != f"{info.name} has no times":
        yield model
    if info.is_state and info.can_end:
        bounds = timeline.periods.bounds
        known = {period: bounds[period + 1] for period in timeline.usable(index)}
        yield _fit_to_snapshots(
            replace(model, outcome="end", starts=bounds, known=known), recording
        )


def _fit_to_snapshots(model: Model, recording: Recording) -> Model:
    """A change that shows after a long gap may have happened before its terms are taken.

    Such strata are left out. If most are such, as after each weekend, all terms come earlier.
    """
    reach = dict.fromkeys(model.known, 0)
    for earlier, later in recording.long_gaps:
        if (stratum := bisect_right(model.starts, later) - 1) in reach:
            reach[stratum] = max(reach[stratum], model.starts[stratum] - earlier)
    lag = max(model.lag, median_low(reach.values() or [0]) - 1)
    known = {key: when for key, when in model.known.items() if reach[key] <= LONG_GAP * lag}
    return replace(model, lag=lag, known=known, in_snapshots=recording.in_snapshots)


def _quit(timeline: Timeline, silence: PeriodLength) -> Model:
    bounds, clock = timeline.periods.bounds, Clock(timeline.timezone)
    logs = [index for index in timeline.activities if not timeline.recordings[index].static]
    observed = [
        all(timeline.observed[index].flags[period] for index in logs)
        for period in range(len(timeline.periods))
    ]
    known = {}
    for period, start in list(enumerate(bounds[:-1]))[1:]:
        if start + silence.mean // 2 < bounds[-1]:  # spares the calendar years past 9999
            end = clock.instant(silence.after(clock.wall(start), 1))
            if end <= bounds[-1] and all(observed[period - 1 : bisect_left(bounds, end)]):
                known[period] = end
    reason = (
        f"no period is followed by {silence.in_words()} in which every activity was recorded; "
        "shorten silence in [predictors]"
    )
    return Model(
        "quit",
        None,
        starts=bounds,
        known=known,
        has_risks=observed[-1],
        reason=None if known else reason,
    )


def _leave(timeline: Timeline, dated: DatedSet) -> Model:
    model = Model("leave", dated.basis, dated=dated)
    if dated.in_activity:
        reason = "these communities are detected in an activity, so a leaving may be its error"
        return replace(model, reason=reason)
    bounds, steps = timeline.periods.bounds, dated.steps
    known = {
        index: bounds[until]
        for index, ((_, before), (since, until)) in enumerate(pairwise(steps), 1)
        if before == since and timeline.periods.complete[until - 1]
    }
    if not known:
        return replace(model, reason="no whole step follows another")
    if dated.method == GIVEN:
        # A roster gives no term, so none needs to wait for the end of its bare date.
        recording = replace(timeline.group_recordings[dated.basis], covers=None)
    else:
        recording = timeline.recordings[timeline.names.index(dated.basis)]
    starts = [*(bounds[since] for since, _ in steps), bounds[steps[-1][1]]]
    model = replace(model, lag=_lag_of_state(recording), starts=starts, known=known, has_risks=True)
    return _fit_to_snapshots(model, recording)
