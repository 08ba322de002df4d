"""The embedded engine in a process that goes on, such as a notebook's."""

import json
import socket
import sys
from pathlib import Path

import pytest

from coevo_spark import CoevoError
from coevo_spark.engine.sail_engine import SailEngine
from tests.commands import coevo
from tests.logs import cliques, write


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    write(folder, cliques(3), "log.csv")
    study = write(folder, '[relations.trust]\nkind = "state"\npath = "log.csv"\n', "study.toml")
    script = Path(__file__).with_name("notebook.py")
    return json.loads(coevo(script, study, folder, command=[sys.executable]))


def test_a_run_leaves_no_engine_behind_to_hold_memory(found):
    assert not found["engine_inside"]
    assert not found["children"]


def test_ctrl_c_ends_the_run_and_spares_the_session(found):
    assert found["stopped"]
    assert found["before"] == found["after"] == found["again"] > 0


def test_a_fork_reads_tables_and_is_told_how_to_get_an_engine(found):
    assert found["rows_in_pandas"] == found["before"]
    assert 'get_context("spawn")' in found["run"]
    assert found["rows_on_engine"] == found["run"]


def test_a_runs_own_server_is_closed_to_others_and_its_death_is_named():
    with pytest.raises(CoevoError, match="status -9"), SailEngine().for_one_run() as engine:
        assert engine.spark.range(3).count() == 3
        with socket.socket() as stranger:
            assert stranger.connect_ex(("127.0.0.1", engine.server.port)) != 0
        engine.server._process.kill()
        engine.server._process.wait()
        engine.spark.range(3).count()
