"""The page as a reader uses it. Each test fails on a console message or a request."""

import io
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from coevo_spark.report import overview
from coevo_spark.report import page as pages
from coevo_spark.report.answer import Answer
from coevo_spark.report.answers import figures_by_question
from coevo_spark.report.figures import all_figures
from coevo_spark.store.locations import Location
from tests.report.browser import LAPTOP, Tabs, choose, chosen, launch, marks, saved, settled, texts
from tests.report.test_figures import texts_of
from tests.report.worlds import ACCEPTED, HOSTILE, HOSTILE_ID, HOSTILE_LABEL, SENT

A4 = {"width": 718, "height": 1047}
PHONE = {"width": 360, "height": 700}
FOUND = "#look-up tbody td:first-child"


@pytest.fixture(scope="module")
def tabs():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield Tabs(launch(driver))


@pytest.fixture
def visit(tabs):
    tabs.trouble.clear()
    yield tabs.visit
    assert tabs.trouble == []


@pytest.fixture(scope="module")
def with_ids(tmp_path_factory):
    files = {}

    def report(result):
        if result not in files:
            files[result] = tmp_path_factory.mktemp("ids") / "report.html"
            files[result].write_text(pages.render(result.stored, member_ids=True))
        return files[result]

    return report


def charts(page):
    names = page.eval_on_selector_all("figure", "figures => figures.map(figure => figure.id)")
    return {name: marks(page, name) for name in names}


def table_in(content):
    return pd.read_csv(io.BytesIO(content), encoding="utf-8-sig", float_precision="round_trip")


def search(page, field, text):
    page.fill(f"#look-up [name={field}]", text)
    return texts(settled(page), FOUND)


def pick(page, row=0):
    page.locator(f"{FOUND} button").nth(row).press("Enter")
    settled(page)


def test_a_menu_stands_only_above_the_figures_that_it_redraws(visit, demo, with_ids):
    page = visit(with_ids(demo))
    before = charts(page)
    assert before.keys() == all_figures().keys()
    for where, control, text, expected in [
        ("ratio", "size_group", "4-9", {"connectivity", "overlap", "ratio"}),
        ("precedence", "threshold", "1", {"precedence", "community_series"}),
    ]:
        choose(page, where, control, label=text)
        after = charts(page)
        assert {name for name in after if after[name] != before[name]} == expected
        assert {name for name in after if texts(page, f"#{name} [name={control}]")} == expected
        before = after
    choose(page, "sizes", "basis", label="trade")
    same = demo.plot("connectivity", basis="trade", size_group="4-9")
    assert texts(page, "#connectivity .summary td") == list(same.table.values.flat)
    assert "of trade (CNM)" in page.inner_text("#community_links .chosen")


def test_the_measure_menus_leave_one_another_alone(visit, wordy):
    page = visit(wordy)
    wanted = {"network": "connectivity", "overlap": "mean", "ratio": "ratio_sum"}
    for name, value in wanted.items():
        choose(page, name, "measure", value=value)
    assert {name: chosen(page, name, "measure") for name in wanted} == wanted


def test_the_view_is_there_after_leaving_and_going_back(visit, short):
    page = visit(short)
    first = marks(page, "connectivity")
    choose(page, "connectivity", "basis", label="b")
    second = marks(page, "connectivity")
    assert page.evaluate("location.hash") == "#connectivity?basis=b"
    page.goto("about:blank")
    page.go_back()
    assert chosen(settled(page), "sizes", "basis") == "b"
    assert marks(page, "connectivity") == second != first
    assert 0 <= page.locator("#connectivity").bounding_box()["y"] < 50


def test_an_address_that_names_nothing_shows_the_default(visit, short):
    usual = charts(visit(short))
    odd = "#x?basis=none&threshold=9&community=x&sort=constructor&page=-3&person=y"
    assert charts(visit(short, odd)) == usual


def test_the_pair_stays_when_the_basis_changes(visit, wordy):
    page = visit(wordy)
    pair = chosen(page, "lag_profile", "pair")
    for basis in ("alliances", "guilds"):
        choose(page, "lag_profile", "basis", value=basis)
        assert chosen(page, "lag_profile", "pair") == pair
        notes = wordy.plot("lag_profile", basis=basis, pair=pair.split(" and ")).notes
        assert texts(page, "#lag_profile .notes p") == notes


def test_a_panel_with_nothing_to_draw_leaves_a_note(visit, wordy):
    note = "The set alliances (CPM) has no community of this size."
    assert note not in texts(visit(wordy, "#?basis=alliances"), "#ratio .note")
    page = visit(wordy, "#?basis=alliances&size_group=10%2B")
    assert texts(page, "#ratio .role-title-text") == ["CNM"]
    assert note in texts(page, "#ratio .note")
    assert note in wordy.plot("ratio", basis="alliances", size_group="10+").notes


