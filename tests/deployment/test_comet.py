import sys

import pytest

import coevo_spark as coevo
from benchmarks.spark_log import logging_to
from tests.tables import assert_same_results

pytestmark = pytest.mark.deployment


@pytest.mark.skipif(sys.platform != "linux", reason="Comet's jar has native code only for Linux")
def test_comet_gives_the_same_tables(follow, study, expected, tmp_path):
    out, log = tmp_path / "out", tmp_path / "log"
    follow("comet", STUDY=study, OUT=out, PYSPARK_PYTHON=sys.executable, **logging_to(log))
    assert_same_results(coevo.load(out), expected)
    # Where Comet cannot load, Spark goes on without it.
    assert "CometHashAggregate" in next(log.glob("local-*")).read_text()
