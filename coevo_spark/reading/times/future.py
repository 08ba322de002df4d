"""A link never starts in the future, unless the study says that it is set there."""

from coevo_spark.errors import CoevoError
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.study import Study
from coevo_spark.timeline.clock import LATEST, Clock, now
from coevo_spark.timeline.length import DAY
from coevo_spark.timeline.patterns import ELAPSED_UNITS

# A log's zone, or the clock of the machine that wrote it, may be ahead of ours.
_LEEWAY = 2 * DAY
_FROM_1960 = {
    "epoch_ms": 'Stata counts milliseconds from 1960: for those, set time_format = "stata_tc".',
    "epoch_s": 'SAS counts seconds from 1960: for those, set time_format = "sas_datetime".',
}


def horizon(study: Study) -> int:
    """The latest instant at which a link can be believed to start."""
    clock, today = Clock(study.timezone), now()
    start = clock.instant(study.start) if study.start else None
    # A window that starts long ago and ends far ahead is only meant to be wide.
    if study.end and (start is None or start > today - 366 * DAY):
        return max(today + _LEEWAY, clock.instant(study.end))
    return LATEST if start is not None and start > today else today + _LEEWAY


def refuse_future(
    name: str, column: object, span: tuple[int, int], form: TimeForm, study: Study
) -> None:
    """`span` is the first and last link. With `end`, strays are cut off or were asked for."""
    if (
        form.is_elapsed
        or form.name in ELAPSED_UNITS
        or span[0 if study.end else 1] <= horizon(study)
    ):
        return
    first, last = (Clock(study.timezone).wall(edge).isoformat(" ", "seconds") for edge in span)
    other_form = _FROM_1960.get(form.name, "If that is the wrong form, set time_format.")
    raise CoevoError(
        f"{name}: the column {column!r} has times in the future. Read as "
        f"{form.name}, they run from {first} to {last}. {other_form} Set end to leave out stray "
        "rows, or start and end if the study does lie in the future."
    )
