"""How the dated communities changed, and whether that can be told from noise."""

from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.dated import CHANGE_NOUNS
from coevo_spark.report.declarations import declare
from coevo_spark.report.words import counted, listed, set_name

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
    noisy = [rows for rows in sets[1:] if _is_noise(rows)]
    if noisy:
        names = listed((rows[0]["basis"] for rows in noisy), 4)
        headline += f" In {names}, the change cannot be told from noise."
    details = [_about(data, rows) for rows in sets[1:] if rows not in noisy]
    background = [_about(data, rows) for rows in noisy]
    views = dict.fromkeys(_FIGURES, picked(sets[0][0], "basis", "method"))
    return Answer(headline, first_few(details, "sets", most=4), background, views=views)


def _is_noise(rows: list[Row]) -> bool:
    return all(row["beyond_noise"] is False for row in rows)


def _rank(rows: list[Row]) -> tuple[bool, ...]:
    """Recorded changes first, then the clearest of those that were detected."""
    has_counts = rows[0]["count"] is not None
    is_given = has_counts and rows[0]["noise"] is None
    return not is_given, not any(row["beyond_noise"] for row in rows), not has_counts


def _about(data: ReportData, rows: list[Row]) -> str:
    first, name = rows[0], set_name(rows[0])
    if first["count"] is None:
        return f"No answer for {name}: {first['reason']}."
    steps = counted(first["steps"], "step")
    if not any(row["count"] for row in rows):
        return f"No community of {name} lost a member, began or ended in {steps}."
    if first["noise"] is None:
        return f"The records of {first['basis']} show {listed(map(_count, rows))}."
    is_state = data.relations[first["basis"]]["kind"] == "state"
    chance = "ties that change at random give" if is_state else "noise alone gives"
    if real := [row for row in rows if row["beyond_noise"]]:
        text = f"In {steps}, {name} had {listed(map(_count, real))}, where {chance} {_noise(real)}."
        if others := [row for row in rows if row["count"] and row not in real]:
            text += (
                f" Its {listed(map(_count, others))} could be chance, which gives {_noise(others)}."
            )
        return text
    events = [row for row in rows if row["change"] != _LEFT]
    found, by_noise = (sum(row[column] for row in events) for column in ("count", "noise"))
    because = f": {first['reason']}" if first["reason"] else ""
    return (
        f"The change in {name} cannot be told from noise{because}. In {steps}, its births, splits, "
        f"mergers and deaths come to {found:,}, and {chance} {by_noise:,}."
    )


def _count(row: Row) -> str:
    return counted(row["count"], *CHANGE_NOUNS[row["change"]])


def _noise(rows: list[Row]) -> str:
    return listed(f"{row['noise']:,}" for row in rows)
