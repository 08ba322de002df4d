"""The rows and periods of the study."""

from coevo_spark.report.answer import Answer
from coevo_spark.report.data import ReportData
from coevo_spark.report.declarations import declare
from coevo_spark.report.input_notes import input_notes
from coevo_spark.report.row_counts import left_out_sentences
from coevo_spark.report.words import counted, listed, moment, number
from coevo_spark.timeline.length import PeriodLength


@declare("What went in?", place=400, tables=["periods"], figures=["node_overlap", "network"])
def what_went_in(data: ReportData) -> Answer:
    info, periods = data.run.info, data.periods
    kept = {data.names[name]: counts["kept"] for name, counts in info["rows"].items()}
    span = "The periods are counted from the study's beginning."
    if data.has_dates:
        start, end = moment(periods[0]["start"]), moment(periods[-1]["end"])
        span = f"The study runs from {start} until {end} ({data.study['timezone']})."
    by_relation = listed(
        f"{number(count) if place else counted(count, 'row')} of {name}"
        for place, (name, count) in enumerate(kept.items())
    )
    details = [f"There are {by_relation}.", *left_out_sentences(info, data.names)]
    if incomplete := sum(not period["complete"] for period in periods):
        details.append(f"Events and tests skip {counted(incomplete, 'incomplete period')}.")
    length = PeriodLength.parse(data.study["period"]).in_words()
    notes = input_notes(info, data.names)
    care = f" Mind the {'note' if len(notes) == 1 else f'{len(notes)} notes'} on the input."
    return Answer(
        f"{counted(sum(kept.values()), 'row')} of {counted(len(kept), 'relation')}, in "
        f"{counted(len(periods), 'period')} of {length}. {span}{care if notes else ''}",
        [*notes, *details],
    )
