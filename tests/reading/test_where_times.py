from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.where import can_change
from tests.logs import WIDE, activity, read, state, write
from tests.reading.marks import on_each_engine

TOKYO = WIDE | {"timezone": "Asia/Tokyo"}
# On Tokyo's clock. The 31st was a Sunday.
TIMES = {
    "a": ("2023-12-31 23:30", "2024-01-02 00:30"),
    "b": ("2024-01-01 03:00", "2023-12-31 04:00"),
    "c": ("2024-01-25 09:05", "2024-02-03 09:05"),
}
FORMS = {
    "day first": lambda times: times.dt.strftime("%d/%m/%Y %H:%M"),
    "offset": lambda times: times.dt.tz_convert("America/Lima").dt.strftime("%FT%T%z"),
    "epoch": lambda times: times.map(lambda time: int(time.timestamp())),
    "typed": lambda times: times,
    "typed without a zone": lambda times: times.dt.tz_localize(None),
}


def passing(folder, spark, where, form="offset", paid=None):
    frame = pd.DataFrame(TIMES.values(), columns=["time", "paid"]).assign(src=[*TIMES], dst="x")
    for column, written in (("time", form), ("paid", paid or form)):
        frame[column] = FORMS[written](pd.to_datetime(frame[column]).dt.tz_localize("Asia/Tokyo"))
    links, _ = read(folder, spark, activity(where=where), frame, **TOKYO)
    return "".join(link[0] for link in links)


@pytest.mark.parametrize("form", on_each_engine(FORMS, every=3))
def test_each_form_is_seen_on_the_wall_clock_of_the_study(form, spark, tmp_path):
    where = "(hour(time) = 23 AND paid > time) OR (year(time) = 2024 AND paid < time)"
    assert passing(tmp_path, spark, where, form) == "ab"


def test_columns_of_different_forms_are_compared_as_times(spark, tmp_path):
    assert passing(tmp_path, spark, "paid > time", "epoch", paid="day first") == "ac"


FILTERS = {
    "dayofweek(time) = 1 OR weekday(time) = 3": "ac",
    "date(time) = '2024-01-01' AND to_date(time) = CAST(time AS DATE)": "b",
    "date_format(time, 'yyyy-MM HH:mm') = '2024-01 09:05'": "c",
    "datediff(paid, time) = 2 OR timestampdiff(HOUR, time, paid) = -23": "ab",
    "extract(HOUR FROM time) = 3 OR date_part('minute', time) = 5": "bc",
    "date_trunc('MONTH', time) = '2024-01-01' AND day(date_add(time, 1)) = 2": "b",
    "paid > time + INTERVAL 1 DAY 2 HOURS": "c",
    "paid - time BETWEEN INTERVAL 1 DAY AND INTERVAL 2 DAYS": "a",
    "date(time) + INTERVAL 4 HOURS > time": "b",
    "greatest(paid, time) < '2024-01-02' AND coalesce(paid, current_date) < now()": "b",
    "hour(CAST(time AS TIMESTAMP)) = 3 AND time = TIMESTAMP '2023-12-31T18:00:00Z'": "b",
    "time >= '2024' AND time < '2024-1-2'": "b",
    "unix_timestamp(time) = 1704045600 AND unix_timestamp('2024-01-01 03:00:00') = 1704045600": "b",
    "hour(from_unixtime(unix_timestamp(time))) = 3": "b",
    "hour(timestamp_seconds(unix_timestamp(time) + 3600)) = 4": "b",
    "hour(from_utc_timestamp(time, 'Europe/Berlin')) = 19": "b",
    "hour(trim(time)) = 3": "b",
    "time BETWEEN current_date() - interval 300 years AND current_timestamp()": "abc",
}


@pytest.mark.parametrize("where", on_each_engine(FILTERS, every=6))
def test_functions_of_times(where, spark, tmp_path):
    assert passing(tmp_path, spark, where) == FILTERS[where]


