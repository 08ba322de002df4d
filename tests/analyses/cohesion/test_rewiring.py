from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coevo_spark.analyses.cohesion import rewiring
from coevo_spark.analyses.cohesion.pairs import Pairs

pair_lists = st.lists(st.sampled_from(list(combinations(range(9), 2))), unique=True, min_size=1)


def draws(hidden, visible):
    low, high = np.array(hidden + visible, np.int32).T.copy()
    drawn = rewiring.rewired(Pairs(low, high, np.repeat([3, 0], [len(hidden), len(visible)])), 3)
    rows = np.column_stack([drawn.low, drawn.high]).reshape(-1, len(hidden), 2).tolist()
    return [sorted(map(tuple, draw)) for draw in rows]


@given(pair_lists)
def test_a_draw_keeps_the_ends_and_has_only_possible_pairs(pairs):
    hidden, visible = pairs[::2], pairs[1::2]
    for draw in draws(hidden, visible):
        assert sorted(sum(draw, ())) == sorted(sum(hidden, ()))
        assert len(set(draw) - set(visible)) == len(hidden)
        assert all(low < high for low, high in draw)


def test_all_possible_matchings_are_equally_likely(monkeypatch):
    monkeypatch.setattr(rewiring, "_MOST_DRAWS", 12_000)
    counts = Counter(map(tuple, draws([(0, 1), (2, 3), (4, 5)], visible=[(0, 2)])))
    assert list(counts.values()) == pytest.approx([1_000] * 12, rel=0.15)
