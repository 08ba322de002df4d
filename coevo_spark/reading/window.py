"""The study's window: set by the user, or found from the links."""

from dataclasses import dataclass

from coevo_spark.errors import CoevoError
from coevo_spark.study import Study
from coevo_spark.study.limits import MAX_PERIODS
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import DAY, PeriodLength
from coevo_spark.timeline.periods import Periods

Span = tuple[int, int]


@dataclass(frozen=True)
class Dates:
    """When a relation's links are."""

    span: Span | None
    """Its first and last link; None if no link has a time."""
    inside: Span | None
    """The same, between `start` and `end` as far as they are set."""
    covers: str | None
    is_elapsed: bool


class Calendar:
    """The dates of all relations, which decide the periods."""

    def __init__(self, study: Study, dates: dict[str, Dates]) -> None:
        self._study, self._dates = study, dates
        self._length = PeriodLength.parse(study.period)
        elapsed = [name for name, it in dates.items() if it.span and it.is_elapsed]
        dated = [name for name, it in dates.items() if it.span and not it.is_elapsed]
        if elapsed and (dated or study.end or any(it.detect_at for it in study.relations.values())):
            raise CoevoError(
                f"The times of {elapsed[0]} count from the study's beginning, while "
                f"{f'those of {dated[0]} are dates' if dated else 'the study names dates'}. "
                "Set start to the moment that they count from, or set time_format."
            )
        self.is_elapsed = bool(elapsed)
        self.clock = Clock("UTC" if elapsed else study.timezone)
        activities = [name for name, it in study.relations.items() if not it.is_state]
        self._deciding = activities or list(study.relations)

    def periods(self) -> Periods:
        study, clock = self._study, self.clock
        inside = [
            (it.inside, it.covers) for name in self._deciding if (it := self._dates[name]).inside
        ]
        if not inside and not (study.start and study.end and self._has_links_anyway()):
            raise self._refusal(self._why_no_links())
        first = clock.instant(study.start) if study.start else min(span[0] for span, _ in inside)
        end = clock.instant(study.end) if study.end else max(self._past(*it) for it in inside)
        if (end - first) / self._length.mean <= MAX_PERIODS:
            start = clock.wall(first) if study.start else self._length.floor(clock.wall(first))
            periods = Periods.lay_out(clock, self._length, start, end, first)
            if len(periods) <= MAX_PERIODS:
                return periods
        raise self._refusal(
            f"The window holds {-((first - end) // self._length.mean):,} periods of "
            f"{study.period}; the limit is {MAX_PERIODS:,}. Set start and end, or a longer period."
        )

    def refuse_stretched(self, periods: int, occupied: dict[str, set[int]]) -> None:
        """A stray date must not silently stretch a study over mostly empty periods."""
        if self._study.start and self._study.end:
            return
        activities = [name for name in self._deciding if not self._study.relations[name].is_state]
        filled = {name: len(occupied[name]) for name in activities}
        sparse = {name: count for name, count in filled.items() if 2 * count < periods}
        # States may change rarely, so it takes more to stop a study that has nothing else.
        changes = len(set().union(*occupied.values()))
        if not activities and periods > 100 and 10 * changes < periods:
            sparse = {"The study": changes}
        for name, count in sparse.items():
            raise self._refusal(
                f"{name} has links in only {count:,} of {periods:,} periods of "
                f"{self._study.period}. Set start and end to the span that you mean to study, "
                "or a longer period."
            )

    def show(self, instant: int) -> str:
        if self.is_elapsed:
            return f"day {round(instant / DAY, 2):g}"
        return self.clock.wall(instant).isoformat(" ", "seconds")

    def _past(self, span: Span, covers: str | None) -> int:
        """Just after the last link, which lasts a whole day if it is given as a date."""
        last = self.clock.wall(span[1])
        if not covers or last.year == 9999:
            return span[1] + 1
        return self.clock.instant(PeriodLength.parse(covers).after(last, 1))

    def _has_links_anyway(self) -> bool:
        dates = self._dates.values()
        return any(it.inside for it in dates) or not any(it.span for it in dates)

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
            f"  {name}: {' to '.join(map(self.show, it.span or ())) or 'no link with a time'}"
            for name, it in self._dates.items()
        )
        return CoevoError("\n".join([f"{cause} The dates found:", *lines]))
