"""The clearest predictor of each outcome, and how well each model finds later cases."""

from coevo_spark.analyses.predictors.terms import OF_ATTRIBUTES
from coevo_spark.report.answer import HEADLINE_ROOM, Answer, first_few
from coevo_spark.report.answers._ratios import in_a_sentence
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.predictions import (
    NO_MODELS,
    is_entangled,
    is_shown,
    model_rows,
    model_title,
    ratio,
)
from coevo_spark.report.words import counted, percent

_NO_CAUSE = "This is prediction, not cause."
_DOUBLINGS = (
    "Each ratio holds with the other terms equal. One for a count of 1 rather than 0 also holds "
    "for 3 rather than 1, for 7 rather than 3, and so on."
)


@declare(
    "What predicts who links or leaves?",
    place=370,
    tables=["predictors", "model_checks"],
    figures=["odds_ratios", "lift"],
)
def what_predicts(data: ReportData) -> Answer:
    checks = {row["model"]: row for row in model_rows(data, "model_checks")}
    if not checks:
        return Answer(NO_MODELS)
    tested = [row for row in model_rows(data, "predictors") if row["estimate"] is not None]
    scores = {model: _scores(row) for model, row in checks.items()}
    if not tested:
        first = next(iter(model_rows(data, "predictors") or checks.values()))
        return Answer(f"No answer: {first['reason']}.", background=list(scores.values())[1:])
    shown = grouped((row for row in tested if is_shown(data, row)), "model")
    findings = sorted((min(own, key=_rank) for own in shown.values()), key=_is_plain_habit)
    if not findings:
        headline = f"None of {counted(len(tested), 'term')} is shown to predict beyond chance."
        return Answer(headline, background=list(scores.values()))
    # The headline has room for one finding about people and one about pairs.
    others = [row for row in findings if _is_of_people(row) != _is_of_people(findings[0])][:1]
    findings = [findings[0], *others, *(row for row in findings[1:] if row not in others)]
    sentences = [in_a_sentence(data, row) for row in findings]
    told = 2 if len(" ".join([*sentences[:2], _NO_CAUSE])) <= HEADLINE_ROOM else 1
    view = {"model": findings[0]["model"]}
    return Answer(
        " ".join([*sentences[:told], _NO_CAUSE]),
        [scores.pop(view["model"]), *first_few(sentences[told:], "outcomes"), _DOUBLINGS],
        first_few(list(scores.values()), "outcomes", most=12),
        {"odds_ratios": view, "lift": view},
    )


def _is_of_people(row: Row) -> bool:
    return row["outcome"] in ("quit", "leave")


def _is_plain_habit(row: Row) -> bool:
    """That a relation foretells itself, or that the quiet quit, surprises nobody."""
    is_own = row["term"] not in OF_ATTRIBUTES and row["source"] == row["of"]
    return is_own or row["term"] in ("sent", "missing")


def _rank(row: Row) -> tuple[float, ...]:
    is_slight = 0.95 < ratio(row) < 1.05
    clarity = abs(row["estimate"]) / row["standard_error"]
    return is_entangled(row), is_slight, _is_plain_habit(row), -clarity


def _scores(row: Row) -> str:
    model = f"model of {model_title(row)[0].lower()}{model_title(row)[1:]}"
    if row["reason"]:
        return f"There is no score for the {model}: {row['reason']}."
    own = "" if row["auc_own"] is None else f"; own activity alone {row['auc_own']:.2f}"
    text = f"The {model} has an AUC of {row['auc']:.2f} on later cases (chance 0.50{own})."
    if row["left_out"]:
        share = percent(row["left_out"] / (row["left_out"] + row["cases"]))
        text += f" It leaves out the {share} of cases whose receiver had no partner at the time."
    return text
