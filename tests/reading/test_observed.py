"""A log that was not being recorded is unknown, not zero."""

import random
from datetime import timedelta

import pytest

import coevo_spark as coevo
from coevo_spark import CoevoError
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.logs import activity, cliques, day, read, run, state, write
from tests.random_studies import random_study
from tests.reference.analysis import analyse, read_study
from tests.tables import assert_rows_equal, column, rows

WINDOW = {"start": day(0, 0), "end": day(98, 0)}


def log(days, hours=range(24), each_day=12, seed=0):
    """Links at random among three groups of four."""
    rng = random.Random(seed)
    return [
        (*(f"g{group}n{node}" for node in rng.sample(range(4), 2)), day(number, hour))
        for number in days
        for group, hour in (
            (rng.randrange(3), rng.choice(hours) + rng.random()) for _ in range(each_day)
        )
    ]


def beside_trade(folder, spark, links, keys=None, **study):
    relations = {
        "trade": activity(write(folder, log(range(98), seed=1))),
        "chat": activity(write(folder, links), **keys or {}),
    }
    return run(folder, spark, relations, **study)


def unobserved(result, relation="chat"):
    return column(result, "network", "period", relation=relation, links=None)


@pytest.mark.parametrize("seed", [pytest.param(4, marks=pytest.mark.each_engine), 0, 6])
def test_gaps_give_the_reference_tables(seed, spark, tmp_path):
    case = random_study(seed)
    relations, window = read_study(case)
    edges = [period.start for period in window.periods]
    first, second = (case.settings["relations"][relation.name] for relation in relations[:2])
    first["gaps"] = [[edges[4].isoformat(), (edges[5] + timedelta(minutes=9)).isoformat()]]
    second["gaps"] = [[edges[0].isoformat(), edges[2].isoformat()]]
    result = coevo.run(case.write(tmp_path / "in"), tmp_path / "out", spark, report=False)
    assert unobserved(result, relations[0].name) == [4]
    assert unobserved(result, relations[1].name) == [0, 1]
    for name, expected in analyse(case)[0].items():
        assert_rows_equal(name, rows(result, name), expected)


@pytest.mark.parametrize(
    "days, each_day, lost",
    [
        (range(42, 98), 12, range(6)),
        (range(73), 12, range(10, 14)),
        (range(77, 98), 12, range(11)),
        (range(6, 98), 12, []),  # less than a period
        (range(14, 98), 1, []),  # 14 links could be missing by chance
    ],
)
def test_a_log_that_starts_late_or_ends_early(days, each_day, lost, spark, tmp_path):
    result = beside_trade(tmp_path, spark, log(days, each_day=each_day), start=day(0, 0))
    assert unobserved(result) == list(lost)
    assert any("chat was not recorded" in text for text in result.info["notices"]) == bool(lost)
    curve = {"basis": "trade", "method": "cnm", "size_group": "all", "relation": "chat"}
    values = column(result, "trends", "connectivity", **curve)
    known = [value for period, value in enumerate(values) if period not in lost]
    assert values.count(None) == len(lost)
    mean = column(result, "trend_summary", "mean", measure="connectivity", **curve)
    assert mean == [pytest.approx(sum(known) / len(known))]
    assert not set(column(result, "events", "period", relation="chat")) & set(lost)


def test_tests_of_a_late_log_equal_those_of_a_study_that_starts_with_it(spark, tmp_path):
    path = write_world(World(scale=0.02, weeks=24, leader="trade"), tmp_path)
    header, *lines = (tmp_path / "trade.csv").read_text().splitlines(keepends=True)
    late = (line for line in lines if line.split(",")[2] >= "2006-02-05")
    (tmp_path / "trade.csv").write_text("".join([header, *late]))
    keys = coevo.Study.from_toml(path).model_dump()
    whole, cut = (
        coevo.run(coevo.Study(**keys | {"start": start}), tmp_path / start, spark, report=False)
        for start in ("2006-01-01", "2006-02-05")
    )
    assert unobserved(whole, "trade") == list(range(5))
    assert rows(cut, "tie_profile")
    assert_rows_equal("tie_profile", rows(whole, "tie_profile"), rows(cut, "tie_profile"))
    # Only the calendar differs: it is taken from all of a relation's observed periods.
    found, expected = (column(result, "lag_profile", "correlation") for result in (whole, cut))
    assert expected and found == pytest.approx(expected, abs=0.01)
    assert column(whole, "lead_lag", "communities") == column(cut, "lead_lag", "communities")


