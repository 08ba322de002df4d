"""Whole runs with tracking and dated groups, against the slow reference."""

import random
from collections import Counter
from datetime import UTC, timedelta

import pytest

import coevo_spark as coevo
from coevo_spark.engine import sail_engine
from tests.random_studies import random_study
from tests.reference.analysis import analyse, read_study
from tests.reference.tracking import analyse_dated
from tests.tables import assert_rows_equal, rows

TRACKING = [
    {"every": 2, "method": "cpm"},
    {"every": 1, "window": 3, "method": "cnm", "min_links": 2},
    {"every": 3, "window": 2, "method": "cnm"},
]


def with_dates(seed):
    case, rng = random_study(seed), random.Random(seed)
    relations, window = read_study(case)
    nodes = sorted({link.src for relation in relations for link in relation.links})[:14]
    start, seconds = window.start.astimezone(UTC), int((window.end - window.start).total_seconds())
    roster = []
    for node in [*nodes, *nodes, *nodes, "nobody else knows"]:
        joined = start + timedelta(seconds=rng.randrange(-seconds // 3, seconds))
        left = joined + timedelta(seconds=rng.randrange(1, seconds)) if rng.random() < 0.8 else None
        roster.append({"group": rng.choice("ABCD"), "node": node, "time": joined, "end": left})
    case.groups["rosters"] = roster
    case.settings.setdefault("groups", {})["rosters"] = {"time": "time", "until": "end"}
    case.settings["tracking"] = TRACKING[seed % len(TRACKING)]
    return case


def marks(seed):
    applies = {"each_engine": seed == 1, "spark35": seed == 1, "slow": seed not in (0, 2)}
    return [getattr(pytest.mark, name) for name, is_so in applies.items() if is_so]


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=marks(seed)) for seed in range(8)])
def test_dated_sets_equal_the_reference_and_leave_fixed_ones_alone(
    seed, spark, tmp_path, monkeypatch
):
    if seed == 4:
        monkeypatch.setattr(sail_engine, "_ROWS_PER_SLICE", 100)
        monkeypatch.setattr(sail_engine, "_FEW_HELD_ROWS", 0)
    case = with_dates(seed)
    result = coevo.run(case.write(tmp_path / "in"), tmp_path / "out", spark, report=False)
    dated, names = analyse_dated(case, ["rosters"])
    fixed, _ = analyse(random_study(seed))

    def of_kind(table, is_dated):
        found = rows(result, table)
        return [row for row in found if ((row["basis"], row["method"]) in names) == is_dated]

    assert dated["flows"]
    for table, expected in dated.items():
        assert_rows_equal(table, of_kind(table, True), expected)
    for table in ("members", "series", "overlap", "events", "precedence", "trend_summary"):
        assert_rows_equal(table, of_kind(table, False), fixed[table])
    assert not of_kind("events", True) + of_kind("lead_lag", True)
    assert_links_add_up(of_kind("internal_links", True), dated["series"], case)

    largest = {}
    for row in dated["community_steps"]:
        key = row["basis"], row["method"], row["community"], row["label"]
        largest[key] = max(largest.get(key, 0), row["size"])
    described = of_kind("communities", True)
    keys = ("basis", "method", "community", "label")
    assert {tuple(map(row.get, keys)): row["size"] for row in described} == largest


def assert_links_add_up(internal_links, series, case):
    """To `internal`: an activity's within each period, and a state's over all periods so far."""
    keys, sums = ("basis", "method", "community", "relation"), Counter()
    for row in internal_links:
        assert row["links"]
        sums[*map(row.get, keys), row["period"]] += row["links"]
    for row in (row for row in series if row["internal"] is not None):
        is_state = case.settings["relations"][row["relation"]]["kind"] == "state"
        periods = range(0 if is_state else row["period"], row["period"] + 1)
        total = sum(sums[*map(row.get, keys), period] for period in periods)
        assert total == pytest.approx(row["internal"])
