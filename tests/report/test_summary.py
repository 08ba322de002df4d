"""The printed summary keeps its headlines and its length, whatever the study."""

import re
from dataclasses import replace

import pytest

from coevo_spark.analyses.nouns import links_of, tie_of
from coevo_spark.report import summary
from coevo_spark.report.answer import Answer


@pytest.mark.parametrize("world", ["demo", "hostile", "patchy", "wordy"])
def test_it_fits_and_answers_each_question(request, world):
    lines = repr(request.getfixturevalue(world)).splitlines()
    assert len(lines) <= summary.MOST_LINES
    assert {"Which comes first?", "Are the communities real?"} <= set(lines)


def test_it_fits_with_thirty_relations_and_endless_answers(short, monkeypatch):
    counts = short.info["rows"]["a"]
    rows = short.info["rows"] | {f"relation {number}": counts for number in range(28)}
    run = replace(short.stored, info=short.info | {"rows": rows, "notices": ["Note. " * 99] * 30})
    endless = {f"Question {n}?": Answer(f"Yes {n}. " * 200, ["So. " * 99] * 40) for n in range(5)}
    monkeypatch.setattr(summary, "answers", lambda data: dict(endless))
    text = summary.summarise(run, short.folder)
    assert len(text.splitlines()) <= summary.MOST_LINES
    assert all(f"Question {n}?\n  Yes {n}." in text for n in range(5))
    assert re.search(r"and \d+ more relations", text) and "Results: " in text
    assert text.endswith("The report has all the details.")


def test_a_short_summary_is_whole(bare):
    assert repr(bare).endswith("report.html")


def test_plural_names_read_as_english(wordy):
    page = (wordy.folder / "report.html").read_bytes().decode()
    assert "Of all messages, " in page and "follow a live tie in alliances" in page
    assert not re.search("messages links|alliances tie", page)
    names = ["trade", "sms", "status", "chess", "a2s"]
    assert [links_of(name) for name in names] == [
        *("trade links", "sms", "status links", "chess links", "a2s links")
    ]
    assert tie_of("trust", "ties") == "trust ties"
