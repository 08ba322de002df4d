"""Inputs that other graph and Spark tools have got wrong."""

import itertools
import time
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from chispa import assert_df_equality
from pyspark.sql import functions as F

import coevo_spark as coevo
from coevo_spark import CoevoError
from coevo_spark.engine.sail_engine import SailEngine
from tests.logs import activity, cliques, day, run, state, write
from tests.tables import assert_same_results, column, rows

DATA = Path(__file__).parents[3] / "shared/data"
TRIANGLE = [("a", "b", day(0)), ("b", "c", day(1)), ("c", "a", day(2))]


@pytest.mark.each_engine
def test_a_triangle_with_self_links_and_repeats(spark, tmp_path):
    path = write(tmp_path, TRIANGLE * 2 + [("a", "a", day(0))])
    result = run(tmp_path, spark, {"trust": state(path)})
    members = [("trust", method, 0, node) for method in ("cnm", "cpm") for node in "abc"]
    expected = spark.createDataFrame(
        members, "basis string, method string, community long, node string"
    )
    assert_df_equality(result.members.drop("since", "until"), expected, ignore_row_order=True)
    assert result.info["rows"]["trust"]["self_links"] == 1


@pytest.mark.each_engine
def test_all_pairs_under_min_links_give_tables_that_all_open(spark, tmp_path):
    relations = {"trade": activity(write(tmp_path, TRIANGLE)), "trust": state(write(tmp_path, []))}
    result = run(tmp_path, spark, relations)
    assert column(result, "sets", "communities") == [0] * 4
    assert "min_links = 5" in column(result, "sets", "reason")[0]
    for name in result.tables:
        frame = pd.read_parquet(f"{result.folder}/tables/{name}")
        assert list(frame.columns) == result.table(name).columns
        assert len(frame) == spark.read.parquet(f"{result.folder}/tables/{name}").count()
    assert not rows(result, "series")


def test_integer_and_text_ids_are_the_same_nodes(spark, tmp_path):
    frame = pd.DataFrame({"src": [1, 2], "dst": [2, 3], "time": day(0)})
    relations = {"a": activity(min_links=1), "b": state(write(tmp_path, [("1", " 2", day(0))]))}
    assert column(run(tmp_path, spark, relations, {"a": frame}), "node_overlap", "shared") == [2]


def test_ids_that_look_alike_are_seven_nodes(spark, tmp_path):
    ids = ["9007199254740992", "9007199254740993", "007", "7", "NA", "null", "a#b"]
    path = write(tmp_path, [(a, b, day(0)) for a, b in itertools.combinations(ids, 2)])
    result = run(tmp_path, spark, {"trust": state(path)})
    assert column(result, "members", "node", method="cpm") == sorted(ids)


