"""Every kind of source gives the links of the clean CSV file."""

import json
from datetime import date, datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coevo_spark import CoevoError
from coevo_spark.engine import embedded
from coevo_spark.reading import nodes
from tests.logs import WIDE, activity, read, run, state, write
from tests.reading.marks import on_each_engine
from tests.reading.reader import read_sources

T1, T2 = "2006-01-02 03:04:05", "2006-01-09 10:00:00"
LINKS = [("1", "17", T1), ("2", "17", T2)]
TIMES = [datetime.fromisoformat(time) for time in (T1, T2)]
FRAME = pd.DataFrame({"src": [1, 2], "dst": [17.0, 17.0], "time": TIMES})
BERLIN = FRAME.time.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin")

FRAMES = {
    "plain": FRAME,
    "zone": FRAME.assign(time=BERLIN),
    "categories": FRAME.astype({"src": "category", "dst": "Int64"}),
    "small and unsigned": FRAME.astype({"src": "int8", "dst": "uint64"}),
    "text": FRAME.astype({"src": "string", "time": "string"}),
}


@pytest.mark.parametrize("name", on_each_engine(FRAMES, every=5))
def test_pandas_frames_and_their_parquet_files(name, spark, tmp_path):
    assert read(tmp_path, spark, activity(), FRAMES[name])[0] == LINKS
    FRAMES[name].to_parquet(tmp_path / "log.parquet")
    assert read(tmp_path, spark, activity(tmp_path / "log.parquet"))[0] == LINKS


def test_pandas_objects_and_index(spark, tmp_path):
    mixed = FRAME.assign(src=["1", 2.0], time=[BERLIN[0].to_pydatetime(), TIMES[1]])
    assert read(tmp_path, spark, activity(), mixed)[0] == LINKS
    rare = mixed.astype({"src": "category", "dst": "Sparse[float]"})
    assert read(tmp_path, spark, activity(), rare)[0] == LINKS
    assert read(tmp_path, spark, activity(), FRAME.set_index("time"))[0] == LINKS


@pytest.mark.each_engine
@pytest.mark.spark35
def test_parquet_files_that_disagree_on_types_names_and_order(spark, tmp_path):
    (tmp_path / "log").mkdir()
    table = pa.Table.from_pandas(FRAME)
    pq.write_table(table[:1], tmp_path / "log/a.parquet", use_deprecated_int96_timestamps=True)
    second = pa.table({"Time": [T2], "DST": pa.array([17], pa.int32()), "src": [2.0]})
    pq.write_table(second, tmp_path / "log/b.parquet")
    assert read(tmp_path, spark, activity(tmp_path / "log"))[0] == LINKS


@pytest.mark.each_engine
@pytest.mark.spark35
def test_spark_frames(spark, tmp_path):
    frame = spark.sql(
        f"SELECT * FROM VALUES (1, 17D, TIMESTAMP '{T1}Z'), (2, 17D, TIMESTAMP '{T2}Z') "
        "AS log(SRC, dst, `when.utc`)"
    )
    assert read(tmp_path, None, activity(time="when.utc"), frame)[0] == LINKS


@pytest.mark.each_engine
@pytest.mark.spark35
def test_tables(spark, tmp_path):
    spark.sql(f"SELECT 1 AS src, 17 AS dst, '{T1}' AS time").createOrReplaceTempView("trades")
    assert read(tmp_path, spark, activity(table="trades"))[0] == LINKS[:1]
    with pytest.raises(CoevoError, match="table absent"):
        read(tmp_path, spark, activity(table="absent"))


def test_a_delta_table_gives_its_current_rows(spark, tmp_path):
    for node in (9, 1):
        rows = spark.sql(f"SELECT {node} AS src, 17 AS dst, '{T1}' AS time")
        rows.write.format("delta").mode("overwrite").save(str(tmp_path / "log"))
    assert read(tmp_path, spark, activity(tmp_path / "log"))[0] == LINKS[:1]


@pytest.mark.parametrize("dtype", ["float64", "float32", "object"])
def test_floats_too_large_to_be_exact_are_refused(dtype, spark, tmp_path):
    large = 2.0 ** (24 if dtype == "float32" else 53)
    with pytest.raises(CoevoError, match=r"'dst' has 1 ids.*as text"):
        read(tmp_path, spark, activity(), FRAME.assign(dst=pd.Series([17.0, large], dtype=dtype)))


