"""Which of two kinds of event comes first between the same two people."""

from coevo_spark.analyses.pair_order.verdict import duration, events_of, verdict
from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.words import counted, listed, number

_MOST_IN_HEADLINE = 3
_MOST_REASONS = 10


def between_two_people(data: ReportData) -> Answer:
    tests = data.shown(data.run.read("pair_lead"))
    leads = sorted((test for test in tests if test["leader"]), key=_strength, reverse=True)
    open_tests = [test for test in tests if not (test["leader"] or test["reason"])]
    details = first_few([verdict(test) for test in leads], "leads")
    refused = grouped((test for test in tests if test["reason"]), "reason")
    reasons = [
        f"No verdict on {listed(map(_compared, rows), 2)}: {why}."
        for (why,), rows in refused.items()
    ]
    background = first_few(reasons, "reasons", most=_MOST_REASONS)
    if open_tests:
        background.insert(0, f"No order was found for {listed(map(_compared, open_tests), 3)}.")
    if leads:
        found = "; ".join(map(_lead, leads[:_MOST_IN_HEADLINE]))
        more = len(leads) - _MOST_IN_HEADLINE
        found += f"; and there {'is' if more == 1 else 'are'} {number(more)} more" * (more > 0)
    elif open_tests:
        found = f"no order was found in {counted(len(open_tests), 'test')}"
    else:
        found, details, background = "these data cannot tell", background[:1], background[1:]
    return Answer(f"Between the same two people, {found}.", details, background)


def _strength(test: Row) -> float:
    """The steps by which the leader is ahead of chance, in standard deviations of a fair coin."""
    return round(abs(test["a_first"] - test["expected"]) * test["steps"] ** 0.5, 6)


def _lead(test: Row) -> str:
    sides = "ab" if test["leader"] == test["a"] else "ba"
    first, second = (events_of(test[side], test[f"{side}_change"]) for side in sides)
    return f"{first} come before {second} (within {duration(test['within_seconds'])})"


def _compared(test: Row) -> str:
    return " with ".join(events_of(test[side], test[f"{side}_change"]) for side in "ab")
