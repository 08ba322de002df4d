"""What the data must offer before the test can answer, and what to say when it does not."""

import math
from dataclasses import replace

from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.sums import HALF_WINDOW
from coevo_spark.study.limits import MAX_PERIODS
from coevo_spark.timeline.duration import duration
from coevo_spark.timeline.length import SECOND, PeriodLength

LEAST_COMMUNITIES = 20
SPARE_PERIODS = 8  # complete periods needed beyond max_lag

# Months and years vary in length, so a lag has to exceed a resolution by a margin.
_RESOLUTION_MARGIN = 1.1
_HOUR, _DAY = 3600, 86_400
_USUAL_PERIODS = {
    "1y": 365.25 * _DAY,
    "3mo": 91.3125 * _DAY,
    "1mo": 30.4375 * _DAY,
    **{f"{days}d": days * _DAY for days in (14, 7, 1)},
    **{f"{hours}h": hours * _HOUR for hours in (12, 6, 3, 1)},
}


def reach(design: Design, a: int, b: int) -> int:
    """The longest lag measured. Detrending spreads a lead's echo over two half windows."""
    return min(design.max_lag + 2 * HALF_WINDOW, int(design.shared_periods(a, b).sum()) - 4)


def resolution(design: Design, a: int, b: int) -> tuple[float, str]:
    """The coarser of two relations' resolutions, and whose it is."""
    return max((design.resolution_seconds[index], design.relations[index]) for index in (a, b))


def shortest_lag(design: Design, a: int, b: int) -> int:
    """The first lag that is longer than the resolution of both relations' timestamps."""
    return math.floor(_RESOLUTION_MARGIN * resolution(design, a, b)[0] / design.period_seconds) + 1


def obstacle(design: Design, a: int, b: int) -> str | None:
    """Why these two relations cannot be compared in any community set."""
    if refusal := design.refusals.get(a) or design.refusals.get(b):
        return refusal
    seconds, coarser = resolution(design, a, b)
    if math.isinf(seconds):
        return f"no link of {coarser} starts inside the window"
    needed = design.max_lag + SPARE_PERIODS
    if (periods := int(design.shared_periods(a, b).sum())) < needed:
        found = "the study has"
        if periods < design.periods:
            found = f"{design.relations[a]} and {design.relations[b]} were both recorded in"
        remedy = _remedy_for_few_periods(replace(design, periods=periods), needed, seconds)
        return (
            f"the test needs {needed} complete periods with max_lag = {design.max_lag}, and "
            f"{found} {periods}; {remedy}"
        )
    if (shortest := shortest_lag(design, a, b)) > design.max_lag:
        # A longer period shortens the lag, but leaves fewer periods too.
        remedy = "the log is too short for a longer lag"
        if shortest + SPARE_PERIODS <= periods:
            remedy = "use a longer period or raise max_lag"
        return (
            f"no lag up to max_lag = {design.max_lag} is longer than the resolution of "
            f"{coarser}'s timestamps ({duration(seconds)}); {remedy}"
        )
    return None


def shorter_period(period: str, resolution_seconds: float, periods: int) -> str | None:
    """A usual period of at most a third of this one, if the stamps and the limits allow it."""
    length = PeriodLength.parse(period).mean / SECOND
    for name, seconds in _USUAL_PERIODS.items():
        if 3 * seconds <= length:
            is_fine = seconds * _RESOLUTION_MARGIN >= resolution_seconds
            return name if is_fine and periods * length / seconds <= MAX_PERIODS else None
    return None


def _remedy_for_few_periods(design: Design, needed: int, resolution_seconds: float) -> str:
    if not design.periods:
        return "use a shorter period or a longer log"
    span = design.periods * design.period_seconds
    for name, seconds in _USUAL_PERIODS.items():
        # One to spare, since the last period may be incomplete.
        if span // seconds > needed and seconds * _RESOLUTION_MARGIN >= resolution_seconds:
            return f'period = "{name}" would give about {span // seconds:.0f}'
    if design.periods > SPARE_PERIODS:
        return f"max_lag = {design.periods - SPARE_PERIODS} would do"
    return "no shorter period suits these timestamps, so it takes a longer log"
