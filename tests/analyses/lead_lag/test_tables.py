"""The Spark path."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pyspark import cloudpickle

from benchmarks.calibration import lead_lag_row, weekly_counts
from coevo_spark.analyses.lead_lag import batches, tables
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.tables import lead_lag_tables
from coevo_spark.simulate.world import World
from tests.reference.lead_lag import Pair

pytestmark = [pytest.mark.each_engine, pytest.mark.spark35]

WEEK = 604_800
DESIGN = Design(
    sets=[("trust", "cnm"), ("trade", "cpm")],
    relations=["trust", "trade", "chat"],
    periods=16,
    period_seconds=WEEK,
    resolution_seconds=[1, 1, 1],
    max_lag=2,
    alpha=0.05,
)


@pytest.fixture(scope="module")
def sets():
    """(relation, community, period) for each set: sparse, short-lived, with a silent period."""
    world = World(weeks=16, leader="trade", lag=1, share=1, strength=1, turnover=0.5, trend=1)
    result = []
    for seed, size in enumerate([90, 50]):
        chat = weekly_counts(replace(world, seed=seed + 10), size)[:1] * 0.37
        series = np.concatenate([weekly_counts(replace(world, seed=seed), size), chat])
        series[0, :, 7] = 0
        series[2, ::9] = 0
        series[:, 1] = 0
        series[0, 1, 5] = series[1, 1, 4] = 2
        result.append(series)
    return result


def signals(spark, folder, sets, seed=0):
    parts = []
    for set_id, series in enumerate(sets):
        relation, community, period = series.nonzero()
        columns = {"community": community, "relation_id": relation, "period": period}
        parts.append(pd.DataFrame({"set_id": set_id, **columns, "value": series[series != 0]}))
    frame = pd.concat(parts).astype(dict.fromkeys(["set_id", "relation_id", "period"], "int32"))
    path = folder / f"signals-{seed}.parquet"
    frame.sample(frac=1, random_state=seed).to_parquet(path, index=False)
    return spark.read.parquet(str(path))


def as_dicts(relation):
    return [{t: value for t, value in enumerate(row) if value} for row in relation.tolist()]


def assert_close(row, expected):
    for name, value in expected.items():
        close = pytest.approx(value, rel=1e-9, abs=0) if isinstance(value, float) else value
        assert row[name] == close, name


def test_tables_equal_the_reference(spark, tmp_path, sets):
    rows, profile = lead_lag_tables(signals(spark, tmp_path, sets), DESIGN)
    assert (len(rows), len(profile)) == (6, 30)
    rows, profile = iter(rows), iter(profile)
    for (basis, method), series in zip(DESIGN.sets, sets, strict=True):
        for (a, x), (b, y) in combinations(zip(DESIGN.relations, series, strict=True), 2):
            key = {"basis": basis, "method": method, "a": a, "b": b}
            pair = Pair(as_dicts(x), as_dicts(y), DESIGN.periods)
            assert_close(next(rows), key | pair.test(max_lag=2, alpha=0.05, family=6))
            for lag in range(-2, 3):
                assert_close(next(profile), key | {"lag": lag} | pair.profile(lag, alpha=0.05))


def test_row_order_partitions_batches_and_rounds_change_nothing(spark, tmp_path, sets, monkeypatch):
    first = lead_lag_tables(signals(spark, tmp_path, sets), DESIGN)
    monkeypatch.setattr(batches, "_CELLS_AT_ONCE", 40)
    monkeypatch.setattr(tables, "_BYTES_PER_ROUND", 35_000)
    assert [len(comparisons) for comparisons in tables._rounds(DESIGN)] == [4, 2]
    second = lead_lag_tables(signals(spark, tmp_path, sets, seed=1).repartition(5), DESIGN)
    for row, expected in zip(first[0] + first[1], second[0] + second[1], strict=True):
        assert_close(row, expected)


def test_the_benchmark_measures_what_spark_computes(spark, tmp_path):
    series = weekly_counts(World(leader="trade", share=1), 1200)
    design = Design([("guilds", "given")], ["trust", "trade"], 37, WEEK, [1, 1], 4, 0.05)
    (row,), _ = lead_lag_tables(signals(spark, tmp_path, [series]), design)
    assert (row["leader"], row["lag"]) == ("trade", 2)
    assert_close(row, lead_lag_row(series))


def test_no_signals_give_reasons(spark, tmp_path, sets):
    rows, profile = lead_lag_tables(signals(spark, tmp_path, sets).where("value < 0"), DESIGN)
    assert [row["communities"] for row in rows] == [0] * 6
    assert all("20 communities" in row["reason"] for row in rows)
    assert profile == []


def test_nothing_to_test_runs_no_query():
    assert lead_lag_tables(None, replace(DESIGN, sets=[])) == ([], [])
    assert lead_lag_tables(None, replace(DESIGN, relations=["trust"])) == ([], [])
    rows, _ = lead_lag_tables(None, replace(DESIGN, periods=0))
    assert all("the study has 0" in row["reason"] for row in rows)


def test_executors_need_neither_the_package_nor_our_numpy(spark, tmp_path, sets, monkeypatch):
    frame, steps = signals(spark, tmp_path, sets), []
    send = type(frame).mapInArrow
    monkeypatch.setattr(
        type(frame), "mapInArrow", lambda *given: steps.append(given[1]) or send(*given)
    )
    lead_lag_tables(frame, DESIGN)
    shipped = cloudpickle.dumps(steps)
    assert b"core.multiarray" not in shipped and b"core.numeric" not in shipped
    program = """
import pickle, sys
import pyarrow as pa
sys.modules["coevo_spark"] = None
first, second = pickle.load(sys.stdin.buffer)
cells = [
    [{"relation_id": r, "period": r + c % 6, "value": 1.0} for r in (0, 1)] for c in range(30)
]
batch = pa.RecordBatch.from_pydict({"set_id": [0] * 30, "cells": cells})
[weighed] = second(first([batch]))
assert len(weighed["evidence"][0].as_py()) == 8 * 30
"""
    subprocess.run([sys.executable, "-c", program], input=shipped, check=True)


def test_the_driver_gets_a_few_numbers_for_each_comparison(spark, tmp_path, monkeypatch):
    series = np.random.default_rng(0).poisson(0.1, (2, 20, 3650)).astype(float)
    design = Design([("guilds", "given")], ["trust", "trade"], 3650, WEEK, [1, 1], 4, 0.05)
    collected, decode = [], batches.decode_evidence
    monkeypatch.setattr(
        batches, "decode_evidence", lambda row: collected.append(row) or decode(row)
    )
    (row,), _ = lead_lag_tables(signals(spark, tmp_path, [series]), design)
    assert row["communities"] == 20
    assert list(map(len, collected)) == [336]
