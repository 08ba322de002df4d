"""Each notebook runs in a real Jupyter kernel."""

import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import coevo_spark as coevo
from tests.commands import environment

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def read(name):
    return nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)


@pytest.fixture(scope="module")
def kernel():
    """One for all, since starting the engine is most of a notebook's time."""
    manager = KernelManager(kernel_name="python3")
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(env=environment(PYTHONPATH=str(ROOT)))
    yield manager
    manager.shutdown_kernel()


@pytest.fixture
def execute(kernel, tmp_path):
    def outputs(cells, before=""):
        start = new_code_cell(f"%reset -f\n%cd -q {tmp_path}\n{before}")
        client = NotebookClient(new_notebook(cells=[start, *cells]), km=kernel, timeout=600)
        try:
            done = client.execute().cells
        finally:
            client.kc.stop_channels()
        shown = [output for cell in done for output in cell.get("outputs", [])]
        assert not [output.text for output in shown if output.get("name") == "stderr"]
        return [output.get("text") or output.data.get("text/html", "") for output in shown]

    return outputs


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.name)
def test_notebooks_are_valid_and_hold_no_output(file):
    nbformat.validate(notebook := read(file.stem))
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert notebook.cells[1].source == read("quick_start").cells[1].source
    assert list(file.parent.glob(f"{file.stem}.*")) == [file], "Databricks refuses namesakes"


def test_on_databricks_the_first_cell_installs_the_package(execute):
    stand_ins = """
import os
from unittest import mock
get_ipython, dbutils = mock.Mock(), mock.Mock()
os.environ["DATABRICKS_RUNTIME_VERSION"] = "15.4"
"""
    calls = """
del os.environ["DATABRICKS_RUNTIME_VERSION"]
print(get_ipython.mock_calls, dbutils.mock_calls)
del get_ipython
"""
    [shown] = execute([read("quick_start").cells[1], new_code_cell(calls)], stand_ins)
    assert "'pip', 'install --quiet ..'" in shown and "library.restartPython()" in shown


def test_quick_start_finds_the_planted_lead(execute, tmp_path):
    shown = execute(read("quick_start").cells)
    assert any("data:image/svg+xml" in html for html in shown) and "References" in shown[-1]
    folder = tmp_path / "coevo-results/quick_start"
    tests = coevo.load(folder / "run").to_pandas("lead_lag").dropna(subset="leader")
    assert set(zip(tests.leader, tests.lag, strict=True)) == {("trade", 2)}
    assert (folder / "connectivity.pdf").read_bytes().startswith(b"%PDF")


def test_the_papers_steps_find_no_lead_in_an_independent_world(execute, tmp_path):
    execute(read("paper_step_by_step").cells)
    result = coevo.load(tmp_path / "coevo-results/paper/run")
    tests = result.to_pandas("lead_lag")
    assert tests.p_adjusted.notna().any() and tests.leader.isna().all()
    assert "detect" in result.info["reused"]


def test_own_frames_and_groups_on_a_given_session(execute, tmp_path):
    session = "from coevo_spark.engine import embedded\nspark = embedded.session()"
    shown = execute(read("own_data").cells, session)
    result = coevo.load(tmp_path / "coevo-results/own_data")
    assert result.info["rows"]["message"]["filtered"] > 1000
    assert shown[-1].count("<td>team ") == 5
