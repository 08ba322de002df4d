"""What the answers about communities share."""

import pyarrow.dataset as ds

from coevo_spark.analyses.cohesion.verdict import beats_chance
from coevo_spark.report.cautions import cautions
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import set_name


def means(data: ReportData, measure: str) -> list[Row]:
    """The rows of `trend_summary` that have a mean of this measure over all sizes."""
    wanted = (ds.field("size_group") == "all") & (ds.field("measure") == measure)
    return data.shown(data.table("trend_summary").filter(wanted & ds.field("mean").is_valid()))


def poor_sets(data: ReportData) -> set[str]:
    return {set_name(row) for row in data.all_sets if cautions(data, row)}


def doubtful_bases(data: ReportData) -> set[str]:
    """The relations whose communities were judged, and beat chance by no method."""
    rows = rows_of(data.run, "cohesion")
    own = [row for row in rows if row["relation"] == row["basis"] and row["low"] is not None]
    names = {row["basis"] for row in own} - {row["basis"] for row in own if beats_chance(row)}
    return {data.names[name] for name in names}


def of_distinct_sets(data: ReportData, rows: list[Row]) -> list[Row]:
    """Sets with the same members are one piece of evidence, not several."""
    repeats = {set_name(row) for row in data.all_sets if row.get("same_as_basis")}
    return [row for row in rows if set_name(row) not in repeats]
