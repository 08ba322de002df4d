"""Drafts of several relations, files, groups and attributes, and what a run reads by them."""

from collections import Counter
from datetime import timedelta

import pytest

from coevo_spark import Study
from coevo_spark.drafting import sample
from coevo_spark.drafting.names import short_names
from coevo_spark.pipeline.run import open_run
from coevo_spark.reading.stage import read
from tests.drafting.drafts import START, draft, keys, links, study, table, ties
from tests.logs import write

LINKS, DAY = links(), timedelta(days=1)
LOG = table("a,b,t", LINKS)


def kept(path, spark):
    with open_run(path, path.parent / "out", spark) as runner:
        counts = runner.output(read).facts.rows.counts
    return {name: own["kept"] for name, own in counts.items()}


@pytest.mark.each_engine
def test_a_relation_for_each_type_whatever_its_text(tmp_path, spark):
    types = ["trade", "it's", 'a "b"\\', "x' OR '1'='1", "é\n[x]", " chat ", "${y}%"]
    rows = [(*row[:2], types[number % 7]) for number, row in enumerate(LINKS)]
    path = draft(tmp_path, {"log.csv": table("a,b,`event` type", rows)})
    assert kept(path, spark) == Counter(row[2].strip().lower() for row in rows)
    assert path.read_text().count("log.csv") == 1


def test_a_state_among_the_types_and_another_file_beside_them(tmp_path, spark):
    started = ties()
    rows = [(*row, "trade") for row in LINKS] + [(*row, "friend_add") for row in started]
    rows += [(a, b, time + DAY, "friend_remove") for a, b, time in started[:9]]
    rows += [(a, "", time, "login") for a, _, time in started]
    path = draft(tmp_path, {"log.csv": table("", rows), "calls.csv": table("x,y,when", LINKS)})
    friend = Study.from_toml(path).relations["friend"]
    assert (friend.kind, friend.revoke) == ("state", ["friend_remove"])
    assert kept(path, spark) == {"trade": 600, "friend": len(started) + 9, "calls": 600}


def test_signs_are_relations_and_no_one_is_no_node(tmp_path, spark):
    rows = [(a, b if a > 1 else "NA", time, 3 if b % 4 else -2) for a, b, time in ties()]
    path = draft(tmp_path, {"log.csv": table("a,b,t,rating", rows)})
    signs = Counter("positive" if row[3] > 0 else "negative" for row in rows if row[1] != "NA")
    assert kept(path, spark) == signs


def test_a_rare_type_does_not_stop_the_run(tmp_path, spark):
    rows = [(*row, "trade" if number % 200 else "gift") for number, row in enumerate(LINKS)]
    path = draft(tmp_path, {"log.csv": table("a,b,t,type", rows)})
    assert kept(path, spark) == {"trade": 597, "gift": 3}


def test_nor_do_nights(tmp_path, spark):
    rows = [row for row in links(2000, days=2) if 9 <= row[2].hour < 17]
    assert kept(draft(tmp_path, {"log.csv": table("a,b,t", rows)}), spark) == {"log": len(rows)}


def test_a_closing_survey_is_inside_the_window(tmp_path, spark):
    rows = [(a, b, START + days * DAY) for days in (0, 141) for a, b, _ in ties()]
    path = draft(tmp_path, {"calls.csv": LOG, "friends.csv": table("a,b,t", rows)})
    assert kept(path, spark) == {"calls": 600, "friends": len(rows)}


def test_a_sample_is_not_misled_by_a_sorted_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 3000)
    monkeypatch.setattr(sample, "_RARE_ROWS", 50)
    rows = [(*row, "x") for row in links(120_000, people=2000, days=365)]
    rows.append((1, 2, START + 364 * DAY, "last"))
    found = keys(
        tmp_path,
        {
            "log.csv": table("a,b,t,type", [(*row, "." * 30) for row in rows]).replace(
                "type", "type,pad", 1
            )
        },
    )
    assert list(found["relations"]) == ["x", "last"]
    assert found["relations"]["x"]["kind"] == "activity"
    assert found["period"] == "7d"


def test_numbered_files_are_one_relation(tmp_path, spark):
    write(tmp_path, LOG, "week3.csv")
    files = {"week1.csv": table("a,b,t", LINKS[:300]), "week2.csv": table("a,b,t", LINKS[300:])}
    assert kept(draft(tmp_path, files), spark) == {"week": 600}


def test_the_time_in_the_names_of_files(tmp_path, spark):
    files = {
        f"nets/{year}.csv": table("", [row[:2] for row in LINKS[year % 7 :: 7]])
        for year in (2001, 2002, 2003)
    }
    path = draft(tmp_path, files)
    found = Study.from_toml(path)
    assert (found.period, found.relations["nets"].time) == ("1y", "file")
    assert kept(path, spark) == {"nets": sum(text.count("\n") for text in files.values())}


