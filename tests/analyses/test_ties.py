import random
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import coevo_spark as coevo
from tests.logs import activity, day, run, state, write
from tests.reference.ties import tie_profile
from tests.tables import assert_rows_equal, rows

TRAVIAN = Path(__file__).parents[3] / "shared/data/travian/study.toml"
PERIODS = 16


def profile(folder, spark, grants, trades, **keys):
    log = "".join(f"{a},{b},{day(since)},{day(until)}\n" for a, b, since, until in grants)
    relations = {
        "trust": state(write(folder, "src,dst,time,until\n" + log), until="until", detect=False),
        "trade": activity(write(folder, [(a, b, day(at)) for a, b, at in trades]), detect=False),
    }
    result = run(
        folder, spark, relations, period="1d", start=day(0, 0), end=day(PERIODS, 0), **keys
    )
    return rows(result, "tie_profile")


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.each_engine), 1, 2])
def test_equals_the_reference(seed, spark, tmp_path):
    draw, reach = random.Random(seed), 1 + seed
    grants = [
        (
            *draw.sample(range(14), 2),
            since := draw.randrange(-3, PERIODS),
            since + draw.randrange(1, 20),
        )
        for _ in range(90)
    ]
    trades = [(*draw.sample(range(14), 2), draw.randrange(PERIODS)) for _ in range(1500)]
    tied = defaultdict(set)
    for a, b, since, until in grants:
        if periods := range(max(since, -1), min(until, PERIODS)):
            tied[min(a, b), max(a, b)].update(periods)
    links = Counter(((min(a, b), max(a, b)), at) for a, b, at in trades)
    names = {"state": "trust", "activity": "trade"}
    expected = [names | row for row in tie_profile(tied, links, PERIODS, reach)]
    assert len(expected) == 2 * (2 * reach + 1)
    found = profile(tmp_path, spark, grants, trades, tie_profile={"max_offset": reach})
    assert_rows_equal("tie_profile", found, expected)


def test_pairs_near_the_edges_do_not_bend_a_flat_profile(spark, tmp_path):
    """Each pair trades at its own steady rate, and those that start later trade more."""
    grants = [(f"a{at}", f"b{at}", at, 99) for at in range(PERIODS)]
    trades = [
        (a, b, at) for a, b, since, _ in grants for at in range(PERIODS) for _ in range(since)
    ]
    assert len({round(row["rate"], 9) for row in profile(tmp_path, spark, grants, trades)}) == 1


def test_ties_that_all_start_together_have_a_profile_but_no_controls(spark, tmp_path):
    grants = [(f"a{at}", f"b{at}", 8, 99) for at in range(5)]
    found = profile(tmp_path, spark, grants, [(a, b, 9) for a, b, *_ in grants])
    assert [row["rate"] for row in found] == pytest.approx([0, 0, 0, 0, 0, 1, 0, 0, 0])
    assert {row["control_rate"] for row in found} == {None}


@pytest.mark.skipif(not TRAVIAN.exists(), reason="needs the public data")
def test_new_allies_in_travian_trade_more(spark, tmp_path):
    found = rows(coevo.run(TRAVIAN, tmp_path, spark, report=False), "tie_profile")
    starts = {
        it["offset"]: it for it in found if (it["activity"], it["change"]) == ("trade", "start")
    }
    before, after = (sum(starts[at]["rate"] for at in side) for side in ((-4, -3, -2), (1, 2, 3)))
    assert after > 1.5 * before
    assert all(starts[at]["low"] > 0 for at in range(5))
