"""The study's wall clock.

Zone rules are applied here and reach the engine as plain numbers, because engines differ in
how they apply them, and a session has a zone of its own.
"""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from coevo_spark.timeline.length import DAY, SECOND
from coevo_spark.timeline.steps import step_function

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def as_micros(wall: datetime) -> int:
    return (wall - _EPOCH) // _MICROSECOND


def now() -> int:
    return as_micros(datetime.now(UTC).replace(tzinfo=None))


EARLIEST = as_micros(datetime(1, 1, 3))
LATEST = as_micros(datetime(9999, 12, 29))
# The span in which changes of a zone's offset are sought.
_RULES = range(as_micros(datetime(1830, 1, 1)), as_micros(datetime(2100, 1, 1)), 6 * DAY)


@dataclass(frozen=True)
class Clock:
    zone: str

    def instant(self, moment: datetime) -> int:
        """A time that the clock skips or repeats is read with the offset before the change."""
        offset = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(self.zone)).utcoffset()
        assert offset is not None
        return as_micros(moment.replace(tzinfo=None)) - offset // _MICROSECOND

    def wall(self, instant: int) -> datetime:
        moment = _EPOCH + min(max(instant, EARLIEST), LATEST) * _MICROSECOND
        return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(self.zone)).replace(tzinfo=None)

    def instant_sql(self, wall_column: str) -> str:
        """SQL that does what `instant` does, to a column of wall-clock microseconds."""
        cuts, offsets = _offset_changes(self.zone)
        offset = step_function(wall_column, cuts, [f"{by}L" for by in offsets])
        return f"{wall_column} - ({offset})"

    def wall_sql(self, instant_column: str) -> str:
        """SQL that does what `wall` does, to a column of instants. It gives microseconds."""
        wall_cuts, offsets = _offset_changes(self.zone)
        cuts = [cut - max(around) for cut, around in zip(wall_cuts, pairwise(offsets), strict=True)]
        offset = step_function(instant_column, cuts, [f"{by}L" for by in offsets])
        return f"{instant_column} + ({offset})"


@cache
def _offset_changes(zone: str) -> tuple[list[int], list[int]]:
    """The wall-clock times at which the zone's offset changes, and the offsets around them."""
    rules = ZoneInfo(zone)

    def offset(wall: int) -> int:
        return (rules.utcoffset(_EPOCH + wall * _MICROSECOND) or timedelta()) // _MICROSECOND

    cuts: list[int] = []
    offsets = [offset(_RULES.start)]
    has_changes = rules.utcoffset(None) is None
    for wall in _RULES if has_changes else ():
        while offset(wall) != offsets[-1]:
            seconds = range(max(wall - _RULES.step, *cuts[-1:], EARLIEST), wall + 1, SECOND)
            cuts.append(seconds[bisect_left(seconds, True, key=lambda t: offset(t) != offsets[-1])])
            offsets.append(offset(cuts[-1]))
    return cuts, offsets
