"""What a run may and may not do to its folder."""

import json
import os
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

import coevo_spark as coevo
from coevo_spark import CoevoError
from coevo_spark.analyses.events import stage as events
from coevo_spark.communities.detect import detect
from coevo_spark.pipeline.run import finish, open_run
from coevo_spark.pipeline.stages import STAGES
from coevo_spark.report.page import redraw
from coevo_spark.store.locations import Location
from coevo_spark.store.parquet import data_files
from tests.logs import activity, cliques, state, write
from tests.tables import assert_same_results, rows

ALL_STAGES = {stage.name for stage in STAGES}


@pytest.fixture
def study(tmp_path):
    relations = {
        "trust": state(write(tmp_path, cliques(4), "trust.csv")),
        "trade": activity(write(tmp_path, cliques(3, size=4, weeks=9), "trade.csv")),
    }
    return lambda **keys: coevo.Study(relations=relations, **keys)


def go(study, out, **options):
    return coevo.run(study, out, report=False, **options)


def contents(folder):
    return {
        str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()
    }


@pytest.mark.each_engine
def test_a_finished_folder(study, spark, tmp_path):
    out = tmp_path / "a [b] {c} *%20#é"
    result = go(study(), out, spark=spark)
    assert sorted(os.listdir(out)) == [".coevo-files", "run.json", "summary", "tables"]
    assert sorted(json.loads((out / ".coevo-files").read_text())) == sorted(
        contents(out).keys() - {".coevo-files"}
    )
    assert result.internal_links.count() == len(pd.read_parquet(out / "tables/internal_links")) > 0
    for file in (out / "tables/internal_links").glob("period=*/*"):
        keys = pq.ParquetFile(file).read(["basis", "method", "community"]).to_pylist()
        for of_set in {(it["basis"], it["method"]) for it in keys}:
            numbers = [it["community"] for it in keys if (it["basis"], it["method"]) == of_set]
            assert numbers == sorted(numbers)
    network = pd.read_csv(out / "summary/network.csv")
    assert list(network.links) == [row["links"] for row in rows(result, "network")]


def test_overwrite_replaces_only_what_a_run_wrote(study, tmp_path):
    out = tmp_path / "out"
    go(study(), out)
    mine = [
        write(out, "mine", name) for name in ("notes.txt", "summary/mine.csv", "tables/sets/.a")
    ]
    with pytest.raises(CoevoError, match=r"holds a finished run.*--overwrite"):
        go(study(), out)
    result = go(study(period="14d"), out, overwrite=True)
    assert_same_results(result, go(study(period="14d"), tmp_path / "fresh"))
    assert [it.read_text() for it in mine] == ["mine"] * 3


@pytest.mark.parametrize(
    "name", ["run.json", "summary", "summary/sets.csv", "tables/series/mine.parquet"]
)
def test_a_foreign_file_in_the_way_is_kept(name, study, tmp_path):
    write(tmp_path, "{}", f"out/{name}")
    with pytest.raises(CoevoError, match="in the way"):
        go(study(), tmp_path / "out", overwrite=True)
    assert contents(tmp_path / "out") == {name: b"{}"}


def test_a_failed_overwrite_leaves_the_old_result_and_can_be_resumed(study, tmp_path, monkeypatch):
    out = tmp_path / "out"
    go(study(), out)
    before = contents(out)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(events, "find_events", lambda *_: 1 / 0)
        go(study(period="14d"), out, overwrite=True)
    assert before.items() <= contents(out).items()
    result = go(study(period="14d"), out, resume=True)
    assert {"read", "detect", "measure"} <= set(result.info["reused"])
    assert_same_results(result, go(study(period="14d"), tmp_path / "fresh"))


def test_resume_notices_changed_input_and_lost_tables(study, tmp_path):
    out = tmp_path / "out"
    go(study(), out)
    log = tmp_path / "trust.csv"
    log.write_text(log.read_text().replace("c3n", "c9n"))
    assert go(study(), out, resume=True).info["reused"] == []
    next((out / "tables/events").iterdir()).unlink()
    assert_same_results(go(study(), out, resume=True), go(study(), tmp_path / "fresh"))


def test_resume_reads_frames_again_but_keeps_what_follows_from_equal_rows(study, tmp_path):
    frame = pd.read_csv(tmp_path / "trust.csv")
    go(study(), tmp_path / "out", frames={"trust": frame})
    same = go(study(), tmp_path / "out", frames={"trust": frame[::-1]}, resume=True)
    assert set(same.info["reused"]) == ALL_STAGES - {"read"}
    assert (
        go(study(), tmp_path / "out", frames={"trust": frame[3:]}, resume=True).info["reused"] == []
    )


