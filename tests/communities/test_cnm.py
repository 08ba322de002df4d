import random

import networkx as nx
import pytest
from hypothesis import given, settings

from coevo_spark import cnm
from coevo_spark.communities.methods import CNM
from tests.communities.examples import (
    as_text,
    canonical,
    edge_lists,
    frame,
    graph,
    lists,
    random_edges,
)
from tests.reference.naive_cnm import naive_cnm


def assert_equals_naive(edges):
    communities, modularity = naive_cnm(edges)
    assert lists(cnm(frame(edges))) == canonical(communities)
    built = graph(edges)
    assert CNM().detect(built).modularity_numerator == round(modularity * 4 * built.edge_count**2)


@pytest.mark.parametrize("seed", range(100))
def test_equals_naive_on_random_graphs(seed):
    assert_equals_naive(random_edges(seed))


@settings(derandomize=True, deadline=None, database=None)
@given(edge_lists)
def test_equals_naive_on_any_edge_list(edges):
    assert_equals_naive(edges)


@pytest.mark.parametrize(
    "shape",
    [
        nx.powerlaw_cluster_graph(500, 3, 0.3, seed=1),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(15, 15)),
        nx.complete_bipartite_graph(6, 80),
        nx.windmill_graph(60, 3),
    ],
    ids=["hubs", "grid", "bipartite", "windmill"],
)
def test_equals_naive_with_hubs_and_ties(shape):
    assert_equals_naive(as_text(shape.edges))


def test_karate_club_gives_the_published_result():
    club = graph(nx.karate_club_graph().edges)
    found = CNM().detect(club)
    assert list(found.sizes) == [17, 9, 8]
    assert round(found.modularity_numerator / (4 * club.edge_count**2), 4) == 0.3807


def test_a_ring_has_one_partition_in_any_row_order():
    rng = random.Random(0)
    ring = list(nx.cycle_graph(6).edges)
    for _ in range(20):
        rows = [rng.sample(edge, 2) for edge in rng.sample(ring, len(ring))]
        assert lists(cnm(frame(rows))) == [["0", "1"], ["2", "3"], ["4", "5"]]


def test_a_large_star():
    star = [(1, 2), *((0, leaf) for leaf in range(1, 50_001))]
    assert list(CNM().detect(graph(star)).sizes) == [49_999, 2]


@pytest.mark.parametrize("seed", range(20))
def test_components_can_be_solved_apart(seed):
    parts = [[(f"{a}/{n}", f"{b}/{n}") for a, b in random_edges(seed + n)] for n in range(3)]
    whole = graph(edge for part in parts for edge in part)
    communities, numerator = [], 0
    for part in map(graph, parts):
        found = CNM().detect(part.as_part_of(whole.edge_count))
        numerator += found.modularity_numerator
        communities += [
            part.ids.take(found.node[found.community == number]).to_pylist()
            for number in range(len(found.sizes))
        ]
    found = CNM().detect(whole)
    assert numerator == found.modularity_numerator
    in_order = [node for members in canonical(communities) for node in members]
    assert in_order == whole.ids.take(found.node).to_pylist()