def test_long_names_keep_the_words_that_tell_the_direction(visit, wordy):
    page = visit(wordy, "#?threshold=1")
    for name, end in (
        ("precedence", " first"),
        ("lag_profile", " earlier"),
        ("node_overlap", ":reduced"),
    ):
        assert {SENT + end, ACCEPTED + end} <= set(texts(page, f"#{name} svg text"))
    assert not [text for text in texts(page, "svg text") if "…" in text]


def test_an_axis_of_lags_names_each_once(visit, wordy):
    axis = visit(wordy).locator("#lag_profile [aria-label^=X-axis] .role-axis-label").first
    assert [text for text in axis.locator("text").all_text_contents() if text] == ["−1", "0", "1"]


def test_an_activity_does_not_lie_flat_beside_a_state(visit, demo, with_ids):
    heights = """dots => dots.map(dot => dot.getBoundingClientRect().y)"""
    dots = "#connectivity .mark-symbol path[aria-label*='relation: trade']"
    drawn = visit(with_ids(demo)).eval_on_selector_all(dots, heights)
    assert max(drawn) - min(drawn) > 50


def test_nothing_covers_the_menu_that_has_the_focus(visit, wordy):
    page = visit(wordy, "#community_series")
    page.focus("#precedence [name=basis]")
    is_in_sight = """() => {
      const { x, y, width, height } = document.activeElement.getBoundingClientRect();
      const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
      return document.activeElement.contains(onTop);
    }"""
    for _ in range(20):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_in_sight)


def test_six_endless_answers_fit_the_first_screen(visit, bare, monkeypatch, tmp_path):
    questions = [*figures_by_question(), *(f"Question {n}?" for n in range(6))][:6]
    endless = dict.fromkeys(questions, Answer("It goes on. " * 99, ["A detail."]))
    monkeypatch.setattr(overview, "answers", lambda data: endless)
    monkeypatch.setattr(pages, "figures_by_question", lambda: dict.fromkeys(questions, ("sizes",)))
    (tmp_path / "report.html").write_text(pages.render(bare.stored))
    answers = visit(tmp_path / "report.html").locator("#answers article")
    last = answers.last.bounding_box()
    assert answers.count() == 6 and last["y"] + last["height"] <= LAPTOP["height"]
    answers.last.locator("summary").press("Enter")
    assert answers.last.bounding_box()["height"] > 2 * last["height"]


def test_an_answer_links_to_the_figure_of_its_finding(visit, wordy):
    page = visit(wordy, "#?threshold=1")
    assert all(texts(article, "a") for article in page.locator("#answers article").all())
    answer = page.locator("article", has_text="Does activity follow")
    activity = re.search(r"Of all (\w+)", answer.inner_text())[1]
    answer.locator("a").first.click()
    page.wait_for_selector("#network_overlap:focus")
    assert 0 <= page.locator("#network_overlap").bounding_box()["y"] < 50
    assert chosen(page, "network_overlap", "tie") == f"{activity} on alliances"
    assert chosen(page, "precedence", "threshold") == "1"


def test_printing_opens_the_sections_and_keeps_every_column(visit, wordy):
    page = visit(wordy)
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    rights = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert page.locator("#lag_profile .summary td").last.is_visible()
    assert page.locator("#answers article details p").first.is_visible()
    assert max(page.eval_on_selector_all("th, td", rights)) <= A4["width"]
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="screen")
    page.set_viewport_size(LAPTOP)
    assert not page.locator("details[open]").count()


def test_each_figure_gives_its_values_as_a_table_and_as_csv(visit, demo, with_ids):
    page = visit(with_ids(demo))
    for name in all_figures():
        expected = demo.plot(name, member_ids=True).data
        if name in ("connectivity", "community_series"):
            table = table_in(saved(page, name, "CSV"))
            expected = expected.drop(columns="heading", errors="ignore")
            pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_exact=True)
        if name != "community_life":  # the page opens on a fixed community
            page.press(f"#{name} summary", "Enter")
            page.wait_for_selector(f"#{name} .values td")
            assert page.locator(f"#{name} .values tbody tr").count() == len(expected), name
            page.press(f"#{name} summary", "Enter")


def test_a_figure_is_saved_as_an_image_with_what_was_chosen(visit, wordy):
    page = visit(wordy, "#?basis=guilds")
    drawn = texts_of(saved(page, "sizes", "SVG"))
    assert {"How large the communities are", "Communities of guilds", "members"} <= drawn
    image = saved(page, "sizes", "PNG")
    assert image.startswith(b"\x89PNG") and int.from_bytes(image[16:20]) > 1000


def test_any_group_is_found_by_its_label_or_number_and_drawn(visit, wordy):
    page = visit(wordy)
    assert not page.locator("[name=person], #communities-left-out").count()
    assert search(page, "find", "guild 3")[:2] == ["Guild 3", "Guild 30"]
    assert search(page, "find", "nobody") == [] and "No community" in page.inner_text(".pages")
    last = (
        wordy.to_pandas("communities").query("basis == 'guilds' and community == 39").label.item()
    )
    choose(page, "look-up", "set", label="guilds (given)")
    assert search(page, "find", "No. 39") == [last]
    pick(page)
    assert page.evaluate("document.activeElement.textContent") == last
    assert page.inner_text("#look-up h4") == f"{last} of guilds (given), with 5 members"
    expected = wordy.plot("community_series", community=last).data
    assert list(table_in(saved(page, "community_series", "CSV")).signal) == list(expected.signal)


