"""Order in time: between the same two people, and then in communities."""

from coevo_spark.report.answer import CANNOT_TELL, HEADLINE_ROOM, Answer
from coevo_spark.report.answers._community_leads import in_communities
from coevo_spark.report.answers._pair_leads import between_two_people
from coevo_spark.report.data import ReportData
from coevo_spark.report.declarations import declare
from coevo_spark.report.small_tables import rows_of

_NO_CAUSE = "This is order in time, not cause."


@declare(
    "Which comes first?",
    place=100,
    tables=["sets", "lead_lag", "lag_profile"],
    figures=["pair_lead", "pair_order", "lag_profile", "tie_profile"],
)
def which_comes_first(data: ReportData) -> Answer:
    if len(data.relations) < 2:
        return Answer("No answer: this needs two relations.")
    parts = [in_communities(data, HEADLINE_ROOM // 2)]
    if "pair_lead" in data.run.folders:
        room = HEADLINE_ROOM - len(f" {parts[0].headline} {_NO_CAUSE}")
        parts.insert(0, between_two_people(data, room))
    sentences = [part.headline for part in parts]
    if all(sentence.endswith(f"{CANNOT_TELL}.") for sentence in sentences):
        sentences = [f"{CANNOT_TELL.capitalize()}."]
    if any(row["leader"] for name in ("pair_lead", "lead_lag") for row in rows_of(data.run, name)):
        sentences.append(_NO_CAUSE)
    return Answer(
        " ".join(sentences),
        [detail for part in parts for detail in part.details],
        [text for part in parts for text in part.background],
        {name: view for part in parts for name, view in part.views.items()},
    )
