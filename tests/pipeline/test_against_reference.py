"""Whole runs on seeded random studies, against the slow reference."""

import pytest

import coevo_spark as coevo
from coevo_spark.engine import sail_engine
from tests.random_studies import random_study
from tests.reference.analysis import analyse
from tests.tables import assert_rows_equal, assert_same_results, rows


def marks(seed):
    """The first four seeds use every option. Seed 7 gives Spark its largest plans."""
    applies = {
        "each_engine": seed in (0, 1, 2, 3, 7),
        "spark35": seed == 0,
        "slow": seed not in (0, 1, 3),
    }
    return [getattr(pytest.mark, name) for name, is_so in applies.items() if is_so]


@pytest.mark.parametrize("seed", [pytest.param(it, marks=marks(it)) for it in range(14)])
def test_every_table_equals_the_reference(seed, spark, tmp_path):
    case = random_study(seed)
    result = coevo.run(case.write(tmp_path / "in"), tmp_path / "out", spark, report=False)
    tables, accounts = analyse(case)
    assert result.info["rows"] == accounts
    for name, expected in tables.items():
        assert_rows_equal(name, rows(result, name), expected)
    bad = sum(counts["bad"] for counts in (accounts | result.info["group_rows"]).values())
    assert len(rows(result, "rejected")) == bad


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_row_order_and_files_change_nothing(seed, spark, tmp_path):
    case = random_study(seed)
    plain = coevo.run(case.write(tmp_path / "a"), tmp_path / "plain", spark, report=False)
    study = case.write(tmp_path / "b", shuffle_seed=1, parts=5)
    assert_same_results(coevo.run(study, tmp_path / "mixed", spark, report=False), plain)


@pytest.mark.spark_only
def test_partition_counts_change_nothing(spark, tmp_path):
    case, results = random_study(5), []
    before = spark.conf.get("spark.sql.shuffle.partitions")
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    try:
        for count in (1, 5):
            spark.conf.set("spark.sql.shuffle.partitions", count)
            study = case.write(tmp_path / f"in{count}", shuffle_seed=count, parts=count)
            results.append(coevo.run(study, tmp_path / f"out{count}", spark, report=False))
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", before)
        spark.conf.unset("spark.sql.adaptive.enabled")
    assert_same_results(*results)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_slices_change_nothing(seed, spark, tmp_path, monkeypatch):
    study = random_study(seed).write(tmp_path / "in")
    whole = coevo.run(study, tmp_path / "whole", spark, report=False)
    monkeypatch.setattr(sail_engine, "_ROWS_PER_SLICE", 10)
    sliced = coevo.run(study, tmp_path / "sliced", spark, report=False)
    assert_same_results(sliced, whole)
    files = [len(list((tmp_path / it / "tables/series").iterdir())) for it in ("whole", "sliced")]
    assert files[1] > files[0]
