"""A folder of format 1 keeps opening.

format_1.tar.gz holds invented logs, their study, and the `results` that commit 9fa57b7 wrote from
them with relative paths and no report. It stands for users' folders, so it is never written again.
"""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import coevo_spark as coevo
from coevo_spark.report.page import redraw
from tests import commands
from tests.tables import assert_same_results

ROWS = {
    **{"periods": 9, "rejected": 1, "sets": 5, "communities": 25, "members": 110, "sizes": 9},
    **{"network": 18, "node_overlap": 3, "tie_profile": 3, "internal_links": 1368, "series": 450},
    **{"overlap": 222, "trends": 252, "overlap_trends": 126, "trend_summary": 168, "events": 143},
    **{"event_counts": 80, "precedence": 40, "lead_lag": 5, "lag_profile": 0},
}
LINKS = {
    "trade": [50.5, 74.5, 54, 38, 48.5, 55.5, 59.5, 73.5, 18],
    "trust": [6, 7, 10, 18, 21, 25, 34, 35, 35],
}
FIGURES = [
    *("node_overlap", "sizes", "network", "connectivity", "overlap", "ratio", "event_counts"),
    *("precedence", "lag_profile", "tie_profile", "community_series", "community_links"),
]


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.tar.gz"), tmp_path, filter="data")
    return tmp_path / "results"


def links(result):
    network = result.to_pandas("network").sort_values("period")
    return network.groupby("relation").links.agg(list).to_dict()


@pytest.mark.each_engine
def test_every_table_reads_whole(folder, spark):
    result = coevo.load(folder, spark=spark)
    assert {name: len(result.to_pandas(name)) for name in result.tables} == ROWS
    for name, count in ROWS.items():
        table = result.table(name)
        assert table.columns == list(result.to_pandas(name).columns)
        assert len(table.collect()) == count, name


def test_the_values_are_those_written(folder):
    result = coevo.load(folder)
    starts = [datetime(2024, 1, 1) + timedelta(weeks=week) for week in range(9)]
    periods = result.to_pandas("periods").sort_values("period")
    assert list(periods.start) == starts
    assert list(periods.end) == [*starts[1:], datetime(2024, 2, 28, 22, 18, 0, 1)]
    assert list(periods.complete) == [False, *[True] * 7, False]
    assert links(result) == LINKS
    sets = result.to_pandas("sets")[["basis", "method", "communities", "nodes", "largest"]]
    assert sorted(sets.values.tolist()) == [
        ["teams", "given", 2, 15, 8],
        ["trade", "cnm", 6, 24, 5],
        ["trade", "cpm", 6, 24, 5],
        ["trust", "cnm", 5, 24, 7],
        ["trust", "cpm", 6, 23, 5],
    ]
    rejected = result.to_pandas("rejected")[["relation", "reason", "time"]]
    assert rejected.values.tolist() == [["trade", "time is unreadable", "soon"]]


def test_it_is_printed_reported_and_plotted(folder):
    result = coevo.load(folder)
    assert "Periods: 9 of 7d, 7 complete, from 2024-01-01 to 2024-02-28 22:18" in repr(result)
    assert "438 rows of 2 relations, in 9 periods of 7 days." in result._repr_html_()
    figures = {name: result.plot(name) for name in result.plots}
    assert [name for name in FIGURES if figures[name].data.empty] == ["precedence", "lag_profile"]
    assert all(figure.to_svg().startswith("<svg") for figure in figures.values())

    commands.coevo("report", folder)
    page = (folder / "report.html").read_text()
    assert all(f'<figure id="{name}">' in page for name in FIGURES)
    assert "0.5% of all rows read." in page


def test_resuming_brings_it_up_to_date(folder, spark):
    redraw(coevo.load(folder).folder, member_ids=False)
    study = coevo.Study.from_toml(folder.with_name("study.toml"))
    resumed = coevo.run(study, folder, spark=spark, resume=True)
    fresh = coevo.run(study, folder.with_name("fresh"), spark=spark, report=False)
    assert_same_results(resumed, fresh)
    assert resumed.info["tables"] == fresh.info["tables"]
    assert resumed.info.keys() == fresh.info.keys()
    assert links(resumed) == LINKS
