"""The four answers that open the report, in plain sentences."""

from dataclasses import dataclass, field

import pyarrow.dataset as ds

from coevo_spark.analyses.lead_lag.verdict import verdict
from coevo_spark.report.cautions import cautions
from coevo_spark.report.data import ReportData, Row, grouped, moment
from coevo_spark.report.figure_spec import nothing_for
from coevo_spark.report.words import counted, listed, number, percent, set_name
from coevo_spark.store.schemas import SET

Density = dict[tuple[str, str], float]
"""Mean connectivity, by the names of a set and a relation."""

_MOST_SENTENCES = 3
LEFT_OUT = {
    "filtered": "filtered by where",
    "bad": "unreadable",
    "self_links": "self-links",
    "outside_window": "outside the window",
}


@dataclass(frozen=True)
class Answer:
    question: str
    headline: str
    details: list[str] = field(default_factory=list)


def answers(data: ReportData) -> list[Answer]:
    """Over all sets and pairs, whatever the selection of the figures."""
    sets = [it for it in data.shown(data.run.read("sets")) if not it["reason"]]
    poor = {set_name(it) for it in sets if cautions(data, it)}
    measures = ["connectivity", "ratio_pooled", "undirected_pooled", "directed_pooled"]
    of_all = (ds.field("size_group") == "all") & ds.field("measure").isin(measures)
    summaries = data.run.read("trend_summary", None, of_all & ds.field("mean").is_valid())
    means = grouped(data.shown(summaries), "measure")
    connectivity, ratios, either, same = (means.get((it,), []) for it in measures)
    density = {(set_name(it), it["relation"]): it["mean"] for it in connectivity}
    no_answer = "No answer: " + (
        "there are no such links inside communities in a complete period."
        if sets
        else "there are no communities."
    )
    cohesion = _cohesion(ratios, density, poor)
    return [
        Answer("What went in?", *_input(data)),
        Answer(
            "Which relation holds its communities together?",
            *((cohesion[0], [*cohesion[1], *_when_found(data)]) if cohesion else (no_answer, [])),
        ),
        Answer(
            "How far does activity follow the lasting links?",
            *(_following(either, same, density, poor) or (no_answer, []))
            if data.selection.ties
            else ("No answer: this needs both an activity and a state relation.", []),
        ),
        Answer("Does one relation lead another?", *_leads(data)),
    ]


def _input(data: ReportData) -> tuple[str, list[str]]:
    accounts = {data.names[name]: it for name, it in data.run.info["rows"].items()}
    read, kept = (sum(it[key] for it in accounts.values()) for key in ("read", "kept"))
    periods, study = data.periods, data.study
    span = "counted from the study's beginning"
    if data.has_dates:
        start, end = moment(periods[0]["start"]), moment(periods[-1]["end"])
        span = f"from {start} until {end} ({study['timezone']})"
    kinds = [
        f"{number(it['kept'])} of {name} ({data.relations[name]['kind']})"
        for name, it in accounts.items()
    ]
    details = [f"Rows kept: {listed(kinds)}. The periods run {span}."]
    left_out = [
        f"{number(count)} {why}"
        for key, why in LEFT_OUT.items()
        if (count := sum(it[key] for it in accounts.values()))
    ]
    details.append(
        f"Left out: {listed(left_out)}, or {percent(1 - kept / read)} of all rows read."
        if left_out
        else "No row was left out."
    )
    if incomplete := sum(not it["complete"] for it in periods):
        details.append(f"Events and tests skip {counted(incomplete, 'incomplete period')}.")
    headline = (
        f"{counted(kept, 'row')} of {counted(len(accounts), 'relation')}, in "
        f"{counted(len(periods), 'period')} of {_length(study['period'])}."
    )
    return headline, details


