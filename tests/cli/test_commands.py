import json
import os
import pty
import re
import shutil
import sys

import pytest

import coevo_spark
from coevo_spark.pipeline.stages import STAGES
from tests.commands import coevo, environment, start
from tests.logs import cliques, write
from tests.random_studies import random_study
from tests.tables import assert_same_results


def test_the_demo_needs_no_java_finds_its_lead_and_runs_again(tmp_path):
    no_java = environment(PATH="", JAVA_HOME="")
    with start("demo", "--no-report", cwd=tmp_path, env=no_java) as process:
        out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    sentence = "bursts of trade tend to come 2 weeks before bursts of new trust ties"
    assert sentence in " ".join(out.split())
    assert f"Report:  {tmp_path}/out/demo/report.html" in coevo("demo", cwd=tmp_path)
    info = json.loads((tmp_path / "out/demo/run.json").read_text())
    assert (info["format"], info["engine"]["name"]) == (1, "sail")
    assert info["study"]["relations"]["trade"]["min_links"] == 5


def test_the_demo_leaves_a_users_run_alone(spark, tmp_path):
    coevo_spark.run(random_study(4).write(tmp_path / "logs"), tmp_path, spark, report=False)
    assert "holds another run" in coevo("demo", "--out", tmp_path, status=2)


def test_a_mistyped_option_does_not_repeat_a_token():
    assert "sesame" not in coevo("check", "a", "--remot", "sc://h:1/;token=sesame", status=2)


def test_a_terminal_sees_progress_by_stage(tmp_path):
    ours, theirs = pty.openpty()
    study = random_study(4).write(tmp_path)
    with start("run", study, "--out", tmp_path / "out", "--no-report", stderr=theirs) as process:
        process.communicate()
    os.set_blocking(ours, False)
    shown = os.read(ours, 4000).decode()
    assert "reading the logs" in shown
    assert "finding communities" in shown


def test_verbose_shows_each_stage_and_query_with_its_time(tmp_path):
    study = random_study(4).write(tmp_path)
    with start("run", study, "--out", tmp_path / "out", "--no-report", "--verbose") as process:
        shown = process.communicate()[1]
    for stage in STAGES:
        assert re.search(rf"{stage.name}: done in [0-9.]+ s", shown)
    assert re.search(r"measure: write series, [0-9.]+ s", shown)


def test_init_then_check(tmp_path):
    write(tmp_path, cliques(2), "logs/trades.csv")
    write(
        tmp_path,
        "When;From;To;Event\n13/01/2006;a;c0n0;join\n14/01/2006;a;c0n0;leave\n",
        "logs/a b.csv",
    )
    write(tmp_path, "player,guild\na,x\n", "logs/guilds.csv")
    coevo("init", "logs/trades.csv", "logs/a b.csv", "logs/guilds.csv", cwd=tmp_path)
    study = coevo_spark.Study.from_toml(tmp_path / "study.toml")
    ties = study.relations["a b"]
    assert (ties.kind, ties.src, ties.time, ties.revoke) == ("state", "From", "When", ["leave"])
    assert study.groups["guilds"].node == "player"
    assert "exists" in coevo("init", "logs/trades.csv", cwd=tmp_path, status=2)

    shown = " ".join(coevo("check", "study.toml", cwd=tmp_path).split())
    for words in (
        "trades 24 0 0 0 0 24",
        "2006-01-13 00:00:00 to 2006-01-14 00:00:00, read as day/month/year",
        "of 1d",
        "guilds: 1 groups of 1 people, fixed",
    ):
        assert words in shown
    assert sorted(os.listdir(tmp_path)) == ["logs", "study.toml"]


@pytest.mark.slow
def test_detect_and_measure_as_two_steps(spark, tmp_path):
    study, out = random_study(5).write(tmp_path), tmp_path / "out"
    assert "Run `detect` first" in coevo("measure", study, "--out", out, status=2)
    assert "Communities" in coevo("detect", study, "--out", out)
    coevo("measure", study, "--out", out, "--no-report")
    result = coevo_spark.load(out)
    assert "detect" in result.info["reused"]
    assert_same_results(result, coevo_spark.run(study, tmp_path / "whole", spark, report=False))


def test_mistakes_exit_with_2_and_leave_nothing(tmp_path):
    study = write(tmp_path, '[relations.a]\nkind = "activity"\npath = "a.csv"\n', "study.toml")
    arguments = ("run", study, "--out", tmp_path / "out")
    assert "no file at" in coevo(*arguments, status=2)
    write(tmp_path, [*cliques(1), ("a", "b", "soon")], "a.csv")
    assert "1 of 13 rows cannot be read" in coevo(*arguments, status=2)
    assert os.listdir(tmp_path / "out") == []
    assert "Java 17" in coevo(
        *arguments, "--master", "local[1]", env=environment(PATH="", JAVA_HOME=""), status=2
    )


def test_help_imports_no_heavy_library():
    code = "import sys, coevo_spark.cli.arguments as it; it.parser(); print(*sys.modules)"
    loaded = set(coevo("-c", code, command=[sys.executable]).split())
    assert not loaded & {"numpy", "pandas", "pyarrow", "pydantic", "pyspark"}


@pytest.mark.spark_only
def test_master_gives_the_embedded_engines_tables_with_no_noise(tmp_path):
    assert shutil.which("java") or os.environ.get("JAVA_HOME")
    coevo("simulate", "--out", tmp_path, "--scale", "0.02", "--leader", "trust", "--revoked", "0.2")
    coevo("run", tmp_path / "study.toml", "--out", tmp_path / "sail", "--no-report")
    arguments = (
        "run",
        tmp_path / "study.toml",
        "--out",
        tmp_path / "spark",
        "--master",
        "local[2]",
    )
    with start(*arguments, start_new_session=True) as process:
        _, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    assert_same_results(*(coevo_spark.load(tmp_path / it) for it in ("spark", "sail")))