def test_an_inner_silence_is_named_with_the_gap_that_mends_it(spark, tmp_path):
    links = log([*range(28), *range(42, 98)])
    (notice,) = beside_trade(tmp_path, spark, links).info["notices"]
    assert notice.startswith("chat is silent from 2006-01-29")
    gap = notice.partition("gaps = [[")[2].removesuffix("]].").split(", ")
    result = beside_trade(tmp_path, spark, links, {"gaps": [gap]})
    assert unobserved(result) == [4, 5]
    assert "silent" not in " ".join(result.info["notices"])


@pytest.mark.parametrize("period", ["6h", "1d"])
def test_nights_and_weekends_are_no_silence(period, spark, tmp_path):
    office = log([number for number in range(98) if number % 7 < 5], range(9, 17), each_day=200)
    result = beside_trade(tmp_path, spark, office, period=period, **WINDOW)
    assert "silent" not in " ".join(result.info["notices"])


def test_gaps_count_days_where_times_have_no_dates(spark, tmp_path):
    path = write(tmp_path, [("a", "b", 3600 * hour) for hour in range(120)])
    result = run(tmp_path, spark, {"chat": activity(path, gaps=[[1, 2.5]])}, period="1d")
    assert unobserved(result) == [1, 2]
    with pytest.raises(CoevoError, match="give gaps as days"):
        run(tmp_path, spark, {"chat": activity(path, gaps=[[day(0), day(1)]])}, period="1d")


NO_LINK = {
    r"none lies in the window from 2006-01-02.*other: 2005-01-02": activity,
    r"none passes where": lambda path: activity(path, where="src = 'nobody'"),
    r"all have ended before the window": lambda path: state(path, until="end"),
}


@pytest.mark.parametrize("cause", NO_LINK)
def test_a_log_with_no_link_in_the_study_stops_the_run(cause, spark, tmp_path):
    path = write(tmp_path, f"src,dst,time,end\ng0n0,g0n1,{day(-365)},{day(-300)}\n")
    relations = {"trade": activity(write(tmp_path, log(range(98)))), "other": NO_LINK[cause](path)}
    with pytest.raises(CoevoError, match=f"(?s)other has no link.*{cause}"):
        run(tmp_path, spark, relations, **WINDOW)


@pytest.mark.parametrize(
    "keys, reason", [({"time": False}, "has no times"), ({}, "does not change inside the window")]
)
def test_a_state_that_never_changes_has_nulls_and_the_reason(keys, reason, spark, tmp_path):
    friends = [(a, b, day(-30)) for a, b, _ in cliques(3, weeks=1)]
    relations = {
        "friends": state(write(tmp_path, friends), **keys),
        "trade": activity(write(tmp_path, cliques(3, weeks=14))),
    }
    result = run(tmp_path, spark, relations)
    for table, figure, which in (
        ("event_counts", "share", {"relation": "friends"}),
        ("trend_summary", "slope", {"relation": "friends"}),
        ("precedence", "a_first", {}),
        ("lead_lag", "p_value", {}),
    ):
        assert set(column(result, table, figure, **which)) == {None}
        assert set(column(result, table, "reason", **which)) == {f"friends {reason}"}
    assert set(column(result, "series", "connectivity", relation="friends")) == {0.5}


def test_one_survey_cannot_date_its_ties(spark, tmp_path):
    path = write(tmp_path, [(a, b, day(40, 0)) for a, b, _ in cliques(10, weeks=1)])
    _, facts = read(tmp_path, spark, state(path), **WINDOW)
    assert facts["times"]["log"]["resolution_seconds"] == 40 * 86_400
