import csv
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from coevo_spark.errors import CoevoError
from coevo_spark.report import library, page
from coevo_spark.store.locations import Location
from tests.report.worlds import HOSTILE, HOSTILE_LABEL


def report_of(result):
    return (result.folder / "report.html").read_bytes().decode()


def opening(result):
    """The text above the figures."""
    section = re.search(r'<section id="answers".*?</section>', report_of(result), re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", section)).split())


def payload_of(text):
    return json.loads(re.search(r'id="payload">(.*?)</script>', text)[1])


def test_the_answers_carry_the_tables_numbers(demo):
    means = demo.to_pandas("trend_summary").query(
        "basis == 'trust' and method == 'cnm' and size_group == 'all'"
    )
    mean = means.set_index(["relation", "measure"])["mean"]
    text = opening(demo)
    assert (
        f"{sum(counts['kept'] for counts in demo.info['rows'].values()):,} rows of 3 relations"
        in text
    )
    assert f"trust (CNM), {mean['trade', 'undirected_pooled']:.0%} follow a live trust tie" in text
    overall = demo.to_pandas("network_overlap").query("activity == 'trade'")
    share = (overall.undirected * overall.links).sum() / overall.links.sum()
    assert f"Of all trade links, {share:.0%} follow a live trust tie" in text
    hidden = demo.to_pandas("cohesion").query("basis == relation and method == 'cnm'")
    for row in hidden.itertuples():
        assert f"{row.inside:.0%} of {row.pairs:,} hidden pairs" in text
    assert f"{mean['trade', 'directed_pooled']:.0%} in its direction" in text
    assert (
        "bursts of trade tend to come 2 weeks before bursts of new trust ties" in text
        and "not cause" in text
    )


def test_rows_left_out_and_empty_sets_are_named(hostile):
    text = opening(hostile)
    assert (
        f"{sum(counts['self_links'] for counts in hostile.info['rows'].values()):,} self-links"
        in text
    )
    assert "skip 1 incomplete period." in text
    assert "no pair has min_links = 1000 links. Lower min_links." in text


def test_questions_that_cannot_be_answered_say_why(short, bare):
    assert "these data cannot tell" in opening(short).lower()
    assert "the test needs 12 complete periods" in opening(short)
    assert "needs both an activity and a state" in opening(short)
    assert "there are no communities" in opening(bare)
    assert "needs two relations" in opening(bare)


def test_no_ids_or_paths_unless_asked(demo, hostile, copy_of):
    assert str(demo.folder.parent) not in report_of(demo)
    assert "secret-" not in report_of(hostile)
    asked = page.redraw(Location.of(copy_of(hostile)), member_ids=True).read_bytes().decode()
    assert "secret-" in asked and "<i id=hacked>" not in asked


def test_hostile_names_stay_text(hostile):
    text = report_of(hostile)
    assert not re.search("<[a-z]+ id=hacked|<script>window.hacked|\x07", text)
    assert "{{ 7 * 7 }}" in opening(hostile)
    assert HOSTILE_LABEL in str(payload_of(text)["lookUp"])

    cells = {
        cell
        for file in Path(hostile.folder.path, "summary").glob("*.csv")
        for row in csv.reader(file.read_text().splitlines())
        for cell in row
    }
    assert {f"'{HOSTILE[1]}", f"'{HOSTILE[4]}", "'-groups"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.e-]+$)", cell)]


def test_drawing_again_gives_the_same_page_without_pyspark(demo, copy_of):
    folder = copy_of(demo)
    (folder / "report.html").unlink()
    code = (
        "import sys; sys.modules['pyspark'] = None; from coevo_spark.cli import main; "
        "sys.exit(main())"
    )
    subprocess.run([sys.executable, "-c", code, "report", folder], check=True)
    assert (folder / "report.html").read_text() == report_of(demo)


def test_a_page_that_no_run_wrote_is_kept(bare, copy_of):
    folder = copy_of(bare)
    for record in (folder / ".coevo-files", folder / "run.json"):
        record.write_text(record.read_text().replace('"report.html",', ""))
    (folder / "report.html").write_text("mine")
    with pytest.raises(CoevoError, match="in the way"):
        page.redraw(Location.of(folder), False)
    assert (folder / "report.html").read_text() == "mine"


def test_a_missing_folder_is_refused_and_not_made(tmp_path):
    with pytest.raises(CoevoError, match="no finished run"):
        page.redraw(Location.of(tmp_path / "none"), False)
    assert not (tmp_path / "none").exists()


def test_a_page_that_is_too_large_is_thinned_and_says_so(hostile, monkeypatch):
    assert 'id="thinned"' not in report_of(hostile)
    script = len(library.vega_script().encode())
    limit = (len(report_of(hostile).encode()) - script) * 3 // 4
    monkeypatch.setattr(page, "MOST_BYTES", limit)
    thinned = page.render(hostile.stored)
    assert len(thinned.encode()) <= limit + script
    assert "To keep this file small, the figures offer" in thinned


def test_the_plotting_library_is_bundled_once(tmp_path, monkeypatch):
    script = library.vega_script()
    assert len(script.encode()) + page.MOST_BYTES < 10_000_000
    monkeypatch.setenv("COEVO_CACHE_DIR", str(tmp_path))
    assert library.vega_script.__wrapped__() == script
    monkeypatch.setattr(library, "_bundle", None)
    assert library.vega_script.__wrapped__() == script
