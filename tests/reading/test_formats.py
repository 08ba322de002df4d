"""JSON, Stata, Feather, SQLite, rare kinds of Parquet, and formats that are not read."""

import gzip
import json
import random
import sqlite3
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coevo_spark import CoevoError, Study
from coevo_spark.engine.choice import choose
from coevo_spark.reading.decoding import column_names, decoded
from coevo_spark.reading.files import find
from coevo_spark.reading.formats import json_records
from coevo_spark.reading.stamps import input_stamps
from coevo_spark.store.locations import Location
from coevo_spark.study import Source
from tests.logs import WIDE, activity, read, run, state, write

T1, T2 = "2006-01-02 03:04:05", "2006-01-09 10:00:00"
LINKS = [("1", "17", T1), ("2", "17", T2)]
FRAME = pd.DataFrame({"src": [1, 2], "dst": ["17", "17"], "time": pd.to_datetime([T1, T2])})
ENDS = {"src": "src", "dst": "dst"}


def file_of(path):
    return find(Location.of(path))[0]


def cells(path, wanted=ENDS, **keys):
    tables = decoded(file_of(path), wanted, Source(path=path, **keys))
    return [tuple(row.values()) for table in tables for row in table.to_pylist()]


MESSAGES = [
    {"at": T1, "author": {"id": 1}, "mentions": [{"id": 17, "bot": False}, {"id": 5, "bot": True}]},
    {"at": T1, "author": {"id": 3}, "mentions": []},
    {"at": T2, "author": {"id": "2"}, "mentions": [{"id": "17", "bot": False}], "tags": [{"a": 1}]},
]
NESTED = {"src": "author.id", "dst": "mentions.id"}
SAVED = {
    "lines.jsonl": "\n".join(map(json.dumps, MESSAGES)),
    "lines.json": "\n".join(map(json.dumps, MESSAGES)),
    "array.json": json.dumps(MESSAGES, indent=1),
    "array.jsonl": json.dumps(MESSAGES),
    "export.json": json.dumps({"users": [{"id": n} for n in range(9)], "messages": MESSAGES}),
    "export_in_lines.json": '{"messages": [\n' + ",\n".join(map(json.dumps, MESSAGES)) + "\n]}",
}


@pytest.mark.parametrize("name", SAVED)
def test_nested_json_however_it_is_saved(name, tmp_path):
    path = write(tmp_path, gzip.compress(SAVED[name].encode("utf-16")), f"{name}.gz")
    assert cells(path, NESTED) == [("1", "17", None), ("1", "5", None), ("2", "17", None)]


def test_nested_json_in_a_run(tmp_path, spark):
    write(tmp_path, SAVED["export.json"], "chat/monday.json")
    write(tmp_path, json.dumps({"users": [{"id": 1}], "messages": []}), "chat/sunday.json")
    write(tmp_path, json.dumps(MESSAGES[1]), "chat/tuesday.jsonl")
    relation = activity(tmp_path / "chat", time="at", where="NOT mentions.bot", **NESTED)
    assert read(tmp_path, spark, relation)[0] == LINKS


def test_lists_of_senders_and_keys_with_dots(tmp_path):
    post = {"user.id": 1, "likes": [{"by": {"id": 2}, "at": 8}, {"by": {"id": 3}, "at": 9}]}
    path = write(tmp_path, json.dumps([post]), "posts.json")
    wanted = {"src": "likes.by.id", "dst": "User.ID", "time": "likes.at"}
    assert cells(path, wanted) == [("2", "1", "8", None), ("3", "1", "9", None)]
    assert column_names(file_of(path), Source()) == ["user.id", "likes.by.id", "likes.at"]


@pytest.mark.parametrize(
    ("text", "wanted", "message"),
    [
        (SAVED["export.json"], NESTED | {"src": "author"}, "Name a field inside it .'author.id'"),
        (SAVED["lines.json"], NESTED | {"dst": "mentions.ip"}, "did you mean 'mentions.id'"),
        (SAVED["array.json"], NESTED | {"where_0": "tags.a"}, "'tags' is a list that holds none"),
        (json.dumps({"a": MESSAGES, "b": MESSAGES}), NESTED, "all fit.*like 'a.author.id'"),
        (SAVED["array.json"][:-9], NESTED, "not valid JSON"),
    ],
    ids=range(5),
)
def test_unclear_json_is_refused(text, wanted, message, tmp_path):
    with pytest.raises(CoevoError, match=message):
        cells(write(tmp_path, text, "log.json"), wanted)


