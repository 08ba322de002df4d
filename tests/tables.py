"""Comparing result tables."""

import pytest

from coevo_spark.pipeline.stages import TABLES
from coevo_spark.store.schemas import columns


def rows(result, name):
    return in_order(name, result.stored.read(name).to_pylist())


def column(result, table, name, **where):
    return [row[name] for row in rows(result, table) if where.items() <= row.items()]


def in_order(name, table):
    keys = list(columns(TABLES[name].schema() if name == "rejected" else TABLES[name].keys))
    return sorted(table, key=lambda row: [(row[key] is not None, row[key]) for key in keys])


def assert_rows_equal(name, found, expected):
    """On the columns of `expected`; fractions within a relative 1e-9."""
    found, expected = in_order(name, found), in_order(name, expected)
    for row, wanted in zip(found, expected, strict=False):
        shown = {key: row[key] for key in wanted}
        if shown != wanted:
            close = {
                key: pytest.approx(it, rel=1e-9, abs=1e-12) if isinstance(it, float) else it
                for key, it in wanted.items()
            }
            assert shown == close, name
    assert len(found) == len(expected), name


def assert_same_results(found, expected):
    assert found.tables == expected.tables
    assert found.info["rows"] == expected.info["rows"]
    for name in set(expected.tables) - {"rejected"}:
        assert_rows_equal(name, rows(found, name), rows(expected, name))
