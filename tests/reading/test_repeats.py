"""A link that is listed twice counts once, or the run stops."""

import random

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.repeats import REPEATED
from coevo_spark.reading.rows import LINK
from tests.logs import activity, day, write
from tests.reading.reader import read_sources

ROWS = [(f"a{index % 7}", f"b{index % 5}", day(0, index)) for index in range(60)]


def parts(folder, *files, **keys):
    for index, rows in enumerate(files):
        write(folder, rows, f"log/{index}.csv")
    return activity(folder / "log", **keys)


def by_day(count=1500):
    """A log of few pairs with bare dates, so that most rows are repeated."""
    draw = random.Random(0)
    rows = [("a", f"b{draw.randrange(40)}", day(draw.randrange(8))[:10]) for _ in range(count)]
    return sorted(rows, key=lambda row: row[2])


@pytest.mark.each_engine
def test_a_file_in_two_formats(spark, tmp_path):
    rows = [*ROWS, ROWS[0]]
    log = parts(tmp_path, rows)
    pd.DataFrame(rows, columns=["src", "dst", "time"]).to_parquet(tmp_path / "log/copy.parquet")
    with pytest.raises(CoevoError, match=r"0\.csv and .*copy\.parquet share 61 rows.*repeats ="):
        read_sources(tmp_path, spark, log=log)
    dropped = read_sources(tmp_path, spark, log=log | {"repeats": "drop"})
    assert dropped.pairs() == sorted(row[:2] for row in rows)
    assert dropped.statuses() == {LINK: 61, REPEATED: 61}
    assert read_sources(tmp_path, spark, log=log | {"repeats": "keep"}).statuses() == {LINK: 122}


def test_exports_that_overlap_by_ten_rows(spark, tmp_path):
    assert read_sources(tmp_path, spark, log=parts(tmp_path, ROWS[:39], ROWS[30:])).statuses() == {
        LINK: 69
    }
    with pytest.raises(CoevoError, match="share 10 rows"):
        read_sources(tmp_path, spark, log=parts(tmp_path, ROWS[:40], ROWS[30:]))


@pytest.mark.parametrize("cuts", [(1500, 0), (1000, 450)])
def test_overlapping_exports_with_bare_dates(cuts, spark, tmp_path):
    rows = by_day()
    with pytest.raises(CoevoError, match="repeats ="):
        read_sources(tmp_path, spark, log=parts(tmp_path, rows[: cuts[0]], rows[cuts[1] :]))


@pytest.mark.parametrize("dealing", ["in turn", "sorted and in turn", "at random", "by time"])
def test_one_log_in_parts_is_read_whole(dealing, spark, tmp_path):
    rows = sorted(by_day()) if dealing.startswith("sorted") else by_day()
    if dealing == "at random":
        random.Random(1).shuffle(rows)
    files = (rows[:650], rows[650:]) if dealing == "by time" else (rows[::2], rows[1::2])
    assert read_sources(tmp_path, spark, log=parts(tmp_path, *files)).statuses() == {LINK: 1500}


def test_rows_that_differ_in_weight_are_different(spark, tmp_path):
    for weight in (1, 2):
        lines = "".join(f"{src},{dst},{time},{weight}\n" for src, dst, time in ROWS)
        write(tmp_path, "src,dst,time,n\n" + lines, f"log/{weight}.csv")
    for repeats in (None, "drop"):
        log = activity(tmp_path / "log", weight="n", repeats=repeats)
        assert read_sources(tmp_path, spark, log=log).statuses() == {LINK: 120}


@pytest.mark.each_engine
def test_an_undirected_log_that_lists_both_ways(spark, tmp_path):
    rows = [*ROWS, ROWS[0]]
    path = write(tmp_path, rows + [(dst, src, time) for src, dst, time in rows[2:]])
    with pytest.raises(CoevoError, match=r"both ways.*repeats ="):
        read_sources(tmp_path, spark, log=activity(path, directed=False))
    dropped = read_sources(tmp_path, spark, log=activity(path, directed=False, repeats="drop"))
    assert dropped.statuses() == {LINK: 61, REPEATED: 59}
    assert read_sources(tmp_path, spark, log=activity(path, repeats="drop")).statuses() == {
        LINK: 120
    }


def test_replies_are_no_repeats(spark, tmp_path):
    replies = [(dst, src, time) for src, dst, time in ROWS[:30]]
    log = activity(write(tmp_path, ROWS + replies), directed=False)
    assert read_sources(tmp_path, spark, log=log).statuses() == {LINK: 90}
