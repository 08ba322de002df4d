import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coevo_spark import CoevoError, cpm
from coevo_spark.communities.methods import CPM
from coevo_spark.communities.methods.cpm import cliques, triangles
from tests.communities.examples import (
    as_text,
    edge_lists,
    frame,
    graph,
    lists,
    networkx_cpm,
    overlapping_cliques,
    random_edges,
)


@pytest.mark.parametrize("seed", range(100))
def test_equals_networkx_on_random_graphs(seed):
    edges = random_edges(seed)
    for k in range(2, 8):
        assert lists(cpm(frame(edges), k)) == networkx_cpm(edges, k)


@settings(derandomize=True, deadline=None, database=None)
@given(edge_lists, st.integers(2, 5))
def test_equals_networkx_on_any_edge_list(edges, k):
    assert lists(cpm(frame(edges), k)) == networkx_cpm(edges, k)


@pytest.mark.parametrize("seed", range(3))
def test_equals_networkx_where_neighbourhoods_fill_several_words(seed):
    edges = as_text(overlapping_cliques(random.Random(seed), 500, cliques=7, largest=150, kept=1))
    for k in (4, 12, 25, 40, 70):
        assert lists(cpm(frame(edges), k)) == networkx_cpm(edges, k)


def test_a_large_clique_with_hangers_on():
    rng = random.Random(0)
    hangers_on = [(300 + n, member) for n in range(50) for member in rng.sample(range(300), 150)]
    assert list(CPM(6).detect(graph([*combinations(range(300), 2), *hangers_on])).sizes) == [350]


@pytest.mark.parametrize("k", [3, 4, 6])
def test_millions_of_maximal_cliques(k):
    assert list(CPM(k).detect(graph(nx.complete_multipartite_graph(*[3] * 15).edges)).sizes) == [45]


def test_a_large_star_with_one_triangle():
    star = [(1, 2), *((0, leaf) for leaf in range(1, 50_001))]
    assert lists(cpm(frame(star))) == [["0", "1", "2"]]


@pytest.mark.parametrize("k", [3, 4])
def test_a_hub_in_thousands_of_communities(k):
    assert list(CPM(k).detect(graph(nx.windmill_graph(5_000, k).edges)).sizes) == [k] * 5_000


def test_a_long_chain_of_cliques():
    chain = [(node, node + step) for node in range(20_000) for step in (1, 2, 3)]
    assert list(CPM(4).detect(graph(chain)).sizes) == [20_001]


@pytest.mark.parametrize("k", [6, np.int32(6), 10**30])
def test_a_k_above_every_clique_finds_nothing(k):
    assert cpm(frame(combinations("abcde", 2)), k).empty


@pytest.mark.parametrize(
    ("module", "budget", "k", "advice"),
    [
        (triangles, "step_budget", 3, "Use a higher min_links"),
        (cliques, "step_budget", 4, "Use a smaller k, a higher min_links"),
        (cliques, "face_budget", 5, "Use a smaller k, a higher min_links"),
    ],
)
@pytest.mark.parametrize("allowed", [0, 1, 2_000])
def test_work_past_the_budget_is_refused(monkeypatch, module, budget, k, advice, allowed):
    monkeypatch.setattr(module, budget, lambda *_: allowed)
    with pytest.raises(CoevoError, match=advice):
        cpm(frame(nx.gnp_random_graph(80, 0.5, seed=0).edges), k)


def test_a_hopeless_search_stops_at_its_budget(monkeypatch):
    monkeypatch.setattr(cliques, "step_budget", lambda _: 20_000_000)
    with pytest.raises(CoevoError, match="work budget"):
        cpm(frame(nx.gnp_random_graph(200, 0.9, seed=0).edges), 20)
