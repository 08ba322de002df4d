"""Why a figure has nothing to show, in whole or in part."""

from coevo_spark.analyses.nouns import tie_of
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.selection import is_dated
from coevo_spark.report.words import listed, set_name

NO_TIES = "This needs both an activity and a state relation."
ONE_RELATION = "This needs two relations."
NO_COMMUNITY = "There is no community to show."
NOTHING = "There is nothing to draw."


def empty_sets(data: ReportData) -> list[Row]:
    return [
        picked(row, "basis", "method")
        | {"text": f"The set {set_name(row)} is empty, since {row['reason']}."}
        for row in data.sets
        if row["reason"]
    ]


def missing_panels(data: ReportData, why: str = "has no community of this size") -> list[Row]:
    """For a figure with a panel for each method: what to say where one has nothing to draw."""
    return [
        picked(row, "basis", "method")
        | {"unless_panel": row["panel"], "text": f"The set {set_name(row)} {why}."}
        for row in data.sets
        if not row["reason"]
    ]


def only_for_fixed_sets(data: ReportData, what: str = "This is") -> list[Row]:
    return [
        picked(row, "basis", "method")
        | {"text": f"{what} not measured for {set_name(row)}, whose members change over time."}
        for row in data.dated_sets
        if not row["reason"]
    ]


def found_late(data: ReportData) -> list[Row]:
    """Communities of a state fit its ties best at the moment at which they were found."""
    notes, filled = [], [row for row in data.sets if row["communities"]]
    for (basis,) in grouped((row for row in filled if not is_dated(row)), "basis"):
        relation = data.relations.get(basis)
        if relation is None or relation["kind"] != "state" or basis in data.static:
            continue
        when = (
            f"on {relation['detect_at'][:10]}" if relation["detect_at"] else "at the window's end"
        )
        text = (
            f"These communities were found in the {tie_of(basis, 'ties')} that were live {when} "
            "(detect_at). Those ties, and any activity that follows them, are bound to grow "
            "inside the communities until then, so that rise is no finding."
        )
        notes.append({"basis": basis, "text": text})
    return notes


def nothing_for(
    data: ReportData, otherwise: str = "This set has no community of this size."
) -> str:
    return otherwise if data.sets else "The study has no community set."


def verdict_in(place: str, test: Row, verdict: str) -> str:
    """A sentence about a row of `lead_lag`, led in by where it was tested."""
    return f"In {place}, {'there is ' * bool(test['reason'])}{verdict[0].lower()}{verdict[1:]}"


def why_not_compared(data: ReportData, a: str, b: str) -> str | None:
    if apart := [name for name in (a, b) if name in data.separate]:
        return f"{apart[0]} shares no node with any other relation"
    unobserved = data.unobserved.get(a, set()) | data.unobserved.get(b, set())
    if unobserved and len(unobserved) == data.selection.periods:
        return f"there is no period in which both {a} and {b} were recorded"
    return None


def why_no_order(data: ReportData, a: str, b: str) -> str | None:
    return data.static.get(a) or data.static.get(b) or why_not_compared(data, a, b)


def unanswered(rows: list[Row], *controls: str) -> list[Row]:
    """A note for each reason in rows of `event_counts` or `precedence`, and setting of `controls`.

    It names the relations and the values of λ that the reason holds for, unless it holds for all.
    """
    notes = []
    thresholds = {row["threshold"] for row in rows}
    relations = {row.get("relation") for row in rows}
    by_reason = grouped((row for row in rows if row["reason"]), "reason")
    for (reason,), refused in by_reason.items():
        is_at_every_threshold = len(grouped(refused, "threshold")) == len(thresholds) > 1
        for shown in grouped(refused, *controls).values():
            text = "No answer"
            if len(own := dict.fromkeys(row.get("relation") for row in shown)) < len(relations):
                text += f" for {listed(map(str, own))}"
            if not is_at_every_threshold:
                values = dict.fromkeys(f"{row['threshold']:g}" for row in shown)
                text += f" at λ = {listed(values)}"
            notes.append(picked(shown[0], *controls) | {"text": f"{text}: {reason}."})
    return notes
