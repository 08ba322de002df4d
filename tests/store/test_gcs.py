"""Results on gs://, against a local server."""

import pytest

import coevo_spark
from tests.commands import coevo, environment
from tests.logs import cliques, write
from tests.store.gcs_server import gcs_server
from tests.tables import assert_same_results

OUT = "gs://anonymous:@game/results"


@pytest.fixture
def store():
    with gcs_server() as server:
        yield server


@pytest.fixture
def study(tmp_path):
    write(tmp_path, cliques(3), "log.csv")
    return write(tmp_path, '[relations.trust]\nkind = "state"\npath = "log.csv"\n', "study.toml")


def test_a_run_in_two_commands_leaves_only_its_results(store, study, spark, tmp_path):
    env = environment(**store.env)
    coevo("detect", study, "--out", OUT, env=env)
    coevo("measure", study, "--out", OUT, env=env)
    assert not [name for name in store.objects if "_coevo_work" in name]
    for name, content in store.objects.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    result = coevo_spark.load(tmp_path / "results")
    assert "detect" in result.info["reused"]
    assert_same_results(result, coevo_spark.run(study, tmp_path / "here", spark, report=False))


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_a_store_that_could_not_finish_is_refused_before_any_work(store, study, method):
    store.forbidden.add(method)
    message = coevo("run", study, "--out", OUT, env=environment(**store.env), status=2)
    assert "The driver cannot" in message and "gs://game/results" in message
    assert not [name for name in store.objects if "/read/" in name]
