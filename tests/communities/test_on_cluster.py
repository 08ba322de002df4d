"""The distributed strategy, with the real GraphFrames jar, gives the driver's members."""

import itertools

import networkx as nx
import pandas as pd
import pytest

import coevo_spark as coevo
from coevo_spark.communities import detect as detection
from coevo_spark.communities import on_cluster, on_driver
from coevo_spark.pipeline.run import open_run
from tests.logs import WIDE, state

pytestmark = pytest.mark.spark_only


def together(**graphs):
    """One graph whose components are all of these, so that one slow run covers them."""
    edges = [(f"{name}{a}", f"{name}{b}") for name, part in graphs.items() for a, b in part.edges]
    return pd.DataFrame(edges, columns=["src", "dst"])


def random_graphs(seed):
    graphs = {
        f"r{index}-": nx.gnp_random_graph(12 + 3 * index, 0.35, seed + index) for index in range(8)
    }
    return graphs | {"é": nx.powerlaw_cluster_graph(200, 4, 0.7, seed)}


def hard_cases():
    star = nx.star_graph(50_000)
    star.add_edge(1, 2)
    triangles = (
        itertools.combinations(range(3 * index, 3 * index + 3), 2) for index in range(1000)
    )
    return {
        "ring": nx.cycle_graph(6),
        "partite": nx.complete_multipartite_graph(*[3] * 15),
        "triangle": nx.Graph(itertools.chain.from_iterable(triangles)),
        "star": star,
        "hub": nx.windmill_graph(5000, 3),
    }


def detect(folder, spark, edges, **settings):
    study = coevo.Study(relations={"a": state(time=False)}, communities=settings, **WIDE)
    with open_run(study, folder / str(len(list(folder.iterdir()))), spark, {"a": edges}) as runner:
        output = runner.output(detection.detect)
        members = output.workspace.read_table_on_driver("members").to_pandas()
        members = members.sort_values(["method", "community", "node"], ignore_index=True)
        sets = output.workspace.read_table_on_driver("sets").to_pylist()
        return members, sets, output.facts.strategies["a"]


CASES = {
    "cnm and k=3": lambda: (random_graphs(0) | hard_cases(), {"size_groups": 2}),
    "k=4": lambda: (random_graphs(50) | hard_cases(), {"methods": "cpm", "k": 4}),
    "k=2": lambda: (random_graphs(100), {"methods": "cpm", "k": 2}),
    "no triangle": lambda: ({"ring": nx.cycle_graph(6)}, {"methods": "cpm"}),
}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.spark35, pytest.mark.slow] * (name == "k=2"))
        for name in CASES
    ],
)
def test_both_strategies_give_the_same(name, spark, tmp_path, monkeypatch):
    monkeypatch.setattr(on_cluster, "BATCH_EDGES", 2000)  # several batches, several giants
    graphs, settings = CASES[name]()
    edges = together(**graphs)
    assert spark.conf.get("spark.sql.adaptive.enabled") == "true"
    members, sets, chosen = detect(tmp_path, spark, edges, strategy="distributed", **settings)
    expected_members, expected_sets, _ = detect(tmp_path, spark, edges, **settings)
    assert set(chosen.values()) == {"distributed"}
    pd.testing.assert_frame_equal(members, expected_members)
    assert sets == expected_sets
    if name == "cnm and k=3":
        assert members[members.node.str.startswith("triangle")].groupby(
            "method"
        ).community.nunique().tolist() == [1000, 1000]
    assert spark.sparkContext.getCheckpointDir() is None
    assert spark.sparkContext._jsc.getPersistentRDDs().isEmpty()


def test_auto_goes_to_the_cluster_and_refuses_a_giant_that_fits_nowhere(
    spark, tmp_path, monkeypatch
):
    edges = together(a=nx.complete_graph(5), b=nx.complete_graph(4))
    assert detect(tmp_path, spark, edges, methods="cpm")[2] == {"cpm": "driver"}
    monkeypatch.setattr(on_driver, "driver_budget", lambda: 1)
    assert detect(tmp_path, spark, edges, methods="cpm")[2] == {"cpm": "distributed"}
    with pytest.raises(coevo.CoevoError, match=r"component of a has 10 edges.*more memory"):
        detect(tmp_path, spark, edges, methods="cnm")
