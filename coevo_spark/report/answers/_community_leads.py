"""Whether bursts in one relation come before bursts in another, inside communities."""

from coevo_spark.analyses.lead_lag.limits import LEAST_COMMUNITIES, shorter_period
from coevo_spark.analyses.lead_lag.verdict import finding, lag_in_words, rise_together
from coevo_spark.analyses.nouns import tie_of
from coevo_spark.report.answer import CANNOT_TELL, Answer, first_few, leads_within
from coevo_spark.report.answers._sets import doubtful_bases, of_distinct_sets
from coevo_spark.report.cautions import to_get_more_communities
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.notes import nothing_for, verdict_in
from coevo_spark.report.scan import any_of
from coevo_spark.report.words import counted, pair_name, set_name

_CANNOT_TELL = f"In communities, {CANNOT_TELL}."
_TEST = ("basis", "method", "a", "b")


def in_communities(data: ReportData, room: int) -> Answer:
    tests = of_distinct_sets(data, data.shown(data.table("lead_lag")))
    if not tests:
        why = nothing_for(
            data, "The test needs communities with fixed members, and there are none."
        )
        return Answer(_CANNOT_TELL, [why])
    by_pair = [sorted(rows, key=_most_telling) for rows in grouped(tests, "a", "b").values()]
    by_pair.sort(key=lambda rows: _most_telling(rows[0]))
    led = sum(bool(rows[0]["leader"]) for rows in by_pair)
    texts = list(dict.fromkeys(_about_pair(data, rows) for rows in by_pair))
    details, background = (
        first_few(part, "pairs of relations") for part in (texts[:led], texts[led:])
    )
    if leads := [_lead(data, rows[0]) for rows in by_pair if rows[0]["leader"]]:
        headline = leads_within(room, "In communities", leads)
    elif answered := sum(not test["reason"] for test in tests):
        tried = counted(answered, "test")
        headline = f"In communities, no lead was found in {tried}, but a weak one could be missed."
    else:
        headline, details, background = _CANNOT_TELL, background[:1], background[1:]
    advice = _settings_to_try(data, [rows[0] for rows in by_pair])
    best = by_pair[0][0]
    views = {"lag_profile": {"basis": best["basis"], "pair": pair_name(best["a"], best["b"])}}
    return Answer(headline, [*details, *advice], background, views)


def _most_telling(test: Row) -> tuple[int, float]:
    """Leads by their certainty, then tests by their power, then refusals."""
    if test["leader"]:
        return 0, float(f"{test['p_adjusted']:.6g}")
    return (2, -(test["communities"] or 0)) if test["reason"] else (1, round(test["detectable"], 6))


def _lead(data: ReportData, test: Row) -> str:
    follower = test["b" if test["leader"] == test["a"] else "a"]
    lag = lag_in_words(test["lag"], data.study["period"])
    forward = test["lag"] if test["leader"] == test["a"] else -test["lag"]
    at_lag = data.shown(data.table("lag_profile").filter(any_of([{"lag": [forward, -forward]}])))
    own = grouped(at_lag, *_TEST)[tuple(test[key] for key in _TEST)]
    found = {row["lag"]: f"{round(row['correlation'], 3) + 0.0:.3f}" for row in own}
    return (
        f"{_bursts(data, test['leader'])} tend to come {lag} before {_bursts(data, follower)} "
        f"(correlation {found[forward]}, against {found[-forward]} the other way round)"
    )


def _bursts(data: ReportData, name: str) -> str:
    is_state = data.relations[name]["kind"] == "state"
    return f"bursts of new {tie_of(name, 'ties')}" if is_state else f"bursts of {name}"


def _about_pair(data: ReportData, tests: list[Row]) -> str:
    best, answered = tests[0], sum(not test["reason"] for test in tests)
    # Without a count of communities, the reason holds for every set.
    place = "communities" if best["communities"] is None else f"the communities of {set_name(best)}"
    text = verdict_in(place, best, finding(best, data.study["period"]))
    if not best["leader"]:
        return text
    if any(data.relations[best[side]]["kind"] == "state" for side in "ab"):
        text += " Only the starts of ties count here, not their ends."
    if answered == 1:
        return text
    agree = sum(test["leader"] == best["leader"] for test in tests)
    against = sum(bool(test["leader"]) for test in tests) - agree
    if agree == answered:
        every = "Both" if answered == 2 else f"All {answered}"
        return f"{text} {every} sets that could be tested show this lead."
    text += (
        f" Of the {answered} sets that could be tested, {agree} show{'s' * (agree == 1)} this lead"
    )
    return text + (f" and {against} the reverse." if against else ".")


def _settings_to_try(data: ReportData, best_tests: list[Row]) -> list[str]:
    advice = []
    if together := [test for test in best_tests if not test["leader"] and rise_together(test)]:
        times = {data.names[name]: facts for name, facts in data.run.info["times"].items()}
        coarsest = max(times[together[0][side]]["resolution_seconds"] for side in "ab")
        period = shorter_period(data.study["period"], coarsest, len(data.periods))
        advice.append(
            f"In communities, {together[0]['a']} and {together[0]['b']} rise together within a "
            "period, so a lead may be shorter than one: "
            + (f'try period = "{period}".' if period else "these logs allow no shorter one.")
        )
    counts = [test for test in best_tests if test["communities"] is not None]
    # Where a set has plenty of communities, it is the pair that lacks links.
    small = {
        set_name(row): row for row in data.all_sets if row["communities"] < 5 * LEAST_COMMUNITIES
    }
    few = [test for test in counts if test["communities"] < LEAST_COMMUNITIES]
    if few := [test for test in few if set_name(test) in small]:
        tested = small[set_name(few[0])]
        remedy = to_get_more_communities(data, tested)
        if tested["basis"] in doubtful_bases(data):
            remedy = "Nor are they shown to beat chance, so try [groups] of your own"
        advice.append(
            f"To compare {few[0]['a']} with {few[0]['b']}, there are too few communities in "
            f"{set_name(tested)}. {remedy}."
        )
    return advice
