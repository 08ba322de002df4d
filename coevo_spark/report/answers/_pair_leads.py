"""Which of two kinds of event comes first between the same two people."""

from coevo_spark.analyses.pair_order.verdict import (
    events_of,
    evidence,
    lead,
    leader_first,
    strength,
)
from coevo_spark.report.answer import CANNOT_TELL, Answer, first_few, leads_within
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.words import counted, listed, pair_name, percent
from coevo_spark.timeline.duration import duration

_OPENING = "Between the same two people"
_MOST_REASONS = 10


def between_two_people(data: ReportData, room: int) -> Answer:
    tests = data.shown(data.table("pair_lead"))
    leads = sorted((test for test in tests if test["leader"]), key=strength, reverse=True)
    open_tests = [test for test in tests if not (test["leader"] or test["reason"])]
    details = first_few(list(map(_about, leads)), "leads")
    refused = grouped((test for test in tests if test["reason"]), "reason")
    reasons = [
        f"There is no verdict on {listed(map(_compared, rows), 2)}: {why}."
        for (why,), rows in refused.items()
    ]
    background = first_few(reasons, "reasons", most=_MOST_REASONS)
    if open_tests:
        background.insert(
            0,
            f"Between two people, no order was found for {listed(map(_compared, open_tests), 3)}.",
        )
    if leads:
        headline = leads_within(room, _OPENING, list(map(_headline, leads)))
        view = {"pair": pair_name(leads[0]["a"], leads[0]["b"])}
        return Answer(headline, details, background, {"pair_order": view})
    if open_tests:
        tried = counted(len(open_tests), "test")
        return Answer(f"{_OPENING}, no order was found in {tried}.", background=background)
    return Answer(f"{_OPENING}, {CANNOT_TELL}.", background[:1], background[1:])


def _headline(test: Row) -> str:
    share, chance = (
        percent(test[key] if leader_first(test) == "ab" else 1 - test[key])
        for key in ("a_first", "expected")
    )
    within = duration(test["within_seconds"])
    text = f"{lead(test)} ({share} of cases within {within}, against {chance} by chance"
    if test["reversed_within_seconds"]:
        text += f", but the reverse within {duration(test['reversed_within_seconds'])}"
    return f"{text})"


def _about(test: Row) -> str:
    a, b = (events_of(test[side], test[f"{side}_change"]) for side in "ab")
    return evidence(test, f"Where {a} and {b} follow each other")


def _compared(test: Row) -> str:
    return " versus ".join(events_of(test[side], test[f"{side}_change"]) for side in "ab")
