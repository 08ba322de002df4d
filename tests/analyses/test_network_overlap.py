import random
from itertools import combinations

import pytest

from tests.logs import activity, day, run, state, write
from tests.tables import column, rows


def overlap(folder, spark, trust, trades, days, directed=True, **keys):
    trade = activity(write(folder, trades), directed=directed, detect=False)
    relations = {"trust": trust | {"detect": False}, "trade": trade}
    return run(folder, spark, relations, period="1d", start=day(0, 0), end=day(days, 0), **keys)


@pytest.mark.parametrize(
    ("directed", "shares"), [(True, (1 / 4, 3 / 4, 5 / 12)), (False, (3 / 4, 3 / 4, 9 / 23))]
)
def test_an_example_worked_by_hand(directed, shares, spark, tmp_path):
    """a, b and c send 2, 1 and 1 links, and a, b and d receive 1, 2 and 1. Of these 16 matches, 4
    are of a node with itself. Without direction, a, b, c and d have 3, 3, 1 and 1 ends:
    64 matches, less the 18 of a and b with themselves."""
    trades = [(*pair, day(0)) for pair in ("ab", "ab", "ba", "cd")]
    trust = state(write(tmp_path, [("b", "a", day(0))]))
    [row] = rows(overlap(tmp_path, spark, trust, trades, 1, directed), "network_overlap")
    assert (row["directed"], row["undirected"], row["expected"]) == pytest.approx(shares)


def test_noise_follows_the_ties_as_often_as_chance(spark, tmp_path):
    """Among ten people, a tenth of all matches would be of a person with themselves."""
    draw = random.Random(0)
    trades = [(*draw.sample(range(10), 2), day(row % 4)) for row in range(40_000)]
    trust = state(write(tmp_path, [(a, b, day(b % 4)) for a, b in combinations(range(10), 2)]))
    found = rows(overlap(tmp_path, spark, trust, trades, 4), "network_overlap")
    shares, expected = ([row[name] for row in found] for name in ("undirected", "expected"))
    assert shares == pytest.approx(expected, abs=0.015) and shares[-1] > 3 * shares[0]


@pytest.mark.each_engine
def test_a_tie_that_comes_and_goes_counts_only_while_it_is_live(spark, tmp_path):
    """Brief spells and long ones are looked up in different ways."""
    spells = [(-3, 1), (3, 4), (6, 8), (10, 25), (29, 99)]
    log = "".join(f"a,b,{day(since)},{day(until)}\n" for since, until in spells)
    trust = state(write(tmp_path, "src,dst,time,until\n" + log), until="until")
    trades = [(*pair, day(period)) for pair in ("ba", "cd") for period in range(30)]
    result = overlap(tmp_path, spark, trust, trades, 30)
    live = [any(since <= period < until for since, until in spells) for period in range(30)]
    for name, share in (("directed", 0), ("undirected", 1 / 2), ("expected", 1 / 4)):
        assert column(result, "network_overlap", name) == [share * is_live for is_live in live]


def test_a_state_among_other_nodes_gives_a_reason_and_no_share(spark, tmp_path):
    trust = state(write(tmp_path, [("x", "y", day(0))]))
    result = overlap(tmp_path, spark, trust, [("a", "b", day(0))], 1, separate_nodes=True)
    [row] = rows(result, "network_overlap")
    assert (row["links"], row["directed"], row["undirected"], row["expected"]) == (1, *[None] * 3)
    assert "shares no node" in row["reason"]


def test_a_period_that_the_state_did_not_observe_has_no_row(spark, tmp_path):
    trust = state(write(tmp_path, [("a", "b", day(0))]), gaps=[[day(1, 0), day(2, 0)]])
    result = overlap(tmp_path, spark, trust, [("a", "b", day(period)) for period in range(3)], 3)
    assert column(result, "network_overlap", "period") == [0, 2]
