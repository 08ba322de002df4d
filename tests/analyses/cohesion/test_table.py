"""Cohesion in whole runs."""

import pytest

import coevo_spark as coevo
from coevo_spark.analyses.cohesion import table
from tests.random_studies import random_study
from tests.reference import cohesion as reference
from tests.reference.analysis import read_study
from tests.reference.links import detection_graph
from tests.tables import column, rows


def test_a_run_equals_the_reference(spark, tmp_path):
    """Two of the four relations have detect = false, and there are given groups."""
    case = random_study(0)
    case.settings["seed"] = 7
    result = coevo.run(case.write(tmp_path / "in"), tmp_path / "out", spark, report=False)
    relations, window = read_study(case)
    graphs = {relation.name: detection_graph(relation, window.end) for relation in relations}
    found = {
        (row["basis"], row["method"], row["relation"]): row for row in rows(result, "cohesion")
    }
    assert len(found) == 5 * 4
    for basis, method in {key[:2] for key in found}:
        of_set = {"basis": basis, "method": method}
        if method == "given":
            numbers = column(result, "communities", "community", **of_set)
            groups = [
                set(column(result, "members", "node", community=n, **of_set)) for n in numbers
            ]
            expected, stability = reference.of_given(graphs, groups), [None] * len(groups)
        else:
            k = 3 if method == "cpm" else None
            expected, stability, _ = reference.of_detected(graphs, basis, k, 3, seed=7)
        assert column(result, "communities", "stability", **of_set) == pytest.approx(stability)
        for relation, figures in expected.items():
            row = found[basis, method, relation]
            for name in ("pairs", "inside", "expected", "high"):
                assert row[name] == pytest.approx(figures[name]), (basis, method, relation, name)


def test_a_graph_past_the_drivers_memory_gets_a_reason(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "driver_budget", lambda: 0)
    result = coevo.run(random_study(4).write(tmp_path / "in"), tmp_path / "out", spark)
    assert set(column(result, "cohesion", "inside")) == {None}
    assert "No answer: the detection graph of trust outgrows the driver" in repr(result)