def test_a_hub_in_thousands_of_triangles(spark, tmp_path):
    """Joined from the hub's end, its trades would make a billion rows."""
    pairs = [
        (a, b)
        for at in range(5000)
        for a, b in itertools.combinations(("hub", f"a{at}", f"b{at}"), 2)
    ]
    trades = pd.DataFrame({"src": "hub", "dst": [f"a{at % 5000}" for at in range(200_000)]})
    frames = {
        "trust": pd.DataFrame(pairs, columns=["src", "dst"]),
        "trade": trades.assign(time=[day(at // 5000) for at in range(200_000)]),
    }
    relations = {"trust": state(time=False), "trade": activity(detect=False)}
    result = run(tmp_path, spark, relations, frames, period="1d", communities={"methods": "cpm"})
    series = result.series.where("relation = 'trade'").groupBy("internal", "peripheral").count()
    assert list(map(tuple, series.collect())) == [(1, 4999, 200_000)]


@pytest.mark.each_engine
def test_a_random_frame_is_evaluated_once(spark, tmp_path):
    frame = spark.createDataFrame(cliques(20, size=5), "src string, dst string, time string")
    frames = {"trade": frame.where(F.expr("uuid() < '8'"))}
    result = run(tmp_path, spark, {"trade": activity(min_links=1)}, frames)
    kept = result.info["rows"]["trade"]["kept"]
    assert 300 < kept < 500
    assert sum(column(result, "network", "links")) == kept
    assert sum(column(result, "series", "internal", method="cnm")) == kept


@pytest.mark.each_engine
def test_periods_follow_the_studys_wall_clock(spark, tmp_path, monkeypatch, request):
    """The machine is in Tokyo, the session in Kathmandu, and the study in Berlin."""
    before = spark.conf.get("spark.sql.session.timeZone")
    request.addfinalizer(
        lambda: (
            spark.conf.set("spark.sql.session.timeZone", before),
            monkeypatch.undo(),
            time.tzset(),
        )
    )
    spark.conf.set("spark.sql.session.timeZone", "Asia/Kathmandu")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    walls = pd.to_datetime(["2006-03-27 23:30", "2006-03-28 00:30", "2006-03-28 00:31"])
    instants = walls.tz_localize("Europe/Berlin")
    forms = {"naive": walls, "text": walls.astype(str), "zoned": instants, "epoch": instants.asi8}
    frames = {
        name: pd.DataFrame({"src": "a", "dst": "b", "time": it}) for name, it in forms.items()
    }
    relations = {name: activity(detect=False) for name in forms}
    result = run(tmp_path, spark, relations, frames, timezone="Europe/Berlin", start="2006-03-21")
    assert column(result, "network", "links") == [1, 2] * 4
    assert column(result, "periods", "start") == [datetime(2006, 3, 21), datetime(2006, 3, 28)]


def test_epoch_seconds_and_milliseconds_give_the_same_tables(spark, tmp_path):
    def with_unit(scale):
        log = [(a, b, int(pd.Timestamp(at).timestamp()) * scale) for a, b, at in cliques(3)]
        return run(tmp_path, spark, {"trade": activity(write(tmp_path, log), min_links=1)})

    assert_same_results(with_unit(1), with_unit(1000))


def test_a_week_with_no_link_is_a_zero(spark, tmp_path):
    relations = {
        "trust": state(write(tmp_path, TRIANGLE)),
        "trade": activity(write(tmp_path, [("a", "b", day(0)), ("a", "b", day(14))])),
    }
    result = run(tmp_path, spark, relations)
    assert column(result, "series", "internal", method="cpm", relation="trade") == [1, 0, 1]


def test_years_make_complete_periods(spark, tmp_path):
    path = write(tmp_path, [("a", "b", f"{year}.0") for year in range(1986, 2007)])
    result = run(tmp_path, spark, {"trade": activity(path)}, period="1y")
    assert column(result, "periods", "complete") == [True] * 21


@pytest.mark.parametrize("kind", [activity, state])
@pytest.mark.parametrize("period", ["7d", "1h"])
def test_a_stray_1970_row_stops_the_run(kind, period, spark, tmp_path):
    path = write(tmp_path, [("a", "b", "1970-01-01T00:00:00"), *cliques(1)])
    with pytest.raises(CoevoError, match=r"(?s)Set start.*1970-01-01 00:00:00 to 2006-01-23"):
        run(tmp_path, spark, {"log": kind(path)}, period=period)


def test_no_link_inside_the_window_stops_the_run(spark, tmp_path):
    relations = {"trade": activity(write(tmp_path, TRIANGLE))}
    with pytest.raises(
        CoevoError, match=r"(?s)No link lies.*trade: 2006-01-02 12:00:00 to 2006-01-04"
    ):
        run(tmp_path, spark, relations, start="2007-01-01", end="2008-01-01")


def test_too_many_rows_of_series_are_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(SailEngine, "max_series_rows", 23)
    with pytest.raises(CoevoError, match="24 rows of series"):
        run(tmp_path, spark, {"trust": state(write(tmp_path, cliques(3)))})


@pytest.mark.parametrize(
    "weights, events", [((0.1, 0.3) * 2, 0), ((0.1, 0.1, 0.1, 0.3), 1), ((10**9, 10**9 + 2) * 2, 0)]
)
def test_a_value_on_the_threshold_is_no_event(weights, events, spark, tmp_path):
    frame = pd.DataFrame(
        {"src": "a", "dst": "b", "w": weights, "time": [day(7 * at) for at in range(4)]}
    )
    relations = {"trust": state(write(tmp_path, TRIANGLE)), "trade": activity(weight="w")}
    result = run(tmp_path, spark, relations, {"trade": frame}, start=day(0, 0), end=day(28, 0))
    assert len(column(result, "events", "z", method="cpm", relation="trade")) == events


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data")
def test_copenhagen_as_published(spark, tmp_path):
    folder = DATA / "copenhagen"
    relations = {
        "friends": state(folder / "fb_friends.csv", src="user_a", dst="user_b", time=False),
        "calls": activity(
            folder / "calls.csv", src="caller", dst="callee", time="timestamp", where="duration > 0"
        ),
        "sms": activity(folder / "sms.csv", src="sender", dst="recipient", time="timestamp"),
    }
    result = run(tmp_path, spark, relations, period="1d")
    sms = pd.read_csv(folder / "sms.csv")
    assert column(result, "network", "links", relation="sms") == list(
        (sms.timestamp // 86400).value_counts().sort_index()
    )
    assert column(result, "periods", "start") == [None] * 28
    assert coevo.load(str(result.folder)).info["rows"]["friends"]["read"] == 6429
