"""Each notebook runs as a plain script, and cell by cell as on Databricks."""

import ast
import runpy
from pathlib import Path

import pytest

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def as_script(file, spark):
    return runpy.run_path(str(file))


def as_cells(file, spark):
    """With `spark` and `display` given, and each cell's last value shown."""
    shown = []
    names = {"spark": spark, "display": lambda value: shown.append(value._repr_html_())}
    text = file.read_text()
    assert text.startswith("# Databricks notebook source\n")
    for cell in text.split("# COMMAND ----------"):
        body = ast.parse(cell).body
        assert not (body and "# MAGIC" in cell), "Databricks would not run this code"
        last = body.pop().value if body and isinstance(body[-1], ast.Expr) else ast.Constant(None)
        exec(compile(ast.Module(body, []), file, "exec"), names)
        value = eval(compile(ast.fix_missing_locations(ast.Expression(last)), file, "eval"), names)
        if value is not None:
            names["display"](value)
    assert any("data:image/svg+xml" in html for html in shown)
    return names


@pytest.fixture(params=[pytest.param(as_script, marks=pytest.mark.slow), as_cells])
def execute(request, spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: request.param(NOTEBOOKS / name, spark)


def test_quick_start_finds_the_planted_lead(execute):
    names = execute("quick_start.py")
    tests = names["result"].to_pandas("lead_lag")
    assert set(zip(tests.leader, tests.lag, strict=True)) == {("trade", 2)}
    assert (names["folder"] / "connectivity.pdf").read_bytes().startswith(b"%PDF")


def test_the_papers_steps_find_no_lead_in_an_independent_world(execute):
    result = execute("paper_step_by_step.py")["result"]
    tests = result.to_pandas("lead_lag")
    assert tests.p_adjusted.notna().any() and tests.leader.isna().all()
    assert "detect" in result.info["reused"]


def test_own_frames_and_groups(execute):
    names = execute("own_data.py")
    assert names["result"].info["rows"]["message"]["filtered"] > 1000
    assert len(names["outward"]) == 5 and names["outward"].team.str.startswith("team ").all()
