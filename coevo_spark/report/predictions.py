"""The models' rows, in the words that their figures and their answer share."""

import math

from coevo_spark.analyses.nouns import tie_of
from coevo_spark.analyses.predictors.terms import OF_ATTRIBUTES
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import shown_names, shown_reason

NO_MODELS = "No model was fitted. Add [predictors] to the study for that."
COUNTS = ("shared_partners", "popularity", "sent", "received", "partners_quit")
"""The terms that are log(1 + n). Their ratios are shown for a doubling of 1 + n."""
_OUTCOMES = ("leave", "quit", "start", "end", "link")
_MOST_INFLATION = 10


def model_rows(data: ReportData, table: str) -> list[Row]:
    """Under shown names, and each with its `model`. Models with an estimate come first."""
    fitted = {
        (row["outcome"], row["of"])
        for row in rows_of(data.run, "predictors")
        if row["estimate"] is not None
    }
    rows = rows_of(data.run, table)
    rows.sort(
        key=lambda row: ((row["outcome"], row["of"]) not in fitted, _OUTCOMES.index(row["outcome"]))
    )
    attributes = shown_names({row["source"]: 0 for row in rows if row.get("term") in OF_ATTRIBUTES})
    for row in rows:
        row["of"] = row["of"] and data.names[row["of"]]
        row["model"] = ": ".join(filter(None, (row["outcome"], row["of"])))
        if "term" in row:
            row["source"] = (attributes if row["term"] in OF_ATTRIBUTES else data.names)[
                row["source"]
            ]
        if row.get("reason"):
            row["reason"] = shown_reason(row["reason"])
    return rows


def model_titles(rows: list[Row]) -> dict[str, str]:
    return {row["model"]: model_title(row) for row in rows}


def model_title(row: Row) -> str:
    if row["outcome"] == "quit":
        return "Who quits"
    return {
        "link": f"Who gets the next {tie_of(row['of'], 'link')}",
        "start": f"Who gets a new {tie_of(row['of'])}",
        "end": f"Which {tie_of(row['of'])} ends",
        "leave": f"Who leaves a community of {row['of']}",
    }[row["outcome"]]


def ratio(row: Row, column: str = "estimate") -> float:
    log_odds = row[column] * (math.log(2) if row["term"] in COUNTS else 1)
    return math.exp(max(-200.0, min(200.0, log_odds)))


def is_entangled(row: Row) -> bool:
    """Whether other terms nearly repeat it, so that they can hardly stay equal as it changes."""
    return (row["inflation"] or 0) > _MOST_INFLATION


def is_shown(data: ReportData, row: Row) -> bool:
    """Whether the term is shown to predict, all the tests of the study allowed for."""
    return row["p_adjusted"] is not None and row["p_adjusted"] < data.alpha
