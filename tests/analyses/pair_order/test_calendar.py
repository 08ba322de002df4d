from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from benchmarks.pair_order import CASES, lead_row
from coevo_spark.analyses.pair_order import cells
from coevo_spark.analyses.pair_order.rates import log_ratios
from coevo_spark.timeline.clock import Clock, as_micros
from coevo_spark.timeline.length import HOUR


def test_the_fit_recovers_growth_and_rhythms_under_a_shared_rate():
    rng, hours = np.random.default_rng(0), np.arange(24 * 140)
    truth = hours / 2000 + np.sin(hours / 24 * 2 * np.pi) + (hours // 24 % 7 == 4)
    shared = 20 * rng.gamma(2, 0.5, len(hours))
    of_a, of_b = rng.poisson(shared * np.exp(truth)), rng.poisson(shared)
    fitted = log_ratios(hours * HOUR, of_a, of_b, [hours % 24, hours // 24 % 7])
    assert np.std(fitted - truth) < 0.2 * np.std(truth)
    assert abs(np.mean(fitted - truth)) < 0.02


def test_wall_times_follow_the_clock_through_its_changes():
    clock = Clock("Australia/Lord_Howe")
    instants = as_micros(datetime(2020, 1, 1)) + np.arange(0, 366 * 24, 5) * HOUR
    wanted = [as_micros(clock.wall(instant)) for instant in instants.tolist()]
    assert cells.wall_times(instants, clock).tolist() == wanted


def test_the_weekday_explains_fridays_before_saturdays(engine):
    world = replace(CASES["no lead, links: a on Fridays, b on Saturdays"], pairs=300)
    assert lead_row(engine, world, 0)["leader"] is None


def test_a_bot_does_not_set_the_calendar(engine, monkeypatch):
    world = replace(CASES["no lead, links: rhythms out of phase"], pairs=3000, bot=True)
    seen, giants_among = [], cells.giants_among
    monkeypatch.setattr(cells, "giants_among", lambda rows: seen.extend(giants_among(rows)) or seen)
    row = lead_row(engine, world, 0)
    assert (len(seen), row["leader"]) == (2, None)


@pytest.mark.parametrize(
    ("case", "leader"),
    [
        ("no lead, links: all together", None),
        ("no lead, tie: all together", None),
        ("no lead, tie: sessions, b seen at the next midnight", None),
        ("no lead, links: bursts, b has only a date", None),
        ("a leads: 1% echoed after 2 hours", "a"),
        ("a leads: 5% echoed after 5 days", "a"),
        ("a leads: 5% after 5 days, b dated", "a"),
        ("a leads: 5% start a tie after 5 days", "a"),
        ("a leads: 20% after 2 hours, b dated", None),
    ],
)
def test_a_world_of_the_benchmark(case, leader, engine):
    assert lead_row(engine, replace(CASES[case], pairs=3000), 1)["leader"] == leader
