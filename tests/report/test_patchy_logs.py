"""What was not observed, or cannot be compared, shows as a gap or a reason and never as zero."""

import html
import re
from dataclasses import replace

import pytest

from coevo_spark.report.data import ReportData
from coevo_spark.report.selection import Selection
from tests.report import worlds

NO_TIMES = "friend has no times"
APART = "apart shares no node with any other relation"


def test_the_page_the_notebook_and_the_print_say_what_is_missing(patchy):
    page = (patchy.folder / "report.html").read_bytes().decode()
    assert len(patchy.info["notices"]) >= 2
    for view in (page[: page.index("<main>")], patchy._repr_html_(), repr(patchy)):
        text = " ".join(html.unescape(view).split())
        assert all(sentence in text for sentence in (*patchy.info["notices"], NO_TIMES, APART))


@pytest.mark.parametrize(
    ("name", "value"),
    [("network", "value"), ("connectivity", "connectivity"), ("community_series", "signal")],
)
def test_curves_are_null_in_unobserved_periods(patchy, name, value):
    points = patchy.plot(name).data
    missing = points[points[value].isna()].groupby("relation").period.agg(set).to_dict()
    assert missing == {"late": {0, 1, 2, 3}, "mail": {9, 10}}


def test_a_line_breaks_at_a_gap(patchy):
    lines = re.findall(
        r'aria-roledescription="line mark" d="([^"]*)"', patchy.plot("network").to_svg()
    )
    assert [line.count("M") for line in lines] == [1, 1, 2, 1]


def test_a_thinned_curve_averages_the_observed_periods(patchy):
    data = ReportData(patchy.stored, replace(Selection.whole(patchy.stored), stride=3))
    points = data.curves("network", ["relation"], ["links"])
    links = patchy.to_pandas("network").query("relation == 'late'").set_index("period").links
    drawn = [point["links"] for point in points if point["relation"] == "late"]
    assert drawn[:2] == [None, (links[4] + links[5]) / 2]


def test_a_state_without_times_shows_its_reason_and_no_zero(patchy):
    counts = patchy.plot("event_counts")
    assert "friend" not in set(counts.data.relation) and "mail" in set(counts.data.relation)
    assert f"No answer for friend: {NO_TIMES}." in counts.notes
    assert set(counts.table.set_index(counts.table.columns[0]).loc["friend jumps, CNM"]) == {
        "no answer"
    }
    connectivity = patchy.plot("connectivity")
    assert set(connectivity.table.set_index("Connectivity").loc["friend, slope"]) == {"–"}
    assert f"No slope for friend: {NO_TIMES}." in connectivity.notes
    assert patchy.plot("tie_profile").notes == [f"No answer: {NO_TIMES}."]


def test_each_pair_has_its_own_reason(patchy):
    assert patchy.plot("precedence", pair=("friend", "mail")).notes == [f"No answer: {NO_TIMES}."]
    assert patchy.plot("precedence", pair=("mail", "apart")).notes == [f"No answer: {APART}."]
    assert patchy.plot("overlap", pair=("apart", "friend")).notes == [f"No answer: {APART}."]
    usual = patchy.plot("precedence", threshold=1)
    assert set(usual.data.pair) == {"late and mail"} and not usual.notes


def test_one_log_split_into_relations_that_were_never_recorded_together(spark, tmp_path):
    log = worlds.log(0, 600).query("src != dst").assign(type=lambda rows: rows.index % 2)
    relations = {
        "friend": {"kind": "state", "where": "type = 0", "gaps": [["2024-01-01", "2024-03-04"]]},
        "mail": {"kind": "activity", "where": "type = 1", "gaps": [["2024-03-04", "2024-05-01"]]},
    }
    result = worlds.run(tmp_path, spark, relations, dict.fromkeys(relations, log), end="2024-04-15")
    never = "No answer: there is no period in which both mail and friend were recorded."
    assert result.plot("tie_profile").notes == [never] == result.plot("overlap").notes[-1:]
    summary = result._repr_html_()
    assert never in summary and "No row was left out." in summary
    assert "filtered row" not in str(result.methods())
    assert f"One source of {len(log)} rows is shared by friend and mail" in repr(result)
