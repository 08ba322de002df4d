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
    span = "are counted from the study's beginning"
    if data.has_dates:
        start, end = moment(periods[0]["start"]), moment(periods[-1]["end"])
        span = f"run from {start} until {end} ({data.study['timezone']})"
    by_relation = listed(
        f"{number(count)} of {name} ({data.relations[name]['kind']})"
        for name, count in kept.items()
    )
    details = [
        f"Rows kept: {by_relation}. The periods {span}.",
        *left_out_sentences(info, data.names),
    ]
    if incomplete := sum(not period["complete"] for period in periods):
        details.append(f"Events and tests skip {counted(incomplete, 'incomplete period')}.")
    length = PeriodLength.parse(data.study["period"]).in_words()
    return Answer(
        f"{counted(sum(kept.values()), 'row')} of {counted(len(kept), 'relation')}, in "
        f"{counted(len(periods), 'period')} of {length}.",
        [*details, *input_notes(info, data.names)],
    )
