"""The share of each activity that runs along the links of each state."""

from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.answers._means import mean_connectivity, means, nothing_inside, poor_sets
from coevo_spark.report.data import ReportData, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.notes import why_not_compared
from coevo_spark.report.words import percent, set_name


@declare(
    "How far does activity follow the lasting links?", place=300, tables=["sets", "trend_summary"]
)
def following(data: ReportData) -> Answer:
    if not data.all_ties:
        return Answer("No answer: this needs both an activity and a state relation.")
    connectivity, poor = mean_connectivity(data), poor_sets(data)
    directed = {
        (set_name(row), row["relation"], row["state"]): row["mean"]
        for row in means(data, "directed_pooled")
    }
    findings = []
    by_tie = grouped(means(data, "undirected_pooled"), "relation", "state")
    for (activity, state), rows in by_tie.items():
        # The state's own communities are the natural place to ask.
        best = min(rows, key=lambda row: (set_name(row) in poor, row["basis"] != row["state"]))
        name, share = set_name(best), percent(best["mean"])
        one_way = percent(directed[name, activity, state])
        text = f"{share} of {activity} links inside the communities of {name} follow a live "
        text += f"{state} link" + ("." if one_way == share else f"; {one_way} in its direction.")
        low, high = (pick(rows, key=lambda row: row["mean"]) for pick in (min, max))
        live = percent(connectivity[name, state])
        context = f"In the average such community, {live} of the possible {state} links are live."
        if percent(low["mean"]) != percent(high["mean"]):
            context += (
                f" Across sets, the share of {activity} links runs from {percent(low['mean'])} in "
                f"{set_name(low)} to {percent(high['mean'])} in {set_name(high)}."
            )
        findings.append((best["mean"], text, context))
    if findings:
        (_, headline, context), *rest = sorted(findings, reverse=True)
        return Answer(headline, first_few([context, *(text for _, text, _ in rest)], "pairs"))
    reasons = [why_not_compared(data, *tie) for tie in data.all_ties]
    return Answer(f"No answer: {reasons[0]}.") if all(reasons) else nothing_inside(data)
