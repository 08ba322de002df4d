"""Real kills and a really full disk."""

import os
import signal
import subprocess
import sys
import time

import pytest

import coevo_spark
from coevo_spark import CoevoError
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.commands import COEVO, coevo, start
from tests.tables import assert_same_results

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_world(World(scale=0.02, weeks=14), tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="module")
def expected(study):
    coevo("run", study, "--out", study.parent / "expected", "--no-report")
    return coevo_spark.load(study.parent / "expected")


def under_ulimit(limit):
    # Set in a fork of this large process, a limit could end the child before it starts.
    return ["bash", "-c", f'ulimit {limit} && exec "$@"', "-", *COEVO]


def stop_when(path, process, how):
    # A marker exists a moment before it is written, and a kill in between rightly loses its stage.
    while not (path.exists() and path.stat().st_size):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
    process.send_signal(how)
    return process.communicate(timeout=60)[1]


def processes_left(session):
    """The live processes of the session that the command led."""
    for _ in range(100):
        listed = subprocess.run(["ps", "-A", "-o", "sess=,stat="], capture_output=True, text=True)
        rows = map(str.split, listed.stdout.splitlines())
        if not (left := [it for it in rows if it[0] == str(session) and it[1][0] != "Z"]):
            break
        time.sleep(0.1)
    return left


@pytest.mark.parametrize(
    "sign, how",
    [
        ("_coevo_work/owner", signal.SIGKILL),
        ("_coevo_work/stages/read", signal.SIGINT),
        ("_coevo_work/stages/detect", signal.SIGTERM),
        ("_coevo_work/stages/measure", signal.SIGKILL),
    ],
)
def test_a_stopped_run_is_unfinished_and_resumes(sign, how, study, expected, tmp_path):
    process = start("run", study, "--out", tmp_path, "--no-report", start_new_session=True)
    message = stop_when(tmp_path / sign, process, how)
    if how != signal.SIGKILL:
        assert (process.returncode, message.strip()[:15]) == (130, "coevo: stopped."), message
    assert not processes_left(process.pid)
    with pytest.raises(CoevoError, match="unfinished"):
        coevo_spark.load(tmp_path)
    result = coevo_spark.run(study, tmp_path, resume=True, report=False)
    assert sign.endswith("owner") or os.path.basename(sign) in result.info["reused"]
    assert_same_results(result, expected)
    assert not (tmp_path / "_coevo_work").exists()


FAIL_WHILE_STOPPING = """
from coevo_spark.cli import commands, main

def run(options):
    try:
        raise KeyboardInterrupt
    finally:
        raise RuntimeError("release unlocked lock")

commands.run = run
main()
"""


def test_an_error_that_ctrl_c_causes_is_no_traceback(tmp_path):
    command = [sys.executable, "-c", FAIL_WHILE_STOPPING]
    printed = coevo("run", "study.toml", "--out", tmp_path, command=command, status=130)
    assert printed.strip().startswith("coevo: stopped.")


KILL_AT_A_MOVE = """
import itertools, os, signal, sys
from coevo_spark.cli import main
from coevo_spark.store.locations import Location

moves, move = itertools.count(), Location.move_to
def move_or_die(self, target):
    if sys.argv[1] in (str(next(moves)), target.name):
        os.kill(os.getpid(), signal.SIGKILL)
    move(self, target)
Location.move_to = move_or_die
main(sys.argv[2:])
"""


@pytest.mark.parametrize("move, is_whole", [("0", True), ("12", False), ("run.json", False)])
def test_a_kill_while_the_old_result_is_replaced(move, is_whole, study, expected, tmp_path):
    coevo_spark.run(study, tmp_path, report=False)
    arguments = ("run", study, "--out", tmp_path, "--overwrite", "--no-report")
    coevo("-c", KILL_AT_A_MOVE, move, *arguments, command=[sys.executable], status=-signal.SIGKILL)
    assert (tmp_path / "run.json").exists() == is_whole
    if is_whole:
        assert_same_results(coevo_spark.load(tmp_path), expected)
    result = coevo_spark.run(study, tmp_path, resume=True, report=False)
    assert "measure" in result.info["reused"]
    assert_same_results(result, expected)


@pytest.mark.spark_only
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_jvm_stays_behind(how, study, tmp_path):
    process = start("run", study, "--out", tmp_path, "--master", "local[1]", start_new_session=True)
    stop_when(tmp_path / "_coevo_work/owner", process, how)
    assert not processes_left(process.pid)
    assert not (tmp_path / "run.json").exists()


@pytest.fixture
def small_disk(tmp_path):
    def mount(*options):
        done = subprocess.run(["mount", "-t", "tmpfs", "-o", ",".join(options), "tmpfs", tmp_path])
        if done.returncode:
            pytest.skip("mounting a small file system takes root")

    mount("size=64m")
    yield lambda kilobytes: mount("remount", f"size={kilobytes}k")
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("room", [500, 2000, 3800])
def test_a_full_disk_keeps_the_old_result(room, small_disk, study, expected, tmp_path):
    coevo_spark.run(study, tmp_path, report=False)
    disk = os.statvfs(tmp_path)
    small_disk((disk.f_blocks - disk.f_bfree) * disk.f_frsize // 1024 + room)
    assert "disk is full" in coevo("run", study, "--out", tmp_path, "--overwrite", status=2)
    assert_same_results(coevo_spark.load(tmp_path), expected)
    small_disk(64_000)
    assert_same_results(coevo_spark.run(study, tmp_path, resume=True, report=False), expected)


def test_a_quota_on_the_size_of_files(study, tmp_path):
    command = under_ulimit("-f 100")
    assert "disk is full" in coevo("run", study, "--out", tmp_path, command=command, status=2)
    assert not (tmp_path / "run.json").exists()


def test_a_run_fits_under_a_ulimit_on_memory(study, expected, tmp_path):
    coevo("run", study, "--out", tmp_path, "--no-report", command=under_ulimit("-d 1950000"))
    assert_same_results(coevo_spark.load(tmp_path), expected)