def _length(period: str) -> str:
    count = period.rstrip("hdwmoy")
    units = {"h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
    return counted(int(count), units[period[len(count) :]])


def _cohesion(ratios: list[Row], density: Density, poor: set[str]) -> tuple[str, list[str]] | None:
    """Each basis is judged by its soundest set, since a giant community has few border links."""
    judged, details = [], []
    for rows in grouped(ratios, "basis").values():
        best = min(grouped(rows, *SET).values(), key=lambda it: set_name(it[0]) in poor)
        tightest = min(best, key=lambda it: it["mean"])
        own = next((it for it in best if it["relation"] == it["basis"]), tightest)
        name = set_name(own)
        judged.append(own | {"poor": name in poor, "density": density[name, own["relation"]]})
        rest = listed(
            f"{number(100 * it['mean'])} for {it['relation']}" for it in best if it is not own
        )
        details.append(
            f"In {name}{', a poor basis' if name in poor else ''}, {own['relation']} has a "
            f"connectivity of {number(judged[-1]['density'])}, and {number(100 * own['mean'])} "
            "border links for each 100 inside" + (f", against {rest}." if rest else ".")
        )
    if not judged:
        return None
    closed = min(judged, key=lambda it: (it["poor"], it["mean"]))
    dense = min(judged, key=lambda it: (it["poor"], -it["density"]))
    border = f"{number(100 * closed['mean'])} {closed['relation']} links cross a border"
    border += " for each 100 inside"
    if len(judged) == 1:
        return f"In the communities of {closed['basis']}, {border}.", details
    if closed is dense:
        return f"The communities of {closed['basis']} hold together best: {border}.", _few(
            details, "bases"
        )
    headline = (
        f"The communities of {dense['basis']} are the most tightly linked (connectivity "
        f"{number(dense['density'])}), and those of {closed['basis']} the most closed: {border}."
    )
    return headline, _few(details, "bases")


def _when_found(data: ReportData) -> list[str]:
    """Communities are fixed at one moment, and fit the links of that moment best."""
    moments = {
        name: f"on {it['detect_at'][:10]}" if it["detect_at"] else "at the window's end"
        for name, it in data.relations.items()
        if it["detect"] and (it["until"] or it["action"])
    }
    if not moments:
        return []
    found = listed(f"those of {name} {when}" for name, when in moments.items())
    return [
        f"These are means over all periods, of communities found at one moment: {found}. As links "
        "can end, they look looser at other times, and a climb towards that moment is no finding. "
        "detect_at sets the moment."
    ]


def _following(
    either: list[Row], same: list[Row], density: Density, poor: set[str]
) -> tuple[str, list[str]] | None:
    directed = {(set_name(it), it["relation"], it["state"]): it["mean"] for it in same}
    findings = []
    for (activity, state), rows in grouped(either, "relation", "state").items():
        # The state's own communities are the natural place to ask.
        row = min(rows, key=lambda it: (set_name(it) in poor, it["basis"] != it["state"]))
        name, share = set_name(row), percent(row["mean"])
        one_way = percent(directed[name, activity, state])
        text = f"{share} of {activity} links inside the communities of {name} follow a live "
        text += f"{state} link" + ("." if one_way == share else f"; {one_way} in its direction.")
        low, high = (pick(rows, key=lambda it: it["mean"]) for pick in (min, max))
        live = percent(density[name, state])
        context = f"In the average such community, {live} of the possible {state} links are live."
        if percent(low["mean"]) != percent(high["mean"]):
            context += (
                f" Across sets, the share of {activity} links runs from {percent(low['mean'])} in "
                f"{set_name(low)} to {percent(high['mean'])} in {set_name(high)}."
            )
        findings.append((row["mean"], text, context))
    if not findings:
        return None
    (_, headline, context), *rest = sorted(findings, reverse=True)
    return headline, _few([context, *(text for _, text, _ in rest)], "pairs")


def _leads(data: ReportData) -> tuple[str, list[str]]:
    if len(data.relations) < 2:
        return "No answer: this needs two relations.", []
    tests = data.shown(data.run.read("lead_lag"))
    if not tests:
        return f"No answer. {nothing_for(data, 'Every community set is empty.')}", []
    by_pair = [sorted(it, key=_most_telling) for it in grouped(tests, "a", "b").values()]
    by_pair.sort(key=lambda rows: _most_telling(rows[0]))
    details = [_about_pair(rows, data.study["period"]) for rows in by_pair]
    leads = dict.fromkeys(
        f"{it['leader']} tends to come before {it['b' if it['leader'] == it['a'] else 'a']}"
        for rows in by_pair
        for it in rows
        if it["leader"]
    )
    answered = sum(not it["reason"] for it in tests)
    if leads:
        headline = f"Yes, in time: {listed(leads, 3)}."
    elif answered:
        headline = f"No lead was found in {counted(answered, 'test')}; a weak one could go unseen."
        if untested := len(tests) - answered:
            headline += f" {number(untested)} more could not be made."
    else:
        headline = "These data cannot tell."
    return headline, _few(details, "pairs")


def _most_telling(test: Row) -> tuple[int, float]:
    """Leads by their certainty, then tests by their power, then refusals."""
    if test["leader"]:
        return 0, float(f"{test['p_adjusted']:.6g}")
    return (2, -(test["communities"] or 0)) if test["reason"] else (1, round(test["detectable"], 6))


def _about_pair(tests: list[Row], period: str) -> str:
    best, answered = tests[0], sum(not it["reason"] for it in tests)
    text = f"In {set_name(best)}: {verdict(best, period)}"
    if not best["leader"] or len(tests) == 1:
        return text
    agree = sum(it["leader"] == best["leader"] for it in tests)
    against = sum(bool(it["leader"]) for it in tests) - agree
    text += (
        f" Of {counted(answered, 'community set')} that could be tested, {agree} showed this lead"
    )
    return text + (f" and {against} the reverse." if against else ".")


def _few(sentences: list[str], what: str) -> list[str]:
    more = len(sentences) - _MOST_SENTENCES
    if more <= 1:
        return sentences
    return [*sentences[:_MOST_SENTENCES], f"{more} more {what} are not listed here."]
