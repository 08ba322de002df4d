import pandas as pd
import pytest

from coevo_spark import CoevoError
from tests.logs import activity, day, read, write
from tests.reading.marks import on_each_engine

LOG = f"""src,dst,time,amount,cap,Item Kind,paid
7,x,{day(0)},0.4,9,gold,TRUE
007,x,{day(1)},10,9,wood,false
8,x,{day(2)},,9,007,
9,x,{day(3)},-1e1,9,7,yes
"""
FILTERS = {
    "amount > 0": ["007", "7"],
    "amount = 0.4 OR amount IS NULL": ["7", "8"],
    "abs(amount) * 2 BETWEEN 19 AND 21": ["007", "9"],
    "coalesce(amount, 0) IN (0, 10)": ["007", "8"],
    "amount > cap": ["007"],
    "src = '007'": ["007"],
    "`item kind` = '7'": ["9"],
    '`Item Kind` LIKE "%o%" AND NOT paid': ["007"],
    "paid = true": ["7", "9"],
    "length(src) > 1": ["007"],
    "time >= '2006-01-04 12:00'": ["8", "9"],
    "time BETWEEN DATE '2006-01-03' AND '2006-01-04T12:00'": ["007", "8"],
    "time = '2006-01-02 12:00'": ["7"],
}


@pytest.mark.parametrize("where", on_each_engine(FILTERS, every=6))
def test_filters(where, spark, tmp_path):
    links, facts = read(tmp_path, spark, activity(write(tmp_path, LOG), where=where))
    assert [link[0] for link in links] == FILTERS[where]
    assert facts["rows"]["log"]["filtered"] == 4 - len(links)


REFUSED = {
    "amout > 0": "did you mean 'amount'",
    "amount >": "no SQL condition",
    "amount > 0; DROP TABLE x": "no SQL condition",
    "`Item Kind` > 0": "compared with a number.*'gold'",
    "paid > '2006-01-01'": "compared with a date",
    "time > '1/4/2006'": "write the date",
    "no_such_function(amount)": "fails",
}


@pytest.mark.parametrize("where", REFUSED)
def test_filters_that_cannot_work(where, spark, tmp_path):
    with pytest.raises(CoevoError, match=REFUSED[where]):
        read(tmp_path, spark, activity(write(tmp_path, LOG), where=where))


def test_null_as_databases_write_it(spark, tmp_path):
    rows = "".join(f"{cell or 'x'},b,{day(0)},{cell}\n" for cell in ("NULL", "NA", "none", ""))
    path = write(tmp_path, f"src,dst,time,why\n{rows}y,b,{day(0)},\\N\n")
    links, _ = read(tmp_path, spark, activity(path, where="why IS NULL AND src IS NOT NULL"))
    assert [link[0] for link in links] == ["NA", "NULL", "x", "y"]


@pytest.mark.parametrize("form", on_each_engine(["typed", "%d.%m.%Y %H:%M", "%FT%T%z"], every=3))
def test_dates_in_filters_are_on_the_wall_clock_of_the_study(form, spark, tmp_path):
    times = pd.Series(pd.to_datetime(["2006-01-19 23:30", "2006-01-20 00:30"]))
    times = times.dt.tz_localize("Europe/Berlin")
    times = times if form == "typed" else times.dt.strftime(form)
    frame = pd.DataFrame({"src": ["a", "b"], "dst": "x", "time": times})
    log = activity(where="time >= '2006-01-20'")
    links, _ = read(tmp_path, spark, log, frame, timezone="Europe/Berlin")
    assert [link[0] for link in links] == ["b"]


def weights(folder, spark, values, delimiter="\t", **keys):
    rows = [
        ("src", "dst", "time", "w"),
        *(("a", str(index), day(0), cell) for index, cell in enumerate(values)),
    ]
    path = write(folder, "".join(delimiter.join(row) + "\n" for row in rows))
    return [link[3] for link in read(folder, spark, activity(path, weight="w", **keys))[0]]


WEIGHTS = {
    ("2", " 0.5", "1e3", "+.25", "0"): [2, 0.5, 1000, 0.25],
    ("1,234", "0,5"): [1.234, 0.5],
    ("1,234", "1,234.5"): [1234, 1234.5],
    ("1.234", "1.234,5", "1 000"): [1234, 1234.5, 1000],
    ("1.234",): [1.234],
}


@pytest.mark.parametrize("values", on_each_engine(WEIGHTS, every=3))
def test_the_decimal_mark_is_settled_for_the_column(values, spark, tmp_path):
    assert weights(tmp_path, spark, values) == WEIGHTS[values]


@pytest.mark.parametrize("values", [("1,234",), ("1.234", "5"), ("0.5", "0,5")])
def test_an_unclear_decimal_mark_is_asked_for(values, spark, tmp_path):
    with pytest.raises(CoevoError, match="Set decimal"):
        weights(tmp_path, spark, values, ";")


def test_one_file_does_not_settle_the_decimal_mark_of_another_kind_of_file(spark, tmp_path):
    write(tmp_path, f"src,dst,time,w\na,b,{day(0)},1.234\n", "log/a.csv")
    write(tmp_path, f"src;dst;time;w\na;b;{day(0)};0,5\n", "log/b.csv")
    with pytest.raises(CoevoError, match=r"two ways \('1\.234'\)"):
        read(tmp_path, spark, activity(tmp_path / "log", weight="w"))


def test_a_given_decimal_mark_is_used(spark, tmp_path):
    assert weights(tmp_path, spark, ["1.234"], decimal=",") == [1234]


def test_weights_that_are_no_count_are_bad_rows(spark, tmp_path):
    with pytest.raises(CoevoError, match="5 of 6 rows"):
        weights(tmp_path, spark, ["1", "-1", "", "many", "inf", "1e20"])


def test_tiny_weights_count_and_an_overflowing_total_is_refused(spark, tmp_path):
    assert weights(tmp_path, spark, ["1.2345e-10"]) == [1.2345e-10]
    with pytest.raises(CoevoError, match="larger unit"):
        weights(tmp_path, spark, ["999999999999999"] * 10_001)
