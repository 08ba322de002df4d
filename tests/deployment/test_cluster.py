"""spark-submit on a standalone master with two workers, which do not have the package."""

import json
import os
import subprocess

import pytest

import coevo_spark as coevo
from tests.deployment.servers import kill, wait_until
from tests.tables import assert_same_results

pytestmark = pytest.mark.deployment


def test_distributed_detection_survives_a_killed_worker(
    cluster, documented, study, expected, tmp_path
):
    url, worker = cluster
    distributed = study.with_name("distributed.toml")
    distributed.write_text(study.read_text() + '\n[communities]\nstrategy = "distributed"\n')
    out, log = tmp_path / "out", tmp_path / "log"
    events = f"-Dspark.eventLog.enabled=true -Dspark.eventLog.dir={tmp_path}"
    events += " -Dspark.eventLog.compress=false -Dspark.eventLog.rolling.enabled=false"
    with worker(), worker() as doomed:
        job = documented(
            "submit", log, MASTER=url, STUDY=distributed, OUT=out, SPARK_SUBMIT_OPTS=events
        )
        wait_until(lambda: any(out.glob("_coevo_work/*/detect/scratch/*checkpoints/*/*")), job, log)
        kill(doomed)
        assert job.wait(900) == 0, log.read_text()[-4000:]
    result = coevo.load(out)
    assert result.info["strategy"]["trust"] == {"cnm": "distributed", "cpm": "distributed"}
    assert_same_results(result, expected)

    happened = list(map(json.loads, next(tmp_path.glob("app-*")).read_text().splitlines()))
    assert any(it["Event"] == "SparkListenerExecutorRemoved" for it in happened)
    jobs = (it["Properties"] for it in happened if it["Event"] == "SparkListenerJobStart")
    names = {it.get("spark.job.description") for it in jobs}
    at_work = result.info["stages"].keys() - {"track", "predictors"}  # the study asks for neither
    assert {f"coevo: {stage}" for stage in at_work} <= names


def test_detecting_and_measuring_as_two_jobs(cluster, follow, study, expected, tmp_path):
    url, worker = cluster
    with worker():
        follow("two-jobs", MASTER=url, STUDY=study, OUT=tmp_path)
    result = coevo.load(tmp_path)
    assert "detect" in result.info["reused"]
    assert_same_results(result, expected)


def test_a_folder_that_the_executors_do_not_share_is_refused(cluster, follow, study, tmp_path):
    url, worker = cluster
    own_disk = (
        "unshare",
        "--mount",
        "sh",
        "-c",
        f'mount -t tmpfs tmpfs {tmp_path} && exec "$@"',
        "-",
    )
    if subprocess.run([*own_disk, "true"]).returncode:
        pytest.skip("giving a worker a disk of its own takes root")
    with worker(own_disk):
        printed = follow("submit", status=2, MASTER=url, STUDY=study, OUT=tmp_path / "out")
    assert "The driver and the executors do not share" in printed
    assert os.listdir(tmp_path / "out") == []
