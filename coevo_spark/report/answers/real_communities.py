"""How tightly linked and how closed each basis's communities are."""

from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.answers._means import mean_connectivity, means, nothing_inside, poor_sets
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.words import listed, number, set_name
from coevo_spark.store.schemas import SET


@declare(
    "Which relation holds its communities together?", place=200, tables=["sets", "trend_summary"]
)
def cohesion(data: ReportData) -> Answer:
    """Each basis is judged by its soundest set, since a giant community has few border links."""
    connectivity, poor = mean_connectivity(data), poor_sets(data)
    judged, details = [], []
    for of_basis in grouped(means(data, "ratio_pooled"), "basis").values():
        ratios = min(grouped(of_basis, *SET).values(), key=lambda rows: set_name(rows[0]) in poor)
        tightest = min(ratios, key=lambda row: row["mean"])
        own = next((row for row in ratios if row["relation"] == row["basis"]), tightest)
        name = set_name(own)
        density = connectivity[name, own["relation"]]
        judged.append(own | {"poor": name in poor, "density": density})
        others = listed(
            f"{number(100 * row['mean'])} for {row['relation']}" for row in ratios if row is not own
        )
        details.append(
            f"In {name}{', a poor basis' if name in poor else ''}, {own['relation']} has a "
            f"connectivity of {number(density)}, and {number(100 * own['mean'])} "
            "border links for each 100 inside" + (f", against {others}." if others else ".")
        )
    if not judged:
        return nothing_inside(data)
    return Answer(_headline(judged), [*first_few(details, "bases"), *_when_found(data)])


def _headline(judged: list[Row]) -> str:
    closed = min(judged, key=lambda row: (row["poor"], row["mean"]))
    dense = min(judged, key=lambda row: (row["poor"], -row["density"]))
    border = f"{number(100 * closed['mean'])} {closed['relation']} links cross a border"
    border += " for each 100 inside"
    if len(judged) == 1:
        return f"In the communities of {closed['basis']}, {border}."
    if closed is dense:
        return f"The communities of {closed['basis']} hold together best: {border}."
    return (
        f"The communities of {dense['basis']} are the most tightly linked (connectivity "
        f"{number(dense['density'])}), and those of {closed['basis']} the most closed: {border}."
    )


def _when_found(data: ReportData) -> list[str]:
    """Communities are fixed at one moment, and fit the links of that moment best."""
    moments = {
        name: f"on {relation['detect_at'][:10]}" if relation["detect_at"] else "at the window's end"
        for name, relation in data.relations.items()
        if relation["detect"] and any(map(relation.get, ("until", "action", "snapshots")))
    }
    if not moments:
        return []
    found = listed(f"those of {name} {when}" for name, when in moments.items())
    return [
        f"These are means over all periods, of communities found at one moment: {found}. As links "
        "can end, they look looser at other times, and a climb towards that moment is no finding. "
        "detect_at sets the moment."
    ]
