"""A run in a few lines of text."""

import textwrap
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from coevo_spark.report.answer import Answer
from coevo_spark.report.answers import answers
from coevo_spark.report.answers.what_went_in import what_went_in
from coevo_spark.report.data import ReportData
from coevo_spark.report.fitting import Part, Section, fitted
from coevo_spark.report.input_notes import input_notes
from coevo_spark.report.row_counts import count_keys, sharing_sentences
from coevo_spark.report.selection import Selection
from coevo_spark.report.small_tables import periods_of, rows_of
from coevo_spark.report.words import method_title, moment, printable
from coevo_spark.store.finished import REPORT_FILE, StoredRun
from coevo_spark.store.locations import Location
from coevo_spark.timeline.length import PeriodLength

MOST_LINES = 45
_WIDTH = 100
_MOST_ROWS = 6
_MOST_LINES_OF_A_TEXT = 4
_ALWAYS, _HEADLINES, _NOTES, _FIRST_DETAIL, _SETS = range(5)
_CUT = "This is a summary. The report has all the details."
_SET_FORMATS = {
    "communities": ",",
    "nodes": ",",
    "coverage": ".0%",
    "largest": ",",
    "modularity": ".3f",
    "stability": ".2f",
}


def summarise(run: StoredRun, folder: Location) -> str:
    info, periods = run.info, periods_of(run)
    names = {name: name for name in (*info["rows"], *info["study"]["groups"])}
    found = answers(ReportData(run, Selection.whole(run)))
    found.pop(what_went_in.heading, None)  # the table of rows says that

    rows = rows_table(info["rows"]).splitlines()
    if len(rows) > _MOST_ROWS + 2:
        rows[_MOST_ROWS + 1 :] = [f"  and {len(rows) - _MOST_ROWS - 1} more relations"]
    rows += [periods_line(periods, info["study"]["period"])] if periods else []
    notes = [*input_notes(info, names), *sharing_sentences(info, names)]
    place = [printable(f"Results: {folder}")]
    if (folder / REPORT_FILE).is_file():
        place.append(printable(f"Report:  {folder / REPORT_FILE}"))
    sections = [
        Section([], [Part(rows, _ALWAYS)]),
        Section(["About the input"], [Part(_lines(note), _NOTES) for note in notes]),
        Section([], [Part(sets_table(rows_of(run, "sets")).splitlines(), _SETS)]),
        *(_answer(question, answer) for question, answer in found.items()),
        Section([], [Part(place, _ALWAYS)]),
    ]
    return fitted(sections, MOST_LINES, _CUT)


def _answer(question: str, answer: Answer) -> Section:
    ranks = chain([_FIRST_DETAIL], count(_SETS + 1))
    details = [Part(_lines(text), next(ranks)) for text in answer.details]
    return Section([question], [Part(_lines(answer.headline), _HEADLINES), *details])


def _lines(text: str) -> list[str]:
    return paragraph(text, _MOST_LINES_OF_A_TEXT).splitlines()


def rows_table(rows: dict[str, dict[str, int]], title: str = "Rows") -> str:
    keys = count_keys(rows.values())
    header = [title, *(key.replace("self_", "self-").replace("_", " ") for key in keys)]
    lines = [[name, *(f"{counts.get(key, 0):,}" for key in keys)] for name, counts in rows.items()]
    return aligned(header, lines)


def periods_line(periods: list[dict[str, Any]], length: str) -> str:
    complete = sum(period["complete"] for period in periods)
    line = f"Periods: {len(periods):,} of {PeriodLength.parse(length)}, {complete:,} complete"
    if periods[0]["start"] is None:
        return f"{line}, counted from the study's beginning"
    return f"{line}, from {moment(periods[0]['start'])} to {moment(periods[-1]['end'])}"


def sets_table(sets: list[dict[str, Any]]) -> str:
    if not sets:
        return ""
    lines = [
        [_set_name(row), *(_number(row.get(key), form) for key, form in _SET_FORMATS.items())]
        for row in sets
    ]
    table = aligned(["Communities", "count", *list(_SET_FORMATS)[1:]], lines)
    empty = [f"{_set_name(row)} is empty: {row['reason']}." for row in sets if row["reason"]]
    return "\n".join([table, *map(paragraph, empty)])


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column to the left and the others to the right."""
    lines = [list(header), *([f"  {printable(row[0])}", *row[1:]] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    )


def paragraph(text: str, most_lines: int | None = None) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="    ",
        max_lines=most_lines,
        placeholder=" …",
    )


def _set_name(row: dict[str, Any]) -> str:
    return f"{row['basis']}, {method_title(row['method'])}"


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
