import subprocess
import sys
from dataclasses import dataclass

import networkx as nx
import numpy as np

import coevo_spark as coevo
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.methods import CNM, CPM, METHODS, Method, methods_of
from coevo_spark.study import Communities
from tests.logs import WIDE, day, state, write
from tests.tables import rows


@dataclass(frozen=True)
class Components(Method):
    name = "components"
    title = "Connected components"

    def detect(self, graph):
        labels = np.zeros(graph.node_count, np.int32)
        for nodes in nx.connected_components(nx.Graph(zip(graph.low, graph.high, strict=True))):
            labels[list(nodes)] = min(nodes)
        return Grouping.from_node_labels(labels)


def test_a_registered_method_runs_in_a_study(spark, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "components", Components)
    # CNM would cut this path, and CPM would find nothing in it.
    path = write(tmp_path, [(a, b, day(0)) for a, b in ["ab", "bc", "cd", "de", "ef", "xy"]])
    settings = {"methods": "components"}
    study = coevo.Study(relations={"trust": state(path)}, communities=settings, **WIDE)
    result = coevo.run(study, tmp_path / "out", spark=spark)
    members = {(row["method"], row["community"], row["node"]) for row in rows(result, "members")}
    assert members == {("components", 0, node) for node in "abcdef"}
    assert [row["modularity"] for row in rows(result, "sets")] == [None]
    assert {row["method"] for row in rows(result, "series")} == {"components"}
    assert Components.title in (tmp_path / "out/report.html").read_text()


def test_a_method_holds_only_its_own_settings():
    assert methods_of(Communities(k=4)) == [CNM(), CPM(k=4)]
    assert methods_of(Communities(methods="cnm", k=4)) == methods_of(Communities(methods="cnm"))


def test_the_registry_imports_nothing_heavy():
    code = "import sys, coevo_spark.communities.methods; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pyspark", "pydantic"} & set(imported)
