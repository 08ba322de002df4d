"""The page in headless Chromium. Each test fails on a console message or a request."""

import shutil
from pathlib import Path

import pytest

from coevo_spark.report.figures import all_figures
from tests.report.worlds import HOSTILE, HOSTILE_LABEL

FIGURES = list(all_figures())
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH; on Debian: apt-get install chromium")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    context = browser.new_context(offline=True, timezone_id="America/Los_Angeles")
    page, trouble = context.new_page(), []
    page.set_default_timeout(20_000)

    def open_report(result, width=1100):
        address = Path(result.folder.path, "report.html").as_uri()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(address)
        return settled(page)

    yield open_report
    context.close()
    assert trouble == []


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def choose(page, where, control, **option):
    page.select_option(f"#{where} [name={control}]", **option)
    settled(page)


def cells(page, name):
    return page.locator(f"#{name} tbody td").all_text_contents()


def charts(page):
    """What each figure's marks say to a screen reader."""
    labels = "marks => marks.map(mark => mark.ariaLabel)"
    return {name: page.eval_on_selector_all(f"#{name} .role-mark > *", labels) for name in FIGURES}


def test_each_control_redraws_its_figures_and_no_others(visit, demo):
    page = visit(demo)
    before = charts(page)
    assert all(before.values())
    close_up = {"community_series", "community_links"}
    whole_network = {"node_overlap", "network", "network_overlap", "tie_profile"}
    whole_network |= {"pair_lead", "pair_order"}
    for where, control, text, expected in [
        ("controls", "size_group", "4-9", {"connectivity", "overlap", "ratio"}),
        ("controls", "threshold", "1", {"precedence", "community_series"}),
        ("controls", "basis", "trade", set(FIGURES) - whole_network),
        ("ratio", "measure", "sum over communities", {"ratio"}),
        ("precedence", "kind", "drops", {"precedence"}),
        ("community_series", "method", "CPM", close_up),
    ]:
        choose(page, where, control, label=text)
        after = charts(page)
        assert {name for name in FIGURES if after[name] != before[name]} == expected, control
        before = after
    same = demo.plot("connectivity", basis="trade", size_group="4-9")
    assert cells(page, "connectivity") == list(same.table.values.flat)


def test_pointing_shows_the_value_and_the_studys_own_date(visit, demo):
    page = visit(demo)
    page.locator(
        "#connectivity .mark-symbol.role-mark path[aria-label*='from 2006-03-05']"
    ).last.hover()
    tip = page.locator("#vg-tooltip-element").inner_text()
    assert "from 2006-03-05 until 2006-03-12" in tip and "connectivity" in tip


def test_hostile_names_stay_text_on_a_phone(visit, hostile):
    page = visit(hostile, width=360)
    assert all(charts(page).values())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert HOSTILE[1] in page.locator("#connectivity svg").text_content()
    choose(page, "controls", "basis", label="-groups")
    assert HOSTILE_LABEL in page.locator("#community_links [name=community]").text_content()
    page.locator("#node_overlap .mark-text.role-mark text").first.hover()
    assert "</script>" in page.locator("#vg-tooltip-element").inner_text()
    choose(page, "controls", "basis", index=4)
    assert "is empty" in page.locator("#connectivity .notes").inner_text()
    assert not charts(page)["connectivity"]
    assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize("world", ["short", "bare", "patchy"])
def test_a_figure_with_nothing_to_draw_says_why(request, visit, world):
    page = visit(request.getfixturevalue(world))
    for name, marks in charts(page).items():
        assert marks or page.locator(f"#{name} .note:visible").count(), name
