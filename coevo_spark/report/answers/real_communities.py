"""Whether each basis's communities hold pairs that were hidden from their detection."""

from coevo_spark.analyses.cohesion.verdict import beats_chance
from coevo_spark.report.answer import Answer, first_few
from coevo_spark.report.answers._sets import of_distinct_sets
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import declare
from coevo_spark.report.words import listed, number, percent, set_name

_HIDDEN = "To test this, the method that is named in brackets ran again with some pairs hidden."


@declare(
    "Are the communities real?",
    place=200,
    tables=["sets", "cohesion"],
    figures=["cohesion", "sizes"],
)
def real_communities(data: ReportData) -> Answer:
    filled = {set_name(row) for row in data.all_sets if row["communities"]}
    rows = [row for row in data.shown(data.table("cohesion")) if set_name(row) in filled]
    if not rows:
        return Answer(f"No answer: there are no communities{' with fixed members' * bool(filled)}.")
    # Given groups have no relation of their own, so the one that fits them best judges them.
    own = [
        max(of_set, key=lambda row: (row["relation"] == row["basis"], *_rank(row)))
        for of_set in grouped(rows, "basis", "method").values()
    ]
    own.sort(key=_rank, reverse=True)
    by_basis = list(grouped(own, "basis").values())
    real = [sets[0] for sets in by_basis if beats_chance(sets[0])]
    sentences = []
    if real:
        best, also = real[0], [row["basis"] for row in real[1:]]
        most = " most clearly" if also else ""
        sentences.append(f"The communities of {set_name(best)} beat chance{most}: {_shares(best)}.")
        if also:
            sentences.append(f"Those of {listed(also)} beat it too.")
    measured = [sets[0] for sets in by_basis if sets[0]["low"] is not None]
    if doubtful := [row["basis"] for row in measured if not beats_chance(row)]:
        whose = "Those" if real else "The communities"
        sentences.append(f"{whose} of {listed(doubtful)} are not shown to beat chance.")
    headline = " ".join(sentences) or f"No answer: {own[0]['reason']}."
    # A basis is judged by its best set. Its other sets matter only if they fail where that passes.
    details = [_about(sets[0]) for sets in by_basis if not real or sets[0] is not real[0]]
    others = of_distinct_sets(data, [row for sets in by_basis for row in sets[1:]])
    weak = [row for row in others if row["low"] is not None and not beats_chance(row)]
    details = first_few(details, "sets", most=4)
    if weak := [row for row in weak if row["basis"] not in doubtful]:
        details.append(
            f"The method matters: the communities of {listed(map(set_name, weak))} are not shown "
            "to beat chance."
        )
    if any(row["relation"] == row["basis"] for row in measured):
        details.insert(0, _HIDDEN)
    background = first_few(list(map(_about, others)), "sets", most=10)
    return Answer(headline, details, background, {"cohesion": {"basis": own[0]["basis"]}})


def _rank(row: Row) -> tuple[bool, float]:
    excess = -2 if row["low"] is None else row["inside"] - row["expected"]
    return beats_chance(row), round(excess, 9)


def _shares(row: Row) -> str:
    pairs = "hidden pairs" if row["relation"] == row["basis"] else f"pairs in {row['relation']}"
    return (
        f"{percent(row['inside'])} of {number(row['pairs'])} {pairs} fall inside a community, "
        f"against {percent(row['expected'])} by chance"
    )


def _about(row: Row) -> str:
    if row["low"] is None:
        return f"The set {set_name(row)} was not judged: {row['reason']}."
    if beats_chance(row):
        return f"In {set_name(row)}, {_shares(row)}."
    because = f"; {row['reason']}" if row["reason"] else ""
    return f"The set {set_name(row)} is not shown to beat chance: {_shares(row)}{because}."
