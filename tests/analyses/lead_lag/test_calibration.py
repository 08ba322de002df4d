"""A small seeded part of benchmarks/calibration.py."""

import pytest

from benchmarks.calibration import (
    LEAD_CASES,
    NULL_CASES,
    found_rate,
    reversed_rate,
    simulated_rows,
    verdict_rate,
)


@pytest.mark.parametrize("case", NULL_CASES)
def test_few_false_verdicts(case):
    # A rate of 5% gives more than 5 of 40 about once in 70 seeds.
    assert verdict_rate(simulated_rows(NULL_CASES[case], 300, worlds=40, seed=1)) <= 5 / 40


@pytest.mark.parametrize("case", ["the same, steady rates", "all but servers", "all together"])
@pytest.mark.slow
def test_bias_does_not_surface_among_many_communities(case):
    assert verdict_rate(simulated_rows(NULL_CASES[case], 20_000, worlds=6, seed=1)) <= 1 / 6


@pytest.mark.parametrize("case", ["lag 2 in a fifth", "lag 2 in a fifth, with coupling"])
def test_a_lead_in_a_fifth_is_found(case):
    world = LEAD_CASES[case]
    assert found_rate(simulated_rows(world, 2500, worlds=20, seed=1), world) >= 0.95


@pytest.mark.parametrize("case", [name for name, world in LEAD_CASES.items() if world.lag > 4])
def test_a_lead_beyond_max_lag_is_not_reversed(case):
    world = LEAD_CASES[case]
    assert reversed_rate(simulated_rows(world, 2500, worlds=10, seed=1), world) == 0
