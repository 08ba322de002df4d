"""The share of each activity that runs along the ties of each state."""

from coevo_spark.analyses.nouns import links_of, tie_of
from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.answers._sets import doubtful_bases, means, poor_sets
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.notes import why_not_compared
from coevo_spark.report.selection import is_dated
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import percent, set_name, tie_name

_FIGURES = ["network_overlap", "overlap"]


@declare(
    "Does activity follow lasting ties?",
    place=300,
    tables=["sets", "trend_summary"],
    figures=_FIGURES,
)
def following(data: ReportData) -> Answer:
    if not data.all_ties:
        return Answer("No answer: this needs both an activity and a state relation.")
    overall, inside = _over_all_links(data), _inside_communities(data)
    if overall:
        headline, *others = overall.values()
        second = [inside[tie] for tie in overall if tie in inside]
        # Only the headline's share inside communities is printed.
        return Answer(
            headline,
            [*first_few(others, "pairs of relations"), *second[:1]],
            first_few(second[1:], "pairs of relations", most=10),
            {name: {"tie": tie_name(*next(iter(overall)))} for name in _FIGURES},
        )
    if inside:
        return Answer(
            "No answer for the whole network: this folder is from an earlier release. "
            "Run its study with --resume.",
            first_few(list(inside.values()), "pairs of relations"),
        )
    reasons = [why_not_compared(data, *tie) for tie in data.all_ties]
    return Answer(f"No answer: {reasons[0] or 'there are no such links in an observed period'}.")


def _over_all_links(data: ReportData) -> dict[tuple[str, str], str]:
    """By activity and state, from the largest gap above chance."""
    rows = [row for row in rows_of(data.run, "network_overlap") if row["expected"] is not None]
    findings = []
    for (activity, state), periods in grouped(rows, "activity", "state").items():
        links = sum(row["links"] for row in periods)
        share, chance = (
            sum(row[column] * row["links"] for row in periods) / links
            for column in ("undirected", "expected")
        )
        tie = data.names[activity], data.names[state]
        text = (
            f"Of all {links_of(tie[0])}, {percent(share)} follow a live {tie_of(tie[1])}, against "
            f"{percent(chance)} by chance."
        )
        findings.append((round(chance - share, 9), tie, text))
    return {tie: text for _, tie, text in sorted(findings)}


def _inside_communities(data: ReportData) -> dict[tuple[str, str], str]:
    poor, doubtful = poor_sets(data), doubtful_bases(data)
    dated = {set_name(row) for row in data.all_sets if is_dated(row)}
    directed = {_curve(row): row["mean"] for row in means(data, "directed_pooled")}
    density = {(set_name(row), row["relation"]): row["mean"] for row in means(data, "connectivity")}
    texts = {}
    for (activity, state), rows in grouped(
        means(data, "undirected_pooled"), "relation", "state"
    ).items():
        # The state's own communities are the natural place to ask.
        best = min(
            rows,
            key=lambda row: (
                set_name(row) in poor,
                row["basis"] != row["state"],
                set_name(row) in dated,
            ),
        )
        name, share, one_way = (
            set_name(best),
            percent(best["mean"]),
            percent(directed[_curve(best)]),
        )
        texts[activity, state] = (
            f"Of the {links_of(activity)} inside the communities of {name}, {share} follow a live "
            f"{tie_of(state)}{'' if one_way == share else f' ({one_way} in its direction)'}. On "
            f"average, {percent(density[name, state])} of the possible ties there are live."
        )
        if best["basis"] in doubtful:
            texts[activity, state] += " But these communities are not shown to beat chance."
    return texts


def _curve(row: Row) -> tuple[str, str, str]:
    return set_name(row), row["relation"], row["state"]
