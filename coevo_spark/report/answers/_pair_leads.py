"""Which of two kinds of event comes first between the same two people."""

from coevo_spark.analyses.pair_order.verdict import events_of, evidence, lead, strength
from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.words import counted, listed, pair_name
from coevo_spark.timeline.duration import duration

_MOST_IN_HEADLINE = 3
_MOST_REASONS = 10


def between_two_people(data: ReportData) -> Answer:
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
        found = "; ".join(map(_headline, leads[:_MOST_IN_HEADLINE]))
        if (more := len(leads) - _MOST_IN_HEADLINE) > 0:
            found += f"; and there {'is' if more == 1 else 'are'} {counted(more, 'more lead')}"
    elif open_tests:
        found = f"no order was found in {counted(len(open_tests), 'test')}"
    else:
        found, details, background = "these data cannot tell", background[:1], background[1:]
    views = {"pair_order": {"pair": pair_name(leads[0]["a"], leads[0]["b"])}} if leads else {}
    return Answer(f"Between the same two people, {found}.", details, background, views)


def _headline(test: Row) -> str:
    text = f"{lead(test)} (within {duration(test['within_seconds'])}"
    if test["reversed_within_seconds"]:
        text += f", but the reverse within {duration(test['reversed_within_seconds'])}"
    return f"{text})"


def _about(test: Row) -> str:
    a, b = (events_of(test[side], test[f"{side}_change"]) for side in "ab")
    return evidence(test, f"Where {a} and {b} follow each other")


def _compared(test: Row) -> str:
    return " with ".join(events_of(test[side], test[f"{side}_change"]) for side in "ab")