def test_json_lines(spark, tmp_path):
    records = [
        {"src": 1, "dst": "17", "time": T1},
        {"Time": None, "time": T2, "dst": 17, "src": "2"},
    ]
    text = "\n\n".join(map(json.dumps, records))
    assert read(tmp_path, spark, activity(write(tmp_path, text, "a.jsonl")))[0] == LINKS
    large = json.dumps({"src": 2**70 + 1, "dst": 1, "time": 1136171045.0})
    links, _ = read(tmp_path, spark, activity(write(tmp_path, large, "b.jsonl")))
    assert links == [(str(2**70 + 1), "1", T1)]
    with pytest.raises(CoevoError, match=r"(?s)1 of 3 rows.*'\{\"src\": 3"):
        read(tmp_path, spark, activity(write(tmp_path, text + '\n{"src": 3', "c.jsonl")))


def test_a_json_key_that_no_record_has_is_refused(spark, tmp_path):
    path = write(tmp_path, json.dumps({"src": 1, "dst": 2, "time": T1, "untill": T2}), "a.jsonl")
    with pytest.raises(CoevoError, match="'until' has a value in no record"):
        read(tmp_path, spark, state(path, until="until"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel(spark, tmp_path):
    rows = [["Trades"], [], ["Src", "Dst", "Time"], [1, 17.0, TIMES[0]], [], ["2", 17, T2]]
    path = workbook(tmp_path / "a.xlsx", notes=[["read me"]], log=rows)
    assert read(tmp_path, spark, activity(path))[0] == LINKS
    path = workbook(tmp_path / "b.xlsx", old=rows[:4], new=rows)
    with pytest.raises(CoevoError, match=r"'old', 'new'.*key sheet"):
        read(tmp_path, spark, activity(path))
    assert read(tmp_path, spark, activity(path, sheet="new"))[0] == LINKS


@pytest.mark.parametrize("damaged", [1234567890123450000, date(2006, 3, 2)])
def test_ids_that_excel_has_damaged_are_refused(damaged, spark, tmp_path):
    path = workbook(tmp_path / "a.xlsx", log=[["src", "dst", "time"], [damaged, 2, T1]])
    with pytest.raises(CoevoError, match=r"spreadsheet.*as text"):
        read(tmp_path, spark, activity(path))


def test_folders_and_globs(spark, tmp_path):
    write(tmp_path, f"src,dst,time\n1,17,{T1}\n", "logs [1]/a.csv")
    write(tmp_path, f"time;dst;src\n{T2};17;2\n", "logs [1]/deeper/b.csv")
    for litter in ("_SUCCESS", ".a.csv.crc", "~$a.xlsx", "_temporary/c.csv"):
        write(tmp_path, "no log", f"logs [1]/{litter}")
    write(tmp_path, "", "logs [1]/empty.csv")
    for path, links in (("", LINKS), ("*.csv", LINKS[:1]), ("**/*.csv", LINKS), ("d*", LINKS[1:])):
        assert read(tmp_path, spark, activity(tmp_path / "logs [1]" / path))[0] == links
    with pytest.raises(CoevoError, match=r"no file at .*\*\.tsv"):
        read(tmp_path, spark, activity(tmp_path / "*.tsv"))


def test_a_column_in_the_names_of_folders(spark, tmp_path):
    FRAME.assign(time=["2006-01-02", "2006-01-09"]).to_parquet(
        tmp_path / "log", partition_cols=["time"]
    )
    links, _ = read(tmp_path, spark, activity(tmp_path / "log"))
    assert [link[2] for link in links] == ["2006-01-02 00:00:00", "2006-01-09 00:00:00"]


def test_ids_get_distinct_keys_with_few_gaps(spark, tmp_path):
    frame = pd.DataFrame({"src": range(20_000), "dst": -1, "time": T1})
    found = read_sources(tmp_path, spark, {"log": frame}, log=activity())
    keys = [row.key for row in nodes.all_nodes(found.workspace).collect()]
    assert len(set(keys)) == len(keys) == 20_001
    assert min(keys) >= 0 and max(keys) < 2 * len(keys)


def test_ids_that_outgrow_the_memory_are_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "pool_bytes", lambda: 100)
    with pytest.raises(CoevoError, match="3 ids, which need"):
        read(tmp_path, spark, activity(), FRAME, **WIDE)


def test_too_many_ids_are_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(nodes, "MAX_NODES", 1)
    with pytest.raises(CoevoError, match="ids; the limit is 1"):
        read(tmp_path, spark, activity(), FRAME, **WIDE)


def test_a_result_folder_among_the_logs_is_no_log(spark, tmp_path):
    write(tmp_path, [("a", "b", T1)])
    first, second = (run(tmp_path, spark, {"trade": activity(tmp_path)}) for _ in range(2))
    assert first.info["rows"] == second.info["rows"]
