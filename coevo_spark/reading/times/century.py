"""The century of a year that is written with two digits."""

from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.form import day_sql
from coevo_spark.reading.times.future import horizon
from coevo_spark.study import Study
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import DAY

# How far ahead a date other than a link's start may lie, and how far an end may precede its start.
_YEARS_OF_DOUBT = 10


def last_short_year(study: Study) -> int:
    """Up to these two digits, a link starts in the 2000s."""
    return min(Clock(study.timezone).wall(horizon(study)).year - 2000, 99)


def century_sql(source: Opened, key: str, study: Study) -> str:
    """SQL for what to add to `_year`. For `until` it needs the row's `time_at`."""
    year, last = "try_cast(_year AS INT)", last_short_year(study)
    is_past = f"{year} > {last if key.startswith('time') else last + _YEARS_OF_DOUBT}"
    if key.startswith("until") and source.names.keys() & {"time", "time_0"}:
        began = f"year({day_sql(f'(time_at - {DAY}L)')})"
        # An end shortly before its start is a mistake, and not a link of nearly a century.
        doubt = f"CASE WHEN {began} < 2000 AND {year} > {last} THEN {_YEARS_OF_DOUBT} ELSE 0 END"
        is_past = f"coalesce(1900 + {year} >= {began} - {doubt}, {is_past})"
    return f"CASE WHEN {is_past} THEN 1900 ELSE 2000 END"
