import math
import random
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import coevo_spark as coevo
from benchmarks.tie_profile import SCENARIOS, hits, one_cohort
from tests.logs import activity, day, run, state, write
from tests.reference.ties import tie_profile
from tests.tables import assert_rows_equal, column, rows

TRAVIAN = Path(__file__).parents[3] / "shared/data/travian/study.toml"
PERIODS = 16


def profile(folder, spark, grants, trades, **keys):
    log = "".join(f"{a},{b},{day(since)},{day(until)}\n" for a, b, since, until in grants)
    relations = {
        "trust": state(write(folder, "src,dst,time,until\n" + log), until="until", detect=False),
        "trade": activity(
            write(folder, [(a, b, day(period)) for a, b, period in trades]), detect=False
        ),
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
    links = Counter(((min(a, b), max(a, b)), period) for a, b, period in trades)
    names = {"state": "trust", "activity": "trade"}
    expected = [names | row for row in tie_profile(tied, links, PERIODS, reach)]
    assert len(expected) == 2 * (2 * reach + 1)
    found = profile(tmp_path, spark, grants, trades, tie_profile={"max_offset": reach})
    assert_rows_equal("tie_profile", found, expected)


def test_pairs_near_the_edges_do_not_bend_a_flat_profile(spark, tmp_path):
    """Each pair trades period its own steady rate, and those that start later trade more."""
    grants = [(f"a{period}", f"b{period}", period, 99) for period in range(PERIODS)]
    trades = [
        (a, b, period)
        for a, b, since, _ in grants
        for period in range(PERIODS)
        for _ in range(since)
    ]
    assert len({round(row["rate"], 9) for row in profile(tmp_path, spark, grants, trades)}) == 1


def test_ties_that_all_start_together_have_a_profile_but_no_controls(spark, tmp_path):
    grants = [(f"a{period}", f"b{period}", 8, 99) for period in range(5)]
    others = [("a0", "a1", period) for period in range(PERIODS)]
    found = profile(tmp_path, spark, grants, others + [(a, b, 9) for a, b, *_ in grants])
    assert [row["rate"] for row in found] == pytest.approx([0, 0, 0, 0, 0, 1, 0, 0, 0])
    assert {row["control_rate"] for row in found} == {None}


def test_a_side_without_links_keeps_an_open_interval(spark, tmp_path):
    """Only the controls trade up to day 8, and only the changed pairs after it."""
    grants = [(f"a{pair}", f"b{pair}", 8 if pair < 20 else 15, 99) for pair in range(40)]
    trades = [
        (a, b, period)
        for a, b, since, _ in grants
        for period in range(PERIODS)
        if (period > 8) == (since == 8)
    ]
    before, *_, after = profile(tmp_path, spark, grants, trades)
    assert (before["ratio"], before["ratio_low"]) == (0, 0) and 0.1 < before["ratio_high"] < 1
    assert (after["ratio"], after["ratio_low"], after["ratio_high"]) == (None, None, None)
    assert 0 < after["low"] < 1 < after["high"]


def test_the_unit_of_the_weights_changes_no_ratio(spark, tmp_path):
    draw = random.Random(0)
    grants = write(tmp_path, [(pair, pair + 50, day(pair % PERIODS)) for pair in range(50)])
    trades = [(pair := draw.randrange(50), pair + 50, day(draw.random() * 15)) for _ in range(400)]
    lows = []
    for weight in (1, 0.001):
        log = "".join(f"{a},{b},{time},{weight}\n" for a, b, time in trades)
        trade = activity(write(tmp_path, "src,dst,time,w\n" + log), weight="w", detect=False)
        relations = {"trust": state(grants, detect=False), "trade": trade}
        lows.append(
            column(run(tmp_path, spark, relations, period="1d"), "tie_profile", "ratio_low")
        )
    assert lows[0] == pytest.approx(lows[1]) and min(lows[0]) > 0


def exact(days):
    return day(days, 0)


def snapshot(days):
    return day(math.ceil(days), 0)


def bare_date(days):
    return day(days, 0)[:10]


def late_snapshot(days):
    return day(math.ceil(days - 0.75), 18)


@pytest.mark.parametrize(
    ("state_stamp", "activity_stamp", "start", "unknown"),
    [
        (exact, exact, day(0, 0), [0]),
        (snapshot, exact, day(0, 0), [-1, 0, 1]),
        (snapshot, exact, "2006-01-02T00:00:01", [-1, 0, 1]),
        (exact, bare_date, day(0, 0), [-1, 0, 1]),
        pytest.param(snapshot, bare_date, day(0, 0), [-1, 0, 1], marks=pytest.mark.each_engine),
        (late_snapshot, bare_date, day(0, 6), [-2, -1, 0, 1, 2]),
        (late_snapshot, bare_date, day(0, 18), [-2, -1, 0, 1, 2]),
    ],
)
def test_no_placed_offset_shows_a_rise_before_its_cause(
    state_stamp, activity_stamp, start, unknown, spark, tmp_path
):
    """Each pair trades from the instant at which its tie starts, and never before."""
    draw = random.Random(0)
    since = [draw.uniform(0, PERIODS) for _ in range(400)]
    grants = [(f"a{pair}", f"b{pair}", state_stamp(days)) for pair, days in enumerate(since)]
    trades = [
        (f"a{pair}", f"b{pair}", activity_stamp(days + draw.uniform(0, 3)))
        for pair, days in enumerate(since)
        for _ in range(5)
    ]
    relations = {
        "trust": state(write(tmp_path, grants), detect=False),
        "trade": activity(write(tmp_path, trades), detect=False),
    }
    result = run(tmp_path, spark, relations, period="1d", start=start, end=day(PERIODS, 0))
    assert column(result, "tie_profile", "offset", order_unknown=True) == unknown
    placed = [row for row in rows(result, "tie_profile") if not row["order_unknown"]]
    assert {row["rate"] for row in placed if row["offset"] < 0} == {0}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_both_intervals_cover_the_truth(scenario):
    rates = SCENARIOS[scenario]
    assert min(hits(rates, one_cohort(rates, 50, 250, 400))) >= 0.92 * 400


def test_the_intervals_are_no_wider_than_many_plain_pairs_need():
    rates = SCENARIOS["equal rates"]
    [row] = one_cohort(rates, 2_000, 6_000, 1)
    needed = 2 * 1.96 * math.sqrt(rates.mean / 2_000 + rates.mean / 6_000)
    assert row["high"] - row["low"] == pytest.approx(needed, rel=0.05)
    assert math.log(row["ratio_high"] / row["ratio_low"]) == pytest.approx(needed / 2, rel=0.05)


@pytest.mark.skipif(not TRAVIAN.exists(), reason="needs the public data")
@pytest.mark.slow
def test_new_allies_in_travian_trade_more(spark, tmp_path):
    found = rows(coevo.run(TRAVIAN, tmp_path, spark, report=False), "tie_profile")
    starts = {
        row["offset"]: row
        for row in found
        if (row["activity"], row["change"]) == ("trade", "start")
    }
    before, after = (
        sum(starts[offset]["rate"] for offset in side) for side in ((-4, -3, -2), (1, 2, 3))
    )
    assert after > 1.5 * before
    assert all(starts[offset]["low"] > 0 for offset in range(5))