ODD_VALUES = [str(2**63), str(2**70 + 1), '"007"', "1.10", "1e3", "null", "true", "[4, 5]", "NaN"]
ODD_LINES = ["null", "[1]", "{", "", '{"src": 1, "dst": 2} {"src": 3, "dst": 4}', '{"dst": 2}']


def test_arrow_and_python_read_json_lines_alike(tmp_path, monkeypatch):
    rng = random.Random(0)
    lines = [
        f'{{"src": {rng.randrange(2**63)}, "dst": {rng.randrange(9)}, "x": [{{}}]}}'
        for _ in range(3000)
    ]
    odd = [*ODD_LINES, *(f'{{"src": 1, "dst": {value}}}' for value in ODD_VALUES)]
    for number, line in enumerate(odd, 1):
        lines[number * 150] = line
    path = write(tmp_path, "\n".join(lines), "log.jsonl")
    monkeypatch.setattr(json_records, "_BLOCK_BYTES", 2000)
    monkeypatch.setattr(json_records, "_SAMPLE", 3)
    by_arrow, tables = json_records._by_arrow, []
    monkeypatch.setattr(
        json_records, "_by_arrow", lambda *given: tables.append(by_arrow(*given)) or tables[-1]
    )
    found = cells(path)
    assert sum(len(table) for table in tables if table is not None) > 2000
    assert {"1.10", str(2**70 + 1), "007"} <= {row[1] for row in found}
    monkeypatch.setattr(json_records, "_by_arrow", lambda *_: None)
    assert found == cells(path)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_json_lines_are_checked_for_utf8_whatever_their_ends(end, tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "_SAMPLE", 1)
    line = '{"src": "é", "dst": "b"}'.encode() + end
    assert cells(write(tmp_path, b"\xef\xbb\xbf" + 2 * line, "a.jsonl")) == [("é", "b", None)] * 2
    with pytest.raises(UnicodeError):  # far past the head of the file
        cells(write(tmp_path, 100_000 * line + line.replace(b"b", b"\xff"), "b.jsonl"))


def test_stata(tmp_path, spark):
    frame = FRAME.assign(src=[1.0, 2.0], dst=pd.Categorical(["17", "17"]), day=FRAME.time)
    frame.to_stata(path := tmp_path / "log.dta", convert_dates={"time": "tc", "day": "td"})
    assert read(tmp_path, spark, activity(path))[0] == LINKS
    assert (
        read(tmp_path, spark, activity(path, time="day"))[1]["times"]["log"]["form"] == "ISO dates"
    )


def test_stata_ids_that_share_a_label_are_refused(tmp_path):
    FRAME.to_stata(path := tmp_path / "log.dta", value_labels={"src": {1: "Kim", 2: "Kim"}})
    with pytest.raises(CoevoError, match="add nolabel"):
        cells(path)


def test_the_header_of_a_workbook_with_an_index(tmp_path):
    FRAME.to_excel(path := tmp_path / "log.xlsx")
    assert column_names(file_of(path), Source()) == ["", "src", "dst", "time"]


def test_feather(tmp_path, spark):
    FRAME.astype({"dst": "category"}).to_feather(path := tmp_path / "log.feather", chunksize=1)
    assert read(tmp_path, spark, activity(path))[0] == LINKS


def test_sqlite(tmp_path, spark):
    path, table = tmp_path / "a ?#%20.db", 'x"; DROP TABLE other; --'
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            '''PRAGMA journal_mode = WAL; CREATE TABLE other (id);
            CREATE TABLE "x""; DROP TABLE other; --" ("from ""a""", dst, time)'''
        )
        insert = 'INSERT INTO "x""; DROP TABLE other; --" VALUES (?, ?, ?)'
        relation = activity(path, table=table, src='from "a"')
        stamps = []
        for row in ((1, "17", T1), (2.0, 17, T2)):
            database.execute(insert, row)
            database.commit()
            stamps.append(input_stamps(choose(spark), Study(relations={"log": relation}), {}))
        assert stamps[0] != stamps[1]
        assert read(tmp_path, spark, relation)[0] == LINKS
    with pytest.raises(CoevoError, match="set table to one of its tables: 'other', 'x"):
        cells(path)


