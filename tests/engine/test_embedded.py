import socket
import subprocess
import sys

import pytest

import coevo_spark as coevo
from coevo_spark.engine import embedded
from coevo_spark.engine.port import client_ports, close_to_others
from tests.logs import cliques, run, state, write


def test_the_port_is_closed_while_our_session_works(spark):
    address = (spark.client._builder.host, spark.client._builder._port)
    assert address[0] == "127.0.0.1"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address, timeout=5)
    assert spark.range(3).count() == 3


def test_a_process_that_connected_before_the_closing_is_dropped():
    code = "import socket, sys; print(socket.create_connection(('127.0.0.1', sys.argv[1])).recv(1))"
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        other = subprocess.Popen(
            [sys.executable, "-c", code, str(address[1])], stdout=subprocess.PIPE
        )
        with (
            server.accept()[0],
            socket.create_connection(address) as ours,
            server.accept()[0] as end,
        ):
            close_to_others(address[1], client_ports(address[1]))
            assert other.communicate(timeout=30)[0].strip() == b"b''"
            end.send(b"x")
            assert ours.recv(1) == b"x"


def test_results_stay_usable_in_one_session_for_the_process(spark, tmp_path):
    result = run(tmp_path, None, {"trust": state(write(tmp_path, cliques(2)))})
    assert embedded.session() is spark
    assert result.members.count() == coevo.load(str(result.folder)).members.count() == 12


def test_a_distributed_strategy_is_refused(spark, tmp_path):
    relations = {"trust": state(write(tmp_path, cliques(2)))}
    with pytest.raises(coevo.CoevoError, match=r"embedded engine cannot run GraphFrames.*--master"):
        run(tmp_path, spark, relations, communities={"strategy": "distributed"})


def test_a_graph_past_the_memory_is_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setenv("COEVO_MEMORY_GB", "0.01")
    with pytest.raises(coevo.CoevoError, match=r"trust has 6 edges.*Raise min_links"):
        run(tmp_path, spark, {"trust": state(write(tmp_path, cliques(2)))})