@pytest.mark.parametrize("spelling", ["{0}-{1}", "{0}/{2}"])
def test_seasons_are_years(tmp_path, spark, spelling):
    years = [2007 + number % 8 for number in range(600)]
    seasons = [spelling.format(year, year - 1999, year + 1) for year in years]
    rows = [(*row[:2], season) for row, season in zip(LINKS, seasons, strict=True)]
    path = draft(tmp_path, {"matches.csv": table("a,b,x", rows)})
    assert "from 2007-01-01 to 2014-01-01" in path.read_text()
    assert (Study.from_toml(path).period, kept(path, spark)) == ("1y", {"matches": 600})


@pytest.mark.parametrize(
    ("years", "end"), [((1957, 1958), None), ((1950, 1951, 1961), "1962-01-01")]
)
def test_a_window_of_years_is_set_only_for_empty_ones(tmp_path, years, end):
    rows = [(a, b, years[index % len(years)]) for index, (a, b, _) in enumerate(LINKS)]
    assert str(keys(tmp_path, {"log.csv": table("a,b,year", rows)}).get("end")) == str(end)


def test_folders_give_columns(tmp_path, spark):
    write(tmp_path, table("a,b,t", LINKS[::2]), "log/type=gift/0.csv")
    write(tmp_path, table("a,b,t", LINKS[1::2]), "log/type=trade/0.csv")
    assert kept(draft(tmp_path, {"log": None}), spark) == {"gift": 300, "trade": 300}


def test_names():
    labels = ["sx-mathoverflow-a2q.txt.gz", "sx-mathoverflow-c2a.txt", "out.moreno", "out.csv"]
    assert short_names(labels) == ["a2q", "c2a", "moreno", "links"]
    assert short_names(["fb_friends.csv", "edges_2019.csv"]) == ["fb_friends", "links"]


@pytest.mark.parametrize(
    ("days", "period", "every"),
    [(1, "1h", 3), (30, "1d", 4), (90, "7d", 2), (2790, "7d", 13), (3650, "1mo", 6)],
)
def test_the_period_suits_the_span(tmp_path, days, period, every):
    found = study(tmp_path, {"log.csv": table("a,b,t", links(2000, days=days))})
    assert (found.period, found.tracking.every, found.start) == (period, every, None)
    assert found.predictors and len(found.communities.methods) == 3


def test_a_graph_with_no_times_runs(tmp_path, spark):
    path = draft(tmp_path, {"log.csv": table("a,b", [row[:2] for row in LINKS])})
    assert kept(path, spark) == {"log": 600}


PEOPLE = [(person, person % 4 + 1, START + person * DAY) for person in range(1, 31)]
ROSTERS = {
    "fixed": (table("guild,player", [(g, p) for p, g, _ in PEOPLE]), {"time": False}),
    "spells": (
        table(
            "player,guild,joined,left",
            [(p, g, t, t + 30 * DAY if p % 2 else "") for p, g, t in PEOPLE],
        ),
        {"time": "joined", "until": "left"},
    ),
    "joins and leaves": (
        table(
            "player,guild,t,what",
            [(*row, "join") for row in PEOPLE] + [(1, 2, START + 50 * DAY, "leave")],
        ),
        {"time": "t", "action": "what", "revoke": ["leave"]},
    ),
    "daily lists": (
        table(
            "day,player,guild",
            [
                ((START + day * DAY).date(), p, g + (day > p))
                for day in range(9)
                for p, g, _ in PEOPLE
            ],
        ),
        {"time": "day", "snapshots": True},
    ),
}


@pytest.mark.parametrize("case", ROSTERS)
def test_groups(tmp_path, case):
    content, expected = ROSTERS[case]
    found = study(tmp_path, {"log.csv": LOG, "roster.csv": content})
    expected = expected | {"node": "player", "group": "guild"}
    assert {key: getattr(found.groups["roster"], key) for key in expected} == expected
    assert (list(found.relations), found.attributes) == (["log"], None)


def test_attributes(tmp_path, spark):
    rows = [(p, f"Name {p}", g, p % 3 + 1, 20 + p / 2 if p > 1 else "NA") for p, g, _ in PEOPLE]
    path = draft(tmp_path, {"who.csv": table("id,name,floor,grade,age", rows), "log.csv": LOG})
    columns = Study.from_toml(path).attributes.columns
    assert columns == {"floor": "category", "grade": "category", "age": "number"}
    assert kept(path, spark) == {"log": 600, "attributes": 30}