@pytest.mark.each_engine
@pytest.mark.spark35
@pytest.mark.parametrize(
    "options",
    [{"compression": "brotli"}, {"use_byte_stream_split": ["weight"], "use_dictionary": False}],
)
def test_parquet_that_apache_spark_cannot_read_itself(options, tmp_path, spark):
    table = pa.table({"src": [1], "dst": [17], "time": [T1], "weight": [0.5]})
    pq.write_table(table, path := tmp_path / "log.parquet", **options)
    assert read(tmp_path, spark, activity(path, weight="weight"))[0] == [(*LINKS[0], 0.5)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.RDS", b"\x1f\x8b\0", "an R object.*write.csv"),
        ("log.sav", b"$FL2", "SPSS"),
        ("log.graphml", b"<graphml>", "GraphML.*read_graphml"),
        ("log.net", b"% a note\r\n*Vertices 2\r\n", "Pajek"),
        ("log.dta", b"src,dst\n1,2\n", "cannot be read as a Stata file"),
        ("log.dta", b"<stata_dta><header><release>118</release>", "as a Stata file"),
        ("log.db", b"src,dst\n1,2\n", "not a database"),
        ("log.arrow", b"src,dst\n1,2\n", "log.arrow cannot be read"),
    ],
)
def test_other_formats_are_named(name, content, message, tmp_path, spark):
    with pytest.raises(CoevoError, match=message):
        read(tmp_path, spark, activity(write(tmp_path, content, name)))


def test_stata_labels_at_one_end_only_are_refused(tmp_path):
    frame = FRAME.assign(src=[1, 2], dst=[2, 1])
    frame.to_stata(path := tmp_path / "log.dta", value_labels={"src": {1: "ann", 2: "bo"}})
    with pytest.raises(CoevoError, match="give both the same labels"):
        cells(path)


@pytest.mark.parametrize(
    ("unit", "first"), [("ty", "2005"), ("tm", "2005-01"), ("td", "2005-01-01")]
)
def test_stata_years_and_months_are_no_days(unit, first, tmp_path):
    frame = FRAME.assign(time=pd.to_datetime(["2005-01-01", "2007-01-01"]))
    frame.to_stata(path := tmp_path / "log.dta", convert_dates={"time": unit})
    [table] = decoded(file_of(path), {"time": "time"}, Source())
    assert str(table["time"][0].as_py()) == first


def test_json_keeps_the_text_that_a_filter_compares(tmp_path):
    lines = '{"src": 1, "v": 1.10}\n{"src": 2, "v": 1.0}\n'
    [table] = decoded(file_of(write(tmp_path, lines, "a.jsonl")), {"where0": "v"}, Source())
    assert table["where0"].to_pylist() == ["1.10", "1.0"]
    path = write(tmp_path, '[{"v": ["café"]}]', "b.json")
    assert (
        next(decoded(file_of(path), {"where0": "v"}, Source()))["where0"][0].as_py() == '["café"]'
    )


def test_an_empty_list_hides_no_missing_column(tmp_path):
    path = write(tmp_path, '{"pins": [], "posts": [{"src": 1, "to": 2, "time": 3}]}', "a.json")
    with pytest.raises(CoevoError, match="'dst'"):
        cells(path)


def test_each_relation_finds_its_own_sheet(tmp_path, spark):
    with pd.ExcelWriter(path := tmp_path / "logs.xlsx") as book:
        FRAME.to_excel(book, sheet_name="trades", index=False)
        FRAME[:1].rename(columns={"time": "since"}).to_excel(book, sheet_name="trust", index=False)
    relations = {"trade": activity(path), "trust": state(path, time="since")}
    result = run(tmp_path, spark, relations, **WIDE)
    assert [counts["read"] for counts in result.info["rows"].values()] == [2, 1]
