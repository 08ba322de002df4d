import random
from itertools import combinations, permutations
from statistics import fmean
from unittest import mock

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coevo_spark.analyses.cohesion import measure
from coevo_spark.analyses.cohesion import pairs as pairs_module
from coevo_spark.analyses.cohesion.estimate import estimate
from coevo_spark.analyses.cohesion.jaccard import best_jaccard
from coevo_spark.analyses.cohesion.measure import (
    cohesion_of_detected,
    cohesion_of_given,
)
from coevo_spark.analyses.cohesion.pairs import Relations
from coevo_spark.analyses.cohesion.verdict import LEAST_EXCESS
from coevo_spark.communities import on_driver
from coevo_spark.communities.methods import CNM, CPM
from coevo_spark.communities.methods.cpm import triangles
from tests.communities.examples import as_text, edge_lists, graph, random_edges
from tests.reference import cohesion as reference

NODES = list("abcdefgh")
group_lists = st.lists(st.sets(st.sampled_from(NODES), min_size=1), min_size=1, max_size=8)
pair_lists = st.lists(st.sampled_from(list(combinations(NODES[1:], 2))), unique=True)


def distinct(edges):
    return sorted({tuple(sorted(edge)) for edge in as_text(edges) if edge[0] != edge[1]})


def relations_of(graphs, seed=0):
    def table(pairs):
        src, dst = (pa.array([pair[end] for pair in pairs], pa.string()) for end in (0, 1))
        tenths = pa.array([reference.tenth_of(pair, seed) for pair in pairs], pa.int32())
        return pa.table({"src_id": src, "dst_id": dst, "tenth": tenths})

    return Relations.from_edges({name: table(pairs) for name, pairs in graphs.items()})


def members_of(groups):
    rows = [(number, node) for number, group in enumerate(groups) for node in group]
    return pa.table({"community": [row[0] for row in rows], "node": [row[1] for row in rows]})


def detected(graphs, method, least_size=3, seed=0):
    """The basis is the relation "own"."""
    whole = graph(graphs["own"])
    members = on_driver.members(whole, method.detect(whole), least_size)
    return cohesion_of_detected(relations_of(graphs, seed), "own", method, members, least_size)


def assert_rows(cohesion, expected):
    assert [row["relation"] for row in cohesion.rows] == list(expected)
    for row, numbers in zip(cohesion.rows, expected.values(), strict=True):
        assert {key: row[key] for key in numbers} == pytest.approx(numbers)


def assert_equals_reference(graphs, k, least_size, seed, enough=1000):
    # The reference draws nothing at random, so the rewired pairs' share is left out here.
    with mock.patch.object(measure, "estimate", lambda judged, _: estimate(judged)):
        cohesion = detected(graphs, CPM(k) if k else CNM(), least_size, seed)
    sizes = [len(members) for members in reference.detect(graphs["own"], k, least_size)]
    if not sizes:
        assert {(row["low"], row["reason"]) for row in cohesion.rows} == {
            (None, "the set has no communities")
        }
        return
    rows, stability, is_fragile = reference.of_detected(graphs, "own", k, least_size, seed, enough)
    assert_rows(cohesion, rows)
    assert list(cohesion.stability) == pytest.approx(stability)
    assert cohesion.mean_stability == pytest.approx(fmean(stability, sizes))
    assert bool(cohesion.rows[0]["reason"]) == is_fragile


@pytest.mark.parametrize("seed", range(20))
def test_equals_the_reference_on_random_graphs(seed, monkeypatch):
    monkeypatch.setattr(pairs_module, "ENOUGH_PAIRS", 25)
    rng, own = random.Random(seed), distinct(random_edges(seed))
    nodes = [*sorted({node for pair in own for node in pair}), "!", "stranger"]
    other = distinct(rng.sample(own, 5) + [rng.sample(nodes, 2) for _ in range(20 * (seed % 7))])
    k = [None, 2, 3, 4][seed % 4]
    assert_equals_reference({"own": own, "other": other, "none": []}, k, 2 + seed % 3, seed, 25)


@given(edge_lists, edge_lists, st.sampled_from([None, 2, 3, 4]), st.integers(2, 4))
def test_equals_the_reference_on_any_edge_lists(own, other, k, least_size):
    assert_equals_reference({"own": distinct(own), "other": distinct(other)}, k, least_size, 0)


