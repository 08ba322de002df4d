"""The verdicts of the lead-lag tests."""

from coevo_spark.analyses.lead_lag.verdict import verdict
from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.notes import nothing_for
from coevo_spark.report.words import counted, listed, number, set_name


@declare("Does one relation lead another?", place=400, tables=["sets", "lead_lag"])
def leads(data: ReportData) -> Answer:
    if len(data.relations) < 2:
        return Answer("No answer: this needs two relations.")
    tests = data.shown(data.run.read("lead_lag"))
    if not tests:
        return Answer(f"No answer. {nothing_for(data, 'Every community set is empty.')}")
    by_pair = [sorted(rows, key=_most_telling) for rows in grouped(tests, "a", "b").values()]
    by_pair.sort(key=lambda rows: _most_telling(rows[0]))
    details = [_about_pair(rows, data.study["period"]) for rows in by_pair]
    found = dict.fromkeys(
        f"{leader} tends to come before {test['b' if leader == test['a'] else 'a']}"
        for rows in by_pair
        for test in rows
        if (leader := test["leader"])
    )
    answered = sum(not test["reason"] for test in tests)
    if found:
        headline = f"Yes, in time: {listed(found, 3)}."
    elif answered:
        headline = f"No lead was found in {counted(answered, 'test')}; a weak one could go unseen."
        if untested := len(tests) - answered:
            headline += f" {number(untested)} more could not be made."
    else:
        headline = "These data cannot tell."
    return Answer(headline, first_few(details, "pairs"))


def _most_telling(test: Row) -> tuple[int, float]:
    """Leads by their certainty, then tests by their power, then refusals."""
    if test["leader"]:
        return 0, float(f"{test['p_adjusted']:.6g}")
    return (2, -(test["communities"] or 0)) if test["reason"] else (1, round(test["detectable"], 6))


def _about_pair(tests: list[Row], period: str) -> str:
    best, answered = tests[0], sum(not test["reason"] for test in tests)
    text = f"In {set_name(best)}: {verdict(best, period)}"
    if not best["leader"] or len(tests) == 1:
        return text
    agree = sum(test["leader"] == best["leader"] for test in tests)
    against = sum(bool(test["leader"]) for test in tests) - agree
    text += (
        f" Of {counted(answered, 'community set')} that could be tested, {agree} showed this lead"
    )
    return text + (f" and {against} the reverse." if against else ".")