def test_today_is_that_of_the_study(spark, tmp_path, monkeypatch):
    moment = datetime(2024, 1, 5, 12, tzinfo=UTC)
    monkeypatch.setattr(
        "coevo_spark.reading.filters.times.now", lambda: int(moment.timestamp() * 1e6)
    )
    for zone in ("Pacific/Kiritimati", "UTC"):
        path = write(tmp_path, [("a", "b", moment), ("c", "d", moment - timedelta(days=1))])
        log = activity(path, where="date(time) = current_date")
        links, _ = read(tmp_path, spark, log, timezone=zone)
        assert [link[0] for link in links] == ["a"]


def test_the_hour_follows_daylight_saving(spark, tmp_path):
    times = ["2006-03-26T00:59Z", "2006-03-26T01:00Z", "2006-10-29T00:59Z", "2006-10-29T01:59Z"]
    log = activity(
        write(tmp_path, [(n, "x", t) for n, t in enumerate(times)]), where="hour(time) = 2"
    )
    links, _ = read(tmp_path, spark, log, **WIDE, timezone="Europe/Berlin")
    assert [link[0] for link in links] == ["2", "3"]


LOG = """src,dst,time,until,paid,clock,amount,tweet,note
9,10,2024-01-20,Inf,03/02/2024,9:05,10,1234567890123456788,soon
10,9,2024-01-21,2024-02-01,02/03/2024,17:30,9,1234567890123456789,2024-01-01
11,12,2024-01-22,-1,01/01/2024,10:00,Inf,1,2024-01-02
"""
ON_TEXT = {
    "until > '2024-03-01'": ["11", "9"],
    "to_date(paid, 'dd/MM/yyyy') > '2024-03-01'": ["10"],
    "clock < '10:00'": ["9"],
    "try_cast(note AS DATE) > '2024-01-01'": ["11"],
    "amount > '9'": ["11", "9"],
    "CASE src WHEN '9' THEN amount > 1 ELSE false END": ["9"],
    "src < dst": ["11", "9"],
    "tweet = 1234567890123456789": ["10"],
    "CASE WHEN src = '9' THEN amount ELSE 0 END > 9": ["9"],
    " OR ".join(f"amount = {number}" for number in range(10, 510)): ["9"],
}


@pytest.mark.parametrize("where", on_each_engine(ON_TEXT, every=8), ids=lambda where: where[:40])
def test_text_is_not_compared_letter_by_letter(where, spark, tmp_path):
    log = state(write(tmp_path, LOG), until="until", where=where)
    assert [link[0] for link in read(tmp_path, spark, log)[0]] == ON_TEXT[where]


REFUSED = {
    "paid > time": r"day or the month.*to_timestamp\(paid",
    "year(note) = 2024": "holds 'soon'",
    "date(time) > '1/4/2006'": "write the date",
    "time > 'Jan 5, 2024'": "write the date",
    " + ".join(["amount"] * 500) + " > 0": "nested more than",
}


@pytest.mark.parametrize("where", REFUSED, ids=lambda where: where[:40])
def test_what_would_drop_rows_unseen_is_refused(where, spark, tmp_path):
    with pytest.raises(CoevoError, match=REFUSED[where]):
        read(tmp_path, spark, state(write(tmp_path, LOG), where=where))


def test_floats_are_compared_as_they_are_written(spark, tmp_path):
    frame = pd.DataFrame({"src": ["a", "b"], "dst": "x", "time": "2024-01-01", "share": [0.4, 0.5]})
    log = activity(where="share <= 0.4")
    assert len(read(tmp_path, spark, log, frame.astype({"share": "float32"}))[0]) == 1


def test_which_filters_can_change():
    changing = ["t > current_date", "t < NOW()", "rand(1) < 0.5", "uuid() > 'a'"]
    assert all(map(can_change, [*changing, "t < unix_timestamp()"]))
    assert not any(map(can_change, ["now = 'rand()'", "unix_timestamp(t) > 0", "current > 1"]))
