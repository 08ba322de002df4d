import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

from coevo_spark.errors import CoevoError
from coevo_spark.report import scan
from coevo_spark.report.data import ReportData
from coevo_spark.report.featured import featured_in
from coevo_spark.report.figures import all_figures
from coevo_spark.report.pictures import MOST_DRAWN
from coevo_spark.report.selection import Selection
from tests.report import worlds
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
    assert len(figure.data) or (figure.notes and world != "demo")
    if len(figure.data):
        assert set(figure.data[figure.spec["facet"]["field"]].str.strip()) - {""} <= texts_of(svg)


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
    assert "No community of trust (CPM) has such a drop in both relations." in figure.notes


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


def test_a_small_page_draws_the_largest_the_most_eventful_and_more_of_the_given_groups(demo):
    selection = replace(Selection.whole(demo.stored), listed=500, drawn=70, members=100_000)
    drawn = featured_in(ReportData(demo.stored, selection)).drawn.to_pandas()
    scores = demo.to_pandas("events").query(TRUST_CPM).groupby("community").threshold.sum()
    assert {0, 1, 2, scores.idxmax()} <= set(drawn.query(TRUST_CPM).community)
    assert len(drawn) == 70 and drawn.basis.value_counts().idxmax() == "clans"


@pytest.mark.parametrize(
    ("basis", "method", "community"),
    [("trust", "cpm", 0), ("trade", "cnm", 1), ("clans", "given", 0)],
)
def test_the_picture_has_the_members_with_most_links_and_their_links(
    demo, basis, method, community
):
    where = {"basis": basis, "method": method, "community": community}
    data = demo.plot("community_links", member_ids=True, **where).data
    links = demo.to_pandas("internal_links").merge(pd.DataFrame([where]))
    totals = links.melt("links", ["src", "dst"]).groupby("value").links.sum()
    members = set(data.member)
    assert len(members) == data.place.nunique() == MOST_DRAWN
    assert totals[list(members)].min() >= totals.drop(list(members)).max()

    def by_pair(rows, *ends):
        pairs = [tuple(sorted(pair)) for pair in rows[list(ends)].values]
        return dict(
            rows.assign(pair=pairs).groupby(["relation", "pair"]).links.sum().loc[lambda n: n > 0]
        )

    among = links[links.src.isin(members) & links.dst.isin(members)]
    assert by_pair(data.dropna(), "member", "partner") == by_pair(among, "src", "dst")


def test_a_group_is_drawn_by_its_label(wordy):
    figure = wordy.plot("community_series", community="Guild 17")
    number = wordy.to_pandas("communities").set_index("label").community["Guild 17"]
    assert figure.data.equals(wordy.plot("community_series", basis="guilds", community=number).data)
    assert "Guild 17, 5 members" in figure.spec["title"]["subtitle"][0]
    with pytest.raises(CoevoError, match="Did you mean 'Guild 17'"):
        wordy.plot("community_series", community="guild 17")


def test_a_dated_set_is_not_the_default_and_figures_say_why_they_lack_it(demo):
    assert set(demo.plot("community_series").data.method) == {"cnm"}
    for name in ("cohesion", "event_counts", "precedence", "lag_profile"):
        figure = demo.plot(name, basis="clans")
        assert figure.data.empty and "whose members change over time" in figure.notes[0]


def test_a_study_with_dated_groups_alone(spark, tmp_path):
    frames = {name: worlds.log(seed, 600, guilds=4) for seed, name in enumerate("ab")}
    stays = [("x", "2024-01-01", "2024-01-20"), ("x", "2024-03-01", None)]
    frames["teams"] = pd.DataFrame(
        [(group, f"secret-{node}", *times) for node in range(5) for group, *times in stays],
        columns=["group", "node", "time", "until"],
    )
    relations = {name: {"kind": "activity", "detect": False} for name in "ab"}
    groups = {"teams": {"time": "time", "until": "until"}}
    result = worlds.run(tmp_path, spark, relations, frames, groups=groups)
    assert "there are no communities with fixed members" in repr(result)
    with pytest.raises(CoevoError, match="began again, so it has the numbers 0 and 1"):
        result.plot("community_series", community="x")
    figure = result.plot("connectivity")
    lines = re.findall(r'aria-roledescription="line mark" d="([^"]*)"', figure.to_svg())
    assert [line.count("M") for line in lines] == [2, 2]


def test_saving_without_the_caption_and_for_one_method(demo, tmp_path):
    figure, file = demo.plot("lag_profile"), tmp_path / "figure.svg"
    figure.save(file, method="cpm")
    text = " ".join(texts_of(file.read_text()))
    assert figure.title in text and "In trust (CPM)" in text and "CNM" not in text
    figure.save(file, caption=False)
    texts = texts_of(file.read_text())
    assert (
        {"CNM", "CPM"} <= texts
        and figure.title not in texts
        and "In trust (CPM)" not in " ".join(texts)
    )
    with pytest.raises(CoevoError, match="It shows 'cnm', 'cpm'"):
        figure.save(file, method="leiden")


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
        ("community_life", {"basis": "trust", "community": 0}, r"those of .*chat \(tracked\)"),
        ("community_links", {"community": 10**6}, "no community 1000000"),
    ],
)
def test_mistakes_name_the_choices(demo, name, options, message):
    with pytest.raises(CoevoError, match=message):
        demo.plot(name, **options)
