"""Cells as text."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.reading.ids import NO_ID, SPACES

# How databases, R, Stata and pandas write "no value" where a time or a number belongs.
_NO_VALUE = (
    *("", "\\n", "null", "na", "n/a", "nan", "nat", "none", "<na>", "."),
    *("infinity", "-infinity", "0000-00-00", "0000-00-00 00:00:00"),
)
# In these spellings only, since "None" and "Nan" can be a religion and a province.
_NO_CATEGORY = (*NO_ID, "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", ".")


def trimmed(text: Column) -> Column:
    return F.btrim(text, F.lit(SPACES))


def text_or_null(text: Column) -> Column:
    """Trimmed; null only where the cell can be no name."""
    return F.when(~trimmed(text).isin(*NO_ID), trimmed(text))


def value_or_null(text: Column) -> Column:
    value = F.lower(trimmed(text))
    return F.when(~value.isin(*_NO_VALUE), value)


def category_or_null(text: Column) -> Column:
    return F.when(~trimmed(text).isin(*_NO_CATEGORY), trimmed(text))


def as_text(value: Column, kind: str) -> Column:
    """A value as a clean text file would hold it, whatever the engine and the session's zone."""
    if kind in ("float", "double"):
        exact_below = 2.0 ** (24 if kind == "float" else 53)
        return (
            F.when(F.isnan(value), F.lit(None))
            .when(F.abs(value) >= exact_below, F.format_string("%.16E", value.cast("double")))
            .when(value == F.floor(value), value.cast("long").cast("string"))
            .otherwise(value.cast("string"))
        )
    if kind == "timestamp":
        micros = F.unix_micros(value)
        into_day = F.pmod(micros, F.lit(86_400_000_000))
        day = F.date_from_unix_date(F.round((micros - into_day) / 86_400_000_000).cast("int"))
        parts = ((3_600_000_000, 24), (60_000_000, 60), (1_000_000, 60), (1, 1_000_000))
        clock = (F.floor(into_day / unit).cast("long") % most for unit, most in parts)
        text = F.format_string("%sT%02d:%02d:%02d.%06dZ", day.cast("string"), *clock)
        return F.when(value.isNotNull(), text)
    return value.cast("string")
