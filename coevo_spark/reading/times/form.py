"""The form of a time column, and the forms of typed and plain ISO columns."""

from collections.abc import Callable
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import DAY

TIME_TYPES = ("timestamp", "timestamp_ntz", "date")


@dataclass(frozen=True)
class TimeForm:
    name: str
    read: Callable[[DataFrame], DataFrame]
    """Adds `_micros` since 1970, and `_offset` from UTC, which is null for a wall-clock time."""
    is_given: Column
    covers: str | None = None
    """The period that a value stands for, such as "1d" for a bare date."""
    is_elapsed: bool = False
    """Whether the values count from a start that has no date."""

    def with_instant(self, frame: DataFrame, name: str, clock: Clock) -> DataFrame:
        instant = f"coalesce(_micros - _offset, {clock.instant_sql('_micros')})"
        return self.read(frame).withColumn(name, F.expr(instant))

    def with_wall(self, frame: DataFrame, name: str, clock: Clock) -> DataFrame:
        """Adds what the study's wall clock shows, in microseconds."""
        frame = self.read(frame).withColumn("_instant", F.expr("_micros - _offset"))
        return frame.withColumn(name, F.expr(f"coalesce({clock.wall_sql('_instant')}, _micros)"))


def reading(micros: Column, is_wall: bool) -> Callable[[DataFrame], DataFrame]:
    offset = F.lit(None if is_wall else 0).cast("long")
    return lambda frame: frame.withColumns({"_micros": micros, "_offset": offset})


def day_sql(micros: str) -> str:
    """The date on which so many microseconds since 1970 fall."""
    return f"date_from_unix_date(CAST(({micros} - pmod({micros}, {DAY}L)) div {DAY}L AS INT))"


def typed_form(key: str, kind: str) -> TimeForm:
    midnight = f"unix_date(CAST({key} AS DATE)) * {DAY}L"
    seconds = f"(hour({key}) * 3600L + minute({key}) * 60L) * 1000000L"
    name, micros = {
        "timestamp": ("timestamps", f"unix_micros({key})"),
        "date": ("dates", midnight),
        "timestamp_ntz": (
            "timestamps without a zone",
            f"{midnight} + {seconds} + CAST(extract(SECOND FROM {key}) * 1000000 AS LONG)",
        ),
    }[kind]
    covers = "1d" if kind == "date" else None
    read = reading(F.expr(micros), is_wall=kind != "timestamp")
    return TimeForm(name, read, F.col(key).isNotNull(), covers)


_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DATE_TIME = f"{_DATE}[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:[.][0-9]{{1,9}})?"
# The ISO spellings that all engines cast alike, and what makes each an instant in UTC.
PLAIN_ISO = {
    f"^{_DATE_TIME}$": "Z",
    f"^{_DATE_TIME}(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])$": "",
    f"^{_DATE}$": "T00:00:00Z",
}


def plain_iso_form(key: str, pattern: str, session_is_in_utc: bool) -> TimeForm:
    suffix = PLAIN_ISO[pattern]
    # Engines take longer over the suffix than over the rest.
    text = key if session_is_in_utc else f"concat({key}, '{suffix}')"
    micros = F.expr(f"unix_micros(try_cast({text} AS TIMESTAMP))")
    is_date = suffix.startswith("T")
    name = "ISO dates" if is_date else f"ISO times with{'out' if suffix else ''} an offset"
    read = reading(micros, is_wall=bool(suffix))
    return TimeForm(name, read, F.col(key).isNotNull(), "1d" if is_date else None)
