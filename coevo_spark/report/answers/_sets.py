"""What the answers about the inside of communities share."""

import pyarrow.dataset as ds

from coevo_spark.report.answer import Answer
from coevo_spark.report.cautions import cautions
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.words import set_name


def means(data: ReportData, measure: str) -> list[Row]:
    """The rows of `trend_summary` that have a mean of this measure over all sizes."""
    wanted = (ds.field("size_group") == "all") & (ds.field("measure") == measure)
    return data.shown(data.run.read("trend_summary", None, wanted & ds.field("mean").is_valid()))


def mean_connectivity(data: ReportData) -> dict[tuple[str, str], float]:
    """By the names of a set and a relation."""
    return {(set_name(row), row["relation"]): row["mean"] for row in means(data, "connectivity")}


def poor_sets(data: ReportData) -> set[str]:
    return {set_name(row) for row in data.all_sets if cautions(data, row)}


def nothing_inside(data: ReportData) -> Answer:
    if any(row["communities"] for row in data.all_sets):
        return Answer("No answer: there are no such links inside communities in a complete period.")
    return Answer("No answer: there are no communities.")
