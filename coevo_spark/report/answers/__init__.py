"""One module for each question that opens the report: see `declarations.declare`.

An answer covers all sets and pairs, whatever the figures' selection.
"""

from collections.abc import Sequence

from coevo_spark.report.answer import Answer
from coevo_spark.report.data import ReportData
from coevo_spark.report.declarations import available, declared_in


def answers(data: ReportData) -> dict[str, Answer]:
    """By question, for the questions whose tables the run wrote."""
    return {question.heading: question.build(data) for question in available(__name__, data.run)}


def figures_by_question() -> dict[str, Sequence[str]]:
    return {question.heading: question.figures for question in declared_in(__name__).values()}
