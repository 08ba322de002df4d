"""What is compared with what, and in which windows."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame

from coevo_spark.timeline.length import DAY, HOUR, SECOND
from coevo_spark.timeline.periods import Span, common_time

_MINUTE = 60 * SECOND
_WINDOWS = (_MINUTE, 10 * _MINUTE, HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY, 28 * DAY)
_LONG_WINDOWS = (91 * DAY, 366 * DAY, *(1461 * DAY * 4**power for power in range(6)))


@dataclass(frozen=True)
class Log:
    """One relation."""

    name: str
    rows: DataFrame
    """src, dst, time; and until or revokes if it has them. `KeptRows.of` gives these."""
    is_state: bool
    directed: bool
    resolution_seconds: float | None = 0
    """None if no row has a time in the window."""
    observed: Sequence[Span] | None = None
    """When the log was recorded. None stands for the whole window."""

    @property
    def changes(self) -> tuple[str | None, ...]:
        if not self.is_state:
            return (None,)
        return ("start", "end") if {"until", "revokes"} & set(self.rows.columns) else ("start",)


@dataclass(frozen=True)
class Kind:
    """A kind of event: an activity's links, or the starts or the ends of a state's ties."""

    index: int
    relation: str
    change: str | None
    directed: bool
    resolution: int
    observed: list[Span]


@dataclass(frozen=True)
class Variant:
    """Two kinds, with their stamps as they are or with those of the coarser one moved."""

    index: int
    a: Kind
    b: Kind
    coarser: Kind
    coarseness: int
    """How far a stamp of the coarser kind may lie from its event."""
    shift: int
    """What is added to those stamps."""
    shortest: int
    """Steps no longer than this are left out."""


def kinds_of(logs: Sequence[Log], window: Span) -> list[Kind]:
    """In the order of the study, with a state's starts before its ends."""
    found = [(log, change) for log in logs for change in log.changes]
    return [
        Kind(
            index,
            log.name,
            change,
            log.directed,
            round((log.resolution_seconds or 0) * SECOND),
            common_time([window] if log.observed is None else log.observed, [window]),
        )
        for index, (log, change) in enumerate(found)
    ]


def comparisons(kinds: Sequence[Kind]) -> list[tuple[Kind, Kind]]:
    return [(a, b) for a in kinds for b in kinds[a.index + 1 :] if a.relation != b.relation]


def windows_for(window: Span) -> list[int]:
    """The longest gaps that are tried. Past 28 days, each must fit twice into the study."""
    return [*_WINDOWS, *(gap for gap in _LONG_WINDOWS if 2 * gap <= window[1] - window[0])]


def unresolved_gap(a: Kind, b: Kind) -> int:
    """The longest gap that the stamps cannot tell from none."""
    return _with_drift(a.resolution, b.resolution)


def variants_of(a: Kind, b: Kind, grains: dict[int, int], first_index: int) -> list[Variant]:
    """The stamps as they are; and if some are coarse, those moved back and moved forward.

    A kind's grain is the round unit, such as a minute, of which all its stamps are multiples.
    """
    of_a, of_b = (max(kind.resolution, grains[kind.index]) for kind in (a, b))
    coarser, coarseness = (a, of_a) if of_a >= of_b else (b, of_b)
    plain = Variant(first_index, a, b, coarser, coarseness, 0, unresolved_gap(a, b))
    if coarseness < SECOND or of_a == of_b == SECOND:
        return [plain]
    # Moved stamps keep their short steps. A pair's steps alternate, so the long ones alone
    # would show a lead at short gaps as its own opposite.
    shift = _with_drift(of_a, of_b)
    return [
        plain,
        Variant(first_index + 1, a, b, coarser, coarseness, -shift, 0),
        Variant(first_index + 2, a, b, coarser, coarseness, shift, 0),
    ]


def _with_drift(first: int, second: int) -> int:
    """The longer of two lengths. Between two logs on one grid, it must cover the grid's longest
    interval too: a day of 25 hours, a month of 31 days, or a snapshot that was taken late."""
    return first + first // 10 if first == second else max(first, second)
