"""What a draft says of one log."""

import json
import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coevo_spark import CoevoError, Study
from coevo_spark.cli.init import write_draft
from tests.drafting.drafts import START, draft, links, relation, study, table, ties
from tests.logs import write

LINKS, TIES = links(), ties()
DAY, T = timedelta(days=1), "2006-01-02 03:04:05"
draw = random.Random(1)


def seconds(time):
    return int((time - START).total_seconds())


def bell():
    return round(draw.gauss(100, 12))


def numbered(rows):
    return [(number, *row) for number, row in enumerate(rows, 1)]


YEARLY = [(a, b, 1950 + (time - START).days // 7) for a, b, time in LINKS]
ENDED = [(a, b, time + 9 * DAY) for a, b, time in TIES[::3]]
ONE_WAY = [row for row in LINKS if row[0] < row[1]]
ALL_PAIRS = [(a, b) for a in range(1, 13) for b in range(1, 13) if a != b]
NEAR = [*sorted({row[:2] for row in ONE_WAY}), (2, 1), (29, 28)]
STARS = [(a, b) for a in range(1, 25) for b in (a + 15, a + 22)]
STAR_LINKS = [(a, b, START + n * DAY) for n, (a, b) in enumerate(STARS + STARS[:2])]
READINGS = {
    "a serial number is no end": (
        table("casenum,code1,code2,year", numbered(YEARLY)),
        {"src": "code1", "dst": "code2", "time": "year", "kind": "activity"},
    ),
    "nor is it without a header": (
        table("", numbered(LINKS)),
        {"src": "column2", "dst": "column3", "time": "column4"},
    ),
    "nor is a number for each pair": (
        table("i,j,t,edge", [(a, b, t, STARS.index((a, b)) + 1) for a, b, t in STAR_LINKS]),
        {"src": "i", "dst": "j"},
    ),
    "ids keep namesakes apart": (
        table(
            "day,name,pick,name_id,pick_id",
            [((t - START).days, f"N{a}", f"N{b}", f"P{a}", f"P{b}") for a, b, t in LINKS],
        ),
        {"src": "name_id", "dst": "pick_id"},
    ),
    "names that say nothing": (
        table(
            "p,q,r,s",
            [(f"how are you {n} my dear old friend", t, a, b) for n, a, b, t in numbered(LINKS)],
        ),
        {"src": "r", "dst": "s", "time": "q"},
    ),
    "a name that misleads": (
        table("source,user,peer,at", [(draw.choice(["web", "app"]), *row) for row in LINKS]),
        {"src": "user", "dst": "peer"},
    ),
    "the receiver comes first": (table("to,from,at", LINKS), {"src": "from", "dst": "to"}),
    "elapsed seconds come first": (
        table("", [(seconds(time), a, b) for a, b, time in LINKS], " "),
        {"src": "column2", "dst": "column3", "time": "column1", "time_format": "elapsed_s"},
    ),
    "steps": (
        table("i,j,week", [(a, b, (time - START).days // 7) for a, b, time in LINKS]),
        {"src": "i", "dst": "j", "time": "week", "time_format": "elapsed_w"},
    ),
    "a date and a clock": (
        table("a,b,date,time", [(a, b, f"{t:%Y%m%d}", f"{t:%H%M%S}") for a, b, t in LINKS]),
        {"time": ["date", "time"]},
    ),
    "dates in three columns": (
        table(
            "a,b,start_day,start_month,start_year,end_day,end_month,end_year",
            [
                (a, b, t.day, t.month, t.year, *((9, 9, 2021) if a % 2 else "   "))
                for a, b, t in TIES
            ],
        ),
        {
            "time": ["start_year", "start_month", "start_day"],
            "until": ["end_year", "end_month", "end_day"],
        },
    ),
    "the day of signing up is not the link's": (
        table("since,a,b,sent", [(START - a * DAY, a, b, time) for a, b, time in LINKS]),
        {"time": "sent", "until": None},
    ),
    "pairs that never repeat": (table("a,b,t", TIES), {"kind": "state", "directed": True}),
    "a later time ends ties": (
        table("", [(a, b, time, time + 20 * DAY if a % 2 else "NA") for a, b, time in TIES]),
        {"kind": "state", "time": "column3", "until": "column4"},
    ),
    "calls end too": (
        table("a,b,start,end", [(a, b, time, time + DAY / 500) for a, b, time in LINKS]),
        {"kind": "activity", "time": "start"},
    ),
    "ties of one year": (
        table("a,b,begin,end", [(a, b, 1990 + a, 1990 + a + b % 3) for a, b, _ in TIES]),
        {"until": "end", "until_inclusive": True},
    ),
    "two values alternate": (
        table("a,b,t,x", [(*row, "ja") for row in TIES] + [(*row, "nein") for row in ENDED]),
        {"kind": "state", "action": "x", "grant": ["ja"], "revoke": ["nein"]},
    ),
    "two values do not alternate": (
        table("a,b,t,x", [(*row, draw.randrange(2)) for row in LINKS]),
        {"kind": "activity", "action": None},
    ),
    "counts": (
        table("a,b,t,n_messages", [(*row, draw.randrange(1, 9)) for row in LINKS]),
        {"weight": "n_messages"},
    ),
    "nor is what others did with a row": (
        table("a,b,t,retweet_count", [(*row, draw.randrange(4)) for row in LINKS]),
        {"weight": None},
    ),
    "amounts that share more values than the ids": (
        table(
            "a,b,year,x1,x2",
            [(a, b, year, a * 977 + year, b * 977 + year) for a, b, year in YEARLY],
        ),
        {"src": "a", "dst": "b"},
    ),
    "scores that share more values than the teams": (
        table("a,b,t,p,q", [(*row, bell(), bell()) for row in LINKS * 3]),
        {"src": "a", "dst": "b"},
    ),
    "a price is no count": (
        table("a,b,t,price", [(*row, draw.randrange(1, 90)) for row in LINKS]),
        {"src": "a", "dst": "b", "weight": None},
    ),
    "never both ways": (table("a,b,t", ONE_WAY), {"directed": False, "repeats": None}),
    "the smaller id first": (
        table("src,dst", [(a // 9, a + 1) for a in range(40)]),
        {"directed": False},
    ),
    "the larger id first, with counts": (
        table("source,target,value", [(b, a, max(1, a % 6 - 2)) for a, b, _ in ONE_WAY]),
        {"directed": False},
    ),
    "beside wins, ties are draws": (
        table("a,b,t,wins,ties", [(*row, draw.randrange(3), draw.randrange(3)) for row in LINKS]),
        {"where": None},
    ),
    "but the names give roles": (table("winner,loser,t", ONE_WAY), {"directed": True}),
    "the sides of a match": (
        table("white_id,black_id,t", TIES),
        {"kind": "activity", "directed": False},
    ),
    "sides with a score each": (
        table(
            "x1,x2,t,goals1,goals2",
            [(*row, draw.randrange(4), n % 3) for n, *row in numbered(LINKS)],
        ),
        {"src": "x1", "directed": False},
    ),
    "but one score is a rating": (
        table("x1,x2,t,score", [(*row, draw.randrange(4)) for row in LINKS]),
        {"src": "x1", "directed": True},
    ),
    "return matches": (
        table("home,away,year,goals", [(a, b, 2001, a * b % 3) for a, b in ALL_PAIRS]),
        {"directed": False, "repeats": "keep"},
    ),
    "ids and names of a knockout round": (
        table(
            "winner_id,winner_name,loser_id,loser_name,t",
            [(n // 2, f"P{n // 2}", n, f"P{n}", START + n * DAY) for n in range(2, 64)],
        ),
        {"src": "winner_id", "kind": "activity", "directed": True},
    ),
    "always both ways": (
        table("a,b,t", LINKS + [(b, a, time) for a, b, time in LINKS]),
        {"directed": False, "repeats": "drop"},
    ),
    "both ways, but with flows of their own": (
        table("origin,to,year,migrants", [(a, b, 2001, a * 97 + b * b) for a, b in ALL_PAIRS]),
        {"directed": True, "repeats": None},
    ),
    "both ways, with numbers that swap": (
        table("a,b,km,x,y", [(a, b, a * b + 0.5, a / b, b / a) for a, b in ALL_PAIRS]),
        {"directed": False},
    ),
    "the first name in the alphabet first": (
        table("source,target", [(f"n{a:02}", f"n{b:02}") for a, b, _ in ONE_WAY]),
        {"directed": False},
    ),
    "stops are no time": (
        table("from,to,stops", [(a, b, int(a == 3)) for a, b, _ in LINKS]),
        {"time": False},
    ),
    "nor is who was asked": (
        table("student,a,b", [(n // 9, a, b) for n, a, b, _ in numbered(LINKS)]),
        {"src": "a", "time": False},
    ),
    "a sensor's lists": (
        table("", [(1353303380 + 20 * n, a, b) for n in range(9) for a, b in NEAR[n:]]),
        {"kind": "activity", "directed": False},
    ),
    "stated": (table("a,b,t,Type", [(*row, "Undirected") for row in LINKS]), {"directed": False}),
    "lists": (
        table("from,to,t", [(f"u{a}", f"u{b}; u{b + 1}", time) for a, b, time in LINKS]),
        {"split": ";"},
    ),
    "names with commas": (
        table("from,to,t", [(f"Doe{a}, J", f"Doe{b}, J", time) for a, b, time in LINKS]),
        {"split": None},
    ),
    "no header and no time": ("ann,bob\nbob,cy\n", {"kind": "state", "time": False}),
    "konect": ("% sym unweighted\n1 2\n1 3\n", {"directed": False}),
    "konect with times": ("% 1 2 2\n1 2  1\t1136171045\n", {"dst": "column2", "time": "column4"}),
    "r": (f'"from" "to" "at"\n"1" "a" "b" {T}\n', {"src": "from", "time": "at"}),
    "rails": (
        f"trade_id,a,b,updated_at,created_at\n1,2,3,{T},{T}\n",
        {"src": "a", "dst": "b", "time": "created_at"},
    ),
}


@pytest.mark.parametrize("case", READINGS)
def test_readings(tmp_path, case):
    content, expected = READINGS[case]
    found = relation(tmp_path, content)
    assert {key: getattr(found, key) for key in expected} == expected


WAVES = [(a, b, wave) for wave in (1, 2, 3) for a, b, _ in TIES if (a + b + wave) % 5]
QUESTIONS = {
    "relations.log.src: No two columns share": table(
        "a,b,t", [(f"p{a}", f"q{b}", t) for a, b, t in LINKS]
    ),
    "relations.log.src: 'userId' and 'movieId' seem": table("userId,movieId,t", LINKS),
    "relations.log.src: .* share about as many": table(
        "p,q,r,t", [(a, b, draw.randrange(1, 31), t) for a, b, t in LINKS]
    ),
    "relations.log.time_format: .* the day or the month": table(
        "a,b,t", [(a, b, f"{1 + t.day % 12}/{t.month}/2020") for a, b, t in LINKS]
    ),
    "relations.log.src: A move would run from 'old_owner'": table("owner,old_owner,t", LINKS),
    "relations.log.kind: Do its links last .": table(
        "", [(a, b, max(1, a * b % 9 - 4), time) for a, b, time in TIES]
    ),
    "relations.log.time: Does 'x'": table("a,b,x", [(a, b, seconds(t)) for a, b, t in LINKS]),
    "relations.log.until_inclusive": table(
        "a,b,begin,end", [(a, b, 1990, 1991 + b) for a, b, _ in TIES]
    ),
    "relations.log.kind: Does each time list": table(
        "a,b,year", [(a, b, 2000 + wave) for a, b, wave in WAVES]
    ),
    "relations.log.where: Nearly every": table(
        "a,b,war", [(a, b, int(a * b % 7 == 1)) for a in range(12) for b in range(a)]
    ),
    "relations.log.where: 'state' is 'declined'": table(
        "a,b,t,state", [(*row, draw.choice(["ok", "declined"])) for row in TIES]
    ),
    "relations.log.where: 'tie' holds numbers": table(
        "a,b,t,tie", [(*row, draw.randrange(3)) for row in LINKS]
    ),
    "relations.log.time: 'year' holds bare years, and 'date'": table(
        "a,b,year,date", [(a, b, t.year, f"{t:%B %d}") for a, b, t in LINKS]
    ),
    "relations.log.time: Does 'weight'": table(
        "a,b,weight", [(a, b, 1.3e9 + seconds(t) + 0.5) for a, b, t in LINKS]
    ),
    "relations.log.directed: 'way' .* which way each row runs": table(
        "user,peer,t,way", [(*row, draw.choice(["Incoming", "Outgoing"])) for row in LINKS]
    ),
    "relations.log.kind: Do its links": table(
        "giver,taker,t", [(n, n // 2, START + n * DAY) for n in range(2, 64)]
    ),
    "relations.log.src: .* side by side": table(
        "id,n1,n2,n3", [(a, *draw.choices(range(40), k=3)) for a in range(40)]
    ),
    "relations.log.kind: Do its links last": table(
        "a,b,q", [(a, b, f"2001Q{t.month}") for a, b, t in LINKS]
    ),
    "relations.log.directed: Does a link run one way": table(
        "source,target,t", [(b, a, time) for a, b, time in ONE_WAY]
    ),
    "relations.log.src: .* perhaps by accident": table("", [(a, a % 12) for a in range(400)] * 2),
    "relations.log.directed: Does a link run": table("", [(n, n // 2) for n in range(2, 64)]),
    "relations.wear.where: .* never holds anyone who sends": table(
        "a,b,t,type",
        [(*row, "gift") for row in LINKS] + [(a, f"hat{b % 5}", t, "wear") for a, b, t in TIES],
    ),
    "start: 99% of the links": table("a,b,t", [(1, 2, "1979-12-31 16:00:00"), *LINKS]),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_draft_with_a_question_names_it_and_does_not_run(tmp_path, question):
    path = draft(tmp_path, {"log.csv": QUESTIONS[question]})
    with pytest.raises(CoevoError, match=question):
        Study.from_toml(path)


def test_names_break_ties_but_do_not_overrule_the_values(tmp_path):
    files = {
        "friends.csv": table("a,b,t", LINKS),
        "messages.csv": table("a,b,t", TIES),
        "advice.csv": table("a,b,date", [(a, b, START + 40 * wave * DAY) for a, b, wave in WAVES]),
    }
    found = study(tmp_path, files).relations
    assert [each.kind for each in found.values()] == ["activity", "activity", "state"]
    assert found["advice"].snapshots


def test_counts_that_a_state_cannot_use_are_named(tmp_path):
    path = write(tmp_path, table("a,b,weight", [(a, b, a + b) for a, b, _ in TIES]), "log.csv")
    assert "counts in 'weight' are not used" in write_draft([str(path)], tmp_path / "study.toml")
    assert "counts in 'weight' are not used" in (tmp_path / "study.toml").read_text()


def test_a_matrix_is_refused(tmp_path):
    rows = [[draw.randrange(3) for _ in range(12)] for _ in range(12)]
    with pytest.raises(CoevoError, match="seems to be a matrix"):
        draft(tmp_path, {"log.csv": table("", rows)})


def test_encoding(tmp_path):
    content = table("von,für,t", LINKS).encode("cp1252")
    with pytest.raises(CoevoError, match="--encoding cp1252"):
        draft(tmp_path, {"log.csv": content})
    with pytest.raises(CoevoError, match="--encoding: 'klingon' is no encoding"):
        draft(tmp_path, {"log.csv": content}, encoding="klingon")
    found = study(tmp_path, {"log.csv": content}, encoding="cp1252").relations["log"]
    assert (found.dst, found.encoding) == ("für", "cp1252")


def test_nested_json(tmp_path):
    messages = [
        {
            "id": n,
            "at": str(time),
            "author": {"id": f"u{a}"},
            "tags": [{"id": "x"}],
            "mentions": [{"id": f"u{b}"}],
        }
        for n, a, b, time in numbered(LINKS)
    ]
    found = relation(tmp_path, json.dumps({"messages": messages}), "log.json")
    assert (found.src, found.dst, found.time) == ("author.id", "mentions.id", "at")


def test_each_table_of_a_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "game.db")) as database:
        frame = pd.DataFrame(LINKS, columns=["a", "b", "at"])
        frame.to_sql("trades", database)
        frame[:99].to_sql("gifts", database)
        pd.DataFrame({"key": ["version", "owner"], "text": ["x", "y"]}).to_sql(
            "settings", database, index=False
        )
        pd.DataFrame({"a": [], "b": []}).to_sql("empty", database)
    found = study(tmp_path, {"game.db": None}).relations
    assert {name: each.table for name, each in found.items()} == {
        "gifts": "gifts",
        "trades": "trades",
    }


@pytest.mark.parametrize("suffix", ["dta", "feather", "xlsx"])
def test_typed_files(tmp_path, suffix):
    frame, path = pd.DataFrame(LINKS, columns=["a", "b", "at"]), tmp_path / f"log.{suffix}"
    to_excel = partial(frame.to_excel, index=False)
    {"dta": frame.to_stata, "feather": frame.to_feather, "xlsx": to_excel}[suffix](path)
    found = relation(tmp_path, None, path.name)
    assert (found.src, found.dst, found.time, found.kind) == ("a", "b", "at", "activity")


def test_typed_lists_are_receivers(tmp_path):
    a, b, time = zip(*LINKS, strict=True)
    columns = {"tags": [["x"]] * len(a), "by": a, "seen": [[n, n + 1] for n in b], "at": time}
    pq.write_table(pa.table(columns), tmp_path / "log.parquet")
    found = relation(tmp_path, None, "log.parquet")
    assert (found.src, found.dst, found.time) == ("by", "seen", "at")
