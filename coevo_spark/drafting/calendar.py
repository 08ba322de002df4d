"""The period, the window and the steps of tracking that suit the logs' span."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from coevo_spark.drafting.sections import Line, Question
from coevo_spark.drafting.span import Span
from coevo_spark.timeline.length import SECOND, PeriodLength

_LADDER = ("1h", "3h", "6h", "12h", "1d", "7d", "1mo", "3mo", "1y", "2y", "5y", "10y", "50y")
_SECONDS = {name: PeriodLength.parse(name).mean / SECOND for name in _LADDER}
_FEWEST, _MOST = 12, 400
_DAY = 86_400
_SHORTFALL = 3 * _DAY  # of some months or years against their mean length
_ORIGIN = date(1970, 1, 1)
# Steps that people think in, by the period's unit.
_STEPS = {"1h": (3, 6, 24), "1d": (2, 4, 7, 28), "7d": (2, 4, 13), "1mo": (3, 6, 12)}
_FEWEST_STEPS, _MOST_STEPS = 6, 40


@dataclass(frozen=True)
class Calendar:
    lines: list[Line]
    period: str
    periods: int

    def every(self) -> Line:
        """Steps of about four periods, if that gives neither too few nor too many."""
        every = 1
        for longer in _STEPS.get(self.period, (2, 4, 8)):
            is_short = every < 4 or self.periods // every > _MOST_STEPS
            if is_short and self.periods // longer >= _FEWEST_STEPS:
                every = longer
        return Line("every", every, f"periods in a step, which gives about {self.periods // every}")


def calendar_of(spans: list[Span], is_open: bool) -> Calendar:
    """`is_open` if a question about a time is still to be answered."""
    if not spans and is_open:
        why = "the times are not known yet; coevo check will tell how many periods this gives"
        return Calendar([Line("period", "7d", why)], "7d", 24)
    if not spans:
        why = "no link has a time, so the study is one period, and its dates mean nothing"
        lines = [Line("period", "1d", why), Line("start", _ORIGIN), Line("end", _day(_DAY))]
        return Calendar(lines, "1d", 1)
    # As in a run, activities decide the window.
    deciding = [span for span in spans if span.is_activity] or spans
    first, last = _edges(deciding, 0)
    window = _strays(deciding, first, last)
    if window:
        first, last = _edges(deciding, 0.01)
    resolution = min(span.resolution for span in deciding)
    length = last - first + max(resolution, 1)
    period = _period(length, resolution)
    if not window and _sparse(deciding, period, first, length):
        period, window = _for_sparse(deciding, period, first, length)
    window = window or _for_late_states(spans, last, length)
    periods = max(1, round(length / _SECONDS[period]))
    count = f"about {periods:,} periods" if periods > 1 else "one period"
    why = f'{count}; a count and h, d, w, mo or y, such as "12h" or "1mo"'
    return Calendar([Line("period", period, why), *window], period, periods)


def _period(length: float, resolution: float) -> str:
    # The margin is for short months.
    finest = max(
        (name for name in _LADDER if _SECONDS[name] <= 1.12 * resolution),
        key=_SECONDS.__getitem__,
        default="1h",
    )
    allowed = _LADDER[_LADDER.index(finest) :]
    fitting = [name for name in allowed if _FEWEST <= length / _SECONDS[name] <= _MOST]
    if not fitting:
        return finest if length / _SECONDS[finest] < _FEWEST else _LADDER[-1]
    return min(fitting, key=lambda name: abs(_LADDER.index(name) - _LADDER.index("7d")))


def _edges(spans: list[Span], tail: float) -> tuple[float, float]:
    """The first and last time, without that share of each log's rows at either end."""
    cuts = [(span.seconds, int(tail * len(span.seconds))) for span in spans]
    return min(times[cut] for times, cut in cuts), max(times[-1 - cut] for times, cut in cuts)


def _strays(spans: list[Span], first: float, last: float) -> list[Line]:
    """Questions, where a few rows lie so far out that they would stretch the study."""
    low, high = _edges(spans, 0.01)
    if any(span.is_elapsed for span in spans) or not any(span.is_activity for span in spans):
        return []
    sides = (("start", low - first, first, low), ("end", last - high, last, high + _DAY))
    return [
        Line(key, Question(
            f"99% of the links lie between {_day(low)} and {_day(high)}, but some as far out as "
            f"{_day(edge)}. On which date does the study {key}? Write one such as {_day(inner)}."
        ))
        for key, distance, edge, inner in sides
        if distance > max(high - low, 30 * _DAY)
    ]  # fmt: skip


def _sparse(spans: list[Span], period: str, first: float, length: float) -> list[str]:
    """The logs that a run might refuse for leaving most periods empty."""
    midnight, size = first - first % _DAY, _SECONDS[period]
    periods = (first + length - midnight) / size

    def filled(seconds: np.ndarray) -> float:
        days = len(np.unique(seconds // _DAY))
        nights = days * (_DAY // size) if days >= 3 else 0
        slack = _SHORTFALL if size > _SECONDS["7d"] else 0
        return max(len(np.unique((seconds - midnight + slack) // size)), nights)

    if not spans[0].is_activity:
        changes = filled(np.concatenate([span.seconds for span in spans]))
        return [spans[0].name] if periods > 90 and 8 * changes < periods else []
    return [span.name for span in spans if filled(span.seconds) < 0.55 * periods]


def _for_sparse(
    spans: list[Span], period: str, first: float, length: float
) -> tuple[str, list[Line]]:
    sparse = _sparse(spans, period, first, length)
    if spans[0].is_elapsed or not all(span.is_whole for span in spans):
        longer = _LADDER[_LADDER.index(period) :]
        fitting = (name for name in longer if not _sparse(spans, name, first, length))
        found = next(fitting, period)
        return (found if spans[0].is_elapsed or length / _SECONDS[found] >= _FEWEST else period), []
    why = f"the span of all links; it must be set, since {sparse[0]} leaves many periods empty"
    start = PeriodLength.parse(period).floor(_moment(first)).date()
    end = _day(first + length - 1) + timedelta(days=1)
    if min(span.covers for span in spans) >= _SECONDS["1mo"]:
        end = _day(first + length + _SHORTFALL).replace(day=1)
    if (size := _SECONDS[period]) < _DAY:
        last = max(span.seconds[-1] for span in spans)
        start, end = _moment(first - first % size), _moment(last - last % size + size)
    return period, [Line("start", start, why), Line("end", end, "exclusive")]


def _for_late_states(spans: list[Span], last: float, length: float) -> list[Line]:
    """A closing survey may come just after the last link, where the window would end."""
    for span in (span for span in spans if not (span.is_activity or span.is_elapsed)):
        late = span.seconds[(span.seconds > last) & (span.seconds <= last + length / 10)]
        if len(late) > len(span.seconds) / 10:
            why = f"exclusive; {len(late):,} rows of {span.name} come just after the last link"
            return [Line("end", _day(late[-1] + _DAY), why)]
    return []


def _moment(seconds: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=float(np.clip(seconds, -6e10, 2.5e11)))


def _day(seconds: float) -> date:
    return _moment(seconds).date()
