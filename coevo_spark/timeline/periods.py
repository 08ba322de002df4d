"""The periods of a study's window."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from coevo_spark.timeline.clock import LATEST, Clock
from coevo_spark.timeline.length import PeriodLength
from coevo_spark.timeline.steps import step_function

Span = tuple[int, int]
"""From one instant up to, but not including, another."""


@dataclass(frozen=True)
class PeriodSet:
    """Some of a study's periods."""

    flags: tuple[bool, ...]
    """By period: whether it is in the set."""

    def __and__(self, other: "PeriodSet") -> "PeriodSet":
        return PeriodSet(tuple(map(min, self.flags, other.flags)))

    def __iter__(self) -> Iterator[int]:
        return (period for period, flag in enumerate(self.flags) if flag)

    def __len__(self) -> int:
        return sum(self.flags)

    @property
    def is_all(self) -> bool:
        return all(self.flags)

    def contains_sql(self, column: str = "period") -> str:
        flags = self.flags
        cuts = [period for period in range(1, len(flags)) if flags[period] != flags[period - 1]]
        return step_function(column, cuts, [str(flags[period]) for period in (0, *cuts)])


@dataclass(frozen=True)
class Periods:
    bounds: list[int]
    """Period p covers [bounds[p], bounds[p + 1]). The last one is cut at the window's end."""
    complete: list[bool]

    @classmethod
    def lay_out(
        cls,
        clock: Clock,
        length: PeriodLength,
        start: datetime,
        end: int,
        observed_from: int,
    ) -> "Periods":
        """Periods from the wall-clock time `start` up to the instant `end`."""
        bounds = [clock.instant(start)]
        while bounds[-1] < end:
            try:
                bounds.append(max(bounds[-1], clock.instant(length.after(start, len(bounds)))))
            except OverflowError:
                bounds.append(max(end, LATEST))
        complete = [
            last > first and 10 * (min(last, end) - max(first, observed_from)) >= 9 * (last - first)
            for first, last in pairwise(bounds)
        ]
        return cls([*bounds[:-1], end], complete)

    def __len__(self) -> int:
        return len(self.complete)

    def outside(self, stretches: Iterable[Span]) -> PeriodSet:
        """The periods of which at most a tenth lies in the stretches, which do not overlap."""
        stretches = list(stretches)
        return PeriodSet(
            tuple(
                10 * time_in(stretches, period) <= period[1] - period[0]
                for period in pairwise(self.bounds)
            )
        )

    def rank_among_complete_sql(self, column: str = "period") -> str:
        cuts = [period for period, is_complete in enumerate(self.complete) if not is_complete]
        return step_function(column, cuts, [f"{column} - {lost}" for lost in range(len(cuts) + 1)])

    def index_sql(self, column: str, is_inside: bool = False) -> str:
        """SQL for the period of an instant: -1 before the window, len(self) after it or if null.

        `is_inside` promises that neither happens, which spares each row the tests.
        """
        cuts, values, length = [], [], 0
        for period, (first, last) in enumerate(pairwise(self.bounds)):
            # One division serves each run of equally long periods, and a last one that is cut.
            is_cut = period == len(self) - 1 and last - first < length
            if last > first and last - first != length and not is_cut:
                cuts.append(first)
                values.append(f"{period} + ({column} - ({first}L)) div {last - first}L")
            length = last - first
        if is_inside:
            return f"CAST({step_function(column, cuts[1:], values)} AS INT)"
        index = step_function(column, [*cuts, self.bounds[-1]], ["-1", *values, str(len(self))])
        return f"CAST({index} AS INT)"


def time_in(stretches: Iterable[Span], span: Span) -> int:
    """How much of the span the stretches take."""
    return sum(max(0, min(last, span[1]) - max(first, span[0])) for first, last in stretches)


def common_time(first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    """The time that both cover, in order, as spans that do not touch."""
    overlaps = ((max(x[0], y[0]), min(x[1], y[1])) for x in first for y in second)
    spans: list[Span] = []
    for start, end in sorted(span for span in overlaps if span[0] < span[1]):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