@given(pair_lists, group_lists)
def test_given_groups_equal_the_reference(pairs, groups):
    cohesion = cohesion_of_given(relations_of({"trade": pairs}), members_of(groups))
    assert_rows(cohesion, reference.of_given({"trade": pairs}, groups))
    assert cohesion.stability is None
    [row] = cohesion.rows
    if pairs:
        assert row["low"] - 1e-12 <= row["inside"] - row["expected"] <= row["high"] + 1e-12
    else:
        assert row["reason"] == "the detection graph is empty"


def test_expected_is_the_mean_over_all_matchings():
    pairs, groups = ["ab", "ac", "de"], [set("abc"), set("ad"), set("cd")]
    shares = [
        any({ends[first], ends[first + 1]} <= group for group in groups)
        for ends in permutations("".join(pairs))
        for first in (0, 2, 4)
    ]
    [row] = cohesion_of_given(relations_of({"trade": pairs}), members_of(groups)).rows
    assert (row["inside"], row["expected"]) == pytest.approx((2 / 3, fmean(shares)))


@given(group_lists, group_lists)
def test_best_jaccard_equals_the_reference(groups, others):
    relations = relations_of({"all": list(combinations(NODES, 2))})
    groupings = (relations.grouping_of(members_of(side)) for side in (groups, others))
    expected = [reference.best_jaccard(group, others) for group in groups]
    assert list(best_jaccard(*groupings, len(NODES))) == expected


def test_row_order_and_direction_change_nothing():
    rng, pairs = random.Random(0), distinct(random_edges(2))
    shuffled = [tuple(rng.sample(pair, 2)) for pair in rng.sample(pairs, len(pairs))]
    assert detected({"own": pairs}, CNM()).rows == detected({"own": shuffled}, CNM()).rows


def test_each_relation_hides_tenths_until_it_has_a_thousand_pairs():
    pairs = distinct(nx.gnm_random_graph(3_000, 12_000, seed=0).edges)
    rows = detected({"own": pairs, "some": pairs[::3], "few": pairs[::20]}, CNM()).rows
    assert [row["pairs"] for row in rows] == pytest.approx([1_200, 1_200, 600], rel=0.08)


@pytest.mark.parametrize("method", [CNM(), CPM()])
def test_planted_groups_beat_chance_and_random_pairs_do_not(method):
    planted = distinct(nx.planted_partition_graph(40, 8, 0.85, 0.002, seed=0).edges)
    noise = distinct(nx.gnm_random_graph(320, len(planted), seed=0).edges)
    real, unreal = (detected({"own": pairs}, method) for pairs in (planted, noise))
    assert real.rows[0]["low"] > 0.7 and real.rows[0]["reason"] is None
    assert unreal.rows[0]["low"] < LEAST_EXCESS
    assert real.mean_stability > 0.85 > unreal.mean_stability


def test_random_links_to_a_few_hubs_do_not_beat_chance():
    weights = np.arange(1, 100_001) ** -1.25
    ends = np.random.default_rng(0).choice(100_000, (500_000, 2), p=weights / weights.sum())
    [row] = detected({"own": distinct(np.unique(ends, axis=0))}, CNM()).rows
    plain_low = 2 * (row["inside"] - row["expected"]) - row["high"]
    assert row["low"] < LEAST_EXCESS < plain_low


def test_a_copy_of_a_random_relation_is_not_inside_by_construction():
    pairs = distinct(nx.gnm_random_graph(2_000, 1_500, seed=0).edges)
    own, copy = detected({"own": pairs, "copy": pairs}, CNM()).rows
    assert copy["inside"] == own["inside"] < 0.02
    assert "are trees, which cannot survive" in own["reason"]


def test_a_hub_in_thousands_of_single_triangles():
    cohesion = detected({"own": distinct(nx.windmill_graph(20_000, 3).edges)}, CPM())
    [row] = cohesion.rows
    assert row["inside"] == 0
    assert "(20,000 of 20,000) are single cliques of k = 3" in row["reason"]
    assert set(cohesion.stability) == {1, 1 / 5}
    assert np.mean(cohesion.stability == 1) == pytest.approx(0.9**3, abs=0.02)


def test_a_second_detection_past_the_budget_gives_a_reason(monkeypatch):
    relations = relations_of({"own": distinct(combinations(NODES, 2))})
    monkeypatch.setattr(triangles, "step_budget", lambda _: 0)
    [row] = cohesion_of_detected(relations, "own", CPM(), members_of([NODES]), 3).rows
    assert row["low"] is None and "work budget" in row["reason"]
