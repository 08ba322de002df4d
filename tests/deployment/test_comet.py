import sys

import pytest

import coevo_spark as coevo
from tests.commands import start
from tests.tables import assert_same_results

pytestmark = pytest.mark.deployment


@pytest.mark.skipif(sys.platform != "linux", reason="Comet's jar has native code only for Linux")
def test_comet_gives_the_same_tables(checkout, env, study, expected, tmp_path):
    log = {"enabled": "true", "dir": tmp_path, "compress": "false", "rolling.enabled": "false"}
    submit = ["spark-submit", "--properties-file", "conf/spark-comet.conf"]
    submit += [f"--conf=spark.eventLog.{key}={value}" for key, value in log.items()]
    arguments = ("jobs/run_study.py", study, "--out", tmp_path / "out", "--no-report")
    local = env | {"PYSPARK_PYTHON": sys.executable}
    with start(*arguments, command=submit, env=local, cwd=checkout) as job:
        printed = "".join(job.communicate())
    assert job.returncode == 0, printed[-4000:]
    assert_same_results(coevo.load(tmp_path / "out"), expected)
    # Where Comet cannot load, Spark goes on without it.
    assert "CometHashAggregate" in next(tmp_path.glob("local-*")).read_text()