def test_the_communities_are_sorted_and_paged(visit, wordy):
    page = visit(wordy)
    counts = wordy.to_pandas("events").groupby(["basis", "method", "community"]).size()
    column = "#look-up tbody td:nth-child(5)"
    page.click("#look-up th button:text('Jumps and drops')")
    first = texts(settled(page), column)
    page.click("#look-up button:text('Next')")
    assert first + texts(settled(page), column) == list(map(str, counts.nlargest(16)))
    page.click("#look-up th button:text('Jumps and drops')")
    assert int(texts(settled(page), column)[0]) <= counts.min()
    assert len(table_in(saved(page, "look-up", "CSV"))) == len(wordy.to_pandas("communities"))


def test_a_person_is_found_with_the_stays_in_a_dated_group(visit, demo, with_ids):
    members = demo.to_pandas("members")
    stay = members.query("basis == 'clans' and since > 0 and until < 30").iloc[0]
    own = members[members.node == stay.node].drop_duplicates(["basis", "method", "community"])
    page = visit(with_ids(demo))
    search(page, "person", stay.node)
    assert page.inner_text(".pages output").endswith(f" of {len(own)}")
    choose(page, "look-up", "set", label="clans (given)")
    search(page, "find", f"No. {stay.community}")
    pick(page)
    starts = demo.to_pandas("periods").set_index("period").start.dt.strftime("%Y-%m-%d")
    listed = texts(page, ".members li")
    assert f"{stay.node} {starts[stay.since]} to {starts[stay.until]}" in listed
    assert len(listed) == len(members.query(f"basis == 'clans' and community == {stay.community}"))


def test_a_community_that_found_no_room_says_how_to_draw_it(visit, wordy, monkeypatch, tmp_path):
    monkeypatch.setattr(pages, "_MOST_ROWS", 12_000)
    (tmp_path / "report.html").write_text(pages.render(wordy.stored))
    page = visit(tmp_path / "report.html", f"#?basis={SENT}&method=cpm&community=30")
    assert "this file draws" in page.inner_text("#communities-left-out")
    call = page.inner_text("#community_series .notes").partition("Python: ")[2]
    assert set(eval(call, {"result": wordy}).data.community) == {30}


def test_the_methods_are_copied(visit, wordy):
    page = visit(wordy)
    page.click("#methods button")
    assert page.inner_text("#methods output") == "Copied."
    assert page.evaluate("getSelection().toString()").split() == str(wordy.methods()).split()


def test_pointing_shows_the_value_and_the_studys_own_date(visit, demo, with_ids):
    page = visit(with_ids(demo))
    page.locator(
        "#connectivity .mark-symbol.role-mark path[aria-label*='from 2006-03-05']"
    ).last.hover()
    tip = page.locator("#vg-tooltip-element").inner_text()
    assert "from 2006-03-05 until 2006-03-12" in tip and "connectivity" in tip


def test_hostile_names_stay_text_on_a_phone(visit, hostile, with_ids):
    page = visit(with_ids(hostile), size=PHONE)
    assert marks(page, "pair_lead") and marks(page, "community_links")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert HOSTILE[1] in page.locator("#connectivity svg").text_content()
    assert f"'{HOSTILE[1]}" in set(table_in(saved(page, "connectivity", "CSV")).relation)
    assert search(page, "find", "<img") == [HOSTILE_LABEL]
    assert list(table_in(saved(page, "look-up", "CSV")).label) == [f"'{HOSTILE_LABEL}"]
    pick(page)
    assert f"{HOSTILE_ID}0" in texts(page, ".members li")
    page.locator("#node_overlap .mark-text.role-mark text").first.hover(force=True)
    assert "</script>" in page.locator("#vg-tooltip-element").inner_text()
    choose(page, "connectivity", "basis", index=4)
    assert "is empty" in page.locator("#connectivity .notes").inner_text()
    assert not marks(page, "connectivity")
    assert page.evaluate("window.hacked") is None and not page.locator("#hacked").count()


@pytest.mark.parametrize("world", ["short", "bare", "patchy"])
def test_a_figure_with_nothing_to_draw_says_why(request, visit, world):
    page = visit(request.getfixturevalue(world))
    for name, drawn in charts(page).items():
        assert drawn or page.locator(f"#{name} .note:visible").count(), name


def test_a_folder_of_the_first_release_is_drawn(visit, tmp_path):
    archive = Path(__file__).parents[1] / "store/format_1.tar.gz"
    shutil.unpack_archive(archive, tmp_path, filter="data")
    pages.redraw(Location.of(tmp_path / "results"), member_ids=True)
    page = visit(tmp_path / "results/report.html", "#?basis=teams")
    assert marks(page, "community_links") and len(texts(page, ".members li")) == 8
