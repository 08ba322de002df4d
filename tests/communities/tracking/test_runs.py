"""Tracking in simulated worlds: what it finds, what it reuses, and where it runs."""

import shutil
from dataclasses import replace

import pytest

import coevo_spark as coevo
from benchmarks.tracking import STILL, score
from coevo_spark import CoevoError
from coevo_spark.communities import on_driver
from coevo_spark.communities.methods import Leiden
from coevo_spark.communities.tracking.detection import Detector
from coevo_spark.report.answers.changes import changes
from coevo_spark.report.data import ReportData
from coevo_spark.report.selection import Selection
from coevo_spark.simulate.clans import clan_steps
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.logs import activity, cliques, day, run, state, write
from tests.tables import assert_rows_equal, assert_same_results, column, rows

WORLD = World(scale=0.001, weeks=24, clans=12, births=0.2, splits=0.2, merges=0.1, deaths=0.1)


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    return str(write_world(WORLD, tmp_path_factory.mktemp("world")).with_name("chat.csv"))


def study(chat, end="2006-06-18", tracking=None, communities=None, **relation):
    return coevo.Study(
        start="2006-01-01",
        end=end,
        relations={"chat": activity(chat, detect=False, **relation)},
        tracking={"relations": ["chat"]} | (tracking or {}),
        communities=communities or {},
    )


def headline(result):
    return changes.build(ReportData(result.stored, Selection.whole(result.stored))).headline


def detections(result):
    return result.info["stages"]["track"]["facts"]["detections"]["chat"]


def test_planted_changes_are_found_and_named():
    world = World(clans=150, weeks=20, births=0.05, splits=0.05, merges=0.05, deaths=0.05)
    planted, found, right, false, _, is_beyond_noise = score(clan_steps(world), Leiden())
    assert planted > 100 and right >= 0.95 * found >= 0.95**2 * planted
    assert false <= 3 and is_beyond_noise
    *_, false, communities, is_beyond_noise = score(clan_steps(replace(world, **STILL)), Leiden())
    assert false < 0.01 * communities and not is_beyond_noise


@pytest.mark.parametrize("method", ["leiden", pytest.param("cpm", marks=pytest.mark.slow)])
def test_more_weeks_change_no_earlier_step_and_resume_detects_only_theirs(
    method, chat, spark, tmp_path, monkeypatch
):
    tracking = {"method": method}
    short = coevo.run(study(chat, "2006-05-07", tracking), tmp_path / "a", spark, report=False)
    earlier = rows(short, "community_steps")
    assert {row["period"] for row in earlier} == {0, 4, 8, 12}
    fresh = coevo.run(study(chat, tracking=tracking), tmp_path / "b", spark, report=False)
    for row in earlier:
        if row["period"] == 12:
            del row["fate"], row["successor"]
    same_steps = [row for row in rows(fresh, "community_steps") if row["period"] <= 12]
    assert_rows_equal("community_steps", same_steps, earlier)

    calls, detect = [], Detector.detect
    monkeypatch.setattr(Detector, "detect", lambda *given: calls.append(1) or detect(*given))
    resumed = coevo.run(study(chat, tracking=tracking), tmp_path / "a", resume=True, report=False)
    assert (len(calls), detections(resumed)["reused"]) == (2, 4)
    assert_same_results(resumed, fresh)


@pytest.mark.slow
def test_resume_detects_again_what_is_damaged_or_changed(chat, spark, tmp_path):
    first = coevo.run(study(chat), tmp_path / "a", spark, report=False)
    for name, changed, reused in [
        ("damaged", study(chat), 0),
        ("seed", study(chat).model_copy(update={"seed": 1}), 0),
        # The third step's noise is measured on the second's links too.
        ("filtered", study(chat, where="time < '2006-02-01' OR time >= '2006-02-03'"), 4),
    ]:
        out = shutil.copytree(str(first.folder), tmp_path / name)
        if name == "damaged":
            next(out.glob("tables/members/*.parquet")).write_bytes(b"")
        resumed = coevo.run(changed, out, spark, resume=True, report=False)
        assert detections(resumed)["reused"] == reused
        assert_same_results(resumed, coevo.run(changed, tmp_path / f"{name}-fresh", report=False))


