import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coevo_spark as coevo
from coevo_spark import CoevoError, leiden
from coevo_spark.communities import kernels, on_driver
from coevo_spark.communities.graph import Graph
from coevo_spark.communities.kernels import jit
from coevo_spark.communities.methods import Leiden
from coevo_spark.communities.methods.leiden.network import network_of
from coevo_spark.communities.methods.leiden.quality import gain, quality_at
from coevo_spark.communities.methods.leiden.refining import refined
from coevo_spark.communities.methods.leiden.search import finished
from tests.communities.examples import (
    as_text,
    canonical,
    edge_lists,
    frame,
    graph,
    lists,
    random_edges,
)
from tests.communities.test_kernels import checked
from tests.logs import WIDE, day, state, write
from tests.tables import rows

RING_OF_CLIQUES = as_text(nx.ring_of_cliques(60, 4).edges)
CLIQUES = canonical(map(str, range(first, first + 4)) for first in range(0, 240, 4))


def quality(network, community_of, resolution):
    edges = network.number_of_edges()
    inside = sum(community_of[a] == community_of[b] for a, b in network.edges)
    sums = Counter()
    for node, degree in network.degree:
        sums[community_of[node]] += degree
    return 4 * edges * inside - resolution * sum(total**2 for total in sums.values())


def assert_is_a_local_optimum(edges, resolution):
    members = leiden(frame(edges), resolution)
    network = nx.Graph([(a, b) for a, b in edges if a != b])
    assert sorted(members.node) == sorted(network)
    if not network:
        return
    communities = lists(members)
    assert communities == canonical(communities)
    assert all(nx.is_connected(network.subgraph(nodes)) for nodes in communities)
    community_of = dict(zip(members.node, members.community, strict=True))
    used = Fraction(str(members.attrs["resolution"]))
    reached = quality(network, community_of, used)
    for node in network:
        for target in {"alone", *(community_of[other] for other in network[node])}:
            assert quality(network, community_of | {node: target}, used) <= reached
    numerator = Leiden(resolution).detect(graph(edges)).modularity_numerator
    expected = nx.community.modularity(network, communities)
    assert numerator / (4 * network.number_of_edges() ** 2) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(40))
def test_no_move_improves_a_random_graphs_partition(seed):
    assert_is_a_local_optimum(random_edges(seed), ["auto", 1, 0.3, 2.7][seed % 4])


@settings(derandomize=True, deadline=None, database=None)
@given(edge_lists, st.sampled_from(["auto", 1, 0.5, 3]), st.randoms(use_true_random=False))
def test_any_edge_list_gives_one_optimum_in_any_order(edges, resolution, rng):
    assert_is_a_local_optimum(edges, resolution)
    shuffled = [rng.sample(edge, 2) for edge in rng.sample(edges * 2, 2 * len(edges))]
    assert leiden(frame(shuffled), resolution).equals(leiden(frame(edges), resolution))


@pytest.mark.parametrize("seed", range(3))
def test_modularity_is_no_lower_than_louvains(seed):
    network = nx.Graph(as_text(nx.powerlaw_cluster_graph(1000, 3, 0.5, seed).edges))
    ours = lists(leiden(frame(network.edges), 1))
    louvain = nx.community.louvain_communities(network, seed=seed)
    assert nx.community.modularity(network, ours) >= nx.community.modularity(network, louvain)


def test_the_karate_club_reaches_its_known_optimum():
    found = Leiden(1).detect(graph(nx.karate_club_graph().edges))
    assert found.modularity_numerator / (4 * 78**2) == pytest.approx(0.4198, abs=1e-4)


def test_a_community_in_two_pieces_is_cut():
    low, high = np.array([[0, 0, 1, 3, 3, 4], [1, 2, 2, 4, 5, 5]], np.int32)
    network, together = network_of(low, high, 6), np.zeros(6, np.int32)
    parts = refined(network, quality_at(1, 6), together)
    assert len(set(parts)) < 6
    assert not set(parts[:3]) & set(parts[3:])
    assert list(finished(network, 1, together)) == [0, 0, 0, 3, 3, 3]


def test_the_seed_decides_between_equal_partitions_alike_on_every_platform():
    ring = frame(nx.cycle_graph("abcdefghijkl").edges)
    found = [" ".join(map("".join, lists(leiden(ring, 1, seed)))) for seed in (0, 1, 2**31 - 1)]
    assert found == ["cdef abl ghi jk", "abc def ghi jkl", "abl cde fgh ijk"]


def test_auto_finds_groups_that_plain_modularity_merges():
    assert len(lists(leiden(frame(RING_OF_CLIQUES), 1))) < 40
    assert lists(leiden(frame(RING_OF_CLIQUES))) == CLIQUES


def test_auto_is_newmans_estimate():
    omega_in, omega_out = 60 * 6 / 7, (1 / 7) / (59 / 60)
    expected = (omega_in - omega_out) / np.log(omega_in / omega_out)
    assert leiden(frame(RING_OF_CLIQUES)).attrs["resolution"] == pytest.approx(expected, rel=0.05)


def test_a_slowly_rising_estimate_settles_so_that_a_second_detection_starts_where_it_ends():
    rng = np.random.default_rng(0)
    busy = rng.lognormal(0, 1.2, 40_000)
    ends = rng.choice(len(busy), (2, 240_000), p=busy / busy.sum()).astype(str)
    graph = Graph.from_ids(*map(pa.array, ends))
    found = Leiden().detect(graph)
    assert Leiden().detect_again(graph, found).resolution == found.resolution > 10


@pytest.mark.parametrize("seed", range(10))
def test_the_estimated_resolution_gives_the_same_when_it_is_set(seed):
    edges = frame(random_edges(seed))
    members = leiden(edges)
    assert leiden(edges, members.attrs["resolution"]).equals(members)


