"""A report in headless Chromium."""

import shutil
from pathlib import Path

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LAPTOP = {"width": 1366, "height": 657}


def launch(driver):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH; on Debian: apt-get install chromium")
    return driver.chromium.launch(executable_path=path, args=QUIET)


class Tabs:
    """One for each report, since drawing a page takes seconds. It notes any message or request."""

    def __init__(self, browser):
        self._context = browser.new_context(offline=True, timezone_id="America/Los_Angeles")
        self._context.set_default_timeout(30_000)
        self._pages, self.trouble = {}, []

    def visit(self, report, fragment="", size=LAPTOP):
        """`report` is a result or a file."""
        file = report if isinstance(report, Path) else Path(report.folder.path, "report.html")
        key = (file, size["width"])
        if key in self._pages:
            page = self._pages[key]
            page.bring_to_front()
            page.evaluate(_RESET, fragment)
        else:
            page = self._pages[key] = self._new_page()
            page.set_viewport_size(size)
            page.goto(file.as_uri() + fragment)
        return settled(page)

    def _new_page(self):
        def note(request):
            if not request.url.startswith(("file:", "blob:", "data:")):
                self.trouble.append(request.url)

        page = self._context.new_page()
        page.on("console", lambda message: self.trouble.append(message.text))
        page.on("pageerror", lambda error: self.trouble.append(str(error)))
        page.on("request", note)
        return page


_RESET = """fragment => {
  for (const details of document.querySelectorAll("details")) details.open = false;
  history.replaceState(null, "", location.pathname + fragment);
  scrollTo(0, 0);
  dispatchEvent(new Event("hashchange"));
}"""


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def choose(page, where, control, **option):
    page.select_option(f"#{where} [name={control}]", **option)
    settled(page)


def chosen(page, where, control):
    return page.input_value(f"#{where} [name={control}]")


def marks(page, name):
    """What a figure's marks say to a screen reader."""
    labels = "marks => marks.map(mark => mark.ariaLabel)"
    return page.eval_on_selector_all(f"#{name} .role-mark > *", labels)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def saved(page, where, form):
    with page.expect_download() as download:
        page.click(f"#{where} .downloads button:text('{form}')")
    return Path(download.value.path()).read_bytes()
