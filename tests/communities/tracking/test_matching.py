"""Numbers, origins and fates, from step to step."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coevo_spark import CoevoError
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.tracking import matching
from coevo_spark.communities.tracking.history import StepCommunities, follow
from coevo_spark.communities.tracking.noise import changed_at_random, dealt_again
from coevo_spark.communities.tracking.verdict import p_value
from tests.reference import tracking as reference

IDS = "abcdefghijklmnopqrstuvwxyz"


def grouping(communities):
    labels = [label for label, nodes in enumerate(communities) for _ in nodes]
    nodes = [IDS.index(node) for nodes in communities for node in nodes]
    return Grouping.from_labelled_rows(np.array(labels, int), np.array(nodes, int)[:, None])


def followed(*steps):
    by_step = (
        StepCommunities((index, index + 1), grouping(one)) for index, one in enumerate(steps)
    )
    return follow(by_step, pa.array(list(IDS)))


def in_any_order(rows):
    return sorted(str(sorted(row.items())) for row in rows)


community = st.frozensets(st.sampled_from(IDS[:9]), min_size=2)


@given(st.lists(st.lists(community, max_size=4, unique=True), min_size=1, max_size=4))
def test_any_history_equals_the_reference(steps):
    history = followed(*steps)
    rows, flows = reference.follow(
        [(index, index + 1, [(None, nodes) for nodes in one]) for index, one in enumerate(steps)]
    )
    assert in_any_order(history.members.to_pylist()) == in_any_order(reference.stays(rows))
    assert in_any_order(history.flows.to_pylist()) == in_any_order(flows)
    found = history.community_steps.drop_columns("stability")
    assert found.to_pylist() == [{name: row[name] for name in found.column_names} for row in rows]


def test_each_change_gets_its_name():
    history = followed(["abcdefg", "hijkl", "mno", "pqr"], ["abcd", "efg", "hijkmno", "lxyz"])
    rows = history.community_steps.to_pylist()
    assert [(row["fate"], row["successor"]) for row in rows[:4]] == [
        *(("continues", 0), ("continues", 1), ("merges", 1), ("dissolves", None))
    ]
    assert [(row["community"], row["origin"], row["joined"], row["left"]) for row in rows[4:]] == [
        *((1, "continues", 3, 1), (0, "continues", 0, 3), (4, "born", 4, 0), (5, "split", 3, 0))
    ]
    assert history.changes == {1: [1, 1, 1, 1, 4]}


def test_a_hub_in_too_many_communities_is_refused(monkeypatch):
    monkeypatch.setattr(matching, "_MOST_COMPARISONS", 100)
    stars = [f"a{node}" for node in IDS[1:]]
    with pytest.raises(CoevoError, match="650 comparisons"):
        followed(stars, stars)


def test_an_activitys_noise_deals_out_only_the_pairs_of_one_step():
    before, now = np.arange(100), np.arange(60, 360)
    first, second = dealt_again(before, now, np.random.RandomState(0))
    assert [len(first), len(second)] == [100, 300]
    assert sorted([*first, *second]) == sorted([*before, *now])
    assert set(first) & set(second) == set(range(60, 100))
    assert first.max() >= 100


def test_a_states_noise_keeps_the_counts_of_ties_that_start_and_end():
    def ties(first, last):
        return np.array([2 * index << 32 | 2 * index + 1 for index in range(first, last)])

    before, now = ties(0, 100), ties(40, 300)
    first, second = changed_at_random(before, now, np.random.RandomState(0))
    assert first.tolist() == before.tolist()
    lasting, started = np.intersect1d(second, before), np.setdiff1d(second, before)
    assert len(lasting) == 60 and lasting[0] < now[0]
    assert sorted([*started >> 32, *started & 0xFFFFFFFF]) == list(range(200, 600))
    assert len(np.intersect1d(started, now)) < 5


def test_an_excess_must_pass_both_counting_error_and_the_spread_of_noise():
    assert p_value("split", [0, 40, 0], [0, 0, 0]) < 1e-6
    assert p_value("split", [1, 1, 0], [0, 0, 0]) > 0.05
    assert p_value("split", [500, 520, 510], [400, 405, 395]) < 0.01
    assert p_value("split", [500, 520, 510], [200, 700, 300]) > 0.2
    assert p_value("left", [2, 0, 0, 10, 11], [3, 0, 1, 1, 1]) > 0.05
    assert p_value("left", [52, 50, 40, 60, 61], [3, 0, 1, 1, 1]) < 0.001
