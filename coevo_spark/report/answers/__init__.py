"""One module for each question that opens the report: see `declarations.declare`.

An answer covers all sets and pairs, whatever the figures' selection.
"""

from coevo_spark.report.answer import Answer
from coevo_spark.report.data import ReportData
from coevo_spark.report.declarations import available


def answers(data: ReportData) -> dict[str, Answer]:
    """By question, for the questions whose tables the run wrote."""
    return {question.heading: question.build(data) for question in available(__name__, data.run)}
