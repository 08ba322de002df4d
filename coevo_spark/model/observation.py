"""When each log was being recorded. A log that was not must never be taken for a quiet one."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from coevo_spark.model.spread import Spread
from coevo_spark.model.timeline import LONG_GAP, Recording, Timeline
from coevo_spark.model.window import Calendar
from coevo_spark.timeline.length import DAY, SECOND
from coevo_spark.timeline.periods import Periods, Span, common_time, time_in

_TELLING = 20  # links: a stretch that should have held so many is not empty by chance
_MOST_SILENCES = 3


def recording(
    name: str, spread: Spread, calendar: Calendar, periods: Periods, is_separate: bool
) -> Recording:
    window = (periods.bounds[0], periods.bounds[-1])
    if not spread.kept:
        return Recording(None, [window], f"{name} has no rows", is_separate)
    unobserved, static = common_time(calendar.gaps(name), [window]), None
    if not calendar.is_state(name):
        edges = _unrecorded_edges(name, spread, calendar, window, unobserved)
        unobserved = common_time([*unobserved, *edges], [window])
    elif not (spread.slots or spread.ended):
        has_times = calendar.shown_dates(name)
        static = f"{name} {'does not change inside the window' if has_times else 'has no times'}"
    covers = calendar.covers(name)
    found = Recording(spread.resolution_seconds, unobserved, static, is_separate, covers)
    return _with_snapshots(found, spread) if calendar.is_state(name) else found


def group_recording(spread: Spread, covers: str | None) -> Recording:
    return _with_snapshots(Recording(spread.resolution_seconds, covers=covers), spread)


def _with_snapshots(state: Recording, spread: Spread) -> Recording:
    if not (state.resolution and (spread.has_lists or state.is_bunched)):
        return state
    long_gaps = [
        (one.last, two.last)
        for one, two in pairwise(spread.slots)
        if two.first - one.last > LONG_GAP * state.resolution
    ]
    return replace(state, in_snapshots=True, long_gaps=long_gaps)


def notices(timeline: Timeline, spreads: list[Spread], calendar: Calendar) -> Iterator[str]:
    counts = [_Counts(spread) for spread in spreads]
    for index, name in enumerate(timeline.names):
        if not spreads[index].kept:
            yield f"{name} has no rows, so its measures are null."
            continue
        if lost := len(timeline.periods) - len(timeline.observed[index]):
            stretches = timeline.recordings[index].unobserved
            yield (
                f"{name} was not recorded {_shown(stretches, calendar)}. Its measures are null in "
                f"{lost:,} of {len(timeline.periods):,} periods, which count in no mean or test."
            )
        others = [counts[other] for other in timeline.activities if other != index]
        if silences := _silences(spreads[index], timeline.recordings[index], others, calendar):
            gaps = ", ".join(calendar.as_gap(span) for span in silences[:_MOST_SILENCES])
            yield (
                f"{name} is silent {_shown(silences, calendar)}, while other logs go on as usual. "
                f"That counts as zero. If it was not being recorded, set gaps = [{gaps}]."
            )


def _unrecorded_edges(
    name: str, spread: Spread, calendar: Calendar, window: Span, gaps: list[Span]
) -> list[Span]:
    """The stretches before an activity's first link and after its last, if they are telling."""
    first, last = spread.slots[0].first, spread.slots[-1].last
    if first == last and spread.kept < _TELLING:  # a few links at one instant show no rate
        return []
    past = max(calendar.past(name, last), last + int((spread.resolution_seconds or 0) * SECOND))
    recorded = past - first - time_in(gaps, (first, past))
    rate = spread.kept / max(recorded, calendar.length.mean)
    return [
        edge
        for edge in ((window[0], first), (past, window[1]))
        if calendar.lasts_a_period(edge)
        and rate * (edge[1] - edge[0] - time_in(gaps, edge)) >= _TELLING
    ]


class _Counts:
    """A log's rows in any stretch, to the nearest slot."""

    def __init__(self, spread: Spread) -> None:
        self._starts = [slot.first for slot in spread.slots]
        self._before = [0, *accumulate(slot.rows for slot in spread.slots)]
        self.span = (self._starts[0], spread.slots[-1].last + 1) if spread.slots else (0, 1)

    def within(self, start: int, end: int) -> int:
        first, past = (bisect_left(self._starts, edge) for edge in (start, end))
        return self._before[past] - self._before[first]

    def usual(self, start: int, end: int) -> float:
        """What the stretch would hold at the mean rate, or at the same hours of the weeks or days
        around it if that is less: nights and weekends are no silences."""
        expected = self._before[-1] * (end - start) / (self.span[1] - self.span[0])
        margin = (end - start) // 4  # other nights begin and end at other minutes
        for cycle in (7 * DAY, DAY):
            shift = -((start - end) // cycle) * cycle
            around = [
                2 * self.within(start + step + margin, end + step - margin)
                for step in (-shift, shift)
                if self.span[0] <= start + step and end + step <= self.span[1]
            ]
            if around:
                return min(expected, sum(around) / len(around))
        return expected


def _silences(
    spread: Spread, recording: Recording, others: list[_Counts], calendar: Calendar
) -> list[Span]:
    own, resolution = _Counts(spread), recording.resolution
    shortest = max(calendar.length.mean // 2, 2 * resolution)
    between = ((slot.last + resolution, later.first) for slot, later in pairwise(spread.slots))
    return [
        span
        for span in between
        if (unexplained := span[1] - span[0] - time_in(recording.unobserved, span)) >= shortest
        and own.usual(*span) * unexplained / (span[1] - span[0]) >= _TELLING
        and any(2 * other.within(*span) >= max(other.usual(*span), _TELLING) for other in others)
    ]


def _shown(stretches: list[Span], calendar: Calendar) -> str:
    shown = [f"from {calendar.show(start)} to {calendar.show(end)}" for start, end in stretches]
    more = len(shown) - _MOST_SILENCES
    return " and ".join(shown[:_MOST_SILENCES]) + (f" and {more} more times" if more > 0 else "")
