"""The random studies cover what they claim to, and the reference gets a worked example right."""

import csv
import gzip
import math
import tomllib
from collections import Counter
from datetime import date, datetime

import pyarrow.parquet as pq
import pytest

from tests.random_studies import Case, random_study
from tests.reference.analysis import analyse
from tests.reference.events import signed_z_squares, study_thresholds
from tests.reference.summaries import grouped
from tests.reference.window import period_length

SEEDS = range(12)
RELATION_KEYS = {
    *("kind", "src", "dst", "time", "directed", "min_links", "detect", "detect_at", "where"),
    "until_inclusive",
    *("weight", "until", "action", "grant", "revoke", "time_format", "delimiter", "columns"),
    *("bad_rows", "until_inclusive"),
}


def values(rows, *columns, **wanted):
    return [tuple(row[name] for name in columns) for row in rows if wanted.items() <= row.items()]


def test_the_first_four_seeds_use_every_option():
    cases = [random_study(seed) for seed in range(4)]
    studies = [case.settings for case in cases]
    relations = [options for study in studies for options in study["relations"].values()]
    assert {key for options in relations for key in options} == RELATION_KEYS
    assert {len(study["relations"]) for study in studies} == {1, 2, 3, 4}
    assert len({("start" in study, "end" in study) for study in studies}) == 4
    assert {study.get("communities", {}).get("k", 3) for study in studies} == {2, 3, 4}
    formats = {suffix for case in cases for suffix in case.formats.values()}
    assert formats == {"csv", "csv.gz", "parquet"}


def test_every_period_unit_is_used():
    units = {period_length(random_study(seed).settings)[1] for seed in SEEDS}
    assert units == {"h", "d", "w", "mo", "y"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_study_is_small_valid_and_rich(seed):
    case = random_study(seed)
    assert case == random_study(seed)
    tables, accounts = analyse(case)
    assert 6 <= len(tables["periods"]) <= 16
    assert tables["events"]

    for name, options in case.settings["relations"].items():
        account = accounts[name]
        assert sum(account.values()) == 2 * account["read"]
        assert account["self_links"] > 0
        assert (account["bad"] > 0) == (options.get("bad_rows") == "skip")
        assert (account["filtered"] > 0) == ("where" in options)
        if options["kind"] == "activity":
            empty = values(tables["network"], "period", relation=name, links=0)
            assert 0 < len(empty) <= len(tables["periods"]) / 2


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_some_signal_lands_on_a_threshold(seed):
    case = random_study(seed)
    tables, _ = analyse(case)
    complete = {row["period"] for row in tables["periods"] if row["complete"]}
    squares = set()
    for _, rows in grouped(tables["series"], "basis", "method", "community", "relation"):
        signals = [
            row["signal"] for row in rows if row["period"] in complete and row["signal"] is not None
        ]
        quarters = [int(4 * signal) for signal in signals if signal is not None]
        squares.update(map(abs, signed_z_squares(quarters)))
    assert squares & {threshold**2 for threshold in study_thresholds(case.settings)}


@pytest.mark.parametrize("method", ["cpm", "given"])
def test_communities_overlap(method):
    tables, _ = analyse(random_study(0))
    assert max(Counter(values(tables["members"], "basis", "node", method=method)).values()) > 1


def count_rows(path, options):
    if path.suffix == ".parquet":
        return pq.read_table(path).num_rows
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return len(list(csv.reader(file))) - ("columns" not in options)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_files_hold_the_study(seed, tmp_path):
    case = random_study(seed)
    study = tomllib.loads(case.write(tmp_path, shuffle_seed=1, parts=3).read_text("utf-8"))
    for section, sources in (("relations", case.relations), ("groups", case.groups)):
        for name, rows in sources.items():
            options = study[section][name]
            files = (tmp_path / options.pop("path")).iterdir()
            assert sum(count_rows(path, options) for path in files) == len(rows)
    assert study == case.settings


def test_the_reference_on_an_example_worked_by_hand():
    def rows(*links):
        return [
            {"src": src, "dst": dst, "time": day and date(2006, 1, day)} for src, dst, day in links
        ]

    settings = {
        "period": "1d",
        "relations": {"trust": {"kind": "state"}, "trade": {"kind": "activity", "detect": False}},
        "communities": {"methods": ["cpm"]},
        "events": {"thresholds": [1.0, 2.0]},
    }
    trust = rows(("a", "b", None), ("b", "c", 3), ("c", "a", 3), ("c", "d", 4), ("a", "d", 5))
    trade = rows(
        *[("a", "b", 1), ("a", "a", 1), ("c", "d", 1)],
        *[("a", "b", 2), ("a", "b", 2), ("b", "a", 2), ("b", "c", 2)],
        *[("c", "b", 4)],
    )
    tables, accounts = analyse(Case(settings, {"trust": trust, "trade": trade}))

    assert (accounts["trust"]["outside_window"], accounts["trust"]["kept"]) == (1, 4)
    assert (accounts["trade"]["self_links"], accounts["trade"]["kept"]) == (1, 7)
    assert values(tables["periods"], "end", "complete")[3:] == [(datetime(2006, 1, 5), True)]
    assert values(tables["sets"], "communities", "nodes", "coverage") == [(1, 3, 0.75)]
    assert values(tables["series"], "internal", "peripheral", "signal", relation="trust") == [
        (1, 0, 0),
        (1, 0, 0),
        (3, 0, 2),
        (3, 1, 0),
    ]
    assert values(
        tables["series"], "internal_pairs", "connectivity", "ratio", relation="trade"
    ) == [
        (1, 1 / 6, 1),
        (3, 4 / 6, 0),
        (0, 0, None),
        (1, 1 / 6, 0),
    ]
    assert values(tables["overlap"], "period", "links", "directed", "undirected") == [
        (0, 1, 1, 1),
        (1, 4, 0.5, 0.75),
        (3, 1, 0, 1),
    ]
    # Trade is 1, 4, 0, 1 with μ = σ = 1.5: the 0 is exactly on the threshold, so no drop.
    assert values(tables["events"], "relation", "period", "kind", "z") == [
        ("trust", 2, "jump", pytest.approx(math.sqrt(3))),
        ("trade", 1, "jump", pytest.approx(5 / 3)),
    ]
    # Four periods cannot reach z = 2.
    jumps = values(tables["precedence"], "a_first", "b_first", "expected_b_first", kind="jump")
    assert jumps == [(0, 1, 1), (None, None, None)]
    assert values(tables["event_counts"], "rate", relation="trade", threshold=1) == [(0.25,), (0,)]
    curve = {"size_group": "all", "relation": "trust", "measure": "connectivity"}
    summary = values(tables["trend_summary"], "mean", "maximum", "slope", **curve)
    assert summary == [(1 / 3, 1 / 2, 2 / 15)]
