"""Stamps that hide the order of things must not let a term see past its outcome."""

import numpy as np
import pytest

import coevo_spark as coevo
from benchmarks.predictor_worlds import model_tables
from tests.logs import activity, day, state, write

PEOPLE = [f"p{index}" for index in range(6)]
RING = list(zip(PEOPLE, PEOPLE[1:] + PEOPLE[:1], strict=True))
MODELS = {"terms": ["forward"], "candidates": "all", "memory": "1y"}
DAYS = {"period": "1d", "start": day(0, 0), "end": day(16, 0), "predictors": MODELS}


@pytest.fixture
def cases(spark, tmp_path):
    def of(relations, **keys):
        study = coevo.Study(relations=relations, **DAYS | keys)
        samples = model_tables(study, tmp_path / "out", spark=spark)["predictor_samples"]
        return samples.query("is_case").sort_values("period")

    return of


def date(number):
    return day(number)[:10]


def turning(folder, stamps):
    """Lists of which each starts one tie of the ring, and ends another."""
    lists = [
        (*pair, stamp)
        for position, stamp in enumerate(stamps)
        for pair in (RING[position % 6], RING[(position - 1) % 6], ("p0", "p3"))
    ]
    return state(write(folder, lists), snapshots=True)


@pytest.mark.parametrize(
    ("stamp", "days"), [(day, [0, 2, 4, 10, 12, 14]), (date, [0, 1, 2, 10, 11, 12])]
)
def test_the_changes_after_a_skipped_snapshot_are_no_cases(cases, tmp_path, stamp, days):
    found = cases({"tie": turning(tmp_path, map(stamp, days))})
    for outcome in ("start", "end"):
        assert list(found.period[found.outcome == outcome]) == [*days[1:3], *days[4:]]


def test_a_gap_before_every_period_moves_the_terms_and_keeps_the_cases(cases, tmp_path):
    weekdays = [date(number) for number in range(28) if number % 7 < 5]
    # The third Monday's list lacks this tie, which may have ended before Saturday's call.
    calls = [(*RING[2], day(12, 3)), (*RING[3], day(10, 5)), (*RING[0], day(0, 1))]
    calls += [("p0", "p2", day(number, number % 7)) for number in range(28)]
    relations = {"tie": turning(tmp_path, weekdays), "call": activity(write(tmp_path, calls))}
    ends = cases(relations, period="7d", end=day(28, 0)).query("outcome == 'end' and period == 2")
    assert dict(zip(ends.node, ends.forward_call, strict=True)) == {"p2": 0, "p3": 1}


def test_lists_are_snapshots_however_long_the_period_is(cases, tmp_path):
    # The second list starts the first of these ties, and the third list the second.
    calls = [(*RING[1], day(0, 20)), (*RING[2], day(0, 23))]
    relations = {
        "tie": turning(tmp_path, map(day, range(6))),
        "call": activity(write(tmp_path, calls)),
    }
    starts = cases(relations, period="1y", end=day(365, 0)).query("outcome == 'start'")
    assert list(starts.query("forward_call == 1").node) == ["p2"]


def test_a_batch_of_links_counts_only_once_its_interval_is_over(cases, tmp_path):
    batches = [(*pair, day(4 * batch)) for batch in range(4) for pair in (RING[batch], RING[5])]
    # The first call lies within the interval of the batch that links its two people.
    calls = [(*RING[1], day(5, 3)), (*RING[1], day(9, 7)), (*RING[4], day(15, 1))]
    relations = {
        "mail": activity(write(tmp_path, batches)),
        "call": activity(write(tmp_path, calls)),
    }
    found = cases(relations).query("of == 'call'")
    assert dict(zip(found.period, found.forward_mail, strict=True)) == {5: 0, 9: 1, 15: 0}


def test_days_without_a_leaving_lower_the_risk_where_a_roster_has_bare_dates(spark, tmp_path):
    random = np.random.default_rng(0)
    chat = [
        (f"p{one}", f"p{other}", day(120 * random.random(), 0))
        for one, other in random.integers(70, size=(2000, 2))
    ]
    # Every fourth day one member leaves, and another joins.
    stays = [f"g,p{one},{date(-1)},{date(4 * one + 2) if one < 30 else ''}" for one in range(40)]
    stays += [f"g,p{40 + one},{date(4 * one + 2)}," for one in range(30)]
    roster = write(tmp_path, "\n".join(["group,node,time,until", *stays]))
    keys = DAYS | {"end": day(120, 0), "predictors": {"terms": "received"}}
    groups = {
        "guilds": {"path": roster, "time": "time", "until": "until", "until_inclusive": False}
    }
    study = coevo.Study(relations={"chat": activity(write(tmp_path, chat))}, groups=groups, **keys)
    risks = model_tables(study, tmp_path / "out", spark=spark)["risks"].query("outcome == 'leave'")
    assert risks.risk.mean() == pytest.approx(1 / 160, rel=0.3)
