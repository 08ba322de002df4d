"""Summary lines, such as `Total,36,`, whose label stands where an id or a group belongs."""

from dataclasses import replace
from functools import reduce
from operator import or_

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if, union
from coevo_spark.reading.cells import trimmed
from coevo_spark.reading.formats.names import FILE, ID_KEYS, TEXT_KEYS
from coevo_spark.reading.formats.summary_lines import AMOUNT, SUMMARY, SUMMARY_REASON, WORD
from coevo_spark.reading.sources import Opened

MAY_BE_LABEL = f"(?iu)(?:^|[ (*]){WORD}(?:$|[ :.=)*])"
_MOST_LABELS = 1000


def with_summary_faults(sources: list[Opened], ids_may_be_labels: bool) -> list[Opened]:
    """Marks the rows that hold nothing but such a label and numbers.

    Among ids that are numbers, a label is a node if it is in an ordinary row or twice in one file.
    """
    suspects = [source for source in sources if ids_may_be_labels or "group" in source.names]
    if not suspects:
        return sources
    rows = union(
        source.frame.select(
            F.lit(index).alias("source"),
            FILE,
            _text(source, key).alias("label"),
            _looks_like_summary(source).alias("is_summary"),
        )
        for index, source in enumerate(suspects)
        for key in _name_keys(source)
        if ids_may_be_labels or key == "group"
    ).where(F.col("label").rlike(MAY_BE_LABEL))
    by_file = rows.groupBy("label", "source", FILE).agg(
        F.count("*").alias("rows"), F.min("is_summary").alias("is_summary")
    )
    is_label = F.col("is_summary") & (
        (F.col("rows") == 1) | F.col("label").rlike("^(?:sub|sous|zwischen)")
    )
    labels = by_file.groupBy("label").agg(F.min(is_label).alias("is_label")).where("is_label")
    found = suspects[0].engine.collect(labels.orderBy("label").limit(_MOST_LABELS))
    unused = [row.label for row in found]
    return [_marked(source, unused, ids_may_be_labels) for source in sources]


def _marked(source: Opened, labels: list[str], ids_may_be_labels: bool) -> Opened:
    marks = [_text(source, key).isin(*labels) for key in _name_keys(source) if labels]
    if ids_may_be_labels and (among_words := _number_among_words(source)) is not None:
        marks.append(among_words)
    if not marks:
        return source
    is_summary = F.col("is_summary")
    source = source.with_column("is_summary", F.coalesce(reduce(or_, marks), F.lit(False)))
    # A count is no time, and must have no say in how the others are read.
    for key in _time_keys(source):
        source = source.with_column(key, F.when(~is_summary, F.col(key)))
    return replace(source, faults=source.faults | {SUMMARY_REASON: is_summary})


def _number_among_words(source: Opened) -> Column | None:
    """The summary lines that hold a number for an id, if other rows never do. Their time may
    be anything, such as the sum or the last of the others."""
    looks = _is_label_and_numbers(source)
    ids = (_text(source, key) for key in ID_KEYS if key in source.names)
    has_number = reduce(or_, (text.rlike("^[0-9][0-9., ]*$") for text in ids))
    summaries, others, numbers = source.aggregate(
        count_if(looks & has_number), count_if(~looks), count_if(~looks & has_number)
    )
    return looks & has_number if summaries and others and not numbers else None


def _is_label_and_numbers(source: Opened) -> Column:
    return F.concat_ws(" ", *(_text(source, key) for key in _name_keys(source))).rlike(SUMMARY)


def _looks_like_summary(source: Opened) -> Column:
    looks = _is_label_and_numbers(source)
    for key in _time_keys(source):
        looks &= F.coalesce(_text(source, key), F.lit("")).rlike(f"{AMOUNT}|^(?:na|null|nan|-)$")
    return looks


def _name_keys(source: Opened) -> list[str]:
    return [key for key in TEXT_KEYS if key in source.names]


def _time_keys(source: Opened) -> list[str]:
    return [
        key for key in source.names if key.startswith(("time", "until")) and key in source.types
    ]


def _text(source: Opened, key: str) -> Column:
    return F.lower(trimmed(source.text(key)))
