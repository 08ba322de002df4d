"""The study's window: set by the user, or found from the links."""

from dataclasses import dataclass
from datetime import datetime

from coevo_spark.errors import CoevoError
from coevo_spark.model.spread import Spread
from coevo_spark.model.timeline import Timeline
from coevo_spark.study import Study
from coevo_spark.study.limits import MAX_PERIODS
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import DAY, PeriodLength
from coevo_spark.timeline.periods import Periods, Span


@dataclass(frozen=True)
class Dates:
    """When a relation's links are."""

    span: Span | None
    """Its first and last link; None if no link has a time."""
    inside: Span | None
    """The same, between `start` and `end` as far as they are set."""
    covers: str | None
    is_elapsed: bool


def dates_in_elapsed_time(name: str, others: str = "the study names dates") -> CoevoError:
    return CoevoError(
        f"The times of {name} count from the study's beginning, while {others}. "
        "Set start to the moment that they count from, or set time_format."
    )


class Calendar:
    """The dates of all relations, which decide the periods, and of dated groups."""

    def __init__(self, study: Study, dates: dict[str, Dates]) -> None:
        self._study, self._dates = study, dates
        self.length = PeriodLength.parse(study.period)
        elapsed = [name for name, found in dates.items() if found.span and found.is_elapsed]
        dated = [name for name, found in dates.items() if found.span and not found.is_elapsed]
        if elapsed and dated:
            raise dates_in_elapsed_time(elapsed[0], f"those of {dated[0]} are dates")
        if elapsed and study.end:
            raise dates_in_elapsed_time(elapsed[0])
        self.is_elapsed = bool(elapsed)
        self.clock = Clock("UTC" if elapsed else study.timezone)
        activities = [name for name in study.relations if not self.is_state(name)]
        self._deciding = activities or list(study.relations)

    def periods(self) -> Periods:
        study, clock, length = self._study, self.clock, self.length
        inside = {name: span for name in self._deciding if (span := self._dates[name].inside)}
        if not inside and not (study.start and study.end and self._has_links_anyway()):
            raise self._refusal(self._why_no_links())
        first = clock.instant(study.start) if study.start else min(inside.values())[0]
        pasts = (self.past(name, span[1]) for name, span in inside.items())
        end = clock.instant(study.end) if study.end else max(pasts)
        if (end - first) / length.mean <= MAX_PERIODS:
            start = clock.wall(first) if study.start else length.floor(clock.wall(first))
            periods = Periods.lay_out(clock, length, start, end, first)
            if len(periods) <= MAX_PERIODS:
                return periods
        raise self._refusal(
            f"The window holds {-((first - end) // length.mean):,} periods of "
            f"{study.period}; the limit is {MAX_PERIODS:,}. Set start and end, or a longer period."
        )

    def refuse_empty(
        self, name: str, spread: Spread, counts: dict[str, int], periods: Periods
    ) -> None:
        """A log whose rows all miss the study would be reported as a finding of zero."""
        if spread.effective or not counts["read"]:
            return
        window = f"from {self.show(periods.bounds[0])} to {self.show(periods.bounds[-1])}"
        if counts["outside_window"] and not spread.kept:
            cause = f"none lies in the window {window}. Check time_format, start and end"
        elif spread.kept and self.is_state(name):
            cause = f"all have ended before the window {window}. Check until, start and end"
        elif spread.kept:
            cause = "all that are in the window have the weight 0. Check weight"
        elif counts["self_links"]:
            cause = "all that are left have one node at both ends. Check src and dst"
        else:
            cause = f"none passes where = {self._study.sources[name].where!r}. Check where"
        row = "member" if name in self._study.groups else "link"
        raise self._refusal(
            f"{name} has no {row}: of its {counts['read']:,} rows, {cause}, or leave {name} out."
        )

    def refuse_stretched(self, timeline: Timeline, spreads: list[Spread]) -> None:
        """A stray date must not silently stretch a study over mostly empty periods."""
        if self._study.start and self._study.end:
            return
        periods = len(timeline.periods)
        filled = {index: self._filled_periods(spreads[index]) for index in timeline.activities}
        # A log may start late or end early, as long as another one fills the window.
        recorded = {index: len(timeline.observed[index]) for index in filled}
        unbroken = {
            index: len(timeline.periods.outside(self.gaps(timeline.names[index])))
            for index in filled
        }
        is_filled = any(2 * filled[index] >= unbroken[index] for index in filled)
        sparse = {
            timeline.names[index]: count
            for index, count in filled.items()
            if 2 * count < (recorded if is_filled else unbroken)[index]
        }
        # States may change rarely, so it takes more to stop a study that has nothing else.
        changes = len(set().union(*(spread.occupied for spread in spreads)))
        if not filled and periods > 100 and 10 * changes < periods:
            sparse = {"The study": changes}
        for name, count in sparse.items():
            raise self._refusal(
                f"{name} has links in only {count:,} of {periods:,} periods of "
                f"{self._study.period}. Set start and end to the span that you mean to study, "
                "or a longer period."
            )

    def is_state(self, name: str) -> bool:
        return name in self._study.groups or self._study.relations[name].is_state

    def covers(self, name: str) -> str | None:
        return self._dates[name].covers

    def past(self, name: str, instant: int) -> int:
        """Just after a link, which lasts a whole day if it is given as a date."""
        wall, covers = self.clock.wall(instant), self.covers(name)
        if not covers or wall.year == 9999:
            return instant + 1
        return self.clock.instant(PeriodLength.parse(covers).after(wall, 1))

    def lasts_a_period(self, span: Span) -> bool:
        start = self.clock.wall(span[0])
        try:
            return self.length.after(start, 1) <= self.clock.wall(span[1])
        except OverflowError:
            return False

    def gaps(self, name: str) -> list[Span]:
        """The key `gaps` as instants. Where times have no dates, it counts days."""
        gaps = [] if name in self._study.groups else self._study.relations[name].gaps
        if any(isinstance(start, datetime) == self.is_elapsed for start, _ in gaps):
            example = (
                "days since the study began, like [[3, 7.5]], since its times have no dates"
                if self.is_elapsed
                else "dates, like [[2006-03-01, 2006-03-08]]"
            )
            raise CoevoError(f"{name}: give gaps as {example}.")
        if self.is_elapsed:
            return [(round(start * DAY), round(end * DAY)) for start, end in gaps]
        return [(self.clock.instant(start), self.clock.instant(end)) for start, end in gaps]

    def as_gap(self, span: Span) -> str:
        """As an item of the key `gaps`."""
        edges = (self.show(edge).removeprefix("day ").replace(" ", "T") for edge in span)
        return f"[{', '.join(edges)}]"

    def show(self, instant: int) -> str:
        if self.is_elapsed:
            return f"day {round(instant / DAY, 2):g}"
        return self.clock.wall(instant).isoformat(" ", "seconds")

    def shown_dates(self, name: str) -> list[str]:
        return [self.show(edge) for edge in self._dates[name].span or ()]

    def _filled_periods(self, spread: Spread) -> int:
        """In a log of several days, nights are no stray: a link fills all periods of its day."""
        days = len({self.clock.wall(slot.first).date() for slot in spread.slots})
        return max(len(spread.occupied), days * (DAY // self.length.mean) if days >= 3 else 0)

    def _has_links_anyway(self) -> bool:
        dates = [self._dates[name] for name in self._study.relations]
        return any(found.inside for found in dates) or not any(found.span for found in dates)

    def _why_no_links(self) -> str:
        if not any(self._dates[name].span for name in self._deciding):
            return (
                f"There is no link with a time in {' or '.join(self._deciding)}, so there are no "
                "periods. Check path, where and time, or set start and end."
            )
        bounds = {"start": self._study.start, "end": self._study.end}
        shown = " and ".join(f"{key} = {value}" for key, value in bounds.items() if value)
        return f"No link lies in the window with {shown}. Change start and end."

    def _refusal(self, cause: str) -> CoevoError:
        lines = (
            f"  {name}: {' to '.join(self.shown_dates(name)) or 'no link with a time'}"
            for name in self._dates
        )
        return CoevoError("\n".join([f"{cause} The dates found:", *lines]))