def test_a_second_run_on_the_folder_is_refused_and_load_refuses_the_first(study, tmp_path):
    with open_run(study(), tmp_path / "out", report=False) as first:
        first.run([detect])
        with pytest.raises(CoevoError, match="Another run"):
            go(study(), tmp_path / "out", overwrite=True)
        with pytest.raises(CoevoError, match="unfinished"):
            coevo.load(tmp_path / "out")
        assert finish(first, report=False).info["rows"]["trust"]["kept"] == 48


def test_without_locks_the_later_run_wins(study, tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.flock", lambda *_: None)
    with (
        pytest.raises(CoevoError, match="taken over"),
        open_run(study(), tmp_path / "out", report=False) as first,
    ):
        first.run(STAGES)
        go(study(period="14d"), tmp_path / "out")
        finish(first, report=False)
    assert_same_results(coevo.load(tmp_path / "out"), go(study(period="14d"), tmp_path / "fresh"))


def test_a_later_format_is_refused(study, tmp_path):
    info = go(study(), tmp_path / "out").info
    (tmp_path / "out/run.json").write_text(json.dumps(info | {"format": 2}))
    with pytest.raises(CoevoError, match="upgrade"):
        coevo.load(tmp_path / "out")


def test_resume_does_not_trust_a_stage_whose_files_are_gone(study, tmp_path):
    with open_run(study(), tmp_path / "out", report=False) as first:
        first.run([detect])
    shutil.rmtree(next(tmp_path.glob("out/_coevo_work/*/read/scratch/rows1")))
    result = go(study(), tmp_path / "out", resume=True)
    assert "read" not in result.info["reused"]
    assert_same_results(result, go(study(), tmp_path / "fresh"))


def test_a_failed_move_loses_no_result(study, tmp_path, monkeypatch):
    out, move = tmp_path / "out", Location.move_to

    def flaky(source, target):
        if "series" in target.path:
            raise OSError("a brief failure")
        move(source, target)

    go(study(), out)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="brief"):
        patch.setattr(Location, "move_to", flaky)
        go(study(period="14d"), out, overwrite=True)
    result = go(study(period="14d"), out, resume=True)
    assert set(result.info["reused"]) == ALL_STAGES
    assert_same_results(result, go(study(period="14d"), tmp_path / "fresh"))


def test_a_result_refuses_tables_that_are_no_longer_its_own(study, tmp_path):
    old = go(study(), tmp_path / "out")
    new = go(study(period="14d"), tmp_path / "out", overwrite=True)
    with pytest.raises(CoevoError, match="Load it again"):
        old.to_pandas("periods")
    next(tmp_path.glob("out/tables/internal_links/*/*")).unlink()
    with pytest.raises(CoevoError, match="is gone"):
        new.table("internal_links")


@pytest.mark.parametrize("lost", [".coevo-files", "run.json"])
def test_either_list_of_files_is_enough_to_replace_a_run(lost, study, tmp_path):
    go(study(), tmp_path / "out")
    (tmp_path / "out" / lost).unlink()
    result = go(study(period="14d"), tmp_path / "out", overwrite=True)
    assert_same_results(result, go(study(period="14d"), tmp_path / "fresh"))


def test_files_that_databricks_did_not_commit_are_no_data(tmp_path):
    names = [f"period=0/part-{at}-tid-7-c000.parquet" for at in range(2)]
    for name in names:
        write(tmp_path, "", name)
    write(tmp_path, json.dumps({"added": [names[0].partition("/")[2]]}), "period=0/_committed_7")
    assert data_files(Location.of(tmp_path)) == names[:1]


def empty(file):
    file.write_bytes(b"")


def drop_rows(file):
    pq.write_table(pq.ParquetFile(file).read()[:0], file)


@pytest.mark.parametrize("damage", [empty, drop_rows])
def test_a_damaged_file_is_refused_and_computed_again(damage, study, tmp_path):
    out = tmp_path / "out"
    go(study(), out)
    damage(max((out / "tables/series").iterdir(), key=os.path.getsize))
    for use in (lambda: coevo.load(out).series, lambda: redraw(Location.of(out), False)):
        with pytest.raises(CoevoError, match=r"has changed, so the table series.*--resume"):
            use()
    result = go(study(), out, resume=True)
    assert "measure" not in result.info["reused"]
    assert_same_results(result, go(study(), tmp_path / "fresh"))


def test_a_mistyped_table_is_named(study, tmp_path):
    result = go(study(), tmp_path / "out")
    for read in (result.to_pandas, result.table):
        with pytest.raises(CoevoError, match=r"no table 'serie'\. Did you mean 'series'"):
            read("serie")
