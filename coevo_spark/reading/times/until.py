"""When a link ends: open ends, and whether the last day or year is still in force."""

from datetime import datetime

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.numbers import INFINITY
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.columns import keys_of, shown_cells, shown_names
from coevo_spark.reading.times.form import TimeForm, day_sql
from coevo_spark.study import Timed
from coevo_spark.timeline.clock import Clock, as_micros
from coevo_spark.timeline.length import DAY, PeriodLength
from coevo_spark.timeline.patterns import ELAPSED_UNITS

# From here on, an end is a way to write "never".
_NEVER = as_micros(datetime(9000, 1, 1))
_UNITS = {"1y": "year", "1mo": "month", "1d": "day"}


def without_open_ends(source: Opened, time: TimeForm | None) -> Opened:
    key = keys_of(source, "until")[0]
    return source.with_column(key, F.when(~is_open_end(source, key, time), F.col(key)))


def is_open_end(source: Opened, key: str, time: TimeForm | None) -> Column:
    """Tables with no nulls write Inf, the largest number, -1 or 0 for a link that has not ended."""
    until, kind = F.col(key), source.types[key]
    marks = [] if time is None else [-1] if _counts_from_start(time) else [-1, 0]
    if kind == "string":
        words = {spell(word) for word in INFINITY for spell in (str.lower, str.title, str.upper)}
        numbers = [f"{mark}{end}" for mark in (*marks, 2**63 - 1) for end in ("", ".0")]
        return until.isin(*sorted(words), *(f" {word}" for word in sorted(words)), *numbers)
    if kind in ("long", "float", "double"):
        return (until >= 9e18) | until.isin(*marks) if marks else until >= 9e18
    return F.lit(False)


def with_ends(
    source: Opened, settings: Timed, form: TimeForm, clock: Clock
) -> tuple[DataFrame, Column]:
    """Makes `until_at` the instant at which a link has ended, and tells if that is too early."""
    frame, until = source.frame, F.col("until_at")
    time = F.col("time_at") if settings.time else F.lit(None).cast("long")
    if settings.until_inclusive:
        frame = _with_next(frame, form, form.covers, clock)
        frame = frame.withColumn("_is_early", (until < time) & (F.col("_next") <= time))
        return frame.withColumn("until_at", F.col("_next")), F.col("_is_early")
    return frame, until < time


def refuse_unclear_ends(source: Opened, form: TimeForm, clock: Clock) -> None:
    """Stops where it matters most whether `until` names the last unit in force."""
    if _counts_from_start(form):
        return
    covers = "1d" if _holds_midnights(source, form, clock) else form.covers
    if covers not in _UNITS or (covers != "1y" and not keys_of(source, "time")):
        return
    until, time = F.col("until_at"), F.col("time_at")
    is_unclear = until < _NEVER if covers == "1y" else (until <= time) & (time < F.col("_next"))
    shown = F.when(F.col("passes") & is_unclear, shown_cells(source, "until"))
    ends = source.with_frame(_with_next(source.frame, form, covers, clock))
    if found := sorted(set(ends.aggregate(F.min(shown), F.max(shown))) - {None}):
        unit = _UNITS[covers]
        holds = (
            "bare years" if covers == "1y" else f"ends on the very {unit} that their link starts"
        )
        raise CoevoError(
            f"{source.label}: the column {shown_names(source, 'until')!r} holds {holds} "
            f"({examples(found)}). Set until_inclusive = true if it names the last {unit} in which "
            f"a link is in force, or until_inclusive = false if the link is over when that {unit} "
            "begins."
        )


def _counts_from_start(form: TimeForm) -> bool:
    return form.is_elapsed or form.name in ELAPSED_UNITS


def _holds_midnights(source: Opened, form: TimeForm, clock: Clock) -> bool:
    """pandas, databases and spreadsheets often give a bare date the time 00:00."""
    if form.covers:
        return False
    # A filter on the parsed time would be pushed down, and repeat the parsing at each mention.
    ends, has_ended = source.frame.where(form.is_given), F.col("until_at") < _NEVER
    # The first few tell exact times apart, without a pass over them all.
    return not any(
        source.with_frame(form.with_wall(rows, "_wall", clock)).aggregate(
            count_if(has_ended & (F.col("_wall") % DAY != 0))
        )[0]
        for rows in (ends.limit(100), ends)
    )


def _with_next(frame: DataFrame, form: TimeForm, covers: str | None, clock: Clock) -> DataFrame:
    """Adds `_next`: the instant just after the day, month or year that `until` names."""
    if form.is_elapsed or covers == "1h":
        length = PeriodLength.parse(covers).mean if covers else 0
        return frame.withColumn("_next", F.col("until_at") + length)
    if covers in ("1y", "1mo"):
        day = day_sql(f"least(_wall, {_NEVER}L)")
        after = f"unix_date(add_months({day}, {12 if covers == '1y' else 1})) * {DAY}L"
    elif covers:
        after = f"_wall + {PeriodLength.parse(covers).mean}L"
    else:  # among exact times, a midnight is a bare date
        after = f"CASE WHEN _wall % {DAY}L = 0 THEN _wall + {DAY}L END"
    frame = form.with_wall(frame, "_wall", clock).withColumn("_after", F.expr(after))
    instant = f"CASE WHEN _wall < {_NEVER}L THEN {clock.instant_sql('_after')} END"
    return frame.withColumn("_next", F.coalesce(F.expr(instant), F.col("until_at")))
