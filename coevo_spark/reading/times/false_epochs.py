"""Numbers that have the size of epochs, and are something else."""

import re
from datetime import datetime

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.errors import examples
from coevo_spark.reading.sources import Opened
from coevo_spark.timeline.clock import as_micros, now
from coevo_spark.timeline.patterns import TICK_ORIGINS

_DIGITS = {
    "yyyy": "(?:19|20)[0-9]{2}",
    "yy": "[0-9]{2}",
    "MM": "(?:0[1-9]|1[0-2])",
    "dd": "(?:0[1-9]|[12][0-9]|3[01])",
    "HH": "(?:[01][0-9]|2[0-3])",
    "mm": "[0-5][0-9]",
    "ss": "[0-5][0-9]",
}
_PATTERNS = {
    pattern: "^" + re.sub("|".join(_DIGITS), lambda part: _DIGITS[part[0]], pattern) + "$"
    for date in ("yyMMdd", "ddMMyy", "MMddyy", "ddMMyyyy", "MMddyyyy")
    for pattern in (f"{date}HHmm", f"{date}HHmmss")
}
# Few true epochs fit a pattern, so ten different ones do not all fit by chance.
_FEWEST_VALUES, _NEARLY_ALL = 10, 0.95
_FIRST_TICKS = as_micros(datetime(1995, 1, 1))


def refuse_false_epochs(
    source: Opened, key: str, value: Column, least: int, most: int, unit: str
) -> None:
    """The column is read again only if its least and greatest value give cause."""
    found = f"from {examples([least])} to {examples([most])}"
    otherwise = f'or to "{unit}" if they do count from 1970'
    for name, origin in TICK_ORIGINS.items():
        if (
            least // 10 + as_micros(origin) >= _FIRST_TICKS
            and most // 10 + as_micros(origin) <= now()
        ):
            raise source.error(
                key,
                f"seems to count tenths of a microsecond from the year {origin.year} ({found}). "
                f'Set time_format to "{name}", {otherwise}.',
            )
    patterns = [
        pattern
        for pattern, regex in _PATTERNS.items()
        if all(re.match(regex, str(edge).zfill(len(pattern))) for edge in (least, most))
    ]
    if fitting := _fitting(source, value, patterns):
        shown = " or ".join(f'"{pattern}"' for pattern in fitting)
        raise source.error(
            key,
            f"seems to hold dates and times without separators ({found}). "
            f"Set time_format to {shown}, {otherwise}.",
        )


def _fitting(source: Opened, value: Column, patterns: list[str]) -> list[str]:
    """The patterns that nearly all of the column's different values fit."""
    if not patterns:
        return []
    digits = source.frame.select(value.cast("long").cast("string").alias("digits")).distinct()
    fits = (
        F.count(F.when(F.lpad("digits", len(pattern), "0").rlike(_PATTERNS[pattern]), 1))
        for pattern in patterns
    )
    total, *counts = source.engine.collect(digits.agg(F.count("digits"), *fits))[0]
    needed = max(_FEWEST_VALUES, _NEARLY_ALL * total)
    return [pattern for pattern, count in zip(patterns, counts, strict=True) if count >= needed]
