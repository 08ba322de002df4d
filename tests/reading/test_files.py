"""Which files a source reads, and which of them each row is from."""

import json

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.engine.choice import choose
from coevo_spark.reading import files
from coevo_spark.reading.shared_sources import SharedSource
from coevo_spark.reading.sources import open_source
from coevo_spark.store.locations import Location
from coevo_spark.study import Source
from tests.logs import activity, day, write
from tests.reading.reader import read_sources


@pytest.mark.each_engine
@pytest.mark.parametrize("count", [3, 40])
def test_each_row_knows_its_file(count, spark, tmp_path):
    folder = tmp_path / "é + [1] 50%"
    write(folder, "file,dst\n0.csv,1\n", "0.csv")
    for index in range(count):
        name = f"part {index}.parquet"
        pd.DataFrame({"file": [name], "dst": [1]}).to_parquet(folder / name)
    wanted, scratch = {"src": "file", "dst": "dst"}, Location.of(tmp_path / "scratch")
    opened = open_source(choose(spark), "log", Source(path=folder), wanted, None, scratch)
    rows = opened.frame.collect()
    assert len(rows) == count + 1
    assert [opened.files[row.file] for row in rows] == [str(folder / row.src) for row in rows]


def found(path):
    return [file.place.name for file in files.find(Location.of(path))]


@pytest.mark.parametrize(
    "path", ["db/t/year=2020", "db/t/*/*.parquet", "db/t/*", "db", "db/**/*.parquet"]
)
def test_a_part_of_a_delta_table_is_refused(path, tmp_path):
    for name in ("_delta_log/0.json", "year=2020/a.parquet"):
        write(tmp_path, "", f"db/t/{name}")
    with pytest.raises(CoevoError, match=r"Delta table .*db/t,.*with where"):
        found(tmp_path / path)


def test_a_link_into_a_delta_table_is_refused(tmp_path):
    for name in ("_delta_log/0.json", "year=2020/a.parquet"):
        write(tmp_path, "", f"t/{name}")
    (tmp_path / "latest").symlink_to(tmp_path / "t/year=2020")
    with pytest.raises(CoevoError, match="Delta table"):
        found(tmp_path / "latest")


def test_files_beside_a_delta_table_are_read(tmp_path):
    for name in ("t/_delta_log/0.json", "t/a.parquet", "t2/b.parquet", "t/notes/c.csv"):
        write(tmp_path, "", name)
    assert found(tmp_path / "t?/*.parquet") == ["b.parquet"]
    assert found(tmp_path / "t/notes") == ["c.csv"]


@pytest.mark.parametrize("log", [".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
def test_other_tables_with_deleted_files_are_refused(log, tmp_path):
    for name in (log, "data/a.parquet"):
        write(tmp_path, "", name)
    with pytest.raises(CoevoError, match=r"(Hudi|Iceberg) table"):
        found(tmp_path)


@pytest.mark.parametrize("path", ["", "day=1/*.parquet"])
def test_only_the_files_that_databricks_has_committed_are_read(path, tmp_path):
    old, live, failed, running, early = (
        f"part-{part}-tid-{write_id}-c000.parquet"
        for part, write_id in ((0, 1), (0, 2), (1, 2), (0, 3), (0, 4))
    )
    folder = tmp_path / "day=1"
    for name in (old, live, failed, running, early, "_started_3"):
        write(folder, "", name)
    write(folder, json.dumps({"added": [old], "removed": []}), "_committed_1")
    write(folder, json.dumps({"added": [live], "removed": [old]}), "_committed_2")
    assert found(tmp_path / path) == [live]
    write(folder, json.dumps({"added": [], "removed": []}), "_committed_vacuum9")
    assert found(tmp_path / path) == [live, early]
    write(folder, '{"added": [', "_committed_3")
    with pytest.raises(CoevoError, match="_committed_3 should list"):
        found(tmp_path / path)


@pytest.mark.each_engine
def test_rows_that_no_relation_of_a_shared_file_uses_are_counted(spark, tmp_path):
    rows = [("trade", 1), ("trade", 9), ("chat", 9), ("spam", 1), ("", 1)]
    text = "".join(f"a,b,{day(0)},{kind},{size}\n" for kind, size in rows)
    path = write(tmp_path, "src,dst,time,kind,size\n" + text)
    relations = {
        "trade": activity(path, where="kind = 'trade'"),
        "own": activity(write(tmp_path, [("a", "b", day(0))]), where="src = 'a'"),
        "large": activity(path, where="size > 5 AND dst = 'b' -- bytes"),
    }
    shared = read_sources(tmp_path, spark, **relations).logs.shared_sources
    assert shared == [SharedSource(["trade", "large"], 5, 2)]
    shared = read_sources(tmp_path, spark, **relations, every=activity(path)).logs.shared_sources
    assert shared == [SharedSource(["trade", "large", "every"], 5, 0)]
