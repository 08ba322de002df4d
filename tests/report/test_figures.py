import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from coevo_spark.errors import CoevoError
from coevo_spark.report import scan
from coevo_spark.report.data import ReportData
from coevo_spark.report.figures import all_figures
from coevo_spark.report.pictures import MOST_DRAWN
from coevo_spark.report.selection import Selection
from tests.report.worlds import HOSTILE, HOSTILE_ID

TRUST_CPM = "basis == 'trust' and method == 'cpm'"


def texts_of(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


@pytest.mark.parametrize("name", all_figures())
@pytest.mark.parametrize("world", ["demo", "hostile", "short", "bare", "patchy"])
def test_every_figure_is_drawn_or_says_why_not(request, world, name):
    figure = request.getfixturevalue(world).plot(name)
    svg = figure.to_svg()
    assert figure.title in texts_of(svg)
    assert len(figure.data) or (figure.notes and world in ("short", "bare", "patchy"))
    if len(figure.data):
        assert set(figure.data.panel.str.strip()) - {""} <= texts_of(svg)


def test_connectivity_is_the_tables(demo):
    figure = demo.plot("connectivity", basis="trade", size_group="4-9")
    where = "basis == 'trade' and size_group == '4-9' and relation == 'trust'"
    trends = demo.to_pandas("trends").query(f"{where} and method == 'cpm'").sort_values("period")
    drawn = figure.data.query("panel == 'CPM' and relation == 'trust'")
    assert list(drawn.connectivity) == pytest.approx(list(trends.connectivity))
    summary = demo.to_pandas("trend_summary").query(f"{where} and measure == 'connectivity'")
    slope = summary.set_index("method").slope
    shown = figure.table.set_index("Connectivity").loc["trust, slope", "CPM ÷ CNM"]
    assert shown == f"{slope['cpm'] / slope['cnm']:.2f}"


def test_communities_of_one_size_get_readable_axes(short):
    figure = short.plot("sizes")
    figure.spec["datasets"]["rows"] = [{"panel": "CNM", "size": 4, "communities": 1}]
    assert {text for text in texts_of(figure.to_svg()) if text[:1].isdigit()} == {"1", "3", "10"}


def test_precedence_stands_beside_chance(demo):
    figure = demo.plot("precedence", threshold=1.5, pair=("trade", "trust"), kind="drop")
    stored = demo.to_pandas("precedence").query(f"{TRUST_CPM} and threshold == 1.5")
    jumps = demo.plot("precedence", threshold=1.5).data.query("panel == 'CPM'").set_index("order")
    row = stored.query("kind == 'jump'").iloc[0]
    assert jumps.communities["trade first"] == row.b_first
    assert jumps.chance["trust first"] == pytest.approx(
        row.expected_a_first / jumps.communities.sum()
    )
    assert "CPM: no community has such a drop in both relations." in figure.notes


def test_the_lag_profile_peaks_on_the_leaders_side(demo):
    profile = demo.plot("lag_profile").data
    assert profile.loc[profile.correlation.idxmax(), "order"] == "trade earlier"


def test_a_threshold_out_of_reach_is_not_zero(short):
    figure = short.plot("event_counts")
    assert set(figure.data["lambda"]) == {1.0}
    assert set(figure.table["λ = 2"]) == {"no answer"}
    assert any("z can pass 2 only with" in text for text in texts_of(figure.to_svg()))


def test_the_time_axis_has_dates_or_else_period_numbers(demo, short, hostile):
    assert "Apr 2006" in texts_of(demo.plot("network").to_svg())
    assert {"period", "2"} <= texts_of(short.plot("network").to_svg())
    shaded = re.compile('<path[^>]*fill="#e6e9ee"')
    assert shaded.search(hostile.plot("network").to_svg())
    assert not shaded.search(demo.plot("network").to_svg())


def test_any_community_has_its_events_marked(demo):
    events = demo.to_pandas("events").query(f"{TRUST_CPM} and community == 17")
    for threshold in (1.0, 2.5):
        figure = demo.plot("community_series", method="cpm", community=17, threshold=threshold)
        marks = len(re.findall('aria-label="[^"]*event: (?:jump|drop)', figure.to_svg()))
        assert marks == (events.threshold >= threshold).sum() > 0


def test_the_largest_and_the_most_eventful_are_offered(demo):
    figure = all_figures()["community_series"].build(
        ReportData(demo.stored, Selection.whole(demo.stored))
    )
    offered = {key[2]: label for key, label in figure.labels.items() if key[:2] == ("trust", "cpm")}
    scores = demo.to_pandas("events").query(TRUST_CPM).groupby("community").threshold.sum()
    assert "large" in offered[0] and "eventful" in offered[scores.idxmax()]


def test_the_picture_has_the_links_among_its_members(demo):
    data = demo.plot("community_links", method="cpm", community=0, member_ids=True).data
    members = set(data.member.dropna())
    assert len(members) == MOST_DRAWN
    links = demo.to_pandas("internal_links").query(f"{TRUST_CPM} and community == 0")
    among = links[links.src.isin(members) & links.dst.isin(members)]
    assert dict(data.groupby("relation").links.sum()) == dict(among.groupby("relation").links.sum())


def test_a_thinned_curve_holds_means_whatever_the_batches(demo, monkeypatch):
    monkeypatch.setattr(scan, "_ROWS_AT_A_TIME", 1)
    data = ReportData(demo.stored, replace(Selection.whole(demo.stored), stride=5))
    points = data.curves("series", ["relation"], ["internal"])
    series = demo.to_pandas("series").query("relation == 'trade'")
    expected = series.groupby(series.period // 5).internal.mean()
    drawn = [point["internal"] for point in points if point["relation"] == "trade"]
    assert drawn == pytest.approx(list(expected)) and len(data.time_axis) == len(drawn)


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG"), ("json", b"{")]
)
def test_saving(demo, tmp_path, suffix, start):
    demo.plot("overlap").save(tmp_path / f"figure.{suffix}")
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_notebooks_get_escaped_html(hostile):
    figure = hostile.plot("connectivity", basis=HOSTILE[1])._repr_html_()
    assert HOSTILE[1] in texts_of(base64.b64decode(re.search('base64,([^"]+)', figure)[1]))
    summary = hostile._repr_html_()
    assert "Which comes first?" in summary
    assert not re.search("<script|<[a-z]+ id=hacked", summary + figure)
    assert HOSTILE_ID not in str(hostile.plot("community_links").spec)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("conectivity", {}, "no figure.*'connectivity'"),
        ("sizes", {"threshold": 1}, "no option of sizes"),
        ("sizes", {"basis": "gift"}, "no basis.*'trust', 'trade'"),
        ("ratio", {"size_group": "5"}, "no size_group.*'4-9'"),
        ("ratio", {"measure": "median"}, "no measure.*'ratio_mean'"),
        ("precedence", {"threshold": 3}, "no threshold"),
        ("precedence", {"pair": ("trust", "gift")}, "no pair"),
        ("community_links", {"community": 10**6}, "no community 1000000"),
    ],
)
def test_mistakes_name_the_choices(demo, name, options, message):
    with pytest.raises(CoevoError, match=message):
        demo.plot(name, **options)