@pytest.mark.parametrize("strays", [0, 50])
def test_auto_keeps_a_large_clique_among_many_small_ones(strays):
    large = [f"large{member}" for member in range(30)]
    edges = [*combinations(large, 2)]
    edges += [
        (f"{group}{a}", f"{group}{b}") for group in range(5000) for a, b in ["ab", "bc", "ac"]
    ]
    edges += [(f"{group}a", f"{group + 1}b") for group in range(strays)]
    assert lists(leiden(frame(edges)))[0] == sorted(large)


@pytest.mark.parametrize(("resolution", "count"), [(1e-300, 1), (1e300, 240)])
def test_extreme_resolutions_give_components_or_single_nodes(resolution, count):
    assert len(lists(leiden(frame(RING_OF_CLIQUES), resolution))) == count


@pytest.mark.parametrize("resolution", [1e-9, 1 / 3, 1, 12345.678901, 1e12])
def test_gains_fit_in_64_bits_and_keep_their_sign(resolution):
    edges = 2**30 - 1
    for weight, degree_sum in [(edges, edges), (0, edges), (1, 1), (1000, 10**6)]:
        found = gain(quality_at(resolution, edges), weight, degree_sum, degree_sum)
        assert abs(found) < 2**63
        assert (found > 0) == (2 * edges * weight > resolution * degree_sum**2)


@pytest.mark.parametrize("seed", range(10))
def test_kernels_stay_inside_their_arrays(monkeypatch, seed):
    built = graph(random_edges(seed))
    expected = Leiden().detect(built)
    monkeypatch.setattr(kernels, "_loaded", {})
    monkeypatch.setattr(jit, "load", lambda kernel: lambda *values: kernel(*map(checked, values)))
    found = Leiden().detect(built)
    assert (list(found.node), list(found.sizes)) == (list(expected.node), list(expected.sizes))


def test_load_kernels_loads_all_that_detection_needs(monkeypatch):
    monkeypatch.setattr(kernels, "_loaded", {})
    Leiden().load_kernels()
    monkeypatch.delattr(jit, "load")
    assert len(Leiden().detect(graph(RING_OF_CLIQUES)).sizes) == 60


@pytest.mark.parametrize("resolution", [0, -1, float("nan"), float("inf"), True, "1", "Auto", None])
def test_a_bad_resolution_is_refused(resolution):
    with pytest.raises(CoevoError, match='"auto" or a positive number'):
        leiden(frame(RING_OF_CLIQUES), resolution)
    with pytest.raises(CoevoError, match=r'resolution.*"auto" or a positive number'):
        coevo.Study(relations={"a": state("a.csv")}, communities={"resolution": resolution})


@pytest.mark.parametrize("seed", [-1, 2**31, 0.5, None])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(CoevoError, match="seed is"):
        leiden(frame(RING_OF_CLIQUES), seed=seed)


def study_of(folder, edges, seed=0, **communities):
    path = folder / "trust.csv"
    if not path.exists():
        write(folder, [(a, b, day(0)) for a, b in edges], path.name)
    return coevo.Study(relations={"trust": state(path)}, communities=communities, seed=seed, **WIDE)


def communities_of(result):
    return lists(
        result.to_pandas("members").query("method == 'leiden'").sort_values(["community", "node"])
    )


@pytest.mark.each_engine
def test_a_run_with_all_three_methods(spark, tmp_path):
    edges = random.Random(0).sample(RING_OF_CLIQUES, len(RING_OF_CLIQUES))
    study = study_of(tmp_path, edges, methods=["cnm", "cpm", "leiden"])
    result = coevo.run(study, tmp_path / "out", spark)
    assert communities_of(result) == CLIQUES
    sets = {row["method"]: row for row in rows(result, "sets")}
    assert sets["cnm"]["resolution"] is sets["cpm"]["resolution"] is None
    assert sets["leiden"]["resolution"] == leiden(frame(edges)).attrs["resolution"]
    modularity = nx.community.modularity(nx.Graph(edges), CLIQUES)
    assert sets["leiden"]["modularity"] == pytest.approx(modularity)
    assert sets["leiden"]["stability"] > 0.9
    [cohesion] = [row for row in rows(result, "cohesion") if row["method"] == "leiden"]
    assert cohesion["low"] > 0.5
    assert "Leiden" in (tmp_path / "out/report.html").read_text()


def test_resume_follows_the_resolution_and_the_seed(spark, tmp_path):
    found = []
    for resolution, seed in [(1, 0), (1, 5), (2, 5)]:
        study = study_of(tmp_path, RING_OF_CLIQUES, seed, methods="leiden", resolution=resolution)
        result = coevo.run(study, tmp_path / "out", spark, resume=bool(found), report=False)
        assert communities_of(result) not in found
        found.append(communities_of(result))
        assert found[-1] == lists(leiden(frame(RING_OF_CLIQUES), resolution, seed))


@pytest.mark.each_engine
def test_the_driver_solves_it_whatever_the_strategy(spark, tmp_path):
    study = study_of(tmp_path, RING_OF_CLIQUES, methods="leiden", strategy="distributed")
    result = coevo.run(study, tmp_path / "out", spark, report=False)
    assert result.info["strategy"] == {"trust": {"leiden": "driver"}}
    assert communities_of(result) == CLIQUES


def test_a_graph_that_outgrows_the_driver_is_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(on_driver, "driver_budget", lambda: 1000)
    study = study_of(tmp_path, RING_OF_CLIQUES, methods="leiden")
    with pytest.raises(CoevoError, match=r"trust has 420 edges.*only on the driver.*min_links"):
        coevo.run(study, tmp_path / "out", spark, report=False)
