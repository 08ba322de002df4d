"""How the dated communities changed, and whether that can be told from noise."""

from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.dated import CHANGE_NOUNS, is_noise
from coevo_spark.report.declarations import declare
from coevo_spark.report.words import counted, listed

_LEFT = "left"
_FIGURES = ["flows", "community_changes", "community_life"]


@declare(
    "How did the communities change?",
    place=340,
    tables=["sets", "change_summary"],
    figures=_FIGURES,
)
def changes(data: ReportData) -> Answer:
    rows = data.shown(data.run.read("change_summary"))
    rows.sort(key=lambda row: list(CHANGE_NOUNS).index(row["change"]))
    sets = sorted(grouped(rows, "basis", "method").values(), key=_rank)
    if not sets:
        return Answer("They were not followed through time. Add [tracking] to the study for that.")
    headline = _about(data, sets[0])
    noisy = [rows for rows in sets[1:] if is_noise(rows)]
    if noisy:
        names = listed((rows[0]["basis"] for rows in noisy), 4)
        either = " either" if is_noise(sets[0]) else ""
        headline += f" The change in {names} cannot be told from noise{either}."
    details = [_about(data, rows) for rows in sets[1:] if rows not in noisy]
    background = [_about(data, rows) for rows in noisy]
    views = dict.fromkeys(_FIGURES, picked(sets[0][0], "basis", "method"))
    return Answer(headline, first_few(details, "sets", most=4), background, views=views)


def _rank(rows: list[Row]) -> tuple[bool, ...]:
    """Recorded changes first, then the clearest of those that were detected."""
    has_counts = rows[0]["count"] is not None
    is_given = has_counts and rows[0]["noise"] is None
    return not is_given, not any(row["beyond_noise"] for row in rows), not has_counts


def _about(data: ReportData, rows: list[Row]) -> str:
    first, name = rows[0], rows[0]["basis"]
    if first["count"] is None:
        return f"No answer for {name}: {first['reason']}."
    steps = counted(first["steps"], "step")
    if not any(row["count"] for row in rows):
        return f"No community of {name} lost a member, began or ended in {steps}."
    if first["noise"] is None:
        return f"The records of {name} show {listed(map(_count, rows))}."
    is_state = data.relations[name]["kind"] == "state"
    chance = "ties that change at random give" if is_state else "noise alone gives"
    if real := [row for row in rows if row["beyond_noise"]]:
        text = f"In {steps}, the communities of {name} had {_beside_noise(real, chance)}."
        if others := [row for row in rows if row["count"] and row not in real]:
            text += f" Their {_beside_noise(others, 'against')} could be chance."
        return text
    events = [row for row in rows if row["change"] != _LEFT]
    found, by_noise = (sum(row[column] for row in events) for column in ("count", "noise"))
    because = f": {first['reason']}" if first["reason"] else ""
    return (
        f"The change in {name} cannot be told from noise{because}. In {steps}, the births, splits, "
        f"mergers and deaths of its communities come to {found:,}, and {chance} {by_noise:,}."
    )


def _count(row: Row) -> str:
    return counted(row["count"], *CHANGE_NOUNS[row["change"]])


def _beside_noise(rows: list[Row], chance: str) -> str:
    """The first bracket says what the others hold."""
    return listed(
        f"{_count(row)} ({'against' if place else chance} {row['noise']:,})"
        for place, row in enumerate(rows)
    )