@pytest.mark.each_engine
@pytest.mark.slow
def test_executors_give_the_drivers_tables(chat, spark, tmp_path):
    results = [
        coevo.run(
            study(chat, communities={"strategy": strategy, "methods": ["leiden"]}),
            tmp_path / strategy,
            spark,
            report=False,
        )
        for strategy in ("driver", "distributed")
    ]
    assert [detections(result)["strategy"] for result in results] == ["driver", "distributed"]
    assert_same_results(*results)


def test_a_step_with_an_unobserved_period_is_skipped_and_matched_across(spark, tmp_path):
    log = activity(write(tmp_path, cliques(2, weeks=8)), gaps=[[day(14, 0), day(21, 0)]])
    result = run(tmp_path, spark, {"chat": log}, tracking={"every": 2})
    first = {"method": "tracked", "community": 0}
    assert column(result, "community_steps", "period", **first) == [0, 4]
    assert column(result, "community_steps", "origin", **first) == ["initial", "continues"]
    assert column(result, "members", "until", **first, node="c0n0") == [2, 6]
    assert column(result, "series", "period", **first) == [0, 1, 4, 5]
    assert headline(result) == "No community of chat lost a member, began or ended in 2 steps."


def test_a_step_that_looks_back_into_a_gap_is_skipped_too(spark, tmp_path):
    log = activity(write(tmp_path, cliques(2, weeks=8)), gaps=[[day(14, 0), day(21, 0)]])
    result = run(tmp_path, spark, {"chat": log}, tracking={"every": 1, "window": 3})
    assert column(result, "community_steps", "period", community=0) == [0, 1, 5, 6]


def test_the_first_list_is_no_birth_and_a_state_without_times_gets_no_test(spark, tmp_path):
    lists = [(src, dst, day(number)) for src, dst, _ in cliques(2, weeks=1) for number in (15, 22)]
    roster = "".join(
        f"{src[:2]},{node},{time}\n" for src, dst, time in lists for node in (src, dst)
    )
    relations = {
        "chat": activity(write(tmp_path, cliques(2, weeks=6)), detect=False),
        "listed": state(write(tmp_path, lists), snapshots=True),
        "timeless": state(write(tmp_path, lists), time=False),
    }
    path = write(tmp_path, f"group,node,time\n{roster}")
    groups = {"clubs": {"path": path, "time": "time", "snapshots": True}}
    result = run(tmp_path, spark, relations, groups=groups, tracking={"every": 1})
    for basis in ("listed", "clubs"):
        assert column(result, "community_steps", "period", basis=basis, origin="initial") == [2, 2]
    assert not column(result, "community_steps", "period", origin="born")
    assert all(column(result, "change_summary", "reason", basis="timeless", count=None))
    assert len(column(result, "change_summary", "reason", basis="timeless", count=None)) == 5


def test_too_short_a_log_gets_a_reason(spark, tmp_path):
    result = run(tmp_path, spark, {"a": state(write(tmp_path, cliques(2)))}, tracking={"every": 9})
    assert "no whole step of 9 periods" in column(result, "sets", "reason", method="tracked")[0]
    assert headline(result).startswith("No answer for a: a was recorded through no")


def test_change_that_is_only_noise_is_called_so(spark, tmp_path):
    world = replace(WORLD, stray=1, chat=3, **STILL)
    chat = str(write_world(world, tmp_path).with_name("chat.csv"))
    result = coevo.run(study(chat), tmp_path / "out", spark, report=False)
    assert sum(column(result, "change_summary", "count", change="dissolves")) > 50
    assert headline(result).startswith("The change in chat cannot be told from noise.")
    assert "cannot be told from noise" in result.plot("flows").notes[-1]


def test_a_step_that_outgrows_the_driver_is_refused(chat, spark, tmp_path, monkeypatch):
    monkeypatch.setattr(on_driver, "memory_bytes", lambda: 1000)
    with pytest.raises(CoevoError, match=r"Tracking chat: A step.*raise min_links"):
        coevo.run(study(chat), tmp_path, spark, report=False)
